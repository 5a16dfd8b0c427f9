"""Finding subjects, and narrowing any query to those that an actor may see."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from typing import TypeVar, cast
from zoneinfo import ZoneInfo

from django.db.models import Model, Q, QuerySet

from assembly.items import Focus
from console.access.actors import Actor
from console.common import history
from console.common.cache import ANY_SUBJECT, NO_SUBJECT, cached
from console.common.errors import Conflict, NotFound
from console.common.matching import pattern_for, words_in
from console.subjects.models import ROOT, ROOT_ID, Subject

M = TypeVar("M", bound=Model)


def reaches(actor: Actor, subject: Subject) -> bool:
    return actor.covers(subject.path)


def covered(actor: Actor, rows: QuerySet[M]) -> QuerySet[M]:
    """The `Placed` rows whose paths the actor covers."""
    if not actor.scope:
        return rows
    foreign = rf"(^| )((?!(?:{'|'.join(sorted(actor.scope))})/)[^/ ]+/)+( |$)"
    # Most rows have one path, and so never come to the pattern, which is slow on SQLite.
    return rows.filter(
        _under_scope(actor, "paths"), ~Q(paths__contains=" ") | ~Q(paths__regex=foreign)
    )


def of_their_profiles(actor: Actor, through: str = "profile") -> Q:
    return Q(**{f"{through}__in": sorted(actor.profiles)}) if actor.profiles else Q()


def within_scope(actor: Actor, rows: QuerySet[M], through: str = "subject__") -> QuerySet[M]:
    """The rows whose subject the actor may see. Reading is for staff."""
    actor.require_staff()
    return rows.filter(_under_scope(actor, f"{through}path"))


def held_or_inherited(actor: Actor, rows: QuerySet[M]) -> QuerySet[M]:
    """The rows on an actor's subjects, and those that they inherit."""
    if not actor.scope:
        return rows
    above = {id for subject in Subject.objects.filter(id__in=actor.scope) for id in subject.lineage}
    members = Subject.objects.filter(
        _under_scope(actor, "path") | Q(id__in=above), group_ids__gt=""
    )
    groups = " ".join(members.values_list("group_ids", flat=True).distinct()).split()
    lent = Q(subject__in={*groups}, subject__retired=False)
    return rows.filter(_under_scope(actor, "subject__path") | Q(subject__in=above) | lent)


def _under_scope(actor: Actor, path: str) -> Q:
    # From the slash before it, an id is compared once for each step, not at every zero in a path.
    steps = (f"{id}/" if id == ROOT_ID else f"/{id}/" for id in sorted(actor.scope))
    return Q(*((f"{path}__contains", step) for step in steps), _connector=Q.OR)


def visible_subjects(actor: Actor) -> QuerySet[Subject]:
    return within_scope(actor, Subject.objects.all(), through="")


def search_subjects(actor: Actor, words: str) -> QuerySet[Subject]:
    found = visible_subjects(actor)
    for word in words_in(words):
        found = found.filter(Q(ref__icontains=word) | Q(name__regex=pattern_for(word)))
    return found


def find_subject(actor: Actor, ref: str, *, field: str | None = None) -> Subject:
    """What is not the actor's does not exist. `field` names the input that gave the ref."""
    return _theirs(actor, Subject.objects.filter(ref=ref).first(), ref, field)


def find_cached_subject(actor: Actor, ref: str, *, field: str | None = None) -> Subject:
    """The same, for reading only."""
    return _theirs(actor, next(iter(cached_chain(ref)), None), ref, field)


def _theirs(actor: Actor, subject: Subject | None, ref: str, field: str | None) -> Subject:
    if subject is None or not reaches(actor, subject):
        raise NotFound.at(field, f"There is no subject “{ref}”.")
    return subject


def find_live_subject(actor: Actor, ref: str, *, field: str | None = None) -> Subject:
    subject = find_subject(actor, ref, field=field)
    require_live(subject)
    return subject


def require_live(subject: Subject) -> None:
    if subject.retired:
        raise Conflict(f"{subject} is archived. Restore it first.", code="archived")


def root() -> Subject:
    return Subject.objects.get(ref=ROOT)


def subtree(subject: Subject) -> QuerySet[Subject]:
    return Subject.objects.filter(path__startswith=subject.path)


def members_of(group: Subject) -> QuerySet[Subject]:
    # The first condition lets the index skip all that are in no group.
    return Subject.objects.filter(group_ids__gt="", group_ids__contains=group.id)


def heirs_of(subject: Subject) -> QuerySet[Subject]:
    """Itself, and all that have it in their chains: under it, in it, or under one that is."""
    found, level = Q(path__startswith=subject.path), members_of(subject)
    while level.exists():
        found |= Q(id__in=level)
        level = Subject.objects.filter(parent__in=level)
    return Subject.objects.filter(found)


def chain_of(subject: Subject, as_of: datetime | None = None) -> list[Subject]:
    """All that it inherits from, itself first. Empty if it did not exist at `as_of`."""
    if as_of is None:
        return chain_among(surroundings([subject]), subject.lineage)
    then: dict[str, Subject] = {}
    lineage, id = list[str](), cast(str | None, subject.id)
    while id and (found := history.as_of(Subject.objects.filter(id=id), as_of)):
        groups = history.as_of(Subject.objects.filter(id__in=found[0].group_ids.split()), as_of)
        then |= {each.id: each for each in (*groups, *found)}
        lineage, id = [*lineage, id], found[0].parent_id
    return chain_among(then, lineage)


def surroundings(subjects: Iterable[Subject]) -> dict[str, Subject]:
    """By id, all that is in these subjects' chains."""
    found = Subject.objects.in_bulk({id for subject in subjects for id in subject.lineage})
    groups = {id for each in found.values() for id in each.group_ids.split()}
    return found | Subject.objects.in_bulk(groups - found.keys())


def chain_among(subjects: Mapping[str, Subject], lineage: Sequence[str]) -> list[Subject]:
    """Each of the lineage, and then its groups. One that is archived or erased lends nothing."""
    chain: dict[str, Subject] = {}
    for id in lineage:
        chain[id] = subjects[id]
        groups = (subjects.get(each) for each in chain[id].group_ids.split() if each not in lineage)
        for group in groups:
            if group and not group.retired:
                chain.setdefault(group.id, group)
    return list(chain.values())


def ancestry(chain: Sequence[Subject]) -> list[Subject]:
    """A chain without its groups."""
    line = list(chain[:1])
    for each in chain[1:]:
        if each.id == line[-1].parent_id:
            line.append(each)
    return line


def memberships() -> Mapping[str, list[str]]:
    """By the id of each subject that is in any group, its groups' ids."""

    def load() -> dict[str, list[str]]:
        members = Subject.objects.filter(group_ids__gt="").values_list("id", "group_ids")
        return {id: groups.split() for id, groups in members}

    return cached("memberships", load)


def with_groups(lineage: Iterable[str], groups: Mapping[str, list[str]] | None = None) -> list[str]:
    """The ids of a whole chain, archived groups included. For many, pass `memberships()`."""
    groups = memberships() if groups is None else groups
    return [each for id in lineage for each in (id, *groups.get(id, ()))]


def path_of(chain: Sequence[Subject]) -> str:
    """A stored `path` is today's. This is the chain's own, which may be a past one."""
    return "".join(f"{subject.id}/" for subject in reversed(ancestry(chain)))


def cached_chain(ref: str) -> list[Subject]:
    """Empty if there is no such subject."""

    def load() -> list[Subject]:
        subject = Subject.objects.filter(ref=ref).first()
        return chain_of(subject) if subject else []

    def owners(chain: list[Subject]) -> Sequence[str]:
        return [id for each in chain for id in (each.id, *each.group_ids.split())] or ANY_SUBJECT

    return cached(("chain", ref), load, owners)


def linked_to(actor: Actor, subjects: Iterable[Subject]) -> list[Subject]:
    """What their links, and their ancestors', bring along: one hop, within the actor's limit."""
    chains = [cached_chain(subject.ref) for subject in subjects]
    ids = {id for chain in chains for each in ancestry(chain) for id in each.link_ids.split()}
    if not (ids := ids - {each.id for chain in chains for each in chain}):
        return []
    # A ref never changes, and the rest is read from its chain.
    stored = Subject.objects.filter(id__in=ids).order_by("id").values_list("ref", flat=True)
    refs = cached(("refs", *sorted(ids)), lambda: list(stored), NO_SUBJECT)
    found = (each for ref in refs for each in cached_chain(ref)[:1])
    return [each for each in found if reaches(actor, each) and not each.retired]


def zone_along(chain: Sequence[Subject]) -> ZoneInfo:
    return ZoneInfo(next((each.time_zone for each in ancestry(chain) if each.time_zone), "UTC"))


def zone_of(subject: Subject) -> ZoneInfo:
    return zone_along(cached_chain(subject.ref))


def focus_on(chain: Sequence[Subject], *, linked: bool = False) -> Focus:
    line = ancestry(chain)
    return Focus(
        " in ".join(subject.name for subject in line[:-1] or line),
        zone_along(line).key,
        tuple(subject.ref for subject in chain),
        any(subject.paused for subject in chain),
        tuple(subject.ref for subject in chain if subject not in line),
        linked,
    )


def paused_above(subject: Subject) -> Subject | None:
    """The highest paused subject on its chain, which may be itself."""
    return next((each for each in reversed(cached_chain(subject.ref)) if each.paused), None)

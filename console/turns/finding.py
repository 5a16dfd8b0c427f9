"""Narrowing turns by words and filters, for the console and the API alike."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime
from enum import StrEnum

from django.db.models import Exists, OuterRef, Q, QuerySet

from assembly.records import NoticeKind
from audit import search
from audit.models import Listing, Use
from console.common.ids import ids_from
from console.common.models import JobState
from console.common.specs import Moment, Spec
from console.facts.models import Quote, Secret
from console.subjects.models import Subject
from console.subjects.queries import cached_chain, heirs_of, memberships, with_groups
from console.turns.models import Conversation, Outcome, Status, Turn

_HASH = re.compile("[0-9a-f]{8,64}")
_EPOCH = datetime.fromtimestamp(0, UTC)
_STATUSES = {
    Status.READY: Q(state=JobState.DONE, blocked=False),
    Status.BLOCKED: Q(blocked=True),
    Status.QUEUED: Q(due_at__isnull=False),
    Status.FAILED: Q(state=JobState.FAILED),
}


class Flag(StrEnum):
    UNSUPPORTED = "unsupported"
    UNANSWERED = "unanswered"
    BAD = "bad"
    GOOD = "good"


# Scoring found nothing for it, or the reply said so. Each side reads a small index of its own.
UNANSWERED = Q(
    id__in=Listing.objects.filter(unanswered=True)
    .values("trace")
    .union(Outcome.objects.filter(does_not_know=True).order_by().values("turn"), all=True)
)
_FLAGS = {
    Flag.UNSUPPORTED: Q(Exists(Outcome.objects.filter(turn=OuterRef("id"), flagged=True))),
    Flag.UNANSWERED: UNANSWERED,
    Flag.BAD: Q(mark__good=False, mark__retired=False),
    Flag.GOOD: Q(mark__good=True, mark__retired=False),
}


class Search(Spec):
    q: str = ""
    within: search.Within = "anywhere"
    profile: str = ""
    subject: str = ""
    conversation: str = ""
    task: str = ""
    since: Moment | None = None
    until: Moment | None = None
    status: Status | None = None
    notice: NoticeKind | None = None
    flag: Flag | None = None
    context_hash: str = ""


def narrow(turns: QuerySet[Turn], given: Search) -> QuerySet[Turn]:
    hash = given.context_hash.lower()
    lookups = {
        "profile__name": given.profile,
        "id__gte": given.since and ids_from(max(given.since, _EPOCH)),
        "id__lt": given.until and ids_from(max(given.until, _EPOCH)),
    }
    turns = turns.filter(**{name: value for name, value in lookups.items() if value})
    # As subqueries, these read a small table once, where a join would probe it for every turn.
    listed = {
        "task": given.task,
        "notices__contains": given.notice and f" {given.notice}:",
        "context_hash__range": hash and (hash, hash.ljust(64, "f")),
    }
    if listed := {name: value for name, value in listed.items() if value}:
        turns = turns.filter(id__in=Listing.objects.filter(**listed).values("trace"))
    if given.conversation:
        turns = turns.filter(conversation__in=Conversation.objects.filter(name=given.conversation))
    # A short start of a hash would let a secret be guessed against it, digit by digit.
    if hash and not _HASH.fullmatch(hash):
        return turns.none()
    if given.subject:
        chain = cached_chain(given.subject)
        turns = about(turns, chain[0]) if chain else turns.none()
    turns = turns.filter(_STATUSES[given.status]) if given.status else turns
    turns = turns.filter(_FLAGS[given.flag]) if given.flag else turns
    return _with_words(turns, given) if given.q.strip() else turns


def is_hash(text: str) -> bool:
    return bool(_HASH.fullmatch(text.strip().lower()))


def about(turns: QuerySet[Turn], subject: Subject) -> QuerySet[Turn]:
    """The turns that name this subject, or one that inherits from it."""
    if subject.parent_id is None:
        return turns
    return turns.filter(_naming(heirs_of(subject)))


def _naming(subjects: QuerySet[Subject]) -> Q:
    also = Turn.other_subjects.through.objects.filter(subject__in=subjects).values("turn")
    return Q(subject__in=subjects) | Q(id__in=also)


def given(turns: QuerySet[Turn], id: str, version: int | None) -> QuerySet[Turn]:
    """The turns whose model was shown a stored thing, in one version or in any."""
    uses = Use.objects.filter(target=id, shown=True)
    uses = uses if version is None else uses.filter(version=version)
    return turns.filter(id__in=uses.values("trace"))


def _with_words(turns: QuerySet[Turn], given: Search) -> QuerySet[Turn]:
    asked = search.asked_in(given.q)
    if not asked:
        return turns.none()
    for _, masking in guessed(set(asked)):
        turns = turns.exclude(masking)
    return search.holding(turns, asked, given.within)


def guessed(asked: set[str]) -> Iterator[tuple[list[str], Q]]:
    """The stems of each secret that these stems spell, and the turns that mask it.

    A secret can be in the index: it became one later, or was an earlier value. Guessing it must
    not find the turns that mask it, and must leave all others alone, or the gap would tell.
    """
    clues = [stem[:64] for stem in asked]
    secrets = list(Secret.located().filter(stem__in=clues))
    quotes = Quote.objects.filter(stem__in=clues)
    quoted = set(quotes.values_list("literal", flat=True))
    for literal in {each.literal for each in secrets} | quoted:
        if asked.issuperset(stems := search.stems(literal)):
            if held := [each for each in secrets if each.literal == literal]:
                yield stems, _near(held)
            if literal in quoted:
                yield stems, _given_before_known(quotes.filter(literal=literal))


def _near(held: list[Secret]) -> Q:
    """The turns that name a holder of these secrets, one in its chain, or one of its heirs."""
    above = Subject.objects.filter(id__in=with_groups(id for each in held for id in each.lineage))
    near = _naming(above)
    lending = Q(id__in={id for ids in memberships().values() for id in ids}) | ~Q(children=None)
    for holder in above.filter(lending, id__in={each.holder_id for each in held}).distinct():
        near |= _naming(heirs_of(holder))
    return near


def _given_before_known(quotes: QuerySet[Quote]) -> Q:
    """The turns that were given these texts before they were known to quote a secret."""
    since = quotes.filter(text_id=OuterRef("target"), at__gte=OuterRef("trace__at"))
    # Uses are indexed by their target first, so without it all would be read for every turn.
    uses = Use.objects.filter(target__in=quotes.values("text_id"), trace=OuterRef("id"))
    return Q(Exists(uses.filter(Exists(since))))

"""Reading turns and their traces, with secrets masked for all but the key that asked."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from django.db.models import Exists, OuterRef, QuerySet

from assembly.catalogue import Entry
from assembly.items import Item, ItemSource, Sensitivity
from assembly.messages import Json
from assembly.records import Notice, Record
from assembly.render.masking import MASK, Masker, quotes_nothing
from audit import traces
from audit.models import Trace
from console.access.actors import Actor
from console.common.changes import Verb, change
from console.common.errors import Conflict, one
from console.facts.fields import all_fields
from console.facts.secrets import masker_for, quoted_by
from console.facts.shared_texts import ROOT_ID
from console.knowledge.models import Document
from console.subjects.queries import (
    cached_chain,
    covered,
    of_their_profiles,
    visible_subjects,
    within_scope,
)
from console.turns.models import Remembering, Turn

_UNKNOWN = "There is no such turn."


def visible_turns(actor: Actor) -> QuerySet[Turn]:
    """Those whose subjects were all the actor's at the time. An agent key sees only its own."""
    turns = Turn.objects.select_related("trace", "profile", "conversation", "subject")
    turns = covered(actor, turns.defer("payload", "trace__body"))
    turns = turns.filter(of_their_profiles(actor, "profile__name"))
    return turns if actor.is_staff else turns.filter(caller_id=actor.id)


def current_turns(actor: Actor) -> QuerySet[Turn]:
    """Those whose subjects are still theirs, for whatever also reads or writes them as they are."""
    turns = visible_turns(actor)
    if not (actor.scope and actor.is_staff):
        return turns
    others = Turn.other_subjects.through.objects.filter(turn=OuterRef("id"))
    foreign = others.exclude(subject__in=visible_subjects(actor))
    return within_scope(actor, turns).filter(~Exists(foreign))


def find_turn(actor: Actor, id: str) -> Turn:
    return one(current_turns(actor).filter(id=id), _UNKNOWN)


def recorded_turn(actor: Actor, id: str) -> Turn:
    """For reading what was recorded, and nothing newer: its subjects may have moved away."""
    return one(visible_turns(actor).filter(id=id), _UNKNOWN)


@dataclass(frozen=True)
class Answer:
    request: Json | None = None
    context_hash: str | None = None
    context_version: str | None = None
    notices: tuple[Notice, ...] = ()


def answer_for(actor: Actor, turn: Turn) -> Answer:
    answer, request = _unmasked(turn), turn.request
    if turn.trace is None or turn.summary is None or (actor.is_key and actor.id == turn.caller_id):
        return answer
    masked = masker_of(turn).within(request)
    # A short secret could be guessed against the hashes, so they go when it does.
    return answer if masked == request else Answer(masked, notices=answer.notices)


def catalogue_of(actor: Actor, turn: Turn) -> list[Entry]:
    entries = turn.catalogue.left_out
    if not entries or (actor.is_key and actor.id == turn.caller_id):
        return entries
    mask = masker_of(turn)
    return [entry._replace(title=mask(entry.title)) for entry in entries]


def reveal(actor: Actor, turn: Turn) -> Answer:
    actor.require_reveal()
    with change(actor) as writing:
        writing.log(turn, Verb.REVEALED)
    return _unmasked(turn)


def _unmasked(turn: Turn) -> Answer:
    if (summary := turn.summary) is None:
        return Answer()
    hashes = summary.context_hash, summary.context_version
    return Answer(turn.request, *hashes, tuple(summary.notices))


def trace_of(turn: Turn) -> tuple[Trace, traces.Summary]:
    if turn.erased:
        raise Conflict("This turn's trace has been erased, or has expired.", code="erased")
    if turn.trace is None or turn.summary is None:
        raise Conflict(f"This turn is {turn.status}, and has no trace.", code="no_trace")
    return turn.trace, turn.summary


def remembering_of(turn: Turn) -> Remembering | None:
    return Remembering.objects.filter(outcome__turn=turn).first()


def records_for(actor: Actor, turn: Turn) -> list[Record]:
    actor.require_staff()
    trace_of(turn)
    return masked_records(turn, turn.contents.records)


def masked_records(turn: Turn, records: list[Record]) -> list[Record]:
    mask, secret = _masker(turn, records), _secret_ids(records)

    def masked(record: Record) -> Record:
        item = record.item
        hidden, whole = item.id in secret, quotes_nothing(item)
        text, label = MASK if hidden else item.text if whole else mask(item.text), mask(item.label)
        shown = text if hidden or whole or record.text is item.text else mask(record.text)
        secrecy = Sensitivity.SECRET if hidden else item.sensitivity
        item = replace(item, text=text, label=label, sensitivity=secrecy)
        if item.fact:
            item = replace(item, fact=replace(item.fact, value=None, literals=(), former=()))
        return record._replace(item=item, text=shown)

    return list(map(masked, records))


def masker_of(turn: Turn, rebuilt: Sequence[Record] = ()) -> Masker:
    """A turn that is `rebuilt` from today's items can hold secrets that it did not have."""
    if rebuilt:
        return _masker(turn, [*turn.contents.records, *rebuilt])
    turn.masker = turn.masker or _masker(turn, turn.contents.records)
    return turn.masker


def question_of(turn: Turn) -> str:
    return masker_for(turn.subjects)(turn.summary.question) if turn.summary else ""


def _secret_ids(records: list[Record]) -> set[str]:
    """The facts and documents that were secret at the time, or have been made so since."""
    keys = {field.key for field in all_fields().values() if field.secret}
    items = [record.item for record in records]
    documents = {item.id for item in items if item.source is ItemSource.KNOWLEDGE}
    since = Document.objects.filter(id__in=documents, sensitivity=Sensitivity.SECRET)
    return set(since.values_list("id", flat=True)) | {
        item.id
        for item in items
        if item.sensitivity is Sensitivity.SECRET or (item.fact and item.fact.key in keys)
    }


def _masker(turn: Turn, records: list[Record]) -> Masker:
    secret = _secret_ids(records)
    items = [record.item for record in records]
    literals = [literal for item in items if item.fact for literal in item.fact.literals]
    # Line by line, because a request indents a passage's lines.
    literals += [line for item in items if item.id in secret for line in item.text.splitlines()]
    literals += [item.headings.strip() for item in items if item.id in secret]
    if quoted := quoted_by(ROOT_ID, turn.profile_id):
        told = (item.text for item in items if item.source is ItemSource.INSTRUCTIONS)
        literals += Masker(quoted).quoted_in("\n".join(told))
    return masker_for(turn.subjects).plus([*literals, *_quoted_in(items)])


def _quoted_in(items: list[Item]) -> Iterator[str]:
    """The secrets that stored items held in clear, because they were not known to at the time."""
    held = defaultdict(list)
    for item in items:
        if item.subject and not quotes_nothing(item):
            held[item.subject].append(item)
    for ref, its in held.items():
        for subject in cached_chain(ref)[:1]:
            quoted = (literal for item in its for literal in quoted_by(subject.id, item.id))
            mask = masker_for([subject]).plus(quoted)
            yield from mask.quoted_in("\n".join(f"{item.label}\n{item.text}" for item in its))

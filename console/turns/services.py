"""Accepting a turn, and waiting for its answer."""

import operator
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from datetime import timedelta

from django.conf import settings
from django.db import transaction

from assembly.messages import Json
from audit import locks, sql
from audit.models import Trace
from console.access.actors import Actor, Role
from console.common import clock, jobs
from console.common.cache import as_of_now
from console.common.errors import Conflict, Invalid, NotFound
from console.common.models import JobState
from console.common.telemetry import spans
from console.profiles.models import Profile
from console.profiles.queries import find_usable_profile
from console.subjects.models import Subject
from console.subjects.queries import find_cached_subject, linked_to, require_live
from console.turns import picker, reporting, run, state
from console.turns.models import Conversation, Turn
from console.turns.queries import find_turn
from console.turns.spec import Payload, TurnSpec

# How long a waiting caller gives the workers to claim its turn, and to finish it.
CLAIM_SECONDS = 1.0
MOST_LINKED = 40
WAIT_SECONDS = 25.0
# While another turn has been running for so long, the workers get only a moment to claim one.
_SLOW_TURN = timedelta(seconds=0.5)
_BRIEF_CLAIM_SECONDS = 0.03

PLAYGROUND_ROLES = (Role.ENGINEER, Role.OPERATOR, Role.POLICY_OWNER, Role.REVIEWER)

# The ids of the turns that this process's callers are waiting for.
_waiting: set[str] = set()
# How long its last few waited for a worker. The next first asks after this share of the shortest.
_recent_waits = deque([0.0], maxlen=8)
_EARLY, _LONGEST_FIRST_PAUSE = 0.8, 0.1


def create_turn(
    actor: Actor,
    spec: TurnSpec,
    *,
    waiting: bool = True,
    playground: bool = False,
    cleaned: frozenset[int] = frozenset(),
    once: Callable[[Callable[[], str]], str] = operator.call,
    offers_look_up: bool | None = None,
    cache_control: Json | None = None,
) -> Turn:
    """The one way to ask for a turn. If `waiting`, it is returned finished, unless that times out.

    `once` runs the step that stores the turn, and gives its id. For a repeated request it may
    give the first one's id instead.
    """
    stored: list[Turn] = []
    held = ExitStack()

    def store() -> str:
        payload = Payload(spec, cleaned, offers_look_up, cache_control, span=spans.parent())
        stored.append(_store(actor, payload, waiting, playground, held))
        return stored[0].id

    with reporting.turn_span(), held:
        id = once(store)
        turn = stored[0] if stored else find_turn(actor, id)
        if stored and turn.state == JobState.RUNNING:
            jobs.run(turn, run.on_web)
        turn = _wait(turn) if waiting and turn.state != JobState.DONE else turn
        reporting.answering(turn)
    if not actor.covers(turn.paths):
        raise NotFound.at("subjects", "One of these subjects has just been moved.")
    return turn


@as_of_now()
def _store(
    actor: Actor, payload: Payload, waiting: bool, playground: bool, held: ExitStack
) -> Turn:
    spec = payload.spec
    actor.require(*(PLAYGROUND_ROLES if playground else (Role.AGENT, Role.ENGINEER)))
    profile = find_usable_profile(actor, spec.profile)
    if spec.task is not None and profile.settings.task(spec.task) is None:
        raise Invalid.at("task", f"The profile “{profile}” has no task “{spec.task}”.")
    refs = dict.fromkeys(spec.subjects)
    subjects = [find_cached_subject(actor, ref, field="subjects") for ref in refs]
    for subject in subjects:
        require_live(subject)
    spec.read_messages()
    linked = linked_to(actor, subjects)
    if len(linked) > MOST_LINKED:
        raise Invalid.at("subjects", f"Their links bring along over {MOST_LINKED} subjects.")
    everyone = [*subjects, *linked]

    turn = Turn(
        profile=profile,
        subject=subjects[0],
        caller_id=actor.id,
        caller=actor.name,
        playground=playground,
        payload=payload._replace(linked=[each.ref for each in linked]).dump(),
    )
    turn.place(*(subject.path for subject in everyone))
    turn.crowded = waiting and picker.is_crowded(profile.settings.relevance.picker, held)
    with _storing(everyone):
        if spec.conversation:
            turn.conversation = _continue(actor, profile, spec.conversation, subjects)
            turn.number = turn.conversation.turns
        if turn.crowded or _assembles_here(waiting):
            jobs.hold(turn)
        else:
            jobs.enqueue(turn)
        if others := [(turn.id, each.id) for each in everyone[1:]]:
            sql.insert_new(Turn.other_subjects.through, ("turn_id", "subject_id"), others)
    return turn


def _assembles_here(waiting: bool) -> bool:
    return waiting and settings.ASSEMBLE_ON == "web"


@contextmanager
def _storing(subjects: list[Subject]) -> Iterator[None]:
    """Subjects are looked up without a lock, so one can be erased before the turn is stored."""
    with transaction.atomic():
        locks.BETWEEN_ERASURES.take()
        if len(sql.select(Subject, "id", [each.id for each in subjects])) < len(subjects):
            raise NotFound.at("subjects", "One of these subjects has just been erased.")
        yield


def _continue(actor: Actor, profile: Profile, name: str, subjects: list[Subject]) -> Conversation:
    """Count one more turn. The row is locked, so that no two turns share a number."""
    held = Conversation.objects.select_for_update(no_key=True)
    first = {"subject": subjects[0], "opened_by": actor.id, "turns": 1}
    conversation, created = held.get_or_create(first, profile=profile, name=name)
    if not created:
        if conversation.subject_id is None:
            state.bind(actor, conversation, subjects)
        conversation.turns += 1
        conversation.subject_id = _rebound(actor, conversation.subject_id, subjects)
        changes = {"turns": conversation.turns, "subject_id": conversation.subject_id}
        sql.update(Conversation, {"id": conversation.id}, changes)
    return conversation


def _rebound(actor: Actor, bound: str | None, subjects: list[Subject]) -> str:
    """A conversation can move down. It is then bound there, so that it reaches no sibling."""
    if bound is None or bound in {subject.id for subject in subjects}:
        return bound or subjects[0].id
    for subject in subjects:
        if bound in subject.lineage and actor.covers(subject.path.partition(bound)[0] + bound):
            return subject.id
    message = "This conversation is bound to a subject. Name that one, or one under it."
    raise Conflict(message, errors={"subjects": [message]}, code="conversation_subject")


def _wait(turn: Turn) -> Turn:
    """The turn once it is finished, or as it stands when the wait times out.

    If no worker claims it in time it is assembled here, so an outage costs time and no answers.
    """
    _waiting.add(turn.id)
    try:
        _poll(turn)
    finally:
        _waiting.discard(turn.id)
    found = sql.get(Turn, turn.id)
    if found and found.trace_id:
        found.trace = sql.get(Trace, found.trace_id, without="body")
    if found is None:
        raise NotFound("This turn has just been erased.")
    return found


def _poll(turn: Turn) -> None:
    """Asking takes the processor from the workers, so it starts when the turn could be ready."""
    started, look_at = time.monotonic(), _BRIEF_CLAIM_SECONDS
    waited = 0 if turn.unsent else min(_EARLY * min(_recent_waits), _LONGEST_FIRST_PAUSE)
    time.sleep(waited)
    while _is_open(turn.id) and (waited := time.monotonic() - started) < WAIT_SECONDS:
        held_up = False
        if waited > look_at:
            held_up, look_at = _behind_a_slow_turn(), 2 * waited
        if waited > CLAIM_SECONDS or turn.unsent or held_up:
            jobs.run(jobs.claim(Turn, turn.id), run.on_web)
        # Callers share one caller's rate.
        time.sleep(min(max(0.0005, waited / 20) * max(1, len(_waiting)), 0.25))
    # Without the time taken to assemble it here, or each such wait would lengthen the next.
    _recent_waits.append(waited)


def _behind_a_slow_turn() -> bool:
    running = Turn.objects.filter(due_at__isnull=False, state=JobState.RUNNING)
    return running.filter(created_at__lt=clock.now() - _SLOW_TURN).exists()


def _is_open(id: str) -> bool:
    return any(due_at for (due_at,) in sql.select(Turn, "due_at", [id]))

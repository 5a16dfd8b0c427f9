"""A turn's counts and spans. They use only what is in hand, so they make no query.

They hold ids, numbers, fixed words and a profile's own names: never a subject or anyone's text.
"""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any

import msgspec
from django.dispatch import receiver
from django.urls import reverse

from assembly.messages import Json
from audit.traces import Summary
from console.common import clock, jobs
from console.common.telemetry import spans
from console.common.telemetry.tallies import Counter, Histogram
from console.common.variables import holding
from console.turns.models import Outcome, Status, Turn

if TYPE_CHECKING:
    from console.common.telemetry.otlp import Span

TURNS = Counter("turns")
NOTICES = Counter("notices")
SAVED_TOKENS = Counter("saved_tokens")
MODEL_TOKENS = Counter("model_tokens")
SECONDS = Histogram("turn_seconds", (0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30))
TOKENS = Histogram("request_tokens", (250, 500, 1000, 2000, 4000, 8000, 16_000, 32_000, 128_000))
# In the order of `Usage`.
TOKEN_TYPES = ("input", "cache_read", "cache_write", "output")

_ASSEMBLING = "contextdesk.assemble"

_turn_span: ContextVar["Span | None"] = ContextVar("turn_span", default=None)


class _Stored(msgspec.Struct):
    """The one key of a `Payload` that is needed here. The rest is skipped unread."""

    span: spans.Parent | None = None


@contextmanager
def turn_span() -> Iterator[None]:
    """Around asking for a turn. The gateway opens it first, so that it spans the model's call."""
    if _turn_span.get() or not spans.exported():
        yield
        return
    with spans.span("contextdesk.turn", "SERVER") as span, holding(_turn_span, span):
        yield


def answering(turn: Turn) -> None:
    """Describe the turn on its span, as its caller is about to get it."""
    if span := _turn_span.get():
        url = spans.absolute(reverse("trace", args=[turn.id]))
        span.set({**_attributes(turn), "contextdesk.turn.url": url})
        if turn.status == Status.FAILED:
            span.fail(Status.FAILED.value)


def within_span_of(turn: Turn) -> AbstractContextManager[None]:
    """Its row names the span, so it is found however the turn reached this process."""
    if spans.exported():
        # This parser is stricter than the turn's own, and a span is not worth failing a turn for.
        with suppress(msgspec.DecodeError, RecursionError, ValueError):
            return spans.joined(msgspec.json.decode(turn.payload, type=_Stored).span)
    return nullcontext()


def assembled(turn: Turn) -> None:
    summary = turn.summary
    assert summary
    seconds = summary.provenance.milliseconds / 1000
    with spans.span(_ASSEMBLING, "INTERNAL", seconds_ago=seconds) as span:
        if span:
            span.set(_attributes(turn))
    if not turn.playground:
        _count(turn, summary)


@receiver(jobs.failed, sender=Turn)
def _failed(job: Turn, **_: Any) -> None:
    if not job.playground:
        TURNS.add(job.profile_id, Status.FAILED)
    with within_span_of(job), spans.span(_ASSEMBLING, "INTERNAL") as span:
        if span:
            span.set(
                {"contextdesk.turn.id": job.id, "contextdesk.turn.status": Status.FAILED.value}
            )
            span.fail(Status.FAILED.value)


def answered(turn: Turn, outcome: Outcome) -> None:
    if outcome.usage and not turn.playground:
        for kind, count in zip(TOKEN_TYPES, outcome.usage, strict=True):
            MODEL_TOKENS.add(turn.profile_id, kind, amount=count)


def _count(turn: Turn, summary: Summary) -> None:
    profile = turn.profile_id
    TURNS.add(profile, turn.status)
    # Another machine's clock may be ahead.
    SECONDS.observe(profile, max(0, (clock.now() - turn.created_at).total_seconds()))
    for kind in {notice.kind for notice in summary.notices}:
        NOTICES.add(profile, kind)
    if not turn.blocked:
        TOKENS.observe(profile, summary.total)
        SAVED_TOKENS.add(profile, amount=max(0, summary.saved))


def _attributes(turn: Turn) -> Json:
    # The caller's own name for a conversation may be a guest's address or number.
    found: Json = {
        "turn.id": turn.id,
        "turn.status": turn.status.value,
        "conversation.id": turn.conversation_id,
    }
    if summary := turn.summary:
        found |= {
            "profile": summary.provenance.profile,
            "profile.version": summary.provenance.profile_version,
            "task": summary.task,
            "assembled_by": summary.provenance.assembled_by,
            "notices": sorted({notice.kind.value for notice in summary.notices}) or None,
            "tokens.total": summary.total,
            "tokens.budget": summary.budget,
            "tokens.saved": summary.saved,
            **{f"tokens.{source}": count for source, count in summary.by_source.items()},
        }
    return {
        "openinference.span.kind": "CHAIN",
        **{f"contextdesk.{name}": value for name, value in found.items()},
    }

"""The one way to run work: the row is the job, and the message carries only its id.

Whoever claims the row holds a lease, computes outside any transaction, and finishes only if it
still holds the lease. The sweep sends overdue jobs again. So a lost or repeated message
is harmless.
"""

import logging
import secrets
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta
from typing import Any, TypeVar

from django.apps import apps
from django.db import DatabaseError, transaction
from django.db.models import F, Min, QuerySet
from django.dispatch import Signal

from audit import locks, sql
from console import logs
from console.common import clock, deadlines, outages, sending
from console.common.errors import Problem
from console.common.models import Job, JobState
from console.common.telemetry.tallies import Counter

J = TypeVar("J", bound=Job)

MOST_ATTEMPTS = 3
_RESEND = timedelta(seconds=10)

FAILURES = Counter("failed_jobs")
# Sent with `job`, once it will be tried no more.
failed = Signal()

logger = logging.getLogger(__name__)


class LeaseLost(Exception):
    """Someone else has the job now, so what was computed must be thrown away."""


def enqueue(job: Job) -> None:
    """Save the job, and tell a worker once the transaction commits."""
    job.state, job.due_at, job.attempts = JobState.QUEUED, clock.now() + _RESEND, 0
    _save(job)
    transaction.on_commit(lambda: send(job))


def hold(job: Job) -> None:
    """Save a new job as already claimed, for a caller that will run it itself."""
    job.state, job.lease, job.attempts = JobState.RUNNING, secrets.token_hex(8), 1
    job.due_at = _lease_end(type(job))
    _save(job)


def send(job: Job) -> None:
    if fault := sending.send(job.TASK, job.id, job.QUEUE):
        job.unsent = True
        logger.warning("The broker took no message (%s); the sweep will send it again.", fault)


def claim(model: type[J], id: str) -> J | None:
    """A job is free while it is queued, and once its lease has run out."""
    statement = f"""
        UPDATE {model._meta.db_table}
        SET state = '{JobState.RUNNING}', lease = %s, due_at = %s, attempts = attempts + 1
        WHERE id = %s AND attempts < {MOST_ATTEMPTS} AND due_at IS NOT NULL
        AND (state = '{JobState.QUEUED}' OR state = '{JobState.RUNNING}' AND due_at <= %s)
        RETURNING *
    """
    return sql.one(model, statement, [secrets.token_hex(8), _lease_end(model), id, clock.now()])


def run(job: J | None, work: Callable[[J], object]) -> None:
    """Do a claimed job. `work` stores its result inside `finishing`."""
    if job is None:
        return
    with logs.about(job=job.id, task=job.TASK, attempt=job.attempts):
        _attempt(job, work)


def _attempt(job: J, work: Callable[[J], object]) -> None:
    try:
        if job.DEADLINE_SECONDS:
            deadlines.within(job.DEADLINE_SECONDS, lambda: work(job), lambda: _stay_held(job))
        else:
            work(job)
    except LeaseLost:
        pass
    except deadlines.Overrun:
        logger.warning("%s %s ran past its deadline.", job.TASK, job.id)
        reason = f"It was stopped after {job.DEADLINE_SECONDS:g} seconds. {job.WHEN_TOO_SLOW}"
        _fail(job, _held(job), reason)
    except Problem as problem:
        _fail(job, _held(job), problem.detail)
    except Exception as error:
        if outages.behind(error):
            # The job is not at fault, so it keeps its attempt and is sent when its lease ends.
            with suppress(DatabaseError):
                _held(job).update(state=JobState.QUEUED, attempts=F("attempts") - 1)
            raise
        logger.exception("%s %s failed on attempt %s.", job.TASK, job.id, job.attempts)
        if job.attempts < MOST_ATTEMPTS:
            _held(job).update(state=JobState.QUEUED, due_at=clock.now())
        else:
            reason = f"It failed with {type(error).__name__}. The server's log has the details."
            _fail(job, _held(job), reason)


def _fail(job: Job, row: QuerySet[Job], reason: str) -> None:
    if row.update(state=JobState.FAILED, due_at=None, error=reason):
        FAILURES.add(job.TASK)
        failed.send_robust(type(job), job=job)


def _stay_held(job: Job) -> None:
    """A job with a deadline keeps its lease while its process lives, so it is done only once."""
    with suppress(LeaseLost, DatabaseError):
        keep_alive(job)


def renew(job: Job, **values: Any) -> None:
    """Extend the lease, and record progress."""
    if not _held(job).update(due_at=_lease_end(type(job)), **values):
        raise LeaseLost


def postpone(job: Job, until: datetime) -> None:
    """Give the job back, at no cost of an attempt. The sweep sends it again then."""
    _held(job).update(state=JobState.QUEUED, due_at=until, attempts=0)


def keep_alive(job: Job) -> None:
    """Renew the lease once half of it has gone. It is cheap enough to call in a loop."""
    if job.due_at and job.due_at - clock.now() < timedelta(seconds=job.LEASE_SECONDS / 2):
        renew(job)
        job.due_at = _lease_end(type(job))


@contextmanager
def finishing(job: Job, **values: Any) -> Iterator[None]:
    """A transaction that commits only if the job is still held, and marks it done."""
    deadlines.lift()
    with transaction.atomic():
        # Before the row is locked, which an erasure may be about to update.
        locks.BETWEEN_ERASURES.take()
        held = {"id": job.id, "lease": job.lease, "state": JobState.RUNNING}
        if not sql.update(type(job), held, {"state": JobState.DONE, "due_at": None, **values}):
            raise LeaseLost
        yield
    job.state, job.due_at = JobState.DONE, None


def sweep() -> None:
    now = clock.now()
    for model in _models():
        overdue = model._default_manager.filter(due_at__lte=now)
        for job in overdue.only("id", "attempts").order_by("due_at")[:500]:
            row = overdue.filter(id=job.id)
            if job.attempts >= MOST_ATTEMPTS:
                error = f"Its worker stopped {MOST_ATTEMPTS} times before finishing it."
                _fail(job, row, error)
            elif row.update(state=JobState.QUEUED, due_at=now + _RESEND):
                send(job)


def pending() -> list[QuerySet[Job]]:
    return [model._default_manager.filter(due_at__isnull=False) for model in _models()]


def unclaimed() -> list[QuerySet[Job]]:
    """Those that a free worker would take now, which leaves out any that were postponed."""
    soon = clock.now() + _RESEND
    return [jobs.filter(state=JobState.QUEUED, due_at__lte=soon) for jobs in pending()]


def oldest_unclaimed() -> datetime | None:
    times = (jobs.aggregate(at=Min("created_at"))["at"] for jobs in unclaimed())
    return min(filter(None, times), default=None)


def _save(job: Job) -> None:
    sql.insert(job) if job._state.adding else job.save()
    logs.note(job=job.id)


def _models() -> list[type[Job]]:
    return [model for model in apps.get_models() if issubclass(model, Job)]


def _held(job: Job) -> QuerySet[Job]:
    return type(job)._default_manager.filter(id=job.id, lease=job.lease, state=JobState.RUNNING)


def _lease_end(model: type[Job]) -> datetime:
    return clock.now() + timedelta(seconds=model.LEASE_SECONDS)

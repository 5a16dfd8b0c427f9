"""The one way to write: in a transaction, against a version, with an audit entry."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import Any, NamedTuple, Protocol

from django.db import transaction
from django.dispatch import Signal

from audit import chain, locks
from console.common import clock
from console.common.errors import VersionConflict
from console.common.ids import new_id
from console.common.models import Row, Version, Versioned
from console.common.variables import holding

# Sent inside the change, by the model of the rows that have a new version.
written = Signal()  # rows, writing


class Verb(StrEnum):
    """What the audit log says was done. Each reads after the thing's kind: "fact confirmed"."""

    CREATED = "created"
    CHANGED = "changed"
    RETIRED = "retired"
    RESTORED = "restored"
    CONFIRMED = "confirmed"
    SETTLED = "settled"
    REVEALED = "revealed"
    APPROVED = "approved"
    REJECTED = "rejected"
    APPLIED = "applied"
    PAUSED = "paused"
    RESUMED = "resumed"
    PROPOSED = "proposed"
    STOPPED = "stopped"
    CLAIMED = "claimed"
    REPORTED = "reported"
    ERASED = "erased"
    EXPORTED = "exported"


class Author(Protocol):
    @property
    def id(self) -> str: ...

    @property
    def name(self) -> str: ...


class Write(NamedTuple):
    row: Versioned
    values: Mapping[str, Any]
    # Left out, the verb follows from what changed.
    verb: Verb | None = None


@dataclass
class _Batch:
    id: str
    at: datetime
    lock: locks.Lock
    versions: list[Version] = field(default_factory=list)
    happenings: list[chain.Happening] = field(default_factory=list)
    touched: set[str] = field(default_factory=set)


_current: ContextVar[_Batch | None] = ContextVar("batch", default=None)


class Change:
    def __init__(self, batch: _Batch, author: Author, reason: str) -> None:
        self._batch, self.author, self.reason = batch, author, reason
        self.batch, self.at = batch.id, batch.at

    def write(self, row: Versioned, values: Mapping[str, Any], verb: Verb | None = None) -> None:
        self.write_all([Write(row, values, verb)])

    def write_all(self, writes: Sequence[Write]) -> None:
        """Give each row, all of one model, a new version. Rows that would not differ get none."""
        rows = [write.row for write in writes if self._apply(*write)]
        if not rows:
            return
        model = type(rows[0])
        names = [field.name for field in model._meta.concrete_fields if not field.primary_key]
        model._default_manager.bulk_create(
            rows, update_conflicts=True, unique_fields=["id"], update_fields=names
        )
        written.send(model, rows=rows, writing=self)

    def log(self, row: Row, verb: Verb, **detail: Any) -> None:
        about = {"actor": self.author.name, "label": str(row), "reason": self.reason, **detail}
        kind = row._meta.model_name or ""
        self._batch.happenings.append(
            chain.Happening(self.at, kind, verb, about, self.author.id, row.id, row.owner_id)
        )

    def touch(self, rows: Iterable[Row]) -> None:
        """For rows that are updated with no entry of their own, so that caches hear of it."""
        self._batch.touched.update(row.owner_id for row in rows)

    def _apply(self, row: Versioned, values: Mapping[str, Any], verb: Verb | None) -> bool:
        before, absent = row.state() if row.version else None, row.absent
        for name, value in values.items():
            setattr(row, name, value)
        after = row.state()
        if after == before:
            return False
        verb = verb or _verb_for(None if absent else before, after)
        row.version += 1
        row.updated_at, row.updated_by = self.at, self.author.name
        version = Version(
            kind=row._meta.model_name or "",
            object_id=row.id,
            number=row.version,
            state=after,
            verb=verb,
            at=self.at,
            actor=self.author.name,
            reason=self.reason,
            batch=self.batch,
        )
        self._batch.versions.append(version)
        audited = before and row.audited(before)
        self.log(row, verb, version=row.version, before=audited, after=row.audited(after))
        return True


def _verb_for(before: dict[str, Any] | None, after: dict[str, Any]) -> Verb:
    if before is None:
        return Verb.CREATED
    if before["retired"] == after["retired"]:
        return Verb.CHANGED
    return Verb.RETIRED if after["retired"] else Verb.RESTORED


@contextmanager
def change(
    author: Author, reason: str = "", *, lock: locks.Lock = locks.CHANGES
) -> Iterator[Change]:
    """Changes under one lock run one at a time, so what is read inside one is current.

    A narrower lock is for rows that all their writers guard with it, and that no rule reads.
    A change opened inside another joins it.
    """
    if batch := _current.get():
        if lock != batch.lock:
            lock.take()
        yield Change(batch, author, reason)
        return
    with transaction.atomic():
        lock.take()
        batch = _Batch(new_id(), clock.now(), lock)
        with holding(_current, batch):
            yield Change(batch, author, reason)
        if batch.touched:
            batch.happenings[-1].detail["touched"] = sorted(batch.touched)
        if batch.happenings:
            Version.objects.bulk_create(batch.versions)
            chain.append(batch.happenings)


def in_change() -> bool:
    return _current.get() is not None


def expect_version(row: Versioned, version: int | None) -> None:
    """Refuse a write unless it names the version that it replaces."""
    if version == row.version or (version is None and row.absent):
        return
    if not row.version:
        raise VersionConflict(f"There is no version {version} to replace.", None)
    # The row goes unnamed, because a title may quote a secret.
    if version is None:
        detail = f"This is at version {row.version}. Send the version that you are replacing."
    else:
        detail = f"{row.updated_by} changed this first. It is now at version {row.version}."
    raise VersionConflict(detail, row)

"""The one cache of stored state. Each process has its own, and none can be out of date.

Every change appends audit entries that name their owner. Before the cache is used, it reads the
entries that it has not seen, and from them knows which of its values still hold.
"""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import Any, NamedTuple, TypeVar

from django.apps import apps
from django.db.models import Q

from audit import chain, sql
from audit.models import Entry, Head
from console.common.changes import Verb, in_change
from console.common.models import Row
from console.common.variables import holding

T = TypeVar("T")
Owners = Sequence[str]

# For a value that reads many subjects, and for one that reads only what the whole install shares.
ANY_SUBJECT: Owners = ("*",)
NO_SUBJECT: Owners = ()

_MOST_VALUES = 5000
# The cache starts afresh when it has followed this many entries, or is this far behind.
_MOST_FOLLOWED = 100_000
_MOST_BEHIND = 20_000


class Position(NamedTuple):
    """A place in the audit chain. The hash tells it from one that was rolled back or restored."""

    seq: int
    hash: str


class _Stored(NamedTuple):
    value: Any
    built_at: int
    owners: Owners


class _Cache:
    def __init__(self, start: Position) -> None:
        self.latest, self.seen = start, {start}
        # By owner, the number of the last entry that changed something of theirs.
        self.changed_at: dict[str, int] = {}
        self.values: OrderedDict[Hashable, _Stored] = OrderedDict()

    def follow(self, head: Position) -> bool:
        """Read up to `head`. False if that shows that nothing here can be trusted."""
        if head in self.seen:
            return True
        if not 0 < head.seq - self.latest.seq < _MOST_BEHIND or len(self.seen) > _MOST_FOLLOWED:
            return False
        entries = Entry.objects.filter(seq__range=(self.latest.seq, head.seq)).order_by("seq")
        rows = list(entries.values_list("seq", "hash", "kind", "verb", "owner", "detail__touched"))
        if not rows or rows[0][:2] != self.latest or rows[-1][:2] != head:
            return False
        for seq, hash, kind, verb, owner, touched in rows[1:]:
            owners = touched or []
            if _outdates(kind, verb, owner):
                if not owner:
                    return False
                owners.append(owner)
            if owners:
                self.changed_at.update(dict.fromkeys([*owners, *ANY_SUBJECT], seq))
            self.seen.add(Position(seq, hash))
        self.latest = head
        return True

    def find(self, key: Hashable, seq: int) -> _Stored | None:
        """A value that is right for a reader at `seq`, who may be in an older snapshot."""
        if (stored := self.values.get(key)) is None:
            return None
        self.values.move_to_end(key)
        since = min(seq, stored.built_at)
        return None if any(self.changed_at.get(id, 0) > since for id in stored.owners) else stored

    def keep(self, key: Hashable, stored: _Stored) -> None:
        self.values[key] = stored
        if len(self.values) > _MOST_VALUES:
            self.values.popitem(last=False)


_lock = threading.Lock()
_current = _Cache(Position(0, ""))
_pinned: ContextVar[Callable[[], tuple[_Cache, int]] | None] = ContextVar("pinned", default=None)


def cached(
    key: Hashable, build: Callable[[], T], owners: Owners | Callable[[T], Owners] = ANY_SUBJECT
) -> T:
    """`build()`, kept until something changes that its `owners` hold. Do not alter the result.

    `owners` are subjects' ids, or a function that finds them in the result. A change to what
    has no owner, such as a field or a profile, empties the whole cache, and so does an erasure.
    """
    if in_change():
        return build()
    store, seq = (_pinned.get() or _catch_up)()
    with _lock:
        stored = store.find(key, seq)
    if stored is None:
        value = build()
        stored = _Stored(value, seq, owners(value) if callable(owners) else owners)
        with _lock:
            store.keep(key, stored)
    return stored.value


@contextmanager
def as_of_now(*, afresh: bool = False) -> Iterator[None]:
    """Look for changes once, for work that makes none. What is cached is at least that new.

    The look is put off until it is needed, and shared with an outer block, unless it is `afresh`.
    """
    look = (None if afresh else _pinned.get()) or cache(_catch_up)
    if afresh:
        look()
    with holding(_pinned, look):
        yield


def last_change() -> str:
    """The hash of the latest entry that could outdate a cached value."""
    ignored = Q(kind__in=[*_uncached_kinds(), chain.SEALED[0]]) & ~Q(detail__has_key="touched")
    relevant = Entry.objects.exclude(ignored)
    return relevant.order_by("-seq").values_list("hash", flat=True).first() or ""


def _catch_up() -> tuple[_Cache, int]:
    global _current
    head = Position(*next(iter(sql.select(Head, "seq, hash", [1])), (0, "")))
    with _lock:
        if not _current.follow(head):
            _current = _Cache(head)
        return _current, head.seq


def _outdates(kind: str, verb: str, owner: str) -> bool:
    # A feed's entry names its source, but changes only what it has `touched`.
    fed = verb == Verb.CONFIRMED and not owner
    return not (fed or kind in _uncached_kinds() or (kind, verb) in (chain.SEALED, chain.EXPIRED))


@cache
def _uncached_kinds() -> frozenset[str | None]:
    rows = (model for model in apps.get_models() if issubclass(model, Row))
    return frozenset(model._meta.model_name for model in rows if not model.CACHED)

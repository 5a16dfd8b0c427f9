"""The time. The demo moves it back, to give its story a past."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import UTC, datetime, timedelta

from console.common.variables import holding

_behind = ContextVar("behind", default=timedelta(0))


def now() -> datetime:
    return datetime.now(UTC) - _behind.get()


@contextmanager
def earlier_by(interval: timedelta) -> Iterator[None]:
    with holding(_behind, interval):
        yield

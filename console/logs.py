"""Logs as one JSON object a line, holding nothing that a guest said and no secret.

Any string that the code did not write itself may quote one: an exception's message, a path, a
library's arguments. So these are left out unless they are of a kind known to be safe.
"""

import json
import logging
import os
import re
import secrets
import time
import traceback
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import UTC, datetime
from typing import Any

from console.common import outages
from console.common.variables import holding

_OURS = ("console.", "audit.")
# These keep their wording apart from their arguments. Other libraries may not.
_TEMPLATED = ("celery", "django.request", "gunicorn", "kombu", "uvicorn")
# Errors about reaching the database or the broker, which quote an address and no data.
_QUOTABLE = ("OperationalError", "ConnectionError")
# The arguments by which Celery says which task failed, and how.
_CELERYS_OWN = ("name", "id", "description")
_LEFT_OUT = "…"
_REQUEST_ID = re.compile(r"[A-Za-z0-9._-]{1,64}")
_METHODS = ("GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS")

_requests = logging.getLogger("console.requests")
_context: ContextVar[dict[str, Any] | None] = ContextVar("log", default=None)


@contextmanager
def about(**fields: Any) -> Iterator[None]:
    """Every line written inside has these fields."""
    with holding(_context, {**(_context.get() or {}), **fields}):
        yield


def note(**fields: Any) -> None:
    """Add fields to the nearest `about`."""
    if (context := _context.get()) is not None:
        context.update(fields)


class Request:
    def __init__(self, given_id: str) -> None:
        self.id = given_id if _REQUEST_ID.fullmatch(given_id) else secrets.token_hex(12)
        self._started = time.perf_counter()

    def answered(self, method: str | None, route: str | None, status: int) -> None:
        """`route` is the pattern, because the path may hold a ref or a one-time link."""
        level = logging.WARNING if status >= 500 else logging.INFO
        if _requests.isEnabledFor(level):
            ms = round((time.perf_counter() - self._started) * 1000, 1)
            note(
                method=method if method in _METHODS else "other", route=route, status=status, ms=ms
            )
            _requests.log(level, "Answered.")


@contextmanager
def request(given_id: str) -> Iterator[Request]:
    """Give a request an id, which is on every line that it logs."""
    started = Request(given_id)
    with about(request_id=started.id):
        yield started


class Handler(logging.StreamHandler):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "at": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "pid": record.process,
            "message": _message(record),
            **(_context.get() or {}),
        }
        if record.exc_info and (error := record.exc_info[1]):
            line["error"] = _describe(error)
            # An outage fails every request in the same way, and where does not matter.
            if not outages.behind(error):
                line["stack"] = _stack(error)
        return json.dumps(line)

    def handleError(self, record: logging.LogRecord) -> None:
        """The default would print the record's arguments, and the exception being handled."""


def _message(record: logging.LogRecord) -> str:
    if record.name.startswith(_OURS):
        return record.getMessage()
    if record.name == "django.security.DisallowedHost":
        return "A request named a host that is not listed in CONTEXTDESK_HOSTS."
    if not record.name.startswith(_TEMPLATED) or not isinstance(record.msg, str):
        return f"A message from {record.module}.py, line {record.lineno}, was left out."
    if record.name == "django.request":
        return "The request failed."
    if not record.args:
        # What follows a colon was put in beforehand, as in "Invalid request from ip=…: GET /…".
        return record.msg.partition(": ")[0].strip()
    if isinstance(record.args, Mapping):
        given = {name: _argument(value) for name, value in record.args.items()}
        return record.msg % (given | {name: record.args.get(name) for name in _CELERYS_OWN})
    return (record.msg % tuple(map(_argument, record.args))).strip()


def _argument(value: object) -> object:
    if isinstance(value, BaseException):
        return _describe(value)
    return value if isinstance(value, int | float) else _LEFT_OUT


def _describe(error: BaseException) -> str:
    name = type(error).__name__
    if isinstance(error, OSError) and error.errno:
        return f"{name}: {os.strerror(error.errno)}"
    if name in _QUOTABLE and type(error).__module__.startswith(("django.db", "kombu", "redis")):
        return f"{name}: {error}".splitlines()[0]
    return name


def _stack(error: BaseException | None) -> list[str]:
    """Where it was raised, outermost call first, followed by whatever caused it."""
    lines: list[str] = []
    seen: set[int] = set()
    while error is not None and id(error) not in seen:
        if seen:
            lines.append(f"caused by {_describe(error)}")
        seen.add(id(error))
        for frame, number in traceback.walk_tb(error.__traceback__):
            lines.append(f"{frame.f_globals.get('__name__')}:{number} {frame.f_code.co_name}")
        error = error.__cause__ or error.__context__
    return lines

"""OpenTelemetry's spans. Nothing of that library is imported unless there is a collector.

A span's parent is kept here, as W3C headers, and not in the library's own context. So it can be
stored with a job, and no other library's spans, which may quote a user, are ever exported.
"""

import logging
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from importlib import import_module
from typing import TYPE_CHECKING, Any, Literal

from django.http import HttpRequest

from console.common.errors import Problem
from console.common.variables import holding

if TYPE_CHECKING:
    from console.common.telemetry.otlp import Exporter, Span

Kind = Literal["SERVER", "INTERNAL", "CLIENT"]
Parent = dict[str, str]

_HEADERS = ("traceparent", "tracestate")

_exporter: "Exporter | None" = None
_parent: ContextVar[Parent | None] = ContextVar("parent", default=None)
_request: ContextVar[HttpRequest | None] = ContextVar("request", default=None)
logger = logging.getLogger(__name__)


def start() -> None:
    """A mistake only warns, as these variables are often set for every program on a machine."""
    global _exporter
    # Only W3C's headers are read. The MCP SDK would not import if this named one that is missing.
    os.environ.pop("OTEL_PROPAGATORS", None)
    off = _variable("SDK_DISABLED") == "true" or _variable("TRACES_EXPORTER") == "none"
    if _exporter or off or not _otlp_option("ENDPOINT"):
        return
    if _otlp_option("PROTOCOL") == "grpc":
        logger.warning("No spans are exported: set OTEL_EXPORTER_OTLP_PROTOCOL to http/protobuf.")
        return
    try:
        _exporter = import_module("console.common.telemetry.otlp").Exporter()
    except ImportError:
        logger.warning("No spans are exported: install the “otel” extra.")
    except ValueError:
        # The library reads its limits as it is imported.
        logger.warning("No spans are exported: an OTEL_ limit is not a whole number.")


def finish() -> None:
    global _exporter
    stopping, _exporter = _exporter, None
    if stopping:
        stopping.close()


def exported() -> bool:
    return _exporter is not None


def parent() -> Parent | None:
    """Whose child a span would be, if it began now."""
    return _parent.get()


def absolute(path: str) -> str | None:
    """As whoever is being served would reach it."""
    request = _request.get()
    return request.build_absolute_uri(path) if request else None


@contextmanager
def serving(request: HttpRequest) -> Iterator[None]:
    with holding(_request, request), joined(request.headers if _exporter else None):
        yield


@contextmanager
def joined(headers: Mapping[str, Any] | None) -> Iterator[None]:
    """Spans inside continue the trace that these name, if they name one."""
    given = {name: headers.get(name) for name in _HEADERS} if _exporter and headers else {}
    named = {name: value for name, value in given.items() if isinstance(value, str)}
    with holding(_parent, named if "traceparent" in named else parent()):
        yield


@contextmanager
def span(name: str, kind: Kind, *, seconds_ago: float = 0) -> Iterator["Span | None"]:
    """None if spans are not exported. Of an error, only its kind is told."""
    if not (opened := _exporter and _exporter.begin(name, kind, parent() or {}, seconds_ago)):
        yield None
        return
    try:
        with holding(_parent, opened.as_parent()):
            yield opened
    except BaseException as error:
        opened.fail(error.code if isinstance(error, Problem) else type(error).__name__)
        raise
    finally:
        opened.end()


def _otlp_option(name: str) -> str:
    return _variable(f"EXPORTER_OTLP_TRACES_{name}") or _variable(f"EXPORTER_OTLP_{name}")


def _variable(name: str) -> str:
    return os.environ.get(f"OTEL_{name}", "").strip().lower()

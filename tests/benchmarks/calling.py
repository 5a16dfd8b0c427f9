"""A running server, and an agent's connection to it."""

import http.client
import json
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, chdir, contextmanager, redirect_stdout
from io import StringIO
from pathlib import Path
from typing import Any
from unittest.mock import patch
from urllib.parse import urlsplit

from tests import servers

# How each way of running is named, and its settings. Redis is started for those that name it.
WAYS: dict[str, dict[str, Any]] = {
    "web process": {"CONTEXTDESK_ASSEMBLE_ON": "web"},
    "Redis, one worker": {"REDIS_URL": None},
    "Redis, two workers": {"REDIS_URL": None, "CONTEXTDESK_WORKERS": 2},
    "embedded broker": {},
    "embedded broker, two workers": {"CONTEXTDESK_WORKERS": 2, "CONTEXTDESK_WEB_PROCESSES": 2},
}


class Caller:
    """One kept-alive connection."""

    def __init__(self, url: str, key: str) -> None:
        self.connection = http.client.HTTPConnection(urlsplit(url).netloc, timeout=60)
        self.headers = {"Authorization": f"Bearer {key}", "Content-Type": "application/json"}

    def call(self, path: str, body: dict[str, Any] | None = None) -> bytes:
        data = json.dumps(body).encode() if body else None
        self.connection.request("POST" if body else "GET", path, data, self.headers)
        response = self.connection.getresponse()
        answer = response.read()
        if response.status != (201 if body else 200) or (body and b'"ready"' not in answer):
            raise RuntimeError(f"{path} answered {response.status}: {answer[:300]!r}")
        return answer

    def turn(self, subject: str, *said: str, conversation: str | None = None) -> None:
        """`said` alternates between the user and the agent."""
        roles = ("user", "assistant")
        messages = [{"role": roles[at % 2], "content": text} for at, text in enumerate(said)]
        given = {"subjects": [subject], "messages": messages, "conversation": conversation}
        self.call("/api/v1/turns", {"profile": "guest-messaging", **given})

    def pending(self) -> int:
        return json.loads(self.call("/api/v1/status"))["pending_jobs"]

    def require_model(self) -> None:
        """An older checkout may need other libraries, and falls back to BM25 without them."""
        if json.loads(self.call("/api/v1/status"))["scorer"] == "bm25":
            sys.exit("A server could not load the embedding model, so its times would mislead.")

    def settle(self) -> None:
        """Wait until the workers have nothing to do, and so have finished starting too."""
        for _ in range(1200):
            if not self.pending():
                return
            time.sleep(0.25)
        sys.exit("The workers did not catch up.")


@contextmanager
def serving(folder: Path, way: str, *arguments: str, **more: Any) -> Iterator[servers.Server]:
    with ExitStack() as stack:
        settings = WAYS[way] | more
        if "REDIS_URL" in settings:
            settings["REDIS_URL"] = stack.enter_context(servers.redis()).url
        running = servers.serving(folder, *arguments, **settings)
        server = running.__enter__()
        try:
            yield server
        finally:
            # It prints the server's log, a line for each request.
            with redirect_stdout(StringIO()):
                running.__exit__(None, None, None)


@contextmanager
def in_checkout(checkout: Path) -> Iterator[None]:
    """Servers and commands that are started inside run that checkout's code."""
    manage = (sys.executable, str(checkout / "manage.py"))
    # The server's child processes import from the working directory.
    with patch.object(servers, "MANAGE", manage), chdir(checkout):
        yield

"""Running several programs as one: each is restarted if it dies, and all stop together.

On Linux the code and the model are loaded once, and each program is forked from that, so that they
share the memory. macOS's own libraries do not survive a fork, so there each starts afresh.
"""

import ctypes
import http.client
import logging
import os
import pickle
import runpy
import signal
import sys
import tempfile
import time
from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from importlib import import_module
from typing import NoReturn

import django

_SHARES_MEMORY = sys.platform == "linux"
# How long requests and streams have to finish once the server is told to stop.
DRAIN_SECONDS = 20

_STOPS = {signal.SIGINT, signal.SIGTERM, signal.SIGQUIT}
# `nohup` has it ignored, but a signal that is blocked would be seen all the same.
if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
    _STOPS.add(signal.SIGHUP)
_GRACE_SECONDS = 10
_STEADY_SECONDS = 30
_LONGEST_PAUSE = 15
_PR_SET_PDEATHSIG = 1

logger = logging.getLogger(__name__)


@dataclass
class Child:
    name: str
    role: str
    # A module and its arguments, as for `python -m`.
    command: Sequence[str]
    # The module whose import loads all that it needs.
    loads: str
    # Others wait for the announcement, and leave the processor to those that answer callers.
    urgent: bool = True
    drains: bool = False
    pid: int | None = None
    started: float = 0
    # A child that keeps dying at once is started again more and more slowly.
    pause: float = 0
    resume_at: float = 0


@dataclass
class Plan:
    children: Sequence[Child]
    # Printed once the web server at this host and port, if there is one, answers.
    banner: str
    address: tuple[str, int] | None = None


def hand_over(plan: Plan) -> NoReturn:
    """Become the supervisor. A new interpreter has no threads, held locks or garbage to pass on."""
    # A file, because the banner holds keys, and anyone can read a command's arguments.
    with tempfile.TemporaryFile() as file:
        pickle.dump(plan, file)
        file.seek(0)
        os.set_inheritable(file.fileno(), True)
        signal.pthread_sigmask(signal.SIG_BLOCK, _STOPS)
        # The old arguments are only for `ps`.
        _become([sys.executable, "-m", __name__, str(file.fileno()), *sys.argv])


def end_with_parent() -> None:
    """Even if the parent is killed outright, leave no orphan holding the port."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGTERM)


def _main() -> None:
    with os.fdopen(int(sys.argv[1]), "rb") as file:
        plan = pickle.load(file)
    django.setup()
    for child in plan.children if _SHARES_MEMORY else ():
        import_module(child.loads)
    if child := _supervise(plan):
        _run(child)


def _supervise(plan: Plan) -> Child | None:
    """None after Ctrl-C or SIGTERM. In each process that it forks, the child that it is to be."""
    supervisor, announced = os.getpid(), False
    try:
        # The signals stay blocked, so none is lost while a child is between parent and program.
        while not signal.sigpending() & _STOPS:
            for child in plan.children:
                if announced or child.urgent:
                    _keep_running(child)
                if os.getpid() != supervisor:
                    return child
            if announced:
                time.sleep(0.25)
            elif announced := not plan.address or _answers(*plan.address):
                print(plan.banner, flush=True)
            else:
                time.sleep(0.1)
    finally:
        if os.getpid() == supervisor:
            _stop(plan.children)
    return None


def _run(child: Child) -> None:
    # Ctrl-C must reach only the supervisor: a child that is still loading would crash.
    # Not a session of its own, as Linux may then ignore its niceness.
    os.setpgid(0, 0)
    end_with_parent()
    # Logs go to standard error. Standard output has only Celery's greetings and farewells.
    nothing = os.open(os.devnull, os.O_RDWR)
    os.dup2(nothing, 0)
    os.dup2(nothing, 1)
    # So that PostgreSQL's list of connections says whose each is.
    os.environ["PGAPPNAME"] = f"contextdesk {child.role}"
    signal.pthread_sigmask(signal.SIG_UNBLOCK, _STOPS)
    if not _SHARES_MEMORY:
        _become([sys.executable, "-m", *child.command])
    import_module("setproctitle").setproctitle(" ".join(child.command))
    sys.argv = list(child.command)
    runpy.run_module(child.command[0], run_name="__main__", alter_sys=True)


def _become(command: list[str]) -> NoReturn:
    os.execv(command[0], command)


def _answers(host: str, port: int) -> bool:
    probe = http.client.HTTPConnection(host, port, timeout=0.5)
    with closing(probe), suppress(OSError, http.client.HTTPException):
        probe.request("GET", "/healthz")
        return probe.getresponse().status == 200
    return False


def _keep_running(child: Child) -> None:
    now = time.monotonic()
    if child.pid and (code := _ended(child.pid)) is not None:
        steady = now - child.started > _STEADY_SECONDS
        child.pause = 0.25 if steady else min(max(0.25, child.pause * 2), _LONGEST_PAUSE)
        _kill_group(child.pid)
        child.pid, child.resume_at = None, now + child.pause
        cause = f"signal {-code}" if code < 0 else f"exit code {code}"
        logger.warning("The %s stopped with %s. Starting it again.", child.name, cause)
    if child.pid is None and now >= child.resume_at:
        child.started, child.pid = now, os.fork()


def _ended(pid: int) -> int | None:
    """Its exit code, or minus its signal."""
    found, status = os.waitpid(pid, os.WNOHANG)
    return os.waitstatus_to_exitcode(status) if found else None


def _stop(children: Sequence[Child]) -> None:
    running = [(child.drains, child.pid) for child in children if child.pid]
    for _, pid in running:
        os.kill(pid, signal.SIGTERM)
    deadline = time.monotonic() + _GRACE_SECONDS
    for drains, pid in running:
        while _ended(pid) is None:
            if time.monotonic() > deadline + drains * DRAIN_SECONDS:
                os.kill(pid, signal.SIGKILL)
            time.sleep(0.02)
        _kill_group(pid)


def _kill_group(pid: int) -> None:
    """The web server has children of its own, which must not outlive it."""
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(pid, signal.SIGKILL)


if __name__ == "__main__":
    # By its own name, which the plan's classes and the log's filter go by.
    import_module("console.ops.supervisor")._main()

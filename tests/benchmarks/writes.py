"""A turn, its outcome and a state write, from 16 clients on PostgreSQL, alone and beside a feed.

Each checkout gets a server and a database of its own, and they take turns at being loaded.
"""

import argparse
import json
import secrets
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from statistics import mean, median, quantiles
from tempfile import TemporaryDirectory
from typing import Any

import psycopg

from tests import servers
from tests.benchmarks import calling, harness
from tests.support import BOOKING, PROFILE, Api, stock_the_cottages

CLIENTS = 16
# The feed changes this many other subjects' facts, rests for a second, and starts again.
FED = 200
# How many connections are waiting for a lock, and whether any holds the chain's head.
LOCKS = """
    SELECT
        (SELECT count(*) FROM pg_stat_activity
            WHERE datname = current_database() AND wait_event_type = 'Lock'),
        EXISTS (SELECT FROM pg_locks JOIN pg_database ON database = pg_database.oid
            WHERE datname = current_database() AND relation = 'audit_head'::regclass
                AND mode IN ('RowShareLock', 'RowExclusiveLock'))
"""


class Remote(Api):
    """`Api` over one kept-alive connection."""

    def __init__(self, url: str, key: str) -> None:
        self.caller = calling.Caller(url, key)

    def call(self, method: str, path: str, body: Any = None) -> Any:
        connection = self.caller.connection
        connection.request(method, f"/api/v1{path}", json.dumps(body), self.caller.headers)
        response = connection.getresponse()
        answer = response.read()
        if response.status not in (200, 201):
            raise RuntimeError(f"{path} answered {response.status}: {answer[:300]!r}")
        return json.loads(answer)


@dataclass
class Install:
    server: servers.Server
    admin: Callable[[], Remote]
    agent: Callable[[], Remote]


@dataclass
class Figures:
    # For each cycle, the seconds that its turn, its outcome and its state write took.
    cycles: list[tuple[float, float, float]] = field(default_factory=list)
    locks: list[tuple[int, bool]] = field(default_factory=list)
    rates: list[float] = field(default_factory=list)

    def row(self) -> list[str]:
        waiting, held = zip(*self.locks, strict=True)
        return [
            f"{median(self.rates):.1f} ({min(self.rates):.1f} to {max(self.rates):.1f})",
            *(
                f"{median(times) * 1000:.0f} / {quantiles(times, n=20)[-1] * 1000:.0f}"
                for times in zip(*self.cycles, strict=True)
            ),
            f"{mean(waiting):.1f}",
            f"{mean(held):.0%}",
        ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--against", type=Path, metavar="CHECKOUT")
    parser.add_argument("--rounds", type=int, default=5, choices=range(1, 21), metavar="N")
    parser.add_argument("--seconds", type=int, default=10, choices=range(2, 61), metavar="N")
    options = parser.parse_args()
    checkouts = {"this one": Path(servers.MANAGE[1]).parent}
    if options.against:
        if not (options.against / "manage.py").is_file():
            parser.error(f"{options.against} has no manage.py.")
        checkouts = {str(options.against): options.against.resolve(), **checkouts}

    figures = defaultdict[tuple[bool, str], Figures](Figures)
    with servers.postgres(durable=True) as postgres, ExitStack() as stack:
        installs = {
            name: stack.enter_context(installed(path, postgres.new_database(f"desk{number}")))
            for number, (name, path) in enumerate(checkouts.items())
        }
        for number in range(options.rounds):
            for fed in (False, True):
                for name in sorted(installs, reverse=bool(number % 2)):
                    load(installs[name], options.seconds, fed, figures[fed, name])
    times = [f"{step}, ms (p50 / p95)" for step in ("Turn", "Outcome", "State")]
    harness.print_table(
        ["Feed", "Checkout", "Cycles a second", *times, "Waiting for a lock", "Head locked"],
        [["yes" if fed else "no", name, *each.row()] for (fed, name), each in figures.items()],
    )


@contextmanager
def installed(checkout: Path, database: str) -> Iterator[Install]:
    """Stocked through the API, which every release has. Its chain must verify at the end."""
    with TemporaryDirectory() as folder, ExitStack() as stack:
        with calling.in_checkout(checkout):
            serving = calling.serving(Path(folder), "web process", DATABASE_URL=database)
            server = stack.enter_context(serving)
            keys = [
                server.manage("create_key", role, "--role", role).stdout.strip()
                for role in ("admin", "agent")
            ]
        install = Install(server, *(partial(Remote, server.url, key) for key in keys))
        admin = install.admin()
        admin.caller.require_model()
        stock_the_cottages(admin, unclocked=False)
        for number in range(FED):
            admin.post("/subjects", {"ref": f"property:fed-{number}"})
        load(install, 8, False, Figures())
        yield install
        with calling.in_checkout(checkout):
            verified = server.manage("verify_audit")
        if verified.returncode:
            sys.exit(verified.stdout + verified.stderr)


def load(install: Install, seconds: int, fed: bool, figures: Figures) -> None:
    started = time.monotonic()

    def running() -> bool:
        return time.monotonic() < started + seconds

    with ThreadPoolExecutor(CLIENTS + 2) as pool:
        clients = [pool.submit(list, converse(install.agent(), running)) for _ in range(CLIENTS)]
        locks = pool.submit(list, watch(install.server.settings["DATABASE_URL"], running))
        feeding = pool.submit(feed, install.admin(), lambda: fed and running())
        cycles = [cycle for client in clients for cycle in client.result()]
        figures.rates.append(len(cycles) / (time.monotonic() - started))
        feeding.result()
    figures.cycles += cycles
    figures.locks += locks.result()
    install.admin().caller.settle()


def converse(agent: Remote, running: Callable[[], bool]) -> Iterator[tuple[float, float, float]]:
    name, version = secrets.token_hex(8), None
    state = f"/profiles/{PROFILE}/conversations/{name}/state/step"
    while running():
        started = time.perf_counter()
        turn = agent.ask(f"Can I park car {secrets.randbelow(10_000)}?", BOOKING, conversation=name)
        asked = time.perf_counter()
        agent.post(f"/turns/{turn['id']}/outcome", {"reply": "There is 1 space."})
        reported = time.perf_counter()
        version = agent.put(state, {"value": turn["id"], "version": version})["version"]
        yield asked - started, reported - asked, time.perf_counter() - reported


def feed(admin: Remote, running: Callable[[], bool]) -> None:
    while running():
        fact = {"key": "wifi.status", "value": secrets.token_hex(4)}
        facts = [{"subject": f"property:fed-{number}", **fact} for number in range(FED)]
        admin.post("/feed", {"facts": facts})
        time.sleep(1)


def watch(database: str, running: Callable[[], bool]) -> Iterator[tuple[int, bool]]:
    with psycopg.connect(database, autocommit=True) as connection:
        while running():
            yield connection.execute(LOCKS).fetchone()
            time.sleep(0.02)


if __name__ == "__main__":
    main()

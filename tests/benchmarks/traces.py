"""The trace pages among 100,000 traces: their time, queries and weight, and a turn's bytes.

Real turns go through the API, the engine and sealing, each with an outcome. Their rows are then
copied with fresh ids over 90 days. Copies share their stored texts, so a word is in many turns or
in none. Pages are rendered on SQLite through Django's test client. Bytes are the real turns'.
"""

import argparse
import random
import statistics
import sys
import time
from collections.abc import Callable
from datetime import timedelta
from typing import Any, NamedTuple

from django.conf import settings
from django.db import connection, transaction
from django.db.models import Model
from django.test import Client

from audit import sealing
from audit.models import Listing, Miss, Trace, Use, Words
from console.access.models import User
from console.common import clock
from console.facts.models import Fact
from console.ops.demo import loader
from console.turns.models import Conversation, Outcome, Turn
from tests.benchmarks import estate, harness
from tests.support import Api, huge_history, seen

CONVERSATION_LENGTH = 4
SPREAD = timedelta(days=90)
COMPLAINT = "it told me the dog could stay for free"
LONG_COMPLAINT = (
    "the guest said we told her two parking spaces and a late checkout"
    " but the dog fee and wifi were wrong at the cottage door"
)
# For each table, in the order of writing, the ids and times that a copy moves back.
COPIED: dict[type[Model], tuple[str, ...]] = {
    Conversation: ("id",),
    Trace: ("id", "at"),
    Turn: ("id", "trace_id", "conversation_id", "created_at"),
    Outcome: ("id", "turn_id", "at"),
    Listing: ("trace_id",),
    Miss: ("trace_id", "at"),
    Words: ("trace_id",),
    Use: ("trace_id",),
}

Page = tuple[Client, Callable[[], str]]


class Sample(NamedTuple):
    milliseconds: float
    # Without the time that other programs held the processor.
    cpu: float
    queries: int
    size: int


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--real", type=int, default=2000, help="How many turns to assemble.")
    parser.add_argument("--traces", type=int, default=100_000, help="How many to end with.")
    parser.add_argument("--rounds", type=int, default=20, help="How often to time each page.")
    options = parser.parse_args()
    if not 100 <= options.real <= options.traces or options.rounds < 2:
        parser.error("Give at least 100 real turns, as many traces, and 2 rounds.")
    settings.ALLOWED_HOSTS.append("testserver")
    harness.install()
    loader.load()
    converse(options.real)
    few = measure(pages(), 3)
    multiply(options.traces)
    report(few, measure(pages() | huge_pages(), options.rounds))


def converse(count: int) -> None:
    """Real turns, each with an outcome, sealed as a worker would. Prints the bytes they add."""
    agent, questions, chance = Api.with_key("agent"), estate.questions(), random.Random(0)
    refs = [each["ref"] for each in estate.content("subjects")]
    bookings = [ref for ref in refs if ref.startswith("booking:")]
    before, messages = _bytes_by_table(), []
    for number in range(count):
        conversation, position = divmod(number, CONVERSATION_LENGTH)
        question = f"{chance.choice(questions)} It is ticket T{conversation}."
        messages = [*(messages if position else ()), {"role": "user", "content": question}]
        booking = bookings[conversation % len(bookings)]
        turn = agent.ask("", booking, messages=messages, conversation=f"chat-{conversation}")
        if turn["request"]:
            # No model is called: the reply is some of what it would have been given.
            reply = " ".join(seen(turn).split()[-60:-20])
            messages.append({"role": "assistant", "content": f"I have looked. {reply}"})
            usage = {"prompt_tokens": turn["tokens"]["total"], "completion_tokens": 50}
            agent.post(f"/turns/{turn['id']}/outcome", {"reply": reply, "usage": usage})
        if number % 10 == 9:
            sealing.seal(clock.now())
    sealing.seal(clock.now())
    added = {name: size - before.get(name, 0) for name, size in _bytes_by_table().items()}
    rows = [[name, size // count] for name, size in added.items() if size >= 50 * count]
    rows.append(["all", sum(added.values()) // count])
    harness.print_table(["Table, with its indexes", "Bytes a turn"], rows)


def _bytes_by_table() -> dict[str, int]:
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT tbl_name, SUM(pgsize) FROM dbstat JOIN sqlite_master USING (name) GROUP BY 1"
        )
        return dict(cursor.fetchall())


@transaction.atomic
def multiply(total: int) -> None:
    """Copies of every turn's rows with fresh ids, spread over the past. They share their texts."""
    copies = -(-total // Trace.objects.count()) - 1
    connection.connection.create_function("earlier", 2, _earlier, deterministic=True)
    with connection.cursor() as cursor:
        for model, moved in COPIED.items():
            table = model._meta.db_table
            columns = [field.column for field in model._meta.concrete_fields if field.column]
            cursor.execute(f"CREATE TEMP TABLE seed AS SELECT * FROM {table}")
            for copy in range(copies, 0, -1):
                seconds = int(SPREAD.total_seconds() * copy / copies)
                cells = {name: f'"{name}"' for name in columns}
                if model is Conversation:
                    cells["name"] = f"name || '-{copy}'"
                if model is Words:
                    cells["id"] = f"id - {copy} * (SELECT MAX(id) FROM seed)"
                for name in moved:
                    id, at = (
                        f"earlier({name}, {seconds})",
                        f"datetime({name}, '-{seconds} seconds')",
                    )
                    cells[name] = id if name.endswith("id") else at
                names, values = ", ".join(f'"{name}"' for name in cells), ", ".join(cells.values())
                cursor.execute(f"INSERT INTO {table} ({names}) SELECT {values} FROM seed")
            cursor.execute("DROP TABLE seed")


def _earlier(id: str | None, seconds: int) -> str | None:
    return id and f"{int(id[:14], 16) - seconds * 10**6:014x}{id[14:]}"


def pages() -> dict[str, Page]:
    admin, limited, chance = _signed_in("demo"), _signed_in("cleaner"), random.Random(0)
    later = Turn.objects.filter(number__gt=1, blocked=False).order_by("?")[:200]
    turns = list(later.select_related("conversation", "subject", "trace__listing"))
    common = Fact.objects.filter(
        id__in=Use.objects.filter(trace=turns[0].id, shown=True).values("target")
    )

    def one(address: str) -> Callable[[], str]:
        return lambda: address.format(turn=chance.choice(turns))

    def comparison() -> str:
        turn = chance.choice(turns)
        return f"/traces/{turn.before}/compare/{turn.id}"

    for turn in turns:
        turn.before = turn.conversation.turn_set.get(number=turn.number - 1).id
        turn.ticket = f"T{chance.randrange(25)}"
    addresses = {
        "list": "/traces",
        "today": "/",
        "list, far back": "/traces?before={turn.id}",
        "search, a word in every message": "/traces?q=ticket",
        "search, a word in every context": "/traces?q=booking",
        "search, three words": "/traces?q=two+parking+spaces",
        "search, a complaint": f"/traces?q={COMPLAINT}",
        "search, twelve words": f"/traces?q={LONG_COMPLAINT}",
        "search, a rare word": "/traces?q={turn.ticket}",
        "search, no match": "/traces?q=zeppelin",
        "search, a hash": "/traces?q={turn.trace.listing.context_hash}",
        "search within a subject": "/traces?q=ticket&subject={turn.subject.ref}",
        "search within a rare profile": "/traces?q=booking&profile=enquiries",
        "search within a common profile": f"/traces?q={COMPLAINT}&profile=guest-messaging",
        "search within a status": f"/traces?q={COMPLAINT}&status=ready",
        "filter, profile": "/traces?profile=enquiries",
        "filter, common profile": "/traces?profile=guest-messaging",
        "filter, task": "/traces?task=parking",
        "filter, subject": "/traces?subject={turn.subject.ref}",
        "filter, conversation": "/traces?conversation={turn.conversation.name}",
        "filter, day": "/traces?since={turn.created_at:%F}&until={turn.created_at:%F}",
        "filter, blocked": "/traces?status=blocked",
        "filter, failed (none)": "/traces?status=failed",
        "filter, notice (none)": "/traces?notice=invalid",
        "filter, flagged reply": "/traces?flag=unsupported",
        "filter, unanswered": "/traces?flag=unanswered",
        "filter, marked good (none)": "/traces?flag=good",
        "trace": "/traces/{turn.id}",
        "conversation": "/conversations/{turn.conversation_id}",
        "who was given a fact": f"/given/{common.earliest('id').id}",
        "insight, 7 days": "/profiles/guest-messaging/insight",
    }
    return {
        **{name: (admin, one(address)) for name, address in addresses.items()},
        "comparison": (admin, comparison),
        "list, limited staff": (limited, one("/traces")),
        "search, limited staff": (limited, one("/traces?q=ticket")),
        "search, a complaint, limited staff": (limited, one(f"/traces?q={COMPLAINT}")),
    }


def huge_pages() -> dict[str, Page]:
    agent, admin = Api.with_key("agent"), _signed_in("demo")
    first, second = (
        agent.ask("", "booking:BK-48213", messages=huge_history(word))["id"] for word in "ab"
    )
    return {
        "trace, 130 messages and 5 MB": (admin, lambda: f"/traces/{first}"),
        "comparison of two such": (admin, lambda: f"/traces/{first}/compare/{second}"),
    }


def _signed_in(username: str) -> Client:
    client = Client()
    client.force_login(User.objects.get(username=username))
    return client


def measure(pages: dict[str, Page], rounds: int) -> dict[str, list[Sample]]:
    """Rounds take the pages in turn, so noise falls on all."""
    taken: dict[str, list[Sample]] = {name: [] for name in pages}
    queries = []

    def counted(execute: Callable[..., Any], *arguments: Any) -> Any:
        queries.append(None)
        return execute(*arguments)

    with connection.execute_wrapper(counted):
        for _ in range(1 + rounds):
            for name, (client, address) in pages.items():
                path, started, cpu = address(), time.perf_counter(), time.thread_time()
                queries.clear()
                response = client.get(path)
                milliseconds = (time.perf_counter() - started) * 1000
                cpu = (time.thread_time() - cpu) * 1000
                if response.status_code != 200:
                    sys.exit(f"{path} answered {response.status_code}.")
                taken[name].append(Sample(milliseconds, cpu, len(queries), len(response.content)))
    return {name: each[1:] for name, each in taken.items()}


def report(few: dict[str, list[Sample]], many: dict[str, list[Sample]]) -> None:
    def p95(values: tuple[float, ...]) -> int:
        return round(statistics.quantiles(values, n=20, method="inclusive")[-1])

    rows = []
    for name, taken in many.items():
        times, cpu, queries, sizes = zip(*taken, strict=True)
        before = min((each.queries for each in few.get(name, ())), default="–")
        timings = round(statistics.median(times)), p95(times), p95(cpu)
        rows.append([name, *timings, f"{before} → {min(queries)}", max(sizes) // 1000])
    print(f"\n{Trace.objects.count():,} traces\n")
    harness.print_table(["Page", "p50 ms", "p95 ms", "p95 CPU ms", "Queries", "KB"], rows)


if __name__ == "__main__":
    main()

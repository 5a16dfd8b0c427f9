"""What links and groups add to a turn, how long `find` takes, and what a repeated feed holds up.

All on the demo, on SQLite. Turns are asked over HTTP of one web process, about two bookings of one
cottage in turn: one plain, and one with a link and two groups, each of which holds a little.

`find` searches 5,000 more subjects, of which one in 500 match, just after a change and again.
Then their 5,000 subjects and facts are fed again unchanged, while another client asks for turns.
"""

import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import count, cycle

from django.conf import settings

from console.ops.demo import loader
from tests.benchmarks import calling, estate, harness, latency
from tests.console.ops.live import Remote

COUNT = 5000
PLAIN, TIED = "booking:plain", "booking:tied"
DOGS, SLEEPS = "pets.dogs_allowed", "house.sleeps"


def main() -> None:
    harness.install()
    loader.load()
    with calling.serving(settings.DATA, "web process") as server:
        admin = Remote(server)
        rows = [*_turns(admin), *_finds(admin), *_repeat(admin)]
    harness.print_table(["What", "ms"], [[what, f"{ms:.1f}"] for what, ms in rows])


def _turns(admin: Remote) -> list[tuple[str, float]]:
    ties = {"links": ["guest:new"], "groups": ["group:a", "group:b"]}
    subjects = [{"ref": ref} for refs in ties.values() for ref in refs]
    subjects += [{"ref": PLAIN, "parent": "property:driftwood"}]
    subjects += [{"ref": TIED, "parent": "property:driftwood", **ties}]
    lent = [("group:a", DOGS, 2), ("group:b", "stay.check_out", "10:00")]
    facts = [{"subject": ref, "key": key, "value": value} for ref, key, value in lent]
    admin.post("/feed", {"subjects": subjects, "facts": facts})
    admin.post("/memories", {"subject": "guest:new", "text": "Prefers a firm mattress."})
    admin.settle()
    caller = calling.Caller(admin.url, admin.key)
    # Each has its own question, as the second to ask one would find it embedded.
    questions = cycle(estate.questions())
    asked = ((f"{next(questions)} Thanks.", f"{next(questions)} Thanks.") for _ in count())
    steps = (
        {PLAIN: partial(caller.turn, PLAIN, one), TIED: partial(caller.turn, TIED, other)}
        for one, other in asked
    )
    latency.timed(steps, 30)
    times = latency.timed(steps, 300)
    return [(f"A turn about {ref}", statistics.median(times[ref])) for ref in (PLAIN, TIED)]


def _feed() -> dict:
    refs = [f"property:more-{n}" for n in range(COUNT)]
    facts = [
        {"subject": ref, "key": SLEEPS, "value": 20 if n % 500 == 0 else 2 + n % 7}
        for n, ref in enumerate(refs)
    ]
    return {"subjects": [{"ref": ref, "groups": ["group:a"]} for ref in refs], "facts": facts}


def _finds(admin: Remote) -> list[tuple[str, float]]:
    made = _milliseconds(partial(admin.post, "/feed", _feed()))
    cold, warm = [], []
    asked = {"kind": "property", "where": {SLEEPS: {"at_least": 20}, DOGS: {"at_least": 1}}}
    for n in range(9):
        turn = admin.ask("Anywhere larger?", PLAIN, profile="enquiries")["id"]
        admin.patch(f"/subjects/{PLAIN}", {"name": f"Plain {n}"})
        find = partial(admin.post, f"/turns/{turn}/find", asked)
        cold.append(_milliseconds(find))
        warm.append(_milliseconds(find))
    return [
        ("Feeding 5,000 new subjects and facts", made),
        ("find, just after a change", statistics.median(cold)),
        ("find, again", statistics.median(warm)),
    ]


def _repeat(admin: Remote) -> list[tuple[str, float]]:
    caller, turns = calling.Caller(admin.url, admin.key), []
    with ThreadPoolExecutor(1) as pool:
        repeat = pool.submit(_milliseconds, partial(admin.post, "/feed", _feed()))
        while not repeat.done():
            turns.append(_milliseconds(partial(caller.turn, PLAIN, "Can I park?")))
    return [("Feeding them again", repeat.result()), ("The longest turn meanwhile", max(turns))]


def _milliseconds(work) -> float:
    started = time.perf_counter()
    work()
    return (time.perf_counter() - started) * 1000


if __name__ == "__main__":
    main()

"""A turn's time here and in another checkout, and what a feed to another subject does to it.

Each checkout serves its own demo, assembling on one web process, and they take turns at being
asked. Then each gets a subject with 1,000 passages, and turns on it are timed with and without a
feed to another subject just before.

Release 1 needs tokenizers 1.0: `pip install --no-deps --target CHECKOUT tokenizers==1.0.0`.
"""

import argparse
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import cycle, islice
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from tests import servers
from tests.benchmarks import calling, estate, harness
from tests.benchmarks.writes import Remote

LARGE = "property:large"
PASSAGES = 1000
# Each timed turn has its own, as the second to ask one would find it embedded.
QUESTIONS = estate.questions()


class Install:
    def __init__(self, url: str, admin: str, agent: str) -> None:
        self.admin, self.agent = Remote(url, admin), calling.Caller(url, agent)
        self.admin.caller.require_model()
        self.admin.post("/subjects", {"ref": LARGE})
        notes = [f"Note {n}: {text}" for n, text in zip(range(PASSAGES), cycle(estate.MEMORIES))]
        for start in range(0, PASSAGES, 100):
            text = "\n\n".join(f"# Part {at}\n\n{notes[at]}" for at in range(start, start + 100))
            self.admin.post("/documents", {"subject": LARGE, "title": f"{start}", "text": text})
        self.admin.caller.settle()
        subjects = self.admin.get("/subjects")["results"]
        self.bookings = [each["ref"] for each in subjects if each["ref"].startswith("booking:")][:8]
        self.times: dict[str, list[float]] = defaultdict(list)

    def ask(self, number: int, question: str) -> None:
        turn, booking = self.agent.turn, self.bookings[number % len(self.bookings)]
        self._time("Single turn", lambda: turn(booking, question))
        said = ("Hello", "Hello. How can I help?", QUESTIONS[-number - 1])
        self._time("In a conversation", lambda: turn(booking, *said, conversation=booking))

    def ask_around_a_feed(self, number: int, question: str) -> None:
        self._time("1,000 passages", lambda: self.agent.turn(LARGE, question))
        fact = {"subject": self.bookings[0], "key": "wifi.network", "value": f"Guest {number}"}
        self.admin.post("/feed", {"facts": [fact]})
        other = QUESTIONS[-number - 1]
        self._time("The same, after a feed", lambda: self.agent.turn(LARGE, other))

    def _time(self, name: str, step: Callable[[], None]) -> None:
        started = time.perf_counter()
        step()
        self.times[name].append((time.perf_counter() - started) * 1000)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=Path)
    parser.add_argument("--rounds", type=int, default=300, choices=range(20, 1001), metavar="N")
    options = parser.parse_args()
    if not (options.checkout / "manage.py").is_file():
        parser.error(f"{options.checkout} has no manage.py.")
    checkouts = options.checkout.resolve(), Path(servers.MANAGE[1]).parent
    with ExitStack() as stack:
        other, here = installs = [stack.enter_context(installed(each)) for each in checkouts]
        for step, rounds in ((Install.ask, options.rounds), (Install.ask_around_a_feed, 60)):
            for number, question in enumerate(islice(cycle(QUESTIONS), rounds)):
                for install in installs[:: 1 if number % 2 else -1]:
                    if not number:
                        install.admin.caller.connection.close()  # It has been idle too long.
                    step(install, number, question)
    medians = {name: (median(other.times[name]), median(here.times[name])) for name in here.times}
    rows = [[name, f"{a:.1f}", f"{b:.1f}", f"{b / a:.2f}"] for name, (a, b) in medians.items()]
    harness.print_table(["What", "There, ms", "Here, ms", "Ratio"], rows)


@contextmanager
def installed(checkout: Path) -> Iterator[Install]:
    with TemporaryDirectory() as folder, ExitStack() as stack:
        with calling.in_checkout(checkout):
            serving = calling.serving(
                Path(folder), "web process", "--demo", **servers.ONE_WEB_PROCESS
            )
            server = stack.enter_context(serving)
            keys = [
                server.manage("create_key", role, "--role", role).stdout.strip()
                for role in ("admin", "agent")
            ]
        yield Install(server.url, *keys)


if __name__ == "__main__":
    main()

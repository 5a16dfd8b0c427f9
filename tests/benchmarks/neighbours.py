"""What a turn that runs to its deadline costs other callers, on a default install over HTTP."""

import json
import random
import tempfile
import time
from statistics import median

from tests import servers
from tests.benchmarks import growth, harness
from tests.console.ops.live import Remote
from tests.support import BOOKING, PROFILE, stock_the_cottages

QUESTION = "Can I park a second car?"


def main() -> None:
    # About 17 MB, which is within the limit on a body.
    results = [json.dumps(growth.rows(6000 + n)) for n in range(40)]
    messages = [growth.user(QUESTION), *growth.exchange(results)]
    body = {"profile": PROFILE, "subjects": [BOOKING], "messages": messages}
    with tempfile.TemporaryDirectory() as folder, servers.serving(folder) as server:
        api = Remote(server)
        stock_the_cottages(api)
        api.settle()
        api.ask_the_worker(QUESTION)
        times = {"Alone": [timed(api) for _ in range(60)][20:], "Beside it": []}
        id = api.post("/turns", body, headers={"Prefer": "respond-async"})["id"]
        while (slow := api.get(f"/turns/{id}"))["status"] == "queued":
            times["Beside it"].append(timed(api))
        api.ask_the_worker(QUESTION)
    rows = [[name, len(ms), f"{median(ms):.0f}", f"{max(ms):.0f}"] for name, ms in times.items()]
    harness.print_table(["Turns", "Count", "Median, ms", "Longest, ms"], rows)
    print(f"The slow turn is {slow['status']}: {slow['error']}")


def timed(api: Remote) -> float:
    started = time.perf_counter()
    assert api.ask(f"Can I park car {random.randrange(10_000)}?")["status"] == "ready"
    return (time.perf_counter() - started) * 1000


if __name__ == "__main__":
    main()

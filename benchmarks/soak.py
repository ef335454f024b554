"""Many clients read, search and write at once: `python -m benchmarks.soak STORE`.

STORE holds the generated corpus, and gains a dataset named soak. The server is started here, on
loopback.
"""

import random
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor

import click
import numpy as np

from benchmarks.measure import resident_megabytes
from tests.processes import ask, serving

_QUERIES = {
    "read": """query($key: String!) { document(key: $key) {
      graphs { nodes { name boxes { x y width height } } edges { label subject { index } } } } }""",
    "search": "query($text: String!) { search(text: $text, first: 10) { nodes { key score } } }",
    "write": """mutation($key: String!, $graph: String) {
      storeGraph(document: $key, source: "soak", notation: $graph) { key } }""",
}
_SHARES = (70, 20, 10)
_THINGS = ["man", "dog", "table", "tree", "car", "window", "shirt", "plate", "horse", "street"]
_COLOURS = ["red", "white", "black", "green", "small", "wooden"]


def _client(server, number: int, images: int, until: float) -> list[tuple[str, float, bool]]:
    chance, results = random.Random(number), []
    while time.monotonic() < until:
        [kind] = chance.choices(list(_QUERIES), _SHARES)
        (first, second), colour = chance.sample(_THINGS, 2), chance.choice(_COLOURS)
        variables = {
            "key": f"vg:{chance.randint(1, images)}",
            "text": f"a {colour} {first} near a {second}",
            "graph": f"( {first} , near , {second} ) , ( {first} , is , {colour} )",
        }
        started = time.monotonic()
        answer = server.post("/graphql", json={"query": _QUERIES[kind], "variables": variables})
        results.append((kind, time.monotonic() - started, "errors" in answer.json()))
    return results


@click.command(help=__doc__)
@click.argument("store")
@click.option("--clients", default=32, show_default=True)
@click.option("--seconds", default=300, show_default=True)
def main(store: str, clients: int, seconds: int) -> None:
    with serving("--store", store, "--limit", "seconds=3600") as server:
        server.timeout = 3600
        images = ask(server, "{ info { documents } }")["info"]["documents"]
        ask(server, _QUERIES["search"], text="the first search waits for the index")
        until, memory = time.monotonic() + seconds, []
        with ThreadPoolExecutor(clients) as pool:
            running = [pool.submit(_client, server, n, images, until) for n in range(clients)]
            for _ in range(5):
                time.sleep(seconds / 5)
                memory.append(f"{resident_megabytes(server.process.pid):,.0f}")
    by_kind = defaultdict(list)
    for kind, taken, failed in (result for each in running for result in each.result()):
        by_kind[kind].append((taken, failed))
    print("| Request | A second | p50 ms | p99 ms | Errors |\n|---|--:|--:|--:|--:|")
    for kind, results in sorted(by_kind.items()):
        times, failures = np.array(results).T
        p50, p99 = 1000 * np.percentile(times, [50, 99])
        rate = len(times) / seconds
        print(f"| {kind} | {rate:.1f} | {p50:.0f} | {p99:.0f} | {failures.sum():.0f} |")
    print(f"The server's MB after each fifth of the time: {', '.join(memory)}")


if __name__ == "__main__":
    main()

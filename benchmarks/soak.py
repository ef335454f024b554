"""Many clients read, search and write at once: `python -m benchmarks.soak STORE`.

STORE holds the generated corpus, and gains a dataset named soak. The server is started here, on
loopback. To compare with another version, give its checkout and a store that it made.
"""

import json
import os
import random
import sys
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from pathlib import Path
from threading import Thread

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
_THINGS = ["man", "dog", "table", "tree", "car", "window", "shirt", "plate", "horse", "street"]
_COLOURS = ["red", "white", "black", "green", "small", "wooden"]
_SAMPLES = 5
_PATIENCE = 3600


def _client(
    port: int, seed: int, images: int, until: float, writes: int
) -> list[tuple[str, float, bool]]:
    """On the standard library's client, which leaves the cores to the server."""
    rng, results = random.Random(seed), []
    connection = HTTPConnection("127.0.0.1", port, timeout=_PATIENCE)
    while time.monotonic() < until:
        [kind] = rng.choices(list(_QUERIES), (80 - writes, 20, writes))
        (first, second), colour = rng.sample(_THINGS, 2), rng.choice(_COLOURS)
        variables = {
            "key": f"vg:{rng.randint(1, images)}",
            "text": f"a {colour} {first} near a {second}",
            "graph": f"( {first} , near , {second} ) , ( {first} , is , {colour} )",
        }
        body = json.dumps({"query": _QUERIES[kind], "variables": variables}).encode()
        started = time.monotonic()
        connection.request("POST", "/graphql", body, {"Content-Type": "application/json"})
        answer = connection.getresponse().read()
        results.append((kind, time.monotonic() - started, failed := b'"errors":' in answer))
        if failed:
            click.echo(answer, err=True)
    return results


def _cpu_seconds(pid: int) -> float:
    user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def _soak(checkout: Path, store: str, clients: int, seconds: int, writes: int) -> float:
    """Prints the figures, and returns the requests a second."""
    where = {"cwd": checkout, "env": os.environ | {"PYTHONPATH": str(checkout)}}
    with serving("--store", store, "--limit", f"seconds={_PATIENCE}", **where) as server:
        server.timeout, pid = _PATIENCE, server.process.pid
        Thread(target=sys.stderr.writelines, args=[server.process.stderr], daemon=True).start()
        images = ask(server, "{ info { documents } }")["info"]["documents"]
        ask(server, _QUERIES["search"], text="the first search waits for the index")
        until, memory, cpu = time.monotonic() + seconds, [], _cpu_seconds(pid)
        with ThreadPoolExecutor(clients) as pool:
            # New seeds, since a write that repeats what is stored would cost nothing.
            seeds = range(first := time.time_ns(), first + clients)
            running = [
                pool.submit(_client, server.base_url.port, n, images, until, writes) for n in seeds
            ]
            for _ in range(_SAMPLES):
                time.sleep(seconds / _SAMPLES)
                own = resident_megabytes(pid, mapped=False)
                memory.append(f"{own:,.0f} + {resident_megabytes(pid) - own:,.0f}")
        cpu = _cpu_seconds(pid) - cpu
    by_kind = defaultdict(list)
    for kind, taken, failed in (result for each in running for result in each.result()):
        by_kind[kind].append((taken, failed))
    print("| Request | Count | A second | p50 ms | p99 ms | Errors |\n|---|--:|--:|--:|--:|--:|")
    for kind, results in sorted(by_kind.items()):
        times, failures = np.array(results).T
        p50, p99 = 1000 * np.percentile(times, [50, 99])
        counts = f"{len(times):,} | {len(times) / seconds:.1f}"
        print(f"| {kind} | {counts} | {p50:.0f} | {p99:.0f} | {failures.sum():.0f} |")
    total = sum(map(len, by_kind.values()))
    print(f"{total / seconds:.1f} requests a second, at {1000 * cpu / total:.1f} ms of CPU each.")
    print(f"The server's own and mapped MB after each fifth: {', '.join(memory)}", flush=True)
    return total / seconds


@click.command(help=__doc__)
@click.argument("store")
@click.option("--clients", default=32, show_default=True)
@click.option("--seconds", default=900, show_default=True)
@click.option("--writes", default=10, show_default=True, help="Their percentage. Searches are 20.")
@click.option("--against", type=(click.Path(exists=True), str), metavar="CHECKOUT STORE")
def main(
    store: str, clients: int, seconds: int, writes: int, against: tuple[str, str] | None
) -> None:
    def located(store: str) -> str:
        return store if "://" in store else str(Path(store).resolve())

    ours = _soak(Path(__file__).parents[1], located(store), clients, seconds, writes)
    if against:
        theirs = _soak(Path(against[0]).resolve(), located(against[1]), clients, seconds, writes)
        print(f"Ratio: {ours / theirs:.1f}x")


if __name__ == "__main__":
    main()

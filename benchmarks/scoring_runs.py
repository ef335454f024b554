"""A stored run of Visual Genome's size: counting it, and answering from the kept counts."""

import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from fastapi.testclient import TestClient
from msgspec.structs import replace

import scenebase
from benchmarks.corpus import write_corpus
from benchmarks.table import Row
from scenebase.schema import Document, Graph, Source
from scenebase.service.app import create_app
from scenebase.store import Filter

_DASHBOARD = """{ score(run: "faulty") {
  f1 interval { low high } figures { name value }
  breakdown(by: "predicate") { nodes { label f1 } } confusions { nodes { gold predicted count } }
  items(worstFirst: true) { nodes { id missed invented } }
} }"""


def add_faulty_run(library: scenebase.Library, dataset: str) -> None:
    """The dataset's graphs with a fifth of their names and predicates swapped for others."""
    chance = random.Random(0)

    def faulty(graph: Graph) -> Document:
        nodes = [
            replace(node, names=chance.choice(graph.nodes).names) if chance.random() < 0.2 else node
            for node in graph.nodes
        ]
        edges = [
            replace(edge, label=chance.choice(graph.edges).label) if chance.random() < 0.2 else edge
            for edge in graph.edges
        ]
        return Document(graph.document, graphs=[Graph(nodes, edges, source="faulty")])

    gold = library.store.snapshot().graphs(Filter(source=dataset))
    with library.store.write() as work:
        work.put_source(Source("faulty", "run", dataset=dataset))
        work.put(map(faulty, gold))


def timed_command(*arguments: object) -> tuple[float, float, dict]:
    """Seconds, peak megabytes and the answer of `scenebase score`."""
    command = [sys.executable, "-m", "scenebase", "score", "--json", *map(str, arguments)]
    # With compiled bytecode, as pip leaves an installation.
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": ""}
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=environment) as process:
        answer = json.load(process.stdout)
        _, _, usage = os.wait4(process.pid, 0)
    return time.perf_counter() - start, usage.ru_maxrss / 1024, answer


def rows(data: Path, quick: bool) -> Iterator[Row]:
    peaks = []
    for images in (200, 2000) if quick else (10_808, 108_077):
        with tempfile.TemporaryDirectory() as folder:
            store = Path(folder, "store")
            # In a process of its own, since a child's peak memory starts from its parent's.
            subprocess.run([sys.executable, "-m", __name__, folder, str(images)], check=True)
            counting, peak, _ = timed_command("--run", "faulty", "--store", store)
            peaks.append(peak)
            if len(peaks) == 1:
                continue
            task = f"Score a run of {images:,} full graphs"
            yield Row(task, "peak MB", peak, "a tenth as many graphs", peaks[0])
            kept, _, _ = timed_command("--run", "faulty", "--store", store)
            yield Row(f"{task} again, command", "seconds", kept, "counting it", counting)
            yield Row(f"{task}, dashboard", "seconds", _dashboard(store), "counting it", counting)


def _dashboard(store: Path) -> float:
    with (
        scenebase.open(store) as library,
        TestClient(create_app(library), base_url="http://127.0.0.1") as client,
    ):
        start = time.perf_counter()
        assert "errors" not in client.post("/graphql", json={"query": _DASHBOARD}).json()
        return time.perf_counter() - start


if __name__ == "__main__":
    write_corpus(Path(sys.argv[1], "corpus"), int(sys.argv[2]))
    with scenebase.open(Path(sys.argv[1], "store")) as built:
        built.load(Path(sys.argv[1], "corpus"), dataset="corpus")
        add_faulty_run(built, "corpus")

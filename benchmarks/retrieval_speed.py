"""Speed and memory of search, on the generated corpus of Visual Genome's size.

`python -m benchmarks.retrieval_speed STORE DATA` measures a store that holds that corpus, on
either engine. Set OMP_NUM_THREADS=1 to hold both sides to one core.
"""

import os
import shutil
import statistics
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import bm25s
import click
import faiss
import networkx as nx
import numpy as np
from fastapi.testclient import TestClient

import scenebase
from benchmarks.corpus import FULL_SIZE, write_corpus
from benchmarks.retrieval_tasks import documents_in
from benchmarks.table import HEADER, Row
from scenebase.lexicon import embedding, wordnet
from scenebase.lexicon.word_vectors import shipped_vectors
from scenebase.retrieval import synsets
from scenebase.schema import Graph
from scenebase.service.app import create_app

_EMBEDDED_SAMPLE = 200
_SCANNED_SAMPLE = 10_000
_HYBRID = "bm25s + MiniLM + flat FAISS"
_HITS = "query($q: String!) { search(text: $q, first: 10) { nodes { key score %s } } }"
_REASONS = "missed matches { tuple found }"
_PATTERNS = {
    "(man, wearing, shirt)": ("man", "wearing", "shirt"),
    "(man, wearing, ?x)": ("man", "wearing", None),
    "(?x, on, table)": (None, "on", "table"),
}
_SERVE = """
import sys, scenebase
from fastapi.testclient import TestClient
from scenebase.service.app import create_app
with scenebase.open(sys.argv[1]) as library:
    library.prepare_search()
    client = TestClient(create_app(library), base_url="http://127.0.0.1")
    client.post("/graphql", json={"query": sys.argv[2]}).json()["data"]["search"]
print(next(line.split()[1] for line in open("/proc/self/status") if line.startswith("VmHWM")))
"""
_EVERYTHING = """{ search(text: "a man on a bike") { nodes { missed } }
  match(pattern: "(man, ?p, ?x)") { totalCount } synsets(text: "puppy") { nodes { count } } }"""


def rows(data: Path, quick: bool) -> Iterator[Row]:
    yield synset_recall(data)
    with TemporaryDirectory() as folder:
        write_corpus(Path(folder, "corpus"), 5000 if quick else FULL_SIZE)
        with scenebase.open(Path(folder, "store")) as library:
            library.load(Path(folder, "corpus"))
        yield from store_rows(str(Path(folder, "store")), data)


def store_rows(location: str, data: Path) -> Iterator[Row]:
    """An embedded store is timed in CPU seconds; Neo4j, another process, by the clock."""
    clock = time.perf_counter if "://" in location else time.process_time

    def timed(work: Callable[..., object], *arguments: object) -> float:
        start = clock()
        work(*arguments)
        return clock() - start

    with scenebase.open(location) as library:
        shutil.rmtree(library.store.cache / "search", ignore_errors=True)
        indexing = timed(library.prepare_search)
        texts, graphs = [], []
        for graph in library.graphs():
            texts.append(as_text(graph))
            graphs += [_as_networkx(graph)] if len(graphs) < _SCANNED_SAMPLE else []
        size = f"{len(texts):,} images"
        sample = texts[:: len(texts) // _EMBEDDED_SAMPLE]
        embedding.embed(["warm"])
        each = timed(embedding.embed, sample) / len(sample)
        alternative = f"MiniLM on each document (from {len(sample)})"
        yield Row(f"Make {size} searchable", "s", indexing, alternative, each * len(texts))
        with TestClient(create_app(library), base_url="http://127.0.0.1") as client:
            yield from _query_rows(library, client, _Hybrid(texts), _queries(data), size, timed)
        for pattern, wanted in _PATTERNS.items():
            ours = statistics.median(timed(library.match, pattern) for _ in range(5))
            scan = timed(_scan, graphs, wanted) * len(texts) / len(graphs)
            alternative = f"NetworkX scan (from {len(graphs):,})"
            yield Row(f"Pattern {pattern}, {size}", "ms", 1000 * ours, alternative, 1000 * scan)
        pairs = []
        for number in range(20):
            library.store_text(f"benchmark:{number}", f"zebra number {number}", dataset="benchmark")
            pairs.append([timed(library.search, "a zebra") for _ in range(2)])
        library.delete_dataset("benchmark")
        first, second = 1000 * np.median(pairs, axis=0)
        yield Row(f"First search after a write, {size}", "ms", first, "the second", second)
    yield from _process_rows(location, size, indexing)


class _Hybrid:
    """A flat index takes as long whatever it holds, so its vectors are random."""

    def __init__(self, texts: list[str]) -> None:
        self._words = bm25s.BM25()
        self._words.index(bm25s.tokenize(texts, show_progress=False), show_progress=False)
        self._vectors = faiss.IndexFlatIP(embedding.DIMENSIONS)
        self._vectors.add(np.random.default_rng(0).random((len(texts), embedding.DIMENSIONS), "f"))

    def search(self, text: str) -> np.ndarray:
        [words] = bm25s.tokenize(text, return_ids=False, show_progress=False)
        scores = self._words.get_scores(words or ["the"])
        cosines, rows = self._vectors.search(embedding.embed([text]), 100)
        scores[rows[0]] += cosines[0]
        return np.argpartition(-scores, 10)[:10]


def _query_rows(
    library: scenebase.Library,
    client: TestClient,
    hybrid: _Hybrid,
    queries: dict[str, list[str]],
    size: str,
    timed: Callable[..., float],
) -> Iterator[Row]:
    """The baseline gives bare ids in process, whichever way ours is asked."""

    def through_graphql(fields: str, text: str) -> None:
        answer = client.post("/graphql", json={"query": _HITS % fields, "variables": {"q": text}})
        assert "errors" not in answer.json()

    ways = {
        "Python": lambda text: library.search(text, explain=False),
        "Python, explained": library.search,
        "GraphQL": partial(through_graphql, ""),
        "GraphQL, explained": partial(through_graphql, _REASONS),
    }
    for kind, texts in queries.items():
        # Each way has queries of its own, so that none gains from another's caches.
        for at, (way, search) in enumerate(ways.items()):
            pairs = [(timed(search, t), timed(hybrid.search, t)) for t in texts[at :: len(ways)]]
            ours, theirs = 1000 * np.median(pairs, axis=0)
            yield Row(f"Search by a {kind}, {size}, {way}", "median ms", ours, _HYBRID, theirs)


def _process_rows(location: str, size: str, indexing: float) -> Iterator[Row]:
    start = sum(os.times()[2:4])
    command = [sys.executable, "-m", "scenebase", "search", "a man on a bike", "--store", location]
    subprocess.run(command, check=True, capture_output=True)
    took = sum(os.times()[2:4]) - start
    yield Row(f"`scenebase search`, {size}", "CPU s", took, "indexing afresh", indexing)
    with scenebase.open(location) as library:
        shutil.rmtree(library.store.cache / "search")
    peak = subprocess.check_output([sys.executable, "-c", _SERVE, location, _EVERYTHING])
    task = f"Server that indexes and searches {size}"
    yield Row(task, "peak MB", int(peak) / 1024, "the budget", 2048)


def synset_recall(data: Path) -> Row:
    """FAISS holds a byte for each dimension; exact search has the same vectors as floats."""
    index, spell = synsets.synset_index(), shipped_vectors().spell
    exact = synsets.bag_vectors(
        spell([*map(synsets.passage, wordnet.all_synsets())]), index.weights
    )
    texts, allowed = _queries(data)["caption"], index.allowed(None, None)
    scores = synsets.bag_vectors(spell(texts), index.weights) @ exact.T
    shared = [
        len({index.ids[at] for at in np.argpartition(-row, 10)[:10]} & dict(found).keys())
        for text, row in zip(texts, scores, strict=True)
        for found in [index.nearest(text, 10, allowed)]
    ]
    return Row("Synset index", "Recall@10", np.mean(shared) / 10, "exact search", 1, True)


def _queries(data: Path) -> dict[str, list[str]]:
    def first(path: str, count: int) -> list[str]:
        return [text.content for part in documents_in(data / path) for text in part.texts][:count]

    return {
        "caption": first("factual/factual_sg/dev.csv", 300),
        "paragraph": first("visual-genome/paragraphs", 120),
    }


def as_text(graph: Graph) -> str:
    names = [node.name for node in graph.nodes]
    things = [" ".join([*(a.name for a in node.attributes), node.name]) for node in graph.nodes]
    return ". ".join(
        things + [f"{names[e.subject]} {e.label} {names[e.object]}" for e in graph.edges]
    )


def _as_networkx(graph: Graph) -> nx.MultiDiGraph:
    built = nx.MultiDiGraph()
    built.add_nodes_from((at, {"name": node.name}) for at, node in enumerate(graph.nodes))
    built.add_edges_from((e.subject, e.object, {"label": e.label.lower()}) for e in graph.edges)
    return built


def _scan(graphs: Sequence[nx.MultiDiGraph], wanted: tuple[str | None, ...]) -> Counter[str]:
    """A plain loop over edges, which is far quicker than NetworkX's subgraph matcher."""
    subject, label, target = wanted
    found: Counter[str] = Counter()
    for graph in graphs:
        for a, b, said in graph.edges(data="label"):
            if said == label:
                names = graph.nodes[a]["name"], graph.nodes[b]["name"]
                if subject in (None, names[0]) and target in (None, names[1]):
                    found[names[subject is not None]] += 1
    return found


@click.command(help=__doc__)
@click.argument("store")
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(store: str, data: Path) -> None:
    print(HEADER)
    for row in store_rows(store, data):
        print(row, flush=True)


if __name__ == "__main__":
    main()

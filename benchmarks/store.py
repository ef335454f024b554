"""Loading the generated corpus, and reading from the store that it makes."""

import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import scenebase
from benchmarks import measure, plain
from benchmarks.corpus import FULL_SIZE, write_corpus
from benchmarks.plain_copy import copy_cost
from benchmarks.table import Row
from tests.engines import fresh_store, wipe

_NEO4J_IMAGES = 10_000
_READ_ONE = "import scenebase, sys; scenebase.open(sys.argv[1]).document('vg:777').graphs[0]"


def rows(data: Path, quick: bool) -> Iterator[Row]:
    with TemporaryDirectory() as name:
        yield from embedded(Path(name), 10_000 if quick else FULL_SIZE)
        if measure.NEO4J:
            yield from server(Path(name, "for-neo4j"), 2000 if quick else _NEO4J_IMAGES)


def embedded(folder: Path, images: int) -> Iterator[Row]:
    corpus, store = folder / "corpus", folder / "store"
    write_corpus(corpus, images)
    ours = measure.command("load", corpus, "--store", store)
    theirs = measure.python("-m", "benchmarks.plain", corpus)
    tuned = measure.python("-m", "benchmarks.plain", corpus, "--no-collector")
    task, other = f"load {images:,} images, embedded", "json.load into NetworkX"
    yield Row(task, "s", ours.seconds, other, theirs.seconds)
    yield Row(task, "s", ours.seconds, f"{other}, collector off", tuned.seconds)
    yield Row(task, "peak MB", ours.megabytes, other, theirs.megabytes)
    yield from against_copy(store, ours)
    one = measure.python("-c", _READ_ONE, store)
    yield Row("start, open and read one graph", "s", one.seconds, other, theirs.seconds)


def against_copy(store: Path, load: measure.Cost) -> Iterator[Row]:
    graph = store / "graph.lbug"
    bare = copy_cost(graph, store.with_name("tables"))
    graph.unlink()
    ours = measure.command("cypher", "RETURN 1", "--store", store)
    other = "COPY of ready tables"
    for task, cost in (("the whole load", load), ("its graph, from stored records", ours)):
        yield Row(task, "processor s", cost.processor_seconds, other, bare.processor_seconds)


def server(corpus: Path, images: int) -> Iterator[Row]:
    write_corpus(corpus / "warm-up", 1000, seed=1)
    write_corpus(corpus / "timed", images)
    for part in ("warm-up", "timed"):
        with fresh_store("neo4j", None) as url, scenebase.open(url) as library:
            started = time.perf_counter()
            library.load(corpus / part)
            ours = time.perf_counter() - started
        wipe(url)
        with plain.plain_driver(measure.NEO4J) as driver:
            started = time.perf_counter()
            plain.into_neo4j(corpus / part, driver)
            theirs = time.perf_counter() - started
    yield Row(f"load {images:,} images, Neo4j", "s", ours, "batched UNWIND ... MERGE", theirs)

"""The time to look at a photo and to answer a query, in seconds of one core."""

import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from itertools import cycle, islice

import faiss
import numpy as np
from msgspec.structs import replace

import scenebase
from benchmarks import vision_tasks as tasks
from benchmarks.table import Row
from benchmarks.vision_baselines import reference_detector, reference_embedder
from scenebase.parsers import load_parser
from scenebase.schema import Graph, Picture
from scenebase.support.pictures import open_picture
from scenebase.training.vision.data import LabelledPhoto
from scenebase.vision.detector import detector_pixels
from scenebase.vision.sight import sight_of

_PHOTOS = 12
_QUERIES = 20


def rows(photos: list[LabelledPhoto], quick: bool) -> Iterator[Row]:
    yield looking_row(photos)
    yield query_row(photos, 5000 if quick else 100_000)


def looking_row(photos: list[LabelledPhoto]) -> Row:
    """Ours makes the whole graph; theirs only runs the two networks, at the same sizes."""

    def theirs(photo: LabelledPhoto) -> None:
        image = open_picture(photo.file)
        reference_embedder().pictures([image])
        reference_detector().queries(detector_pixels(image))

    ours = _milliseconds(
        lambda p: load_parser("vision").look(Picture(path=str(p.file))), photos[:_PHOTOS]
    )
    return Row(
        "Looking at a photo", "ms", ours, "transformers", _milliseconds(theirs, photos[:_PHOTOS])
    )


def query_row(photos: list[LabelledPhoto], size: int) -> Row:
    """The photos' graphs are repeated, each time with noise on the vector."""
    graphs, rng = [tasks.looked_at(photo) for photo in photos], np.random.default_rng(0)
    flat = faiss.IndexFlatIP(len(sight_of(graphs[0]).vector) // 2)

    def varied(graph: Graph) -> Graph:
        sight = sight_of(graph)
        vector = np.frombuffer(sight.vector, "<f2") + rng.normal(0, 0.02, flat.d).astype(np.float32)
        flat.add((vector := vector / np.linalg.norm(vector))[None])
        return replace(sight, vector=vector.astype("<f2").tobytes()).into(replace(graph, extra={}))

    texts = [photo.captions[0] for photo in photos[:_QUERIES]]
    with tempfile.TemporaryDirectory() as folder, scenebase.open(folder) as library:
        tasks.store(library, map(varied, islice(cycle(graphs), size)))
        ours = _milliseconds(lambda text: library.search(text, explain=False), texts)
    theirs = _milliseconds(lambda text: flat.search(reference_embedder().texts([text]), 10), texts)
    return Row(f"A query over {size:,} photos", "ms", ours, "transformers, flat index", theirs)


def _milliseconds(work: Callable, items: Sequence) -> float:
    """The median, which leaves out loading."""
    costs = []
    for item in items:
        started = time.process_time()
        work(item)
        costs.append(time.process_time() - started)
    return 1000 * float(np.median(costs))

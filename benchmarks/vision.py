"""Search over photos with no caption, beside SigLIP; and the models behind it, beside baselines.

Every figure is from photos that nothing was fitted on. The pretrained models' outputs are kept in
the cache folder between runs.
"""

import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np

import scenebase
from benchmarks import vision_grounding, vision_speed
from benchmarks import vision_tasks as tasks
from benchmarks.table import Row
from benchmarks.vision_baselines import picture_vectors, text_vectors
from scenebase.library.api import Library
from scenebase.schema import Graph
from scenebase.training.vision import data as corpora
from scenebase.training.vision.data import LabelledPhoto
from scenebase.training.vision.relations import corners, vrd_graphs
from scenebase.vision.relations import shipped_relations

_SIGLIP = "SigLIP in transformers, full precision"
_TRIPLETS = 50

Guesses = dict[tuple[int, int], tuple[str, float]]


def rows(data: Path, quick: bool) -> Iterator[Row]:
    val = corpora.coco(data, "val2017")
    yield from question_rows("COCO val2017", val, [*tasks.structured(val)])
    yield from predicate_rows(data)
    if not quick:
        flickr = corpora.flickr(data, corpora.entities(data))
        yield from flickr_rows(flickr, corpora.visual_genome(data))
        yield from vision_grounding.rows(flickr)
    yield from vision_speed.rows(val, quick)


def flickr_rows(flickr: list[LabelledPhoto], genome: list[LabelledPhoto]) -> Iterator[Row]:
    yield from caption_rows(flickr)
    held_out = [photo for photo in flickr if not photo.fit]
    yield from question_rows("Flickr", held_out, [*tasks.structured(held_out)])
    held_out += [photo for photo in genome if not photo.fit]
    yield from question_rows("Flickr and Visual Genome", held_out, [*tasks.coloured(held_out)])


def caption_rows(photos: list[LabelledPhoto]) -> Iterator[Row]:
    """A held-out photo's first caption looks for it among all the photos."""
    pictures = picture_vectors([photo.file for photo in photos])

    texts, answers = zip(
        *((p.captions[0], at) for at, p in enumerate(photos) if not p.fit), strict=True
    )
    theirs = 100 * np.mean((text_vectors([*texts]) @ pictures.T).argmax(axis=1) == answers)

    def recall(library: Library) -> float:
        found = (library.search(text, 1, explain=False).hits for text in texts)
        return 100 * np.mean(np.equal([int(hits[0].id) if hits else -1 for hits in found], answers))

    with _store(photos) as library:
        yield Row("Captions over bare photos", "Recall@1", recall(library), _SIGLIP, theirs, True)
    with _store(photos, captioned=True) as library:
        ours = recall(library)
        library.delete_run(tasks.RUN)
        words = recall(library)
        for alternative, figure in ((_SIGLIP, theirs), ("scenebase, captions alone", words)):
            yield Row("Photos with four captions", "Recall@1", ours, alternative, figure, True)


def question_rows(
    name: str, photos: list[LabelledPhoto], asked: list[tasks.Question]
) -> Iterator[Row]:
    texts = text_vectors([f"a photo of {question.text}" for question in asked])
    theirs = np.argsort(-texts @ picture_vectors([photo.file for photo in photos]).T)
    by_kind = defaultdict(list)
    with _store(photos) as library:
        for question, ranked in zip(asked, theirs.tolist(), strict=True):
            ours = [
                int(hit.id) for hit in library.search(question.text, len(photos), explain=False)
            ]
            by_kind[question.kind].append(
                [tasks.average_precision(question, r) for r in (ours, ranked)]
            )
    for kind, found in by_kind.items():
        mine, other = 100 * np.mean(found, axis=0)
        yield Row(f"{name}: {len(found)} {kind}", "mAP", mine, _SIGLIP, other, True)


def predicate_rows(data: Path) -> Iterator[Row]:
    """PredCls with the graph constraint: one predicate for each pair of the given boxes."""
    labels, pairs, model = defaultdict(Counter), Counter(), shipped_relations()
    for graph in vrd_graphs(data, "train"):
        pairs.update((a.name, b.name) for a in graph.nodes for b in graph.nodes if a is not b)
        for edge in graph.edges:
            labels[graph.nodes[edge.subject].name, graph.nodes[edge.object].name][edge.label] += 1

    def by_frequency(graph: Graph) -> Guesses:
        return {
            (a, b): (label, count / pairs[first.name, second.name])
            for a, first in enumerate(graph.nodes)
            for b, second in enumerate(graph.nodes)
            for label, count in labels[first.name, second.name].most_common(1)
            if a != b
        }

    def by_model(graph: Graph) -> Guesses:
        related, predicates = model.predict([node.name for node in graph.nodes], corners(graph))
        scores, best = related * predicates.max(axis=-1), predicates.argmax(axis=-1)
        return {
            pair: (model.predicates[best[pair]], scores[pair]) for pair in np.ndindex(best.shape)
        }

    test = vrd_graphs(data, "test")
    figures = zip(
        *(_recalls(test, map(each, test)) for each in (by_model, by_frequency)), strict=True
    )
    for measure, (ours, theirs) in zip(("Recall@50", "mean Recall@50"), figures, strict=True):
        yield Row("Predicates, VRD test", measure, ours, "frequency baseline", theirs, True)


def _recalls(graphs: list[Graph], guesses: Iterator[Guesses]) -> tuple[float, float]:
    wanted, found = Counter(), Counter()
    for graph, guessed in zip(graphs, guesses, strict=True):
        best = sorted(guessed, key=lambda pair: -guessed[pair][1])[:_TRIPLETS]
        gold = {(edge.subject, edge.object, edge.label) for edge in graph.edges}
        wanted.update(label for *_, label in gold)
        found.update(label for *_, label in gold & {(*pair, guessed[pair][0]) for pair in best})
    shares = [found[label] / count for label, count in wanted.items()]
    return 100 * found.total() / wanted.total(), 100 * float(np.mean(shares))


@contextmanager
def _store(photos: Sequence[LabelledPhoto], captioned: bool = False) -> Iterator[Library]:
    with tempfile.TemporaryDirectory() as folder, scenebase.open(folder) as library:
        graphs = map(tasks.looked_at, photos)
        tasks.store(library, graphs, [p.captions[1:] for p in photos] if captioned else None)
        yield library

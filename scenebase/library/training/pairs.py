"""The training set of paragraphs, each with its image's graph of synsets."""

import hashlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import Literal

from msgspec.structs import replace

from scenebase.library.base import LibraryBase
from scenebase.schema import Document, Edge, Graph, ScenebaseError, Source, Text, normalise
from scenebase.schema.checks import check_name
from scenebase.store import Filter, Snapshot, WriteTransaction
from scenebase.support.batching import batched
from scenebase.support.progress import progress

_IMAGES_AT_ONCE = 500
_SHARES = {"val": 0.07, "test": 0.03}
_KINDS = ("object", "attribute", "relationship")

Pair = tuple[list[Text], Graph]


@dataclass
class PairStatistics:
    dataset: str
    split_by: Literal["official", "random"] = "official"
    pairs: int = 0
    splits: Counter[str] = field(default_factory=Counter)
    object_synsets: int = 0
    attribute_synsets: int = 0
    relation_synsets: int = 0
    mean_words: float = 0
    mean_nodes: float = 0
    mean_edges: float = 0
    notes: Counter[str] = field(default_factory=Counter)
    """What was filled in or dropped."""


class Pairs(LibraryBase):
    def pairs(
        self,
        *,
        dataset: str = "paragraph-pairs",
        paragraphs: str = "paragraphs",
        graphs: str = "visual-genome",
        min_count: int = 2,
        min_nodes: int = 2,
        split_by: Literal["official", "random"] | None = None,
        seed: int = 0,
    ) -> PairStatistics:
        """Join paragraphs to their images' graphs, and store the pairs as `dataset`.

        Synsets that occur fewer than `min_count` times in the joined graphs go, and then graphs
        with fewer than `min_nodes` nodes. The split is the official one if that was loaded, and
        otherwise a seeded 90/7/3 split by image. Pairs made earlier under that name are replaced.
        """
        check_name(dataset)
        if split_by not in (None, "official", "random"):
            raise ScenebaseError(f"There is no split {split_by!r}. Choose official or random.")
        statistics = PairStatistics(dataset)
        settings = {"paragraphs": paragraphs, "graphs": graphs, "seed": seed}
        settings |= {"min_count": min_count, "min_nodes": min_nodes}
        with self.store.write() as work:
            snapshot = work.view()
            pairs = _joined(snapshot, paragraphs, graphs, statistics.notes)
            _keep_frequent(pairs, _synset_maps(snapshot), min_count, statistics.notes)
            large = {key: pair for key, pair in pairs.items() if len(pair[1].nodes) >= min_nodes}
            statistics.notes["graphs that are too small, dropped"] = len(pairs) - len(large)
            if not large:
                raise ScenebaseError(
                    f"None of the {len(pairs)} joined graphs is left. Lower --min-count or "
                    "--min-nodes, or load the synset maps for graphs that have only names."
                )
            splits = _splits(large, split_by, seed, statistics)
            documents = [_document(key, large[key], dataset, splits[key]) for key in splits]
            _describe(documents, statistics)
            _make_room(work, snapshot, dataset)
            settings["split_by"] = statistics.split_by
            report = {"pairs": statistics.pairs, **statistics.notes}
            work.put_source(Source(dataset, report=report, settings={"pairs": settings}))
            work.put(progress(documents, label="Storing", unit="pairs"))
        return statistics


def _joined(
    snapshot: Snapshot, paragraphs: str, graphs: str, notes: Counter[str]
) -> dict[str, Pair]:
    snapshot.source(paragraphs)
    snapshot.source(graphs)
    texts: dict[str, list[Text]] = {}
    for text in snapshot.texts(Filter(source=paragraphs)):
        texts.setdefault(text.document, []).append(text)
    pairs: dict[str, Pair] = {}
    keys = progress(sorted(texts), label="Joining", unit="images")
    for some in batched(keys, _IMAGES_AT_ONCE):
        found = snapshot.graphs(Filter(documents=some, source=graphs, kind="scene"))
        # Of an image's graphs, the one without an id is the latest version's.
        for graph in sorted(found, key=lambda graph: (graph.document, graph.id)):
            if graph.text is None:
                pairs.setdefault(graph.document, (texts[graph.document], graph))
    if not pairs:
        raise ScenebaseError(
            f"No image has both a text in {paragraphs} and a graph in {graphs}. "
            "Load both for the same images."
        )
    notes["images with a paragraph but no graph, dropped"] = len(texts) - len(pairs)
    return pairs


def _synset_maps(snapshot: Snapshot) -> dict[str, dict[str, str]]:
    maps: dict[str, dict[str, str]] = {kind: {} for kind in _KINDS}
    for source in snapshot.sources():
        for kind, entries in maps.items():
            if lookup := snapshot.lookup(source.name, f"{kind}_synsets"):
                entries.update(lookup.entries)
    return maps


def _keep_frequent(
    pairs: dict[str, Pair], maps: dict[str, dict[str, str]], min_count: int, notes: Counter[str]
) -> None:
    """Leave each node, attribute and edge exactly one synset, or drop it."""
    uses: Counter[tuple[str, str | None]] = Counter()

    def chosen(kind: str, given: list[str], names: list[str]) -> list[str]:
        mapped = (maps[kind].get(normalise(name)) for name in names)
        synsets = given[:1] or list(islice(filter(None, mapped), 1))
        notes[f"{kind} synsets filled in from names"] += bool(synsets and not given)
        uses[kind, next(iter(synsets), None)] += 1
        return synsets

    def stays(kind: str, synset: str | None) -> bool:
        if synset and uses[kind, synset] >= min_count:
            return True
        notes[f"{kind}s {'with a rare' if synset else 'without a'} synset, dropped"] += 1
        return False

    for _, graph in pairs.values():
        for node in graph.nodes:
            node.synsets = chosen("object", node.synsets, node.names)
            for each in node.attributes:
                given = [each.synset] if each.synset else []
                each.synset = next(iter(chosen("attribute", given, [each.name])), None)
        for edge in graph.edges:
            edge.synsets = chosen("relationship", edge.synsets, [edge.label])
    for _, graph in pairs.values():
        kept = [
            at
            for at, node in enumerate(graph.nodes)
            if stays("object", next(iter(node.synsets), None))
        ]
        moved = {at: position for position, at in enumerate(kept)}
        graph.nodes = [graph.nodes[at] for at in kept]
        for node in graph.nodes:
            node.attributes = [each for each in node.attributes if stays("attribute", each.synset)]
        edges = list(_between(graph.edges, moved))
        notes["relationships of dropped objects, dropped"] += len(graph.edges) - len(edges)
        graph.edges = [e for e in edges if stays("relationship", next(iter(e.synsets), None))]


def _between(edges: list[Edge], moved: dict[int, int]) -> Iterator[Edge]:
    for edge in edges:
        if edge.subject in moved and edge.object in moved:
            yield replace(edge, subject=moved[edge.subject], object=moved[edge.object])


def _splits(
    pairs: dict[str, Pair], split_by: str | None, seed: int, statistics: PairStatistics
) -> dict[str, str]:
    official = {key: split for key, (texts, _) in pairs.items() if (split := texts[0].split)}
    if split_by == "official" and not official:
        raise ScenebaseError(
            "The paragraphs are in no split. Load the split lists, or say --split-by random."
        )
    if official and split_by != "random":
        statistics.notes["images in no official split, dropped"] = len(pairs) - len(official)
        return official
    statistics.split_by = "random"
    shuffled = sorted(pairs, key=lambda key: hashlib.sha256(f"{seed} {key}".encode()).digest())
    held_out = [name for name, share in _SHARES.items() for _ in range(round(share * len(pairs)))]
    return dict.fromkeys(pairs, "train") | dict(zip(shuffled, held_out, strict=False))


def _document(key: str, pair: Pair, dataset: str, split: str) -> Document:
    texts = [replace(text, dataset=dataset, split=split, origin=None) for text in pair[0]]
    nodes, edges = pair[1].nodes, pair[1].edges
    graphs = [Graph(nodes, edges, source=dataset, text=text.ref, split=split) for text in texts]
    return Document(key, {dataset: split}, texts=texts, graphs=graphs)


def _describe(documents: list[Document], statistics: PairStatistics) -> None:
    texts = [text for document in documents for text in document.texts]
    graphs = [graph for document in documents for graph in document.graphs]
    nodes = [node for graph in graphs for node in graph.nodes]
    edges = [edge for graph in graphs for edge in graph.edges]
    statistics.pairs = len(texts)
    statistics.splits.update(text.split for text in texts if text.split)
    statistics.object_synsets = len({node.synsets[0] for node in nodes})
    statistics.attribute_synsets = len({each.synset for node in nodes for each in node.attributes})
    statistics.relation_synsets = len({edge.synsets[0] for edge in edges})
    statistics.mean_words = sum(len(text.content.split()) for text in texts) / len(texts)
    statistics.mean_nodes = len(nodes) / len(texts)
    statistics.mean_edges = len(edges) / len(texts)
    statistics.notes = +statistics.notes


def _make_room(work: WriteTransaction, snapshot: Snapshot, dataset: str) -> None:
    if not (earlier := snapshot.find_source(dataset)):
        return
    if "pairs" not in earlier.settings:
        raise ScenebaseError(f"{dataset!r} holds other data. Name the pairs with --dataset.")
    if runs := [source.name for source in snapshot.sources() if source.dataset == dataset]:
        raise ScenebaseError(
            f"The pairs in {dataset} have runs, which would be lost: {', '.join(runs)}. "
            "Delete them first, or give the new pairs another name with --dataset."
        )
    work.delete_source(dataset)

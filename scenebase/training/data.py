"""What training copies out of a store. Imports no torch."""

import hashlib
import random
from collections.abc import Iterable, Iterator, Sequence

import msgspec
from msgspec import Struct

from scenebase.schema import Document, Graph, Text
from scenebase.store import Filter, Snapshot

DEV_SPLITS = ("dev", "val", "valid", "validation")
MAX_UNLABELLED = 25_000
"""Texts of one dataset that a teacher labels."""
_SYNSET_TABLES = ("object_synsets", "attribute_synsets", "relationship_synsets")


class Pair(Struct):
    text: str
    graph: Graph
    dataset: str
    document: str
    aligned: bool = True
    """The graph says what the text says. Otherwise it is the graph of the whole image."""


class TrainingData(Struct):
    datasets: list[str]
    train: list[Pair] = []
    dev: list[Pair] = []
    with_synsets: list[Graph] = []
    synset_tables: dict[str, dict[str, str]] = {}
    unlabelled: list[str] = []

    def digest(self) -> str:
        return hashlib.sha256(msgspec.msgpack.encode(self)).hexdigest()


def gather(
    snapshot: Snapshot,
    datasets: Sequence[str],
    split: str | None,
    hold_out: int,
    kind: str = "scene",
) -> TrainingData:
    """Train on `split` (by default "train") and on whatever has no split.

    The last `hold_out` documents of a dataset without a dev split serve as one. A text that is
    also in dev is not trained on.
    """
    data = TrainingData(list(datasets))
    pairs: dict[str, list[tuple[Pair, str | None]]] = {name: [] for name in datasets}
    trained = (None, split or "train")
    for document in _documents(snapshot, datasets):
        graphs = [g for g in document.graphs if g.source in pairs and g.kind == kind and g.nodes]
        texts = [t for t in document.texts if t.dataset in pairs and t.content.strip()]
        for pair, its_split in _pairs(document, texts, graphs):
            pairs[pair.dataset].append((pair, its_split))
        data.with_synsets += [
            graph
            for graph in graphs
            if (graph.split or document.datasets.get(graph.source)) in trained
            and any(node.synsets for node in graph.nodes)
        ]
    for name, found in pairs.items():
        held: set[str] = set()
        if hold_out and not any(its_split in DEV_SPLITS for _, its_split in found):
            held.update(list(dict.fromkeys(pair.document for pair, _ in found))[-hold_out:])
        for pair, its_split in found:
            if its_split in trained and pair.document not in held:
                data.train.append(pair)
            elif its_split in (*trained, *DEV_SPLITS):
                data.dev.append(pair)
        for table in _SYNSET_TABLES:
            if lookup := snapshot.lookup(name, table):
                data.synset_tables.setdefault(table, {}).update(lookup.entries)
    dev_texts = {pair.text for pair in data.dev}
    data.train = [pair for pair in data.train if pair.text not in dev_texts]
    return data


def gather_unlabelled(
    snapshot: Snapshot, datasets: Iterable[str], excluded: set[str], dev: list[Pair]
) -> list[str]:
    """A fixed sample of each dataset's English texts, but for those of `excluded` documents."""
    seen = {pair.text.lower().strip(" .") for pair in dev}
    texts = []
    for name in datasets:
        own = []
        for text in snapshot.texts(Filter(source=name, language="en")):
            plain = text.content.lower().strip(" .")
            if text.document not in excluded and text.split != "test" and plain not in seen:
                seen.add(plain)
                own.append(text.content)
        texts += random.Random(0).sample(own, min(len(own), MAX_UNLABELLED))
    return texts


def _documents(snapshot: Snapshot, datasets: Sequence[str]) -> Iterator[Document]:
    seen = set()
    for name in datasets:
        for document in snapshot.whole(Filter(source=name)):
            if document.key not in seen:
                seen.add(document.key)
                yield document


def _pairs(
    document: Document, texts: list[Text], graphs: list[Graph]
) -> Iterator[tuple[Pair, str | None]]:
    """Each text with its own graph; then the image's graph with its paragraphs, or else with
    all its texts joined."""
    by_ref = {text.ref: text for text in texts}
    for graph in graphs:
        if text := by_ref.get(graph.text or ""):
            split = text.split or graph.split or document.datasets.get(graph.source)
            yield Pair(text.content, graph, graph.source, document.key), split
    whole = next((graph for graph in graphs if graph.text is None), None)
    if whole and texts:
        groups = [[text] for text in texts if text.kind == "paragraph"] or [texts]
        for group in groups:
            dataset = group[0].dataset
            joined = " ".join(f"{text.content.strip().rstrip('.')}." for text in group)
            split = group[0].split or document.datasets.get(dataset) or whole.split
            split = split or document.datasets.get(whole.source)
            yield Pair(joined, whole, dataset, document.key, aligned=False), split

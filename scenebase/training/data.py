"""What training copies out of a store. Imports no torch."""

import hashlib
import random
from collections.abc import Collection, Iterator, Sequence
from typing import Any, Generic, TypeVar

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from scenebase.flows.passages import recipe_of
from scenebase.flows.recipe import texts_read
from scenebase.parsers.grounding.inputs import has_boxes
from scenebase.parsers.registry import ParserSpec
from scenebase.schema import Document, Graph, Text
from scenebase.store import Filter, Snapshot

DEV_SPLITS = ("dev", "val", "valid", "validation")
MAX_UNLABELLED = {"texts": 25_000, "documents": 2000}
"""Of one dataset, for a teacher to label."""
_SYNSET_TABLES = ("object_synsets", "attribute_synsets", "relationship_synsets")


class Pair(Struct):
    text: str
    graph: Graph
    dataset: str
    document: str
    aligned: bool = True
    """The graph says what the text says. Otherwise it is the graph of the whole image."""


Example = TypeVar("Example", Pair, Document)


class Gathered(Struct, Generic[Example]):
    datasets: list[str]
    train: list[Example] = []
    dev: list[Example] = []
    with_synsets: list[Graph] = []
    synset_tables: dict[str, dict[str, str]] = {}
    unlabelled: list[str] = []

    def digest(self) -> str:
        return hashlib.sha256(msgspec.msgpack.encode(self)).hexdigest()


TrainingData = Gathered[Pair]
AnnotatedData = Gathered[Document]
"""Each document has one dataset's graphs, and the texts that they point at."""


def dataset_of(example: Pair | Document) -> str:
    return example.dataset if isinstance(example, Pair) else example.graphs[0].source


def _document_of(example: Pair | Document) -> str:
    return example.document if isinstance(example, Pair) else example.key


def _identity(example: Pair | Document) -> str:
    return example.text if isinstance(example, Pair) else example.key


def gather(
    snapshot: Snapshot, datasets: Sequence[str], split: str | None, hold_out: int, spec: ParserSpec
) -> Gathered[Any]:
    """Train on `split` (by default "train") and on whatever has no split.

    The last `hold_out` documents of a dataset without a dev split serve as one. What is also in
    dev is not trained on.
    """
    data: Gathered[Any] = Gathered(list(datasets))
    examples: dict[str, list[tuple[Any, str | None]]] = {name: [] for name in datasets}
    trained = (None, split or "train")
    for document in _documents(snapshot, datasets):
        graphs = [g for g in document.graphs if g.source in examples and _is_wanted(g, spec)]
        texts = [t for t in document.texts if t.dataset in examples and t.content.strip()]
        by_text = spec.learns_from == "texts"
        for example, its_split in (
            _pairs(document, texts, graphs) if by_text else _annotated(document, graphs)
        ):
            examples[dataset_of(example)].append((example, its_split))
        data.with_synsets += [
            graph
            for graph in graphs
            if (graph.split or document.datasets.get(graph.source)) in trained
            and any(node.synsets for node in graph.nodes)
        ]
    for name, found in examples.items():
        held: set[str] = set()
        if hold_out and not any(its_split in DEV_SPLITS for _, its_split in found):
            held.update(list(dict.fromkeys(_document_of(each) for each, _ in found))[-hold_out:])
        for example, its_split in found:
            if its_split in trained and _document_of(example) not in held:
                data.train.append(example)
            elif its_split in (*trained, *DEV_SPLITS):
                data.dev.append(example)
        for table in _SYNSET_TABLES:
            if lookup := snapshot.lookup(name, table):
                data.synset_tables.setdefault(table, {}).update(lookup.entries)
    in_dev = set(map(_identity, data.dev))
    data.train = [example for example in data.train if _identity(example) not in in_dev]
    return data


def gather_unlabelled(
    snapshot: Snapshot,
    datasets: Sequence[str],
    excluded: Collection[str],
    dev: Sequence[Pair | Document],
    spec: ParserSpec,
) -> list[str]:
    """A fixed sample of each dataset's English texts, or of its recipes with a step on each line.

    Dev, test and `excluded` documents are left out.
    """
    seen = {_plain(each.text) for each in dev if isinstance(each, Pair)}
    excluded = {*excluded, *(each.key for each in dev if isinstance(each, Document))}
    sample = []
    for name in datasets:
        own = []
        for key, content in _unlabelled(snapshot, name, spec):
            if key not in excluded and _plain(content) not in seen:
                seen.add(_plain(content))
                own.append(content)
        sample += random.Random(0).sample(own, min(len(own), MAX_UNLABELLED[spec.learns_from]))
    return sample


def _unlabelled(snapshot: Snapshot, dataset: str, spec: ParserSpec) -> Iterator[tuple[str, str]]:
    if spec.learns_from == "texts":
        for text in snapshot.texts(Filter(source=dataset, language="en")):
            if text.split != "test":
                yield text.document, text.content
        return
    for document in snapshot.whole(Filter(source=dataset)):
        if texts := [t for t in document.texts if t.dataset == dataset and t.split != "test"]:
            yield document.key, recipe_of(texts).as_text()


def _plain(text: str) -> str:
    return text.lower().strip(" .")


def _is_wanted(graph: Graph, spec: ParserSpec) -> bool:
    if spec.learns_from == "boxes":
        return has_boxes(graph)
    # The empty graph of a text teaches that it describes nothing.
    may_be_empty = graph.kind == "scene" and graph.text is not None
    return graph.kind == spec.kind and (may_be_empty or bool(graph.nodes))


def _annotated(document: Document, graphs: list[Graph]) -> Iterator[tuple[Document, str | None]]:
    for name in dict.fromkeys(graph.source for graph in graphs):
        own = [graph for graph in graphs if graph.source == name]
        read = {text.ref: text for graph in own for text in texts_read(document, graph)}
        splits = (
            document.datasets.get(name),
            *(graph.split for graph in own),
            *(text.split for text in read.values()),
        )
        split = next(filter(None, splits), None)
        yield replace(document, texts=list(read.values()), graphs=own), split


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
    for graph in graphs:
        text = document.text_of(graph)
        if text and (text in texts or text in graph.earlier_texts):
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

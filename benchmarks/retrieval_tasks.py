"""Searches with known answers, from pictures that no part of the ranking was trained on."""

import random
from collections import defaultdict
from collections.abc import Iterable, Iterator
from copy import deepcopy
from itertools import product
from pathlib import Path
from typing import NamedTuple

from scenebase.loaders import read
from scenebase.retrieval.index.analyzer import EMPTY_WORDS, terms
from scenebase.schema import Document, Edge, Graph, Text, normalise

COLOURS = {"red", "blue", "green", "yellow", "white", "black", "brown", "orange", "pink", "gray"}
_SYMMETRIC = ("near", "next to", "beside", "by", "with", "and", "to the", "touching", "against")


class Task(NamedTuple):
    documents: list[Document]
    queries: list[tuple[str, str]]
    """Each text with the key of its answer."""


def documents_in(path: Path) -> Iterator[Document]:
    return (record for record in read([path]) if isinstance(record, Document))


def paragraphs(data: Path) -> Task:
    """Validation paragraphs look for their images' VL-CheckList phrases."""
    documents = list(documents_in(data / "visual-genome/vl-checklist"))
    keys = {document.key for document in documents}
    parts = documents_in(data / "visual-genome/paragraphs")
    return Task(documents, [(t.content, d.key) for d in parts if d.key in keys for t in d.texts])


def captions(data: Path, splits: tuple[str, ...]) -> Task:
    """One caption of each Flickr30k validation image looks for the other four."""
    task = Task([], [])
    for split in splits:
        texts: dict[str, list[Text]] = {}
        for part in documents_in(data / f"attachment/flickr30k-entities/{split}.tar.xz"):
            texts.setdefault(part.key, []).extend(part.texts)
        for key, five in texts.items():
            # The files list captions longest first, so the one taken out varies.
            taken = five.pop(int(key.partition(":")[2]) % len(five))
            task.documents.append(Document(key, texts=five))
            if split == "val":
                task.queries.append((taken.content, key))
    return task


def phrases(data: Path, documents: list[Document]) -> Task:
    """FACTUAL's region phrases of an image, where it has several, look for the same documents."""
    found: dict[str, list[str]] = {document.key: [] for document in documents}
    for part in documents_in(data / "factual/factual_sg/train.csv.gz"):
        found.get(part.key, []).extend(text.content for text in part.texts)
    queries = [(". ".join(texts), key) for key, texts in found.items() if len(texts) > 1]
    return Task(documents, queries)


def stated_relations(graphs: Iterable[Graph]) -> dict[str, set[str]]:
    """A query for each relation with a verb or preposition, and the documents that have it."""
    stated: dict[tuple[str, ...], set[str]] = defaultdict(set)
    texts = {}
    for graph in graphs:
        for edge in graph.edges:
            ends, label = (
                (graph.nodes[edge.subject], graph.nodes[edge.object]),
                normalise(edge.label),
            )
            for subject, target in product(*(map(normalise, end.names) for end in ends)):
                stated[_stems(subject, label, target)].add(graph.document)
            if edge.subject != edge.object and _stems(label):
                parts = ends[0].name, label, ends[1].name
                texts[f"a {parts[0]} {label.removesuffix(' a')} a {parts[2]}"] = _stems(*parts)
    return {text: stated[stems] for text, stems in texts.items()}


def _stems(*parts: str) -> tuple[str, ...]:
    """So that "wears a" and "wearing" are one relation."""
    return tuple(word for part in parts for word in terms(part, EMPTY_WORDS))


def twins(data: Path) -> Iterator[tuple[str, str, Graph, Graph]]:
    """A kind of case, a query, a real graph that fits it, and that graph with its words moved."""
    chance = random.Random(0)
    for folder in ("visualsense", "gqa", "context-eval/icl.json.gz"):
        for part in documents_in(data / "visual-genome" / folder):
            for graph in (each for each in part.graphs if each.text is None):
                for kind, make in (("colours", _swap_colours), ("roles", _swap_roles)):
                    for query, twin in make(graph, chance):
                        yield kind, query, graph, twin


def _swap_colours(graph: Graph, chance: random.Random) -> Iterator[tuple[str, Graph]]:
    coloured = {
        (node.name, attribute.name.lower())
        for node in graph.nodes
        for attribute in node.attributes
        if attribute.name.lower() in COLOURS
    }
    if len(coloured) < 2:
        return
    for _ in range(3):
        (first, its), (second, other) = chance.sample(sorted(coloured), 2)
        if not {(first, other), (second, its)} & coloured:
            twin, swaps = deepcopy(graph), {(first, its): other, (second, other): its}
            for node in twin.nodes:
                for attribute in node.attributes:
                    attribute.name = swaps.get((node.name, attribute.name.lower()), attribute.name)
            yield f"a {its} {first} and a {other} {second}", twin


def _swap_roles(graph: Graph, chance: random.Random) -> Iterator[tuple[str, Graph]]:
    def said(edge: Edge) -> tuple[str, str, str]:
        return graph.nodes[edge.subject].name, edge.label.lower(), graph.nodes[edge.object].name

    facts = set(map(said, graph.edges))
    one_way = [
        (subject, label, target)
        for subject, label, target in sorted(facts)
        if subject and target and (target, label, subject) not in facts
        if not any(word in label for word in _SYMMETRIC)
    ]
    for subject, label, target in chance.sample(one_way, min(len(one_way), 2)):
        twin = deepcopy(graph)
        for edge in twin.edges:
            if said(edge)[::2] == (subject, target):
                edge.subject, edge.object = edge.object, edge.subject
        yield f"a {subject} {label} a {target}", twin

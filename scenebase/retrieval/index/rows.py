"""Documents as rows of numbers: words, nodes, attributes and edges, each in one flat table."""

from array import array
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise, starmap
from typing import Any, NamedTuple

import numpy as np

from scenebase.retrieval.index.analyzer import FUNCTION_WORDS, denial_term, is_plural, read, terms
from scenebase.retrieval.index.arrays import Array, T, Table
from scenebase.retrieval.index.postings import Postings, pair_key
from scenebase.retrieval.index.vocabulary import Label, Vocabulary, label_terms
from scenebase.schema import Graph, Node, Text

SEVERAL = 255
"""The count of a node whose name is plural and has no number."""
NEGATED = -1
_NO_BOX = (float("nan"),) * 4
# Nodes are numbered within their row.
COLUMNS = {
    "words": ("word", "count"),
    "nodes": ("label", "graph", "entity", "count"),
    "boxes": ("left", "top", "right", "bottom", "picture"),
    "attributes": ("node", "label"),
    "edges": ("subject", "label", "object"),
}


class Rows(NamedTuple):
    words: Table
    nodes: Table
    """`entity` is the first node of the row that is taken for the same thing. `count` is
    NEGATED for a negated node, and 0 for one that only its text or a "without" edge denies."""
    boxes: Table
    """The first box of each node."""
    attributes: Table
    edges: Table

    def take(self, rows: Array | slice) -> "Rows":
        return Rows(*(table.take(rows) for table in self))

    def extended(self, other: "Rows") -> "Rows":
        return Rows(*(mine.extended(theirs) for mine, theirs in zip(self, other, strict=True)))


class _Labelled(NamedTuple):
    number: int
    head: int
    words: tuple[int, ...]
    aliases: tuple[int, ...]
    pairs: tuple[int, ...]
    plural: bool


class RowWriter:
    """Collects rows, numbering their words and labels in the vocabulary as it goes."""

    def __init__(self, vocabulary: Vocabulary, first_row: int = 0) -> None:
        self._vocabulary, self._first_row = vocabulary, first_row
        self._labels: dict[Label, _Labelled] = {}
        self._cells: dict[str, array[Any]] = {
            name: array("f" if name == "boxes" else "i") for name in COLUMNS
        }
        self._starts = {name: array("q", [0]) for name in COLUMNS}
        self._keys, self._key_counts = array("q"), array("q")

    def add(self, texts: Sequence[Text], graphs: Sequence[Graph]) -> None:
        written: list[int] = []
        drawn: list[int] = []
        pairs: set[int] = set()
        denied: dict[str | None, set[str]] = {}
        for text in texts:
            reading = read(text.content)
            numbers = self._numbers(terms(reading.affirmed))
            pairs.update(pair_key(*pair) for pair in pairwise(numbers))
            written += numbers + self._numbers(map(denial_term, reading.denied))
            if reading.denied:
                denied[text.ref] = reading.only_denied()
        entities: dict[object, int] = {}
        first = 0
        for position, graph in enumerate(graphs):
            absent = absent_nodes(graph, denied.get(graph.text, set()))
            known = entity_numbers(graph, first, entities) if len(graphs) > 1 else None
            self._add_graph(graph, position, first, known, absent, drawn, pairs)
            first += len(graph.nodes)
        # A graph of a text repeats the text's words, which must not count twice.
        counts = Counter(written) | Counter(drawn) if written else Counter(drawn)
        self._cells["words"].extend([cell for entry in counts.items() for cell in entry])
        self._keys.extend([*counts, *pairs])
        self._key_counts.append(len(counts) + len(pairs))
        for name, cells in self._cells.items():
            self._starts[name].append(len(cells) // len(COLUMNS[name]))

    def finish(self) -> tuple[Rows, Postings]:
        tables = []
        for name, columns in COLUMNS.items():
            cells = np.asarray(self._cells.pop(name)).reshape(-1, len(columns))
            split = {column: _narrowed(cells[:, at]) for at, column in enumerate(columns)}
            tables.append(Table(np.array(self._starts[name]), split))
        rows = np.arange(len(self._key_counts), dtype=np.int32) + self._first_row
        return Rows(*tables), Postings.of(np.asarray(self._keys), rows.repeat(self._key_counts))

    def _add_graph(
        self,
        graph: Graph,
        position: int,
        first: int,
        entities: list[int] | None,
        absent: set[int],
        words: list[int],
        pairs: set[int],
    ) -> None:
        nodes: list[int] = []
        boxes: list[float] = []
        attributes: list[int] = []
        edges: list[int] = []
        heads: list[int] = []
        pictures: dict[str, int] = {}
        known, describe = self._labels.get, self._describe
        for at, node in enumerate(graph.nodes):
            label: Label = (tuple(node.names), tuple(node.synsets), node.tag)
            number, head, spelled, aliases, paired, plural = known(label) or describe(label)
            count = min(max(node.count or (SEVERAL if plural else 1), 1), SEVERAL)
            if at in absent:
                head, count = 0, NEGATED if node.negated else 0
                words += self._numbers(denial_term(name) for name in node.names if terms(name))
            else:
                words += spelled if graph.text else spelled + aliases
                pairs.update(paired)
            heads.append(head)
            nodes += number, position, entities[at] if entities else first + at, count
            if node.boxes:
                box = node.boxes[0]
                picture = pictures.setdefault(box.picture, len(pictures))
                boxes += box.x, box.y, box.x + box.width, box.y + box.height, picture
            else:
                boxes += *_NO_BOX, -1
            for attribute in node.attributes:
                label = ((attribute.name,), (attribute.synset,) if attribute.synset else (), None)
                quality = known(label) or describe(label)
                attributes += first + at, quality.number
                if head and quality.head:
                    words += quality.words
                    pairs.add(pair_key(quality.head, head))
        for edge in graph.edges:
            label = ((edge.label,), tuple(edge.synsets), None)
            link = known(label) or describe(label)
            edges += first + edge.subject, link.number, first + edge.object
            if heads[edge.subject] and heads[edge.object]:
                words += link.words[:1]
                linked = edge_pairs(heads[edge.subject], link.words, heads[edge.object])
                pairs.update(starmap(pair_key, linked))
        for head, count in Counter(heads).items():
            if head and count > 1:
                pairs.add(pair_key(self._vocabulary.words[str(count)], head))
        self._cells["nodes"].extend(nodes)
        self._cells["boxes"].extend(boxes)
        self._cells["attributes"].extend(attributes)
        self._cells["edges"].extend(edges)

    def _describe(self, label: Label) -> _Labelled:
        name = label[0][0] if label[0] else ""
        spelled = self._numbers(terms(name))
        others = [*terms(" ".join(label[0][1:])), label_terms(label)[2]]
        aliases = self._numbers(word for word in others if word and word not in FUNCTION_WORDS)
        described = self._labels[label] = _Labelled(
            self._vocabulary.labels[label],
            spelled[-1] if spelled else 0,
            tuple(spelled),
            tuple(dict.fromkeys(alias for alias in aliases if alias not in spelled)),
            tuple(pair_key(*pair) for pair in pairwise(spelled)),
            is_plural(name),
        )
        return described

    def _numbers(self, words: Iterable[str]) -> list[int]:
        return [self._vocabulary.words[word] for word in words]


def _narrowed(column: Array) -> Array:
    """Most columns fit two bytes; joining one to a wider column widens it again."""
    fits = column.dtype.kind == "i" and column.max(initial=0) <= np.iinfo(np.int16).max
    return column.astype(np.int16) if fits else column.copy()


def edge_pairs(subject: T, verbs: Sequence[T], target: T) -> tuple[tuple[T, T], ...]:
    """The pairs that the edge's words would make if they stood in a text."""
    if not verbs:
        return ((subject, target),)
    return (subject, target), (subject, verbs[0]), (verbs[0], target)


def absent_nodes(graph: Graph, denied: set[str]) -> set[int]:
    """Nodes that stand for what is not there, as "cars" does in a graph of "no cars"."""
    absent = {at for at, node in enumerate(graph.nodes) if node.negated}
    absent.update(edge.object for edge in graph.edges if edge.label == "without")
    if denied:
        absent.update(
            at for at, node in enumerate(graph.nodes) if denied & {*terms(node.name)[-1:]}
        )
    return absent


def entity_numbers(graph: Graph, first: int, entities: dict[object, int]) -> list[int]:
    """Take the first man of one caption for the first man of another, unless boxes or
    coreference chains say more. `entities` carries what the row's earlier graphs held."""
    numbers = []
    seen: Counter[str] = Counter()
    for at, node in enumerate(graph.nodes, first):
        by_name = (node.name, seen[node.name])
        seen[node.name] += 1
        number = entities.setdefault(_identity(node) or by_name, at)
        numbers.append(number if number < first else at)
        entities.setdefault(by_name, numbers[-1])
    return numbers


def _identity(node: Node) -> object:
    if node.boxes:
        box = node.boxes[0]
        return node.name, box.picture, box.x, box.y, box.width, box.height
    return (node.name, node.chain) if node.chain else None

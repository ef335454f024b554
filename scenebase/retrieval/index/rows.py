"""Documents as rows of numbers: words, nodes, attributes and edges, each in one flat table."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from scenebase.retrieval.index.analyzer import denial_term, label_terms, read, terms
from scenebase.retrieval.index.arrays import Array, Flags, Table, starts_of
from scenebase.retrieval.index.vocabulary import FIELDS, ITEMS, PLURAL, Vocabulary
from scenebase.schema import Graph, Node, Text

PARSED = "(parsed)"
"""The `source` of a graph that only the index holds."""
# A node's `count` is its number, or one of these.
SEVERAL, UNAFFIRMED, NEGATED = 127, 0, -1
# A word's `role`: the head of a thing's name, in a text that no graph explains, or neither.
PLAIN, UNPARSED, NAMING = range(3)
_NO_BOX = (*(float("nan"),) * 4, -1)


def _layout(**columns: str) -> np.dtype[Any]:
    return np.dtype(list(columns.items()), align=True)


# Nodes are numbered within their row.
LAYOUTS = {
    "words": _layout(word="i4", count="u2", role="u1"),
    "nodes": _layout(label="i4", entity="i4", graph="u2", count="i1", parsed="?"),
    "attributes": _layout(node="i4", label="i4"),
    "edges": _layout(subject="i4", label="i4", object="i4"),
    "boxes": _layout(left="f4", top="f4", right="f4", bottom="f4", picture="f4"),
}


class Rows(NamedTuple):
    words: Table
    nodes: Table
    """`entity` is the first node of the row that is taken for the same thing. A node is
    UNAFFIRMED if only its text or a "without" edge denies it."""
    attributes: Table
    edges: Table
    boxes: Table
    """The first box of each node."""

    def between(self, start: int, stop: int) -> "Rows":
        return Rows(*(table.between(start, stop) for table in self))

    def nodes_of(self, table: Table, column: str) -> Array:
        """A column of node numbers, as positions in `nodes`."""
        positions: Array = table[column] + self.nodes.starts[:-1].repeat(table.sizes)
        return positions


class Written(NamedTuple):
    """The words of the rows' texts, in order. Word 0 stands between two texts."""

    rows: Array
    words: Array
    roles: Array


class RowWriter:
    """Collects rows, numbering their words and labels in the vocabulary as it goes."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._word, self._label = vocabulary.words.__getitem__, vocabulary.labels.__getitem__
        self._texts: list[tuple[int, int, list[int]]] = []
        self._graphs: list[tuple[int, int, Graph]] = []
        self._absent: list[int] = []
        self._entities: list[int] = []
        self._size = 0

    def add(self, texts: Sequence[Text], graphs: Sequence[Graph]) -> None:
        described = {graph.text for graph in graphs}
        # Words such as "cook" in a recipe with a flow graph are no things unless it says so.
        has_flow = any(graph.kind == "flow" for graph in graphs)
        denied: dict[str | None, set[str]] = {}
        for text in texts:
            reading = read(text.content)
            role = PLAIN if has_flow or text.ref in described else UNPARSED
            self._add_words(role, terms(reading.affirmed))
            for word in reading.denial_terms():
                self._add_words(PLAIN, [word])
            if reading.denials:
                denied[text.ref] = reading.absent()
        known: dict[object, int] = {}
        start = len(self._entities)
        for position, graph in enumerate(graphs):
            first = len(self._entities) - start
            absent = absent_nodes(graph, denied.get(graph.text))
            self._absent += [start + first + at for at in absent]
            for at in () if graph.text else absent:
                self._add_words(PLAIN, [denial_term(graph.nodes[at].name)])
            self._graphs.append((self._size, position, graph))
            if len(graphs) > 1:
                self._entities += _entity_numbers(graph, absent, first, known)
            else:
                self._entities += range(len(graph.nodes))
        self._size += 1

    def tables(self) -> tuple[dict[str, Table], Written, Array]:
        """All but the table of words; the texts' words; and whether each node is of a text."""
        graphs = [graph for *_, graph in self._graphs]
        owners = np.array([row for row, *_ in self._graphs], np.intp)
        sizes = np.array([len(graph.nodes) for graph in graphs], np.intp)
        nodes = [node for graph in graphs for node in graph.nodes]
        node_sizes = np.bincount(owners, sizes, self._size).astype(np.intp)
        firsts = starts_of(sizes)[:-1] - starts_of(node_sizes)[owners]
        tables = {
            "nodes": self._node_table(nodes, node_sizes, sizes),
            "attributes": self._attribute_table(nodes, node_sizes),
            "edges": self._edge_table(graphs, owners, firsts),
            "boxes": _box_table(nodes, node_sizes),
        }
        lengths = [len(words) for *_, words in self._texts]
        rows, roles = np.array([each[:2] for each in self._texts], np.intp).reshape(-1, 2).T
        words = np.fromiter(chain.from_iterable(each[2] for each in self._texts), np.intp)
        of_text = np.array([graph.text is not None for graph in graphs], bool).repeat(sizes)
        return tables, Written(rows.repeat(lengths), words, roles.repeat(lengths)), of_text

    def _add_words(self, role: int, words: list[str]) -> None:
        self._texts.append((self._size, role, [*map(self._word, words), 0]))

    def _labels(self, labels: list[str]) -> Array:
        return np.fromiter(map(self._label, labels), np.int32, len(labels))

    def _node_table(self, nodes: list[Node], row_sizes: Array, graph_sizes: Array) -> Table:
        join = ITEMS.join
        labels = [f"{join(n.names)}{FIELDS}{join(n.synsets)}{FIELDS}{n.tag or ''}" for n in nodes]
        # Until `count_plurals`, SEVERAL stands for no stated number.
        counts = np.array(
            [min(max(n.count, 1), SEVERAL - 1) if n.count else SEVERAL for n in nodes], np.int8
        )
        counts[self._absent] = [NEGATED if nodes[at].negated else UNAFFIRMED for at in self._absent]
        return Table.of(
            LAYOUTS["nodes"],
            row_sizes,
            label=self._labels(labels),
            entity=self._entities,
            graph=np.array([position for _, position, _ in self._graphs]).repeat(graph_sizes),
            count=counts,
            parsed=np.array([each[2].source == PARSED for each in self._graphs]).repeat(
                graph_sizes
            ),
        )

    def _attribute_table(self, nodes: list[Node], row_sizes: Array) -> Table:
        labels = [f"{a.name}{FIELDS}{a.synset or ''}{FIELDS}" for n in nodes for a in n.attributes]
        sizes = np.array([len(node.attributes) for node in nodes], np.intp)
        starts = starts_of(row_sizes)
        numbers = np.arange(len(nodes)) - starts[:-1].repeat(row_sizes)
        return Table.of(
            LAYOUTS["attributes"],
            np.diff(starts_of(sizes)[starts]),
            node=numbers.repeat(sizes),
            label=self._labels(labels),
        )

    def _edge_table(self, graphs: list[Graph], owners: Array, firsts: Array) -> Table:
        edges = [edge for graph in graphs for edge in graph.edges]
        sizes = np.array([len(graph.edges) for graph in graphs], np.intp)
        join, shifts = ITEMS.join, firsts.repeat(sizes)
        return Table.of(
            LAYOUTS["edges"],
            np.bincount(owners, sizes, self._size).astype(np.intp),
            subject=shifts + np.array([edge.subject for edge in edges], np.intp),
            label=self._labels([f"{e.label}{FIELDS}{join(e.synsets)}{FIELDS}" for e in edges]),
            object=shifts + np.array([edge.object for edge in edges], np.intp),
        )


def counting_nodes(nodes: Array, parsed: bool) -> Flags:
    """The nodes that patterns find: not negated ones, and the index's own only if `parsed`."""
    counting: Flags = nodes["count"] != NEGATED
    return counting if parsed else counting & ~nodes["parsed"]


def count_plurals(nodes: Table, vocabulary: Vocabulary) -> None:
    """A node with no stated number is one thing, unless its name is plural."""
    singular = vocabulary.label_flags[nodes["label"]] & PLURAL == 0
    nodes["count"][singular & (nodes["count"] == SEVERAL)] = 1


def _box_table(nodes: list[Node], row_sizes: Array) -> Table:
    pictures: dict[str, int] = {}
    boxes = [
        (b.x, b.y, b.width, b.height, pictures.setdefault(b.picture, len(pictures)))
        if (b := node.boxes[0] if node.boxes else None)
        else _NO_BOX
        for node in nodes
    ]
    sides = np.fromiter(chain.from_iterable(boxes), np.float64, 5 * len(boxes)).reshape(-1, 5)
    sides[:, 2:4] += sides[:, :2]
    columns = dict(zip(LAYOUTS["boxes"].names or (), sides.T, strict=True))
    return Table.of(LAYOUTS["boxes"], row_sizes, **columns)


def absent_nodes(graph: Graph, denied: set[str] | None = None) -> set[int]:
    """Nodes that stand for what is not there, as "cars" does in a graph of "no cars"."""
    absent = {at for at, node in enumerate(graph.nodes) if node.negated}
    absent.update([edge.object for edge in graph.edges if edge.label == "without"])
    if denied:
        absent.update(at for at, n in enumerate(graph.nodes) if label_terms(n.name).head in denied)
    return absent


def _entity_numbers(
    graph: Graph, absent: set[int], first: int, entities: dict[object, int]
) -> list[int]:
    """Take the first man of one caption for the first man of another, unless boxes or
    coreference chains say more. `entities` carries what the row's earlier graphs held."""
    numbers = []
    seen: Counter[str] = Counter()
    for at, node in enumerate(graph.nodes, first):
        if at - first in absent:
            numbers.append(at)
            continue
        name = node.name
        by_name = (name, seen[name])
        seen[name] += 1
        number = entities.setdefault(_identity(node) or by_name, at)
        numbers.append(number if number < first else at)
        entities.setdefault(by_name, numbers[-1])
    return numbers


def _identity(node: Node) -> object:
    if node.boxes:
        box = node.boxes[0]
        return node.name, box.picture, box.x, box.y, box.width, box.height
    return (node.name, node.chain) if node.chain else None

"""Finds a pattern in a run of index rows, by joining its facts as columns of node numbers."""

import time

import numpy as np

from scenebase.retrieval.index.arrays import Array, Flags, Table, ranges
from scenebase.retrieval.index.rows import Rows, counting_nodes
from scenebase.retrieval.patterns.labels import Labels
from scenebase.retrieval.patterns.reachability import flows_into
from scenebase.retrieval.patterns.syntax import Fact, Group, Pattern, Test
from scenebase.schema import ScenebaseError
from scenebase.support.deadline import check_deadline
from scenebase.support.lazy import cached_property

MAX_PARTIAL_MATCHES = 1_000_000
Columns = dict[str, Array]
"""Partial matches: for each of the pattern's nodes a node, and for each variable a name."""
_ORIGIN = ""


class TooManyMatches(ScenebaseError):
    """A join would outgrow the limit on memory."""


class Matcher:
    """Distinct nodes of a pattern take distinct nodes of one graph."""

    def __init__(
        self, rows: Rows, allowed: Flags, labels: Labels, deadline: float, parsed: bool
    ) -> None:
        self._parsed = parsed
        self._rows, self._allowed, self._labels, self._deadline = rows, allowed, labels, deadline

    def find(self, pattern: Pattern) -> Columns:
        self._nodes = {node for group in (pattern.present, *pattern.absent) for node in group.nodes}
        found = self._extend({}, pattern.present)
        for group in pattern.absent:
            kept = np.ones(_size(found), bool)
            kept[self._extend(found | {_ORIGIN: np.arange(len(kept))}, group)[_ORIGIN]] = False
            found = _select(found, kept)
        return found

    def row_of(self, nodes: Array) -> Array:
        return np.searchsorted(self._rows.nodes.starts, nodes, side="right") - 1

    def _extend(self, found: Columns, group: Group) -> Columns:
        stated = [self._relation(fact, group) for fact in group.facts if not fact.derived]
        mentioned = {column for relation in stated for column in relation}
        stated += [self._alone(node, group) for node in group.nodes if node not in mentioned]
        placed = [fact for fact in group.facts if fact.derived]
        while stated:
            check_deadline()
            if time.monotonic() > self._deadline:
                raise TimeoutError
            # Smallest first, among those that share a node with what is found so far.
            apart = [not self._nodes & found.keys() & relation.keys() for relation in stated]
            relation = stated.pop(
                min(range(len(stated)), key=lambda i: (apart[i], _size(stated[i])))
            )
            found = self._join(found, relation) if found else relation
            for fact in [each for each in placed if found.keys() >= set(each.nodes)]:
                found = _select(found, self._holds(fact, found))
                placed.remove(fact)
        return found

    def _fits(self, nodes: Array, tests: list[Test]) -> Flags:
        found = self._rows.nodes.entries.take(nodes)
        fits: Flags = self._labels.passing(*tests)[found["label"]]
        return fits & counting_nodes(found, self._parsed)

    def _entries(self, table: Table, labels: Flags) -> tuple[Array, Array]:
        """The entries of allowed rows whose labels pass, and the first node of each one's row."""
        passing = labels.take(table["label"])
        entries = np.flatnonzero(
            passing if self._all_allowed else passing & self._allowed.repeat(table.sizes)
        )
        in_each_row = np.diff(np.searchsorted(entries, table.starts))
        return entries, self._rows.nodes.starts[:-1].repeat(in_each_row)

    @cached_property
    def _all_allowed(self) -> bool:
        return bool(self._allowed.all())

    def _alone(self, node: str, group: Group) -> Columns:
        nodes, _ = self._entries(self._rows.nodes, self._labels.passing(*group.nodes[node]))
        return {node: nodes[self._fits(nodes, [])]}

    def _relation(self, fact: Fact, group: Group) -> Columns:
        table = self._rows.edges if len(fact.nodes) == 2 else self._rows.attributes
        ends = ("subject", "object") if len(fact.nodes) == 2 else ("node",)
        entries, firsts = self._entries(table, self._labels.stating(*fact.tests))
        for node, end in sorted(
            zip(fact.nodes, ends, strict=True), key=lambda p: not group.nodes[p[0]]
        ):
            fits = np.flatnonzero(self._fits(table[end][entries] + firsts, group.nodes[node]))
            entries, firsts = entries[fits], firsts[fits]
        nodes = [table[end][entries] + firsts for end in ends]
        relation = dict(zip(fact.nodes, nodes, strict=True))
        if fact.variable:
            relation[fact.variable] = self._labels.vocabulary.first_names[table["label"][entries]]
        if len(nodes) == 2:
            relation = _select(relation, (nodes[0] == nodes[1]) == (fact.nodes[0] == fact.nodes[1]))
        return _distinct(relation)

    def _join(self, found: Columns, relation: Columns) -> Columns:
        shared = [column for column in relation if column in found]
        if on := next((column for column in shared if column in self._nodes), None):
            left, right = found[on], relation[on]
        else:
            left, right = self._graphs(found), self._graphs(relation)
        order = np.argsort(right, kind="stable")
        firsts = np.searchsorted(right[order], left)
        sizes = np.searchsorted(right[order], left, side="right") - firsts
        if sizes.sum() > MAX_PARTIAL_MATCHES:
            raise TooManyMatches(
                f"The pattern has over {MAX_PARTIAL_MATCHES:,} partial matches in one document, "
                "which is the limit. Name more of its nodes, or join them by edges."
            )
        old = {column: values.repeat(sizes) for column, values in found.items()}
        new = _select(relation, order[ranges(firsts, sizes)])
        kept = np.ones(_size(new), bool)
        for column in shared:
            kept &= old[column] == new[column]
        for column in self._nodes & (new.keys() - old.keys()):
            for other in self._nodes & old.keys():
                kept &= new[column] != old[other]
        return _select(old | new, kept)

    def _graphs(self, columns: Columns) -> Array:
        nodes = next(values for column, values in columns.items() if column in self._nodes)
        graphs: Array = self.row_of(nodes) << 32 | self._rows.nodes["graph"][nodes]
        return graphs

    def _holds(self, fact: Fact, found: Columns) -> Flags:
        if fact.derived == "into":
            return flows_into(self._rows, self._labels.vocabulary, *(found[n] for n in fact.nodes))
        return self._boxes_stand(fact, found)

    def _boxes_stand(self, fact: Fact, found: Columns) -> Flags:
        """A node without a box has NaN for its sides, and so stands in no relation."""
        a, b = (self._rows.boxes.entries.take(found[node]) for node in fact.nodes)
        match fact.derived:
            case "left of":
                stands = a["right"] <= b["left"]
            case "right of":
                stands = b["right"] <= a["left"]
            case "above":
                stands = a["bottom"] <= b["top"]
            case "below":
                stands = b["bottom"] <= a["top"]
            case "inside":
                stands = (b["left"] <= a["left"]) & (a["right"] <= b["right"])
                stands &= (b["top"] <= a["top"]) & (a["bottom"] <= b["bottom"])
            case _:
                stands = (a["left"] < b["right"]) & (b["left"] < a["right"])
                stands &= (a["top"] < b["bottom"]) & (b["top"] < a["bottom"])
        on_one_picture: Flags = stands & (a["picture"] == b["picture"])
        return on_one_picture


def _size(columns: Columns) -> int:
    return len(next(iter(columns.values())))


def _select(columns: Columns, which: Array) -> Columns:
    return {name: values[which] for name, values in columns.items()}


def _distinct(columns: Columns) -> Columns:
    """Parallel edges and repeated attributes give one match, not several."""
    columns = _select(columns, np.lexsort(list(columns.values())[::-1]))
    differs = np.ones(_size(columns), bool)
    differs[1:] = np.any([values[1:] != values[:-1] for values in columns.values()], axis=0)
    return _select(columns, differs)

"""Where a system goes wrong: counts by label and by text length, and its commonest confusions."""

from array import array
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from operator import itemgetter
from typing import TypeVar

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from scenebase.schema import Graph, normalise
from scenebase.scoring.profile import Fact, Match, Overlap, Pair, Profile
from scenebase.support.tabular import TableRow

# A fact is filed under its object, its attribute or its predicate, according to its length.
_KINDS = {1: "object", 2: "attribute", 3: "predicate"}
_FREQUENCY_BINS = (0, 1, 2, 5, 10, 100, 1000, 10_000)
_LENGTH_BINS = (0, 5, 10, 15, 20, 40, 80, 160, 320)
_CONFUSIONS_HELD = 200_000
_CONFUSIONS_KEPT = 1000

Key = TypeVar("Key")
Value = TypeVar("Value")


class Row(Struct, TableRow, array_like=True):
    """Facts with one label or in one bin: `right` of those predicted, and `found` of the gold."""

    COLUMNS = ("label", "right", "found", "predicted", "gold", "precision", "recall", "f1")

    label: str
    right: int = 0
    found: int = 0
    predicted: int = 0
    gold: int = 0

    @property
    def precision(self) -> float:
        return self.right / self.predicted if self.predicted else 0.0

    @property
    def recall(self) -> float:
        return self.found / self.gold if self.gold else 0.0

    @property
    def f1(self) -> float:
        precision, recall = self.precision, self.recall
        return 2 * precision * recall / (precision + recall) if precision + recall else 0.0

    @property
    def invented(self) -> int:
        return self.predicted - self.right

    @property
    def errors(self) -> int:
        """Facts invented and facts missed."""
        return self.invented + self.gold - self.found

    def add(self, counts: Iterable[int]) -> None:
        right, found, predicted, gold = counts
        self.right += right
        self.found += found
        self.predicted += predicted
        self.gold += gold


class RowDifference(Struct, TableRow):
    """One label's F1 in two systems, on the same items."""

    COLUMNS = ("label", "gold", "f1", "baseline", "difference", "errors", "baseline_errors")

    label: str
    gold: int
    f1: float
    baseline: float
    difference: float
    errors: int
    baseline_errors: int


class Confusion(Struct, TableRow, array_like=True):
    """In `count` items, a missed fact and an invented one differed only in this part."""

    COLUMNS = ("part", "gold", "predicted", "count")

    part: str
    gold: str
    predicted: str
    count: int


class Analysis(Struct):
    breakdowns: dict[str, list[Row]]
    confusions: list[Confusion]
    synsets: dict[str, str]
    """The gold's synset for each object label that has one."""


Examples = Mapping[str, "bytes | array[int]"]
"""By `example_key`, the positions of the items that count towards a row or a confusion."""


def example_key(*parts: str) -> str:
    return "\n".join(parts)


def positions_in(examples: Iterable["bytes | array[int]"]) -> NDArray[np.uint32]:
    return np.unique(np.frombuffer(b"".join(examples), np.uint32))


class Analyst:
    """Gathers an `Analysis` from a stream of matches. It keeps counts and positions, no graphs."""

    def __init__(self, profile: Profile) -> None:
        self._profile = profile
        self._labels = {size: [Counter[str]() for _ in range(4)] for size in _KINDS}
        self._lengths: dict[int, Row] = {}
        self._synsets: dict[str, str] = {}
        self._items = 0
        self._confusions: dict[tuple[str, str, str], array[int]] = defaultdict(_no_positions)
        self._examples: dict[str, dict[str, array[int]]] = {
            by: defaultdict(_no_positions) for by in (*_KINDS.values(), "length", "invented")
        }

    def add(self, pair: Pair, match: Match) -> None:
        length = self._length_row(pair.text) if pair.text is not None else Row("")
        confused: set[tuple[str, str, str]] = set()
        invented: set[Fact] = set()
        for overlap in self._profile.shown(match):
            if size := len(next(iter(overlap.gold or overlap.predicted), ())):
                sides = (overlap.right, overlap.found, overlap.predicted, overlap.gold)
                length.add(map(len, sides))
                self._count_labels(sides, size)
                confused.update(self._confused(overlap, size))
                if size == 1:
                    invented.update(overlap.invented())
        for (name,) in invented:
            self._examples["invented"][name].append(self._items)
        for confusion in confused:
            self._confusions[confusion].append(self._items)
        if len(self._confusions) > _CONFUSIONS_HELD:
            self._confusions = defaultdict(_no_positions, self._commonest(_CONFUSIONS_HELD // 2))
        for graph in pair.gold:
            if isinstance(graph, Graph):
                self._note_synsets(graph)
        self._items += 1

    def finish(self) -> tuple[Analysis, Examples]:
        by = {_KINDS[size]: _label_rows(counters) for size, counters in self._labels.items()}
        examples: dict[str, bytes | array[int]] = {
            example_key(kind, label): positions
            for kind, labels in self._examples.items()
            for label, positions in labels.items()
        }
        bins = _grouped(
            (_bin(_FREQUENCY_BINS, row.gold), (kind, row)) for kind in by for row in by[kind]
        )
        by["frequency"] = []
        for start, members in sorted(bins.items()):
            label = _range(_FREQUENCY_BINS, start)
            by["frequency"].append(_total(label, (row for _, row in members)))
            shown = np.zeros(self._items, bool)
            for kind, row in members:
                shown[self._examples[kind][row.label]] = True
            examples[example_key("frequency", label)] = shown.nonzero()[0].astype("I").tobytes()
        by["length"] = [self._lengths[start] for start in sorted(self._lengths)]
        inventions = (row for row in by["object"] if row.invented)
        by["invented"] = sorted(inventions, key=lambda row: (-row.invented, row.label))
        confusions = self._commonest(_CONFUSIONS_KEPT)
        examples |= {example_key("confusion", *key): positions for key, positions in confusions}
        names = [row.label for row in by["object"]]
        known = (
            dict(zip(names, names, strict=True))
            if self._profile.name == "synset"
            else self._synsets
        )
        synsets = {name: known[name] for name in names if name in known}
        return Analysis(by, [Confusion(*key, len(at)) for key, at in confusions], synsets), examples

    def _length_row(self, text: str) -> Row:
        start = _bin(_LENGTH_BINS, len(text.split()))
        row = self._lengths.setdefault(start, Row(_range(_LENGTH_BINS, start)))
        self._examples["length"][row.label].append(self._items)
        return row

    def _count_labels(self, sides: Sequence[Iterable[Fact]], size: int) -> None:
        label = itemgetter(min(size - 1, 1))
        labels = [list(map(label, facts)) for facts in sides]
        for counter, each in zip(self._labels[size], labels, strict=True):
            counter.update(each)
        examples = self._examples[_KINDS[size]]
        for each_label in {*labels[2], *labels[3]}:
            examples[each_label].append(self._items)

    def _commonest(self, count: int) -> list[tuple[tuple[str, str, str], "array[int]"]]:
        return sorted(self._confusions.items(), key=lambda each: (-len(each[1]), each[0]))[:count]

    def _note_synsets(self, graph: Graph) -> None:
        for node in graph.nodes:
            if node.synsets and node.names and node.names[0] not in self._synsets:
                self._synsets[node.names[0]] = node.synsets[0]
                self._synsets.setdefault(normalise(node.names[0]), node.synsets[0])

    def _confused(self, overlap: Overlap, size: int) -> Iterator[tuple[str, str, str]]:
        if not (missed := list(overlap.missed())) or not (invented := list(overlap.invented())):
            return
        for place, part in enumerate(self._profile.parts[size]):
            guesses = _sole_fillers(invented, place)
            for rest, meant in _sole_fillers(missed, place).items():
                if meant and (guess := guesses.get(rest)) and guess != meant:
                    yield part, meant, guess


def ordered(rows: Sequence[Row], order: str) -> Sequence[Row]:
    """By `f1` the lowest come first, by `errors` the most. Ties keep their order."""
    if order == "count":
        return rows
    return sorted(rows, key=lambda row: (row.f1, -row.errors) if order == "f1" else (-row.errors,))


def differences(ours: Sequence[Row], theirs: Sequence[Row], order: str) -> list[RowDifference]:
    """By `f1` the largest differences come first, by `errors` the largest changes in errors."""
    sides = [{row.label: row for row in rows} for rows in (ours, theirs)]
    rows = []
    for label in sides[0] | sides[1]:
        row, other = (side.get(label) or Row(label) for side in sides)
        figures = row.f1, other.f1, row.f1 - other.f1, row.errors, other.errors
        rows.append(RowDifference(label, max(row.gold, other.gold), *figures))
    if order == "f1":
        rows.sort(key=lambda row: -abs(row.difference))
    elif order == "errors":
        rows.sort(key=lambda row: -abs(row.errors - row.baseline_errors))
    return rows


def by_synset(objects: Sequence[Row], synsets: dict[str, str]) -> list[Row]:
    """Sum the rows of object names that have one synset."""
    groups = _grouped((synsets[row.label], row) for row in objects if row.label in synsets)
    return _commonest_first(_total(synset, rows) for synset, rows in groups.items())


def _no_positions() -> "array[int]":
    return array("I")


def _sole_fillers(facts: Iterable[Fact], place: int) -> dict[Fact, str | None]:
    """What stands at one place among the rest of a fact; None where several labels do."""
    fillers: dict[Fact, str | None] = {}
    for fact in facts:
        rest = fact[:place] + fact[place + 1 :]
        if fillers.setdefault(rest, fact[place]) != fact[place]:
            fillers[rest] = None
    return fillers


def _label_rows(counters: list[Counter[str]]) -> list[Row]:
    labels = counters[2].keys() | counters[3].keys()
    return _commonest_first(Row(label, *(each[label] for each in counters)) for label in labels)


def _commonest_first(rows: Iterable[Row]) -> list[Row]:
    return sorted(rows, key=lambda row: (-row.gold, -row.predicted, row.label))


def _grouped(keyed: Iterable[tuple[Key, Value]]) -> dict[Key, list[Value]]:
    groups = defaultdict(list)
    for key, value in keyed:
        groups[key].append(value)
    return groups


def _total(label: str, rows: Iterable[Row]) -> Row:
    total = Row(label)
    for row in rows:
        total.add((row.right, row.found, row.predicted, row.gold))
    return total


def _bin(starts: Sequence[int], value: int) -> int:
    return starts[bisect_right(starts, value) - 1]


def _range(starts: Sequence[int], start: int) -> str:
    if start == starts[-1]:
        return f"{start} or more"
    end = starts[starts.index(start) + 1] - 1
    return f"{start} to {end}" if end > start else str(start)

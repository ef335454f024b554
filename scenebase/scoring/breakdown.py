"""Where a system goes wrong: counts by label and by text length, and its commonest confusions."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from operator import itemgetter
from typing import TypeVar

from msgspec import Struct

from scenebase.schema import Graph, normalise
from scenebase.scoring.profile import Fact, Match, Overlap, Pair, Profile

# A fact is filed under its object, its attribute or its predicate, according to its length.
_KINDS = {1: "object", 2: "attribute", 3: "predicate"}
_FREQUENCY_BINS = (0, 1, 2, 5, 10, 100, 1000, 10_000)
_LENGTH_BINS = (0, 5, 10, 15, 20, 40, 80, 160, 320)
_CONFUSIONS_HELD = 200_000
_CONFUSIONS_KEPT = 1000

Key = TypeVar("Key")


class Row(Struct, array_like=True):
    """Facts with one label or in one bin: `right` of those predicted, and `found` of the gold."""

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

    def add(self, counts: Iterable[int]) -> None:
        right, found, predicted, gold = counts
        self.right += right
        self.found += found
        self.predicted += predicted
        self.gold += gold


class Confusion(Struct, array_like=True):
    """In `count` items, a missed fact and an invented one differed only in this part."""

    part: str
    gold: str
    predicted: str
    count: int


class Analysis(Struct):
    breakdowns: dict[str, list[Row]]
    confusions: list[Confusion]


class Analyst:
    """Gathers an `Analysis` from a stream of matches, in memory that grows only with the labels."""

    def __init__(self, profile: Profile) -> None:
        self._profile = profile
        self._labels = {size: [Counter[str]() for _ in range(4)] for size in _KINDS}
        self._lengths: dict[int, Row] = {}
        self._confusions: Counter[tuple[str, str, str]] = Counter()
        self._synsets: dict[str, str] = {}

    def add(self, pair: Pair, match: Match) -> None:
        overlaps = match[0][self._profile.headline]
        confused: set[tuple[str, str, str]] = set()
        for overlap in overlaps:
            sides = (overlap.right, overlap.found, overlap.predicted, overlap.gold)
            if size := len(next(iter(overlap.gold or overlap.predicted), ())):
                label = itemgetter(min(size - 1, 1))
                for counter, facts in zip(self._labels[size], sides, strict=True):
                    counter.update(map(label, facts))
                confused.update(self._confused(overlap, size))
            if pair.text is not None:
                start = _bin(_LENGTH_BINS, len(pair.text.split()))
                self._lengths.setdefault(start, Row(_range(_LENGTH_BINS, start))).add(
                    map(len, sides)
                )
        self._confusions.update(confused)
        if len(self._confusions) > _CONFUSIONS_HELD:
            self._confusions = Counter(dict(self._confusions.most_common(_CONFUSIONS_HELD // 2)))
        for graph in pair.gold:
            if isinstance(graph, Graph):
                self._note_synsets(graph)

    def analysis(self) -> Analysis:
        by = {_KINDS[size]: _label_rows(counters) for size, counters in self._labels.items()}
        labelled = [row for rows in by.values() for row in rows]
        by_frequency = _grouped((_bin(_FREQUENCY_BINS, row.gold), row) for row in labelled)
        by["frequency"] = [
            _total(_range(_FREQUENCY_BINS, start), by_frequency[start])
            for start in sorted(by_frequency)
        ]
        by["length"] = [self._lengths[start] for start in sorted(self._lengths)]
        by["synset"] = by_synset(by["object"], self._synsets)
        ranked = sorted(self._confusions.items(), key=lambda entry: (-entry[1], entry[0]))
        return Analysis(by, [Confusion(*key, count) for key, count in ranked[:_CONFUSIONS_KEPT]])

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


def by_synset(objects: Sequence[Row], synsets: dict[str, str]) -> list[Row]:
    """Sum the rows of object names that have one synset."""
    groups = _grouped((synsets[row.label], row) for row in objects if row.label in synsets)
    return _commonest_first(_total(synset, rows) for synset, rows in groups.items())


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


def _grouped(keyed: Iterable[tuple[Key, Row]]) -> dict[Key, list[Row]]:
    groups = defaultdict(list)
    for key, row in keyed:
        groups[key].append(row)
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

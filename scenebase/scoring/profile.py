"""What every profile shares: it turns a pair of graphs into counts, and counts into figures."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from scenebase.schema import Attribute, Edge, Graph, Node, ScenebaseError
from scenebase.schema.notation import parse_graph
from scenebase.scoring.settings import Settings

Fact = tuple[str, ...]
"""An (object), an (object, attribute) or a (subject, relation, object)."""
Scorable = Graph | str
"""A graph, or its FACTUAL notation."""
Counts = Sequence[Any]
"""An item's JSON values: 1 if its prediction is missing, four counts a group, then the extras."""
Array = NDArray[np.float64]

MEASURES = ("precision", "recall", "f1")
MOST_COMPARISONS = 10_000_000
"""For one item, where a profile compares each tuple with each: some 3,000 on either side."""


class Pair(Struct, gc=False):
    """One item to score. `predicted` is None if nobody made the prediction."""

    id: str
    predicted: Scorable | None
    gold: Sequence[Scorable]
    text: str | None = None


class Statement(NamedTuple):
    """A fact, with the part of its graph that states it."""

    fact: Fact
    nodes: tuple[int, ...]
    """The positions of the things that it names, in the fact's order."""
    source: Node | Attribute | Edge


class Overlap(Struct, gc=False):
    """The facts of one group, as sets or multisets. Those `right` matched those `found`."""

    predicted: Collection[Fact]
    gold: Collection[Fact]
    right: Collection[Fact]
    found: Collection[Fact]
    credit: tuple[float, float] | None = None
    """What the predicted and the gold facts earn, where a match can be partial."""

    def invented(self) -> Iterable[Fact]:
        return _without(self.predicted, self.right)

    def missed(self) -> Iterable[Fact]:
        return _without(self.gold, self.found)


Match = tuple[Sequence[Overlap], Sequence[Any]]
"""An overlap for each of a profile's groups, and the profile's extra counts."""


class Totals(NamedTuple):
    """The four counts of a group, each an array over items or over resamplings."""

    right: Array
    found: Array
    predicted: Array
    gold: Array

    def measures(self, if_empty: Array | float) -> list[Array]:
        """Precision, recall and F1; `if_empty` stands in where neither side has a fact."""
        precision = ratio(self.right, self.predicted, 0.0)
        recall = ratio(self.found, self.gold, 0.0)
        f1 = ratio(2 * precision * recall, precision + recall, 0.0)
        stated = self.predicted + self.gold > 0
        return [np.where(stated, value, if_empty) for value in (precision, recall, f1)]


class Profile:
    """A rule for matching facts. Subclasses give `match`, and may add figures of their own."""

    name: str
    rules: dict[str, str] = {"norm": "lower"}
    """Whatever else affects the figures, for the signature."""
    kind = "scene"
    groups: tuple[str, ...] = ("object", "attribute", "relation")
    parts = {1: ("object",), 2: ("object", "attribute"), 3: ("object", "predicate", "object")}
    """What the parts of a fact of each length are called."""
    headline = slice(None)
    """The groups that together give precision, recall and F1."""
    listed: slice | None = None
    """The overlaps that items and breakdowns show, if not the headline's."""
    pairs_at_once = 512
    unites_references = True
    """False if each reference must be matched alone."""
    counts_empty_items = True
    """False if an item with no fact on either side was not judged, and so is no agreement."""
    pools_groups = False
    """True if the field reports each group's figures as micro averages."""
    compares_descriptions = False
    """True if any description of the picture can be a reference, whatever its words."""
    skips_missing = False
    """True if an item with no prediction is left out, since saying nothing would score well."""
    leading: tuple[str, ...] = ()
    """The figures to show first, if not precision, recall and F1."""
    lower_is_better: frozenset[str] = frozenset()

    def __init__(self, name: str) -> None:
        self.name = name

    def prepare(self, pairs: Sequence[Pair]) -> None:
        """Do at once, for the pairs that come next, whatever is quicker in bulk."""

    def survey(self, gold: Callable[[], Iterable[Scorable]], settings: Settings) -> None:
        """Learn, before any item is matched, whatever depends on the gold as a whole."""

    def prediction(self, pair: Pair) -> Scorable:
        """What is matched of an item's prediction."""
        return pair.predicted or ""

    def match(self, predicted: Scorable, gold: Sequence[Scorable]) -> Match:
        raise NotImplementedError

    def statements(self, graph: Graph) -> Iterable[Statement]:
        """Where a graph states the facts that `match` gives, so that their words can be found."""
        return ()

    def shares(self, counts: Array) -> dict[str, tuple[Array, Array]]:
        """Further figures, as each item's part of a numerator and of a denominator."""
        return {}

    def notes(self, counts: Array) -> list[str]:
        """What a reader must know about these figures."""
        return []

    def table(self, rows: Sequence[Counts]) -> Array:
        return np.array(rows, dtype=np.float64)

    def mean_shares(self, rows: Sequence[Counts], pooled: bool) -> dict[str, tuple[Any, Any]]:
        """Figures that are means of many shares, as sparse items-by-classes matrices."""
        return {}

    def totals(self, counts: Array) -> dict[str, Totals]:
        """The counts of each group, and under the empty name those of the headline."""
        blocks = counts[:, 1 : 1 + 4 * len(self.groups)].reshape(len(counts), -1, 4)
        groups = {group: Totals(*blocks[:, at].T) for at, group in enumerate(self.groups)}
        return {"": Totals(*blocks[:, self.headline].sum(axis=1).T), **groups}

    def item_measures(self, rows: Sequence[Counts]) -> list[Array]:
        """Each item's own precision, recall and F1."""
        counts = self.table(rows)
        return self.totals(counts)[""].measures(1 - counts[:, 0])

    def badness(self, rows: Sequence[Counts]) -> Array:
        """Highest for the worst items."""
        return -self.item_measures(rows)[2]

    def shown(self, match: Match) -> Sequence[Overlap]:
        return match[0][self.listed or self.headline]

    def extras(self, counts: Array) -> Array:
        """The extra counts, one in each row."""
        return counts[:, 1 + 4 * len(self.groups) :].T


def counts_of(match: Match, missing: bool) -> Counts:
    counts: list[Any] = [int(missing)]
    for overlap in match[0]:
        counts += overlap.credit or (len(overlap.right), len(overlap.found))
        counts += (len(overlap.predicted), len(overlap.gold))
    counts += match[1]
    return tuple(counts)


def as_graph(graph: Scorable) -> Graph:
    return parse_graph(graph) if isinstance(graph, str) else graph


def multiset_overlap(predicted: Counter[Fact], gold: Counter[Fact]) -> Overlap:
    common = list((predicted & gold).elements())
    return Overlap(list(predicted.elements()), list(gold.elements()), common, common)


def keyed_overlap(predicted: Mapping[Any, Fact], gold: Mapping[Any, Fact]) -> Overlap:
    """For facts that are told apart by their places in a text, and shown by their words."""
    common = predicted.keys() & gold.keys()
    right, found = ([side[key] for key in common] for side in (predicted, gold))
    return Overlap(list(predicted.values()), list(gold.values()), right, found)


def check_comparisons(count: int, most: int = MOST_COMPARISONS) -> None:
    if count > most:
        raise ScenebaseError(
            f"The graphs are too large for this profile: it would compare over {most:,} pairs of "
            "tuples. Use the exact profile."
        )


def ratio(part: Array, whole: Array, if_none: float = np.nan) -> Array:
    quotient: Array = np.divide(part, whole, out=np.full(part.shape, if_none), where=whole > 0)
    return quotient


def _without(facts: Collection[Fact], others: Collection[Fact]) -> Iterable[Fact]:
    if len(facts) == len(others):
        return ()
    if isinstance(facts, set):
        return facts.difference(others)
    return (Counter(facts) - Counter(others)).elements()

"""A score: its figures, and everything that lets a reader check them."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import msgspec
import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from scenebase.schema import Graph, NotFound, ScenebaseError, Span
from scenebase.scoring import statistics
from scenebase.scoring.breakdown import (
    Analysis,
    Analyst,
    Confusion,
    Examples,
    Row,
    RowDifference,
    by_synset,
    differences,
    example_key,
    ordered,
    positions_in,
)
from scenebase.scoring.evaluation import Scorer
from scenebase.scoring.profile import MEASURES, Counts, Fact, Pair, as_graph
from scenebase.scoring.settings import BREAKDOWNS, ORDERS, check_choice
from scenebase.scoring.statistics import Difference, Estimator, Interval
from scenebase.scoring.words import Words
from scenebase.support.lazy import cached_property
from scenebase.support.tabular import RowList, TableRow, Tabular, cell_html, table_html


class Summary(Struct):
    figures: dict[str, float]
    items: int
    missing: int
    """Items with no prediction. They are among the `items`, unless the profile leaves them out."""
    notes: list[str]


class Tally(Struct):
    """Each item's id and counts."""

    ids: list[str]
    rows: list[Counts]


class Invention(Struct):
    """An invented fact, and where the item's text states it."""

    fact: Fact
    spans: list[Span]
    words: list[str]


class Item(Struct, TableRow):
    COLUMNS = (
        "id",
        "text",
        "missing",
        *MEASURES,
        "matched",
        "missed",
        "invented",
        "invented_words",
    )

    id: str
    text: str | None
    missing: bool
    precision: float
    recall: float
    f1: float
    matched: list[Fact]
    missed: list[Fact]
    invented: list[Fact]
    inventions: list[Invention]
    """One for each distinct invented fact, if the item has a text."""
    gold_document: str | None
    """The key of the stored document that its gold belongs to."""

    @property
    def invented_words(self) -> list[str]:
        return [word for invention in self.inventions for word in invention.words]


class _ItemFigures(Struct, TableRow):
    COLUMNS = ("id", *MEASURES)

    id: str
    precision: float
    recall: float
    f1: float


class Score(Tabular):
    """Figures run from 0 to 1. Subclasses say where the counts and the graphs are kept."""

    scorer: Scorer
    summary: Summary
    tally: Tally
    analysis: Analysis
    gold: str | None = None
    """For a stored run, what it was scored against."""
    split: str | None = None

    def pairs(self, positions: Sequence[int]) -> Iterable[Pair]:
        """The items at these positions of the tally."""
        raise NotImplementedError

    def examples(self, key: str) -> bytes:
        """The packed positions under an `example_key`."""
        raise NotImplementedError

    @property
    def signature(self) -> str:
        return self.scorer.signature

    @property
    def figures(self) -> dict[str, float]:
        """Every figure by name. One that no item bears on, such as an unused group's, is absent."""
        return self.summary.figures

    @property
    def precision(self) -> float:
        return self.figures.get("precision", 0.0)

    @property
    def recall(self) -> float:
        return self.figures.get("recall", 0.0)

    @property
    def f1(self) -> float:
        return self.figures.get("f1", 0.0)

    @property
    def leading(self) -> list[str]:
        """The names of the figures that the profile is known by."""
        return [name for name in self.scorer.profile.leading or MEASURES if name in self.figures]

    @cached_property
    def intervals(self) -> dict[str, Interval]:
        """The seeded 95% bootstrap interval of each figure."""
        return statistics.intervals(
            self.scorer.profile, self.tally.rows, self.scorer.settings.average
        )

    def per_item(self, measure: str = "f1") -> dict[str, float]:
        """Each item's `precision`, `recall` or `f1`, by id."""
        check_choice("measure", measure, MEASURES)
        values = self._item_measures[MEASURES.index(measure)]
        return dict(zip(self.tally.ids, values.tolist(), strict=True))

    def positions(
        self,
        *,
        by: str | None = None,
        label: str | None = None,
        confusion: tuple[str, str, str] | None = None,
    ) -> NDArray[Any]:
        """The items behind a breakdown's row, or behind a (part, gold, predicted) confusion."""
        positions: NDArray[Any] = np.arange(self.summary.items)
        if (by is None) != (label is None):
            raise ScenebaseError("Name a row of a breakdown with both `by` and `label`.")
        if by is not None and label is not None:
            keys = [example_key(_dimension(by), label)]
            if by == "synset":
                names = (name for name, synset in self._synsets.items() if synset == label)
                keys = [example_key("object", name) for name in names]
            positions = positions_in(map(self.examples, keys))
        if confusion:
            confused = positions_in([self.examples(example_key("confusion", *confusion))])
            positions = np.intersect1d(positions, confused)
        return positions

    def items(
        self, start: int = 0, stop: int | None = None, *, worst_first: bool = False, **which: Any
    ) -> RowList[Item]:
        """Items with their matched, missed and invented facts; `which` is as for `positions`."""
        order = self.positions(**which)
        if worst_first:
            order = order[np.argsort(-self._badness[order], kind="stable")]
        positions = order[start:stop].tolist()
        items = RowList(Item)
        matches = self.scorer.matches(self.pairs(positions), len(positions))
        for position, (pair, match, _) in zip(positions, matches, strict=True):
            overlaps = self.scorer.profile.shown(match)
            precision, recall, own_f1 = (float(each[position]) for each in self._item_measures)
            matched = [fact for overlap in overlaps for fact in sorted(overlap.right)]
            missed = [fact for overlap in overlaps for fact in sorted(overlap.missed())]
            invented = [fact for overlap in overlaps for fact in sorted(overlap.invented())]
            missing = pair.predicted is None
            facts = matched, missed, invented, self._inventions(pair, invented)
            home = next((g.document for g in pair.gold if isinstance(g, Graph)), "") or None
            items.append(Item(pair.id, pair.text, missing, precision, recall, own_f1, *facts, home))
        return items

    def breakdown(self, by: str, order: str = "count") -> RowList[Row]:
        """Counts by predicate, object, attribute, synset, label frequency or text length, or the
        objects most often `invented`. The lowest `f1` or the most `errors` may come first.
        """
        check_choice("order", order, ORDERS)
        if by == "synset":
            rows = by_synset(self.breakdown("object"), self._synsets)
        else:
            rows = self.analysis.breakdowns[_dimension(by)]
        return RowList(Row, ordered(rows, order))

    def confusions(self) -> RowList[Confusion]:
        return RowList(Confusion, self.analysis.confusions)

    def compare(self, baseline: "Score") -> dict[str, Difference]:
        """A paired test of each figure against another system's on the same items."""
        self._check_comparable(baseline)
        theirs = dict(zip(baseline.tally.ids, baseline.tally.rows, strict=True))
        pairs = [(row, theirs[id]) for id, row in zip(self.tally.ids, self.tally.rows, strict=True)]
        tests = statistics.paired_test(self.scorer.profile, pairs, self.scorer.settings.average)
        return {test.figure: test for test in tests}

    def compare_breakdown(
        self, baseline: "Score", by: str, order: str = "count"
    ) -> RowList[RowDifference]:
        """Each row of a breakdown beside another system's on the same items."""
        check_choice("order", order, ORDERS)
        self._check_comparable(baseline)
        return RowList(
            RowDifference, differences(self.breakdown(by), baseline.breakdown(by), order)
        )

    def to_dict(self) -> dict[str, Any]:
        """The figures and all that goes with them, as JSON values."""
        summary = msgspec.structs.asdict(self.summary)
        intervals = {name: list(interval) for name, interval in self.intervals.items()}
        return {
            **summary.pop("figures"),
            "signature": self.signature,
            **summary,
            "intervals": intervals,
        }

    def __repr__(self) -> str:
        figures = "".join(f"{name}={self.figures[name]:.4f}, " for name in self.leading)
        return f"Score({figures}items={self.summary.items}, signature={self.signature!r})"

    def _repr_html_(self) -> str:
        rows = ((name, value, *self.intervals[name]) for name, value in self.figures.items())
        table = table_html(("figure", "value", "low", "high"), (map(cell_html, r) for r in rows))
        lines = f"Items: {self.summary.items:,}. Signature: {self.signature}", *self.summary.notes
        return table + "".join(f"<p>{cell_html(line)}</p>" for line in lines)

    def _table(self) -> tuple[Sequence[str], Iterable[TableRow]]:
        measures = (each.tolist() for each in self._item_measures)
        return _ItemFigures.COLUMNS, map(_ItemFigures, self.tally.ids, *measures)

    def _inventions(self, pair: Pair, invented: list[Fact]) -> list[Invention]:
        if not (invented and (text := pair.text)):
            return []
        profile, wanted = self.scorer.profile, dict.fromkeys(invented)
        graph = as_graph(profile.prediction(pair))
        stated = (each for each in profile.statements(graph) if each.fact in wanted)
        places = Words(graph, text).of_facts(stated)
        return [
            Invention(fact, spans, [text[span.start : span.end] for span in spans])
            for fact in wanted
            for spans in [places.get(fact, [])]
        ]

    def _check_comparable(self, baseline: "Score") -> None:
        if self.scorer.rules != baseline.scorer.rules:
            raise ScenebaseError(
                f"Scores by different rules cannot be compared: {self.signature} and "
                f"{baseline.signature}. Score both with the same settings."
            )
        if unshared := set(baseline.tally.ids) ^ set(self.tally.ids):
            raise NotFound(
                f"A comparison needs the same items on both sides, but {len(unshared):,} are on "
                f"one side only, such as {min(unshared)}. Score both against one gold and split."
            )

    @cached_property
    def _badness(self) -> NDArray[Any]:
        return self._by_item("badness", lambda: self.scorer.profile.badness(self.tally.rows))

    @cached_property
    def _synsets(self) -> dict[str, str]:
        """Where the gold has no synsets, each object's first sense stands in."""
        from scenebase.lexicon.wordnet import synsets_of

        names = (row.label for row in self.breakdown("object"))
        return self.analysis.synsets or {
            name: senses[0] for name in names if (senses := synsets_of(name, "n"))
        }

    @cached_property
    def _item_measures(self) -> NDArray[Any]:
        measures = self.scorer.profile.item_measures
        return self._by_item("measures", lambda: np.array(measures(self.tally.rows)))

    def _by_item(self, name: str, work: Callable[[], NDArray[Any]]) -> NDArray[Any]:
        """A subclass may hold these arrays for longer than one score lives."""
        return work()


class PairScore(Score):
    """The score of pairs that are held in memory. `notes` tell how they were paired."""

    def __init__(self, scorer: Scorer, pairs: Sequence[Pair], notes: list[str]) -> None:
        self.scorer = scorer
        self._pairs = scored = scorer.to_score(pairs)
        rows = [counts for _, _, counts in scorer.matches(scored, len(scored))]
        self.tally = Tally([pair.id for pair in scored], rows)
        self.summary = summarise(scorer, rows, notes, len(pairs) - len(scored))

    def pairs(self, positions: Sequence[int]) -> Iterable[Pair]:
        return (self._pairs[position] for position in positions)

    def examples(self, key: str) -> bytes:
        return bytes(self._analysed[1].get(key, b""))

    @cached_property
    def analysis(self) -> Analysis:  # type: ignore[override]
        return self._analysed[0]

    @cached_property
    def _analysed(self) -> tuple[Analysis, Examples]:
        analyst = Analyst(self.scorer.profile)
        for pair, match, _ in self.scorer.matches(self._pairs, len(self._pairs)):
            analyst.add(pair, match)
        return analyst.finish()


def summarise(scorer: Scorer, rows: Sequence[Counts], pairing: list[str], skipped: int) -> Summary:
    if not rows and skipped:
        raise ScenebaseError("There is nothing to score: no item has a prediction.")
    if not rows:
        raise ScenebaseError("There is nothing to score: the gold holds no graphs.")
    estimator = Estimator(scorer.profile, rows, scorer.settings.average)
    missing = int(estimator.counts[:, 0].sum())
    notes = scorer.profile.notes(estimator.counts)
    if missing:
        notes.append(f"Items with no prediction, counted as misses: {missing:,} of {len(rows):,}.")
    if skipped:
        total = len(rows) + skipped
        notes.append(f"Items with no prediction, left out: {skipped:,} of {total:,}.")
    return Summary(estimator.point(), len(rows), missing + skipped, notes + pairing)


def unpaired_notes(count: int) -> list[str]:
    return [f"Predictions with no gold, left out: {count:,}."] if count else []


def _dimension(by: str) -> str:
    check_choice("breakdown", by, BREAKDOWNS)
    return "predicate" if by == "preposition" else by

"""Scores of runs, graphs and captions, with all that a dashboard shows."""

import dataclasses
from collections.abc import Callable
from typing import Any

import strawberry
from strawberry import Parent

from scenebase import schema
from scenebase.library.scoring.api import score_captions
from scenebase.library.scoring.checking import Check as CheckRecord
from scenebase.schema import ScenebaseError
from scenebase.scoring import result, statistics
from scenebase.scoring.breakdown import Confusion as ConfusionRecord
from scenebase.scoring.breakdown import Row
from scenebase.scoring.breakdown import RowDifference as RowDifferenceRecord
from scenebase.scoring.pairing import pair_up, score_pairs
from scenebase.scoring.profile import MEASURES
from scenebase.scoring.settings import BREAKDOWNS, CLASSES, ORDERS, PROFILES, Settings, check_choice
from scenebase.scoring.statistics import figure_name
from scenebase.service.graphql.context import Info
from scenebase.service.graphql.paging import PAGE, Connection, connection, list_connection
from scenebase.service.graphql.types import Box, Document, Span, document_named, returns

_PROFILES = f"`profile` is one of {', '.join(PROFILES)}."
_CLASSES = f"With chair, `classes` is one of {', '.join(CLASSES)}."
_ROWS = f"`by` is one of {', '.join(BREAKDOWNS)}, and `order` one of {', '.join(ORDERS)}."


@strawberry.type(description="A 95% bootstrap interval.")
class Interval:
    low: float
    high: float


@strawberry.type
class Figure:
    name: str
    value: float
    interval: Interval
    lower_is_better: bool


@strawberry.type(description="The figures of one kind of tuple.")
class Measures:
    precision: float
    recall: float
    f1: float


@strawberry.type(
    description="Tuples of one label or bin: `right` of `predicted`, `found` of `gold`."
)
class BreakdownRow(Measures):
    label: str
    right: int
    found: int
    predicted: int
    gold: int
    invented: int
    errors: int = strawberry.field(description="Tuples invented and tuples missed.")


@strawberry.type(description="One row of a breakdown in two runs.")
class RowDifference:
    label: str
    gold: int
    f1: float
    baseline: float
    difference: float
    errors: int
    baseline_errors: int


@strawberry.type(description="A missed tuple and an invented one differed only in this part.")
class Confusion:
    part: str
    gold: str
    predicted: str
    count: int


@strawberry.type(description="An invented tuple, and where the item's text states it.")
class Invention:
    fact: list[str]
    spans: list[Span]
    words: list[str]


@strawberry.type
class ScoredItem(Measures):
    id: str
    text: str | None
    missing: bool = strawberry.field(description="Whether it has no prediction.")
    matched: list[list[str]]
    missed: list[list[str]]
    invented: list[list[str]]
    inventions: list[Invention]

    @returns(Document | None, "For an item of a run.")
    @staticmethod
    def document(item: Parent[result.Item], info: Info) -> schema.Document | None:
        return document_named(info, item.id.partition("#")[0])

    @returns(Document | None, "The document of its gold, which may be of another collection.")
    @staticmethod
    def gold_document(item: Parent[result.Item], info: Info) -> schema.Document | None:
        return document_named(info, item.gold_document) if item.gold_document else None


@strawberry.type(description="One figure of two runs, by a paired bootstrap test.")
class Difference:
    figure: str
    value: float
    baseline: float
    difference: float
    p_value: float

    @strawberry.field(description="Of the difference.")
    @staticmethod
    def interval(test: Parent[statistics.Difference]) -> Interval:
        return _interval(test.interval)


@strawberry.input(description="A detector's vocabulary, to which the gold is restricted.")
class LabelsInput:
    objects: list[str]
    predicates: list[str]


@strawberry.input
class ConfusionInput:
    part: str
    gold: str
    predicted: str


def _group(*groups: str) -> Any:
    def measures(root: "Score") -> Measures | None:
        for group in groups:
            if figure_name(group, "f1") in (figures := root.score.figures):
                return Measures(**{each: figures[figure_name(group, each)] for each in MEASURES})
        return None

    return strawberry.field(resolver=measures, description="Null if no item has any.")


@strawberry.type(description="Figures run from 0 to 1.")
class Score(Measures):
    score: strawberry.Private[result.Score]
    rescore: strawberry.Private[Callable[[str], result.Score] | None]
    signature: str
    item_count: int
    missing: int = strawberry.field(
        description="Items with no prediction. They count as misses, but chair leaves them out."
    )
    gold: str | None = strawberry.field(description="What a run was scored against.")
    split: str | None
    leading: list[str] = strawberry.field(description="The figures that the profile is known by.")
    notes: list[str]
    objects: Measures | None = _group("object", "node", "entity")
    attributes: Measures | None = _group("attribute")
    relations: Measures | None = _group("relation", "edge", "attachment")

    @strawberry.field(description="Of F1.")
    def interval(self) -> Interval:
        return _interval(self.score.intervals.get("f1", (0.0, 0.0)))

    @strawberry.field(description="Every figure, such as set_match or recall_at_50.")
    def figures(self) -> list[Figure]:
        score = self.score
        return [
            Figure(
                name=name,
                value=value,
                interval=_interval(score.intervals[name]),
                lower_is_better=name in score.scorer.profile.lower_is_better,
            )
            for name, value in score.figures.items()
        ]

    @returns(Connection[BreakdownRow], _ROWS)
    def breakdown(
        self, info: Info, by: str, order: str = "count", first: int = PAGE, after: str | None = None
    ) -> Connection[Row]:
        return list_connection(info, first, after, self.score.breakdown(by.lower(), order))

    @returns(Connection[Confusion], "The commonest first.")
    def confusions(
        self, info: Info, first: int = PAGE, after: str | None = None
    ) -> Connection[ConfusionRecord]:
        return list_connection(info, first, after, self.score.confusions())

    @returns(Connection[ScoredItem], "All, or those behind a row (`by`, `label`) or a confusion.")
    def items(
        self,
        info: Info,
        by: str | None = None,
        label: str | None = None,
        confusion: ConfusionInput | None = None,
        worst_first: bool = False,
        first: int = PAGE,
        after: str | None = None,
    ) -> Connection[result.Item]:
        which: dict[str, Any] = {"by": by and by.lower(), "label": label}
        if confusion:
            which["confusion"] = confusion.part, confusion.gold, confusion.predicted

        def read(start: int, limit: int) -> list[tuple[int, result.Item]]:
            items = self.score.items(start, start + limit, worst_first=worst_first, **which)
            info.context.expect(item.id.partition("#")[0] for item in items)
            info.context.expect(item.gold_document for item in items if item.gold_document)
            for item in items:
                info.context.spend(
                    [*item.matched, *item.missed, *item.invented, *item.invented_words]
                )
            return list(enumerate(items, start + 1))

        return connection(info, first, after, read, lambda: len(self.score.positions(**which)))

    @returns(list[Difference], "A paired test against another run, scored in the same way.")
    def compare(self, run: str) -> list[statistics.Difference]:
        return list(self.score.compare(self._baseline(run)).values())

    @returns(Connection[RowDifference], f"A breakdown beside another run's. {_ROWS}")
    def compare_breakdown(
        self,
        info: Info,
        run: str,
        by: str,
        order: str = "count",
        first: int = PAGE,
        after: str | None = None,
    ) -> Connection[RowDifferenceRecord]:
        rows = self.score.compare_breakdown(self._baseline(run), by.lower(), order)
        return list_connection(info, first, after, rows)

    def _baseline(self, run: str) -> result.Score:
        if not self.rescore:
            raise ScenebaseError("Only the score of a run can be compared with another run.")
        return self.rescore(run)


@strawberry.type
class CheckedFact:
    fact: list[str]
    verdict: str = strawberry.field(
        description="seen, unseen, or unchecked where the graph cannot tell."
    )
    spans: list[Span]
    words: list[str]
    seen_as: list[str] = strawberry.field(description="The graph's names for its things.")
    boxes: list[Box]


@strawberry.type
class Check:
    facts: list[CheckedFact]
    source: str = strawberry.field(description="The dataset or run whose graph was used.")
    seen_share: float | None = strawberry.field(description="Of the facts that could be checked.")


@strawberry.type
class ScoringQuery:
    @returns(Check, "Which facts of a caption the graph of a document's picture bears out.")
    def check_caption(
        self, info: Info, caption: str, document: str, source: str | None = None
    ) -> CheckRecord:
        info.context.limits.check("text_length", len(caption))
        checked = info.context.reader.check_caption(caption, document, source=source)
        for fact in checked.facts:
            info.context.spend([fact, *fact.spans, *fact.boxes])
        return checked

    @strawberry.field(
        description=f"A run against its dataset, or against `gold`. {_PROFILES} {_CLASSES} "
        "If a first count outlasts the time limit, it answers NOT_READY: ask again to go on."
    )
    def score(
        self,
        info: Info,
        run: str,
        gold: str | None = None,
        split: str | None = None,
        profile: str | None = None,
        average: str = "macro",
        references: str = "union",
        labels: LabelsInput | None = None,
        classes: str | None = None,
    ) -> Score:
        def score(run: str) -> result.Score:
            return info.context.reader.score(
                run,
                gold=gold,
                split=split,
                profile=profile,
                average=average,
                references=references,
                labels=dataclasses.asdict(labels) if labels else None,
                classes=_named(classes),
                keep=info.context.may_write,
            )

        return _shown(score(run), score)

    @strawberry.field(description="Graphs in FACTUAL's notation, each against its references.")
    def score_graphs(
        self,
        info: Info,
        predicted: list[str],
        gold: list[list[str]],
        profile: str | None = None,
        average: str = "macro",
        references: str = "union",
        classes: str | None = None,
    ) -> Score:
        facts = sum(graph.count("(") for graphs in (predicted, *gold) for graph in graphs)
        info.context.limits.check("graph_size", facts)
        info.context.spend([graph for graphs in gold for graph in graphs])
        settings = Settings(profile, average, references, classes=classes)
        return _shown(score_pairs(*pair_up(predicted, gold), settings))

    @strawberry.field(description="Captions, each against its reference captions; all are parsed.")
    def score_captions(
        self,
        info: Info,
        captions: list[str],
        gold: list[list[str]],
        profile: str | None = None,
        classes: str | None = None,
    ) -> Score:
        length = sum(len(text) + 1 for texts in (captions, *gold) for text in texts)
        info.context.limits.check("text_length", length)
        return _shown(score_captions(captions, gold, profile=profile, classes=_named(classes)))


def _named(classes: str | None) -> str | None:
    """In Python any other string is a path, and a client may name no file."""
    if classes is not None:
        check_choice("set of classes", classes, CLASSES)
    return classes


def _shown(score: result.Score, rescore: Callable[[str], result.Score] | None = None) -> Score:
    return Score(
        precision=score.precision,
        recall=score.recall,
        f1=score.f1,
        score=score,
        rescore=rescore,
        signature=score.signature,
        item_count=score.summary.items,
        missing=score.summary.missing,
        notes=score.summary.notes,
        gold=score.gold,
        split=score.split,
        leading=score.leading,
    )


def _interval(bounds: tuple[float, float]) -> Interval:
    return Interval(low=bounds[0], high=bounds[1])

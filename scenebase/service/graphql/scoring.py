"""Scores of runs, graphs and captions, with all that a dashboard shows."""

import dataclasses
from collections.abc import Callable
from typing import Any

import strawberry

from scenebase.library.scoring.api import score_captions
from scenebase.library.scoring.runs import RunScore
from scenebase.schema import ScenebaseError
from scenebase.scoring import result
from scenebase.scoring.pairing import pair_up, score_pairs
from scenebase.scoring.profile import MEASURES
from scenebase.scoring.settings import BREAKDOWNS, PROFILES, Settings
from scenebase.scoring.statistics import figure_name
from scenebase.scoring.vocabulary import label_map
from scenebase.service.graphql.context import Info
from scenebase.service.graphql.paging import PAGE, Connection, connection, list_connection
from scenebase.service.graphql.types import Document, document_named, returns

_PROFILES = f"`profile` is one of {', '.join(PROFILES)}."


@strawberry.type(description="A 95% bootstrap interval.")
class Interval:
    low: float
    high: float


@strawberry.type
class Figure:
    name: str
    value: float
    interval: Interval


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


@strawberry.type(description="A missed tuple and an invented one differed only in this part.")
class Confusion:
    part: str
    gold: str
    predicted: str
    count: int


@strawberry.type
class ScoredItem(Measures):
    id: str
    text: str | None
    missing: bool = strawberry.field(description="Whether it has no prediction.")
    matched: list[list[str]]
    missed: list[list[str]]
    invented: list[list[str]]

    @returns(Document | None, "For an item of a run.")
    def document(self, info: Info) -> Any:
        return document_named(info, self.id.partition("#")[0])


@strawberry.type(description="One figure of two runs, by a paired bootstrap test.")
class Difference:
    figure: str
    value: float
    baseline: float
    difference: float
    p_value: float

    @strawberry.field(description="Of the difference.")
    def interval(self: Any) -> Interval:
        return _interval(self.interval)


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
    missing: int = strawberry.field(description="Items with no prediction; they count as misses.")
    notes: list[str]
    objects: Measures | None = _group("object", "node", "entity")
    attributes: Measures | None = _group("attribute")
    relations: Measures | None = _group("relation", "edge", "attachment")

    @strawberry.field(description="Of F1.")
    def interval(self) -> Interval:
        return _interval(self.score.intervals["f1"])

    @strawberry.field(description="Every figure, such as set_match or recall_at_50.")
    def figures(self) -> list[Figure]:
        return [
            Figure(name=name, value=value, interval=_interval(self.score.intervals[name]))
            for name, value in self.score.figures.items()
        ]

    @returns(Connection[BreakdownRow], f"`by` is one of {', '.join(BREAKDOWNS)}.")
    def breakdown(self, info: Info, by: str, first: int = PAGE, after: str | None = None) -> Any:
        return list_connection(info, first, after, self.score.breakdown(by.lower()))

    @returns(Connection[Confusion], "The commonest first.")
    def confusions(self, info: Info, first: int = PAGE, after: str | None = None) -> Any:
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
    ) -> Any:
        which: dict[str, Any] = {"by": by and by.lower(), "label": label}
        if confusion:
            which["confusion"] = confusion.part, confusion.gold, confusion.predicted

        def read(start: int, limit: int) -> list[tuple[int, result.Item]]:
            items = self.score.items(start, start + limit, worst_first=worst_first, **which)
            info.context.expect(item.id.partition("#")[0] for item in items)
            for item in items:
                info.context.spend([*item.matched, *item.missed, *item.invented])
            return list(enumerate(items, start + 1))

        return connection(info, first, after, read, lambda: len(self.score.positions(**which)))

    @returns(list[Difference], "A paired test against another run, scored in the same way.")
    def compare(self, run: str) -> Any:
        if not self.rescore:
            raise ScenebaseError("Only the score of a run can be compared with another run.")
        return list(self.score.compare(self.rescore(run)).values())


@strawberry.type
class ScoringQuery:
    @strawberry.field(description=f"A run against its dataset, or against `gold`. {_PROFILES}")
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
    ) -> Score:
        vocabulary = label_map(dataclasses.asdict(labels)) if labels else None
        settings = Settings(profile, average, references, vocabulary)
        context = info.context

        def score(run: str) -> result.Score:
            context.spend(())
            return RunScore(context.library.store, context.snapshot, run, gold, split, settings)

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
    ) -> Score:
        facts = sum(graph.count("(") for graphs in (predicted, *gold) for graph in graphs)
        info.context.limits.check("graph_size", facts)
        info.context.spend([graph for graphs in gold for graph in graphs])
        settings = Settings(profile, average, references)
        pairs = pair_up(predicted, gold)
        return _shown(score_pairs(*pairs, settings, watch=lambda: info.context.spend(())))

    @strawberry.field(description="Captions, each against its reference captions; all are parsed.")
    def score_captions(
        self, info: Info, captions: list[str], gold: list[list[str]], profile: str | None = None
    ) -> Score:
        length = sum(len(text) + 1 for texts in (captions, *gold) for text in texts)
        info.context.limits.check("text_length", length)
        return _shown(score_captions(captions, gold, profile=profile))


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
    )


def _interval(bounds: tuple[float, float]) -> Interval:
    return Interval(low=bounds[0], high=bounds[1])

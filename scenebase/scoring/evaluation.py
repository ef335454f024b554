"""Scores pairs of graphs under some settings."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from importlib import import_module

from scenebase import __version__
from scenebase.schema import Graph, ScenebaseError
from scenebase.scoring.profile import Counts, Match, Pair, Profile, Scorable, as_graph, counts_of
from scenebase.scoring.settings import PROFILES, Settings
from scenebase.scoring.statistics import DRAWS, SEED
from scenebase.support.batching import batched
from scenebase.support.deadline import DeadlineExceeded, check_deadline
from scenebase.support.progress import progress

_PROFILE_FOR_KIND = {"scene": "exact", "syntax": "attachment", "flow": "flow"}


def default_profile(predictions: Iterable[Scorable | None]) -> str:
    """The first graph with nodes names it or implies it. A detector's has boxes, and scores
    or nothing else.
    """
    graph = next((each for each in predictions if isinstance(each, Graph) and each.nodes), Graph())
    if (named := str(graph.extra.get("profile"))) in PROFILES:
        return named
    scored = any(node.score is not None for node in graph.nodes)
    annotated = any(node.id is not None or node.synsets or node.attributes for node in graph.nodes)
    boxed = any(node.boxes and not node.spans for node in graph.nodes)
    if graph.kind == "scene" and boxed and (scored or not annotated):
        return "sgdet"
    return _PROFILE_FOR_KIND[graph.kind]


def profile_class(name: str) -> type[Profile]:
    module, class_name = PROFILES[name]
    found: type[Profile] = getattr(import_module(f"scenebase.scoring.{module}"), class_name)
    return found


class Scorer:
    """A profile with the settings around it.

    `parser` names whatever made the graphs, and `gold` streams all the gold graphs.
    """

    def __init__(
        self, settings: Settings, parser: str | None, gold: Callable[[], Iterable[Scorable]]
    ) -> None:
        name = settings.profile or "exact"
        self.profile = profile_class(name)(name)
        self.profile.survey(gold, settings)
        self.settings = settings
        self._unites = settings.references == "union" and self.profile.unites_references
        self.rules = {
            "profile": name,
            **self.profile.rules,
            "refs": "union" if self._unites else "best",
            "avg": settings.average,
            **({"labels": settings.labels.digest} if settings.labels else {}),
        }
        ending = {"parser": parser or "none", "boot": f"{DRAWS}@{SEED}", "version": __version__}
        self.signature = "|".join(f"{key}:{value}" for key, value in (self.rules | ending).items())

    def to_score(self, pairs: Sequence[Pair]) -> Sequence[Pair]:
        if self.profile.skips_missing:
            return [pair for pair in pairs if pair.predicted is not None]
        return pairs

    def matches(
        self, pairs: Iterable[Pair], total: int | None = None
    ) -> Iterator[tuple[Pair, Match, Counts]]:
        """Match a stream of pairs, holding only a batch of them."""
        with progress(label="Scoring", unit="items", total=total) as bar:
            for batch in batched(pairs, self.profile.pairs_at_once):
                self.profile.prepare(batch)
                for pair in batch:
                    check_deadline()
                    try:
                        match = self._match(pair)
                    except DeadlineExceeded:
                        raise
                    except ScenebaseError as error:
                        raise ScenebaseError(f"Item {pair.id}: {error}") from error
                    yield pair, match, counts_of(match, pair.predicted is None)
                    bar.update()

    def _match(self, pair: Pair) -> Match:
        gold: Sequence[Scorable] = pair.gold
        if labels := self.settings.labels:
            gold = [labels.restrict(as_graph(graph)) for graph in gold]
        predicted = self.profile.prediction(pair)
        if self._unites or len(gold) == 1:
            return self.profile.match(predicted, gold)
        return max((self.profile.match(predicted, [graph]) for graph in gold), key=self._merit)

    def _merit(self, match: Match) -> tuple[float, Counts]:
        """The counts break ties, so that the order of references changes nothing."""
        counts = counts_of(match, False)
        return self.profile.item_measures([counts])[2][0], counts

"""Pairs predictions with their references, by id or by position."""

from collections.abc import Mapping, Sequence
from typing import Any

from msgspec.structs import replace

from scenebase.schema import Graph, ScenebaseError
from scenebase.scoring.evaluation import Scorer, default_profile
from scenebase.scoring.profile import Pair, Scorable
from scenebase.scoring.result import PairScore, Score
from scenebase.scoring.settings import Settings

References = Scorable | Sequence[Scorable]
Predictions = Scorable | Sequence[Scorable | None] | Mapping[Any, Scorable | None]
Gold = References | Sequence[References] | Mapping[Any, References]

_SCORABLE = (str, Graph)


def score_graphs(predicted: Predictions, gold: Gold, profile: str | None = None) -> Score:
    """Score a graph, a list or a dict of them; each item's gold may be a list of references."""
    return score_pairs(*pair_up(predicted, gold), Settings(profile))


def score_pairs(
    pairs: Sequence[Pair], unpaired: int, settings: Settings, parser: str | None = None
) -> Score:
    if settings.profile is None:
        sample = next((pair.predicted for pair in pairs if pair.predicted), None)
        settings = replace(settings, profile=default_profile(sample))
    return PairScore(Scorer(settings, parser), pairs, unpaired)


def pair_up(predicted: Any, gold: Any) -> tuple[list[Pair], int]:
    """The pairs, and the number of predictions that have no gold. Positions count from 1."""
    if isinstance(predicted, _SCORABLE):
        return [_pair("1", predicted, gold)], 0
    if isinstance(predicted, Mapping) and isinstance(gold, Mapping):
        by_id = {str(id): graph for id, graph in predicted.items()}
        pairs = [_pair(str(id), by_id.pop(str(id), None), each) for id, each in gold.items()]
        if pairs and predicted and len(by_id) == len(predicted):
            raise ScenebaseError(
                f"The predictions and the gold have no id in common: one has {min(by_id)}, the "
                f"other {pairs[0].id}. Give both the same ids."
            )
        return pairs, len(by_id)
    if any(isinstance(side, (Mapping, *_SCORABLE)) for side in (predicted, gold)):
        raise ScenebaseError("Give two graphs, two lists of graphs, or two dicts of them by id.")
    predicted, gold = list(predicted), list(gold)
    if len(predicted) != len(gold):
        raise ScenebaseError(
            f"There are {len(predicted):,} predictions for {len(gold):,} gold items, and no ids "
            "to pair them by. Give one for each, or give both sides ids."
        )
    return list(map(_pair, map(str, range(1, len(gold) + 1)), predicted, gold)), 0


def _pair(id: str, predicted: Any, gold: Any) -> Pair:
    if isinstance(gold, _SCORABLE):
        gold = (gold,)
    elif not (
        isinstance(gold, Sequence) and gold and all(isinstance(each, _SCORABLE) for each in gold)
    ):
        raise ScenebaseError(f"Item {id}: the gold must be a graph, a string or a list of them.")
    if predicted is not None and not isinstance(predicted, _SCORABLE):
        raise ScenebaseError(f"Item {id}: a prediction must be a graph, a string or None.")
    return Pair(id, predicted, gold)

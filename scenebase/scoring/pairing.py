"""Pairs predictions with their references, by id or by position."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from msgspec.structs import replace

from scenebase.schema import Graph, ScenebaseError
from scenebase.schema.checks import check_graph
from scenebase.scoring.evaluation import Scorer, default_profile
from scenebase.scoring.profile import Pair, Scorable
from scenebase.scoring.result import PairScore, Score, unpaired_notes
from scenebase.scoring.settings import Settings


def score_graphs(predicted: Any, gold: Any, profile: str | None = None) -> Score:
    """Score a graph, a list or a dict of them; each item's gold may be a list of references."""
    return score_pairs(*pair_up(predicted, gold), Settings(profile))


def score_pairs(
    pairs: Sequence[Pair], notes: list[str], settings: Settings, parser: str | None = None
) -> Score:
    if settings.profile is None:
        settings = replace(settings, profile=default_profile(pair.predicted for pair in pairs))
    scorer = Scorer(settings, parser, lambda: (graph for pair in pairs for graph in pair.gold))
    return PairScore(scorer, pairs, notes)


def pair_up(predicted: Any, gold: Any) -> tuple[list[Pair], list[str]]:
    """The pairs, and notes on what was left out. Positions count from 1."""
    if _is_graph(predicted):
        return [_pair("1", predicted, gold)], []
    if isinstance(predicted, Mapping) and isinstance(gold, Mapping):
        by_id = {str(id): graph for id, graph in predicted.items()}
        pairs = [_pair(str(id), by_id.pop(str(id), None), each) for id, each in gold.items()]
        if pairs and predicted and len(by_id) == len(predicted):
            raise ScenebaseError(
                f"The predictions and the gold have no id in common: one has {min(by_id)}, the "
                f"other {pairs[0].id}. Give both the same ids."
            )
        return pairs, unpaired_notes(len(by_id))
    if not (_is_list(predicted) and _is_list(gold)):
        raise ScenebaseError("Give two graphs, two lists, two dicts by id, or two paths.")
    predicted, gold = list(predicted), list(gold)
    if len(predicted) != len(gold):
        raise ScenebaseError(
            f"There are {len(predicted):,} predictions for {len(gold):,} gold items, and no ids "
            "to pair them by. Give one for each, or give both sides ids."
        )
    return list(map(_pair, map(str, range(1, len(gold) + 1)), predicted, gold)), []


def _pair(id: str, predicted: Any, gold: Any) -> Pair:
    if isinstance(predicted, str) and isinstance(gold, str):
        return Pair(id, predicted, (gold,))
    references = list(gold) if _is_list(gold) else [gold]
    if not (references and all(map(_is_graph, references))):
        raise ScenebaseError(f"Item {id}: the gold must be a graph, a string or a list of them.")
    if predicted is not None and not _is_graph(predicted):
        raise ScenebaseError(f"Item {id}: a prediction must be a graph, a string or None.")
    guess = None if predicted is None else _scorable(id, predicted)
    return Pair(id, guess, [_scorable(id, graph) for graph in references])


def _is_graph(value: Any) -> bool:
    return isinstance(value, str | Graph) or hasattr(value, "is_multigraph")


def _is_list(value: Any) -> bool:
    return isinstance(value, Iterable) and not (isinstance(value, Mapping) or _is_graph(value))


def _scorable(id: str, graph: Any) -> Scorable:
    if isinstance(graph, str):
        return graph
    if not isinstance(graph, Graph):
        from scenebase.loaders.networkx import from_networkx

        converted: Graph = from_networkx(graph)
        return converted
    check_graph(graph, f"A graph of item {id}")
    return graph

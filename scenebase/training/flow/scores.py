"""A flow parser's figures, from 0 to 1."""

from collections.abc import Mapping, Sequence

from scenebase.flows.passages import recipe_of
from scenebase.flows.steps import Step
from scenebase.parsers.flow.parser import FlowParser
from scenebase.schema import Document
from scenebase.scoring.pairing import score_graphs
from scenebase.training.flow.examples import example_of


def flow_scores(parser: FlowParser, recipes: Sequence[Document]) -> dict[str, float]:
    """Micro averages against each recipe's first graph."""
    predicted, on_gold, gold = [], [], []
    for document in recipes:
        recipe = recipe_of(document.texts)
        example = example_of(recipe, document.graphs[0])
        predicted.append(parser.read(recipe, example.words))
        on_gold.append(parser.read(recipe, example.words, example.entities))
        gold.append(document.graphs[0])
    whole = score_graphs(predicted, gold, "flow").figures
    return {
        "entity F1": whole["entity_f1"],
        "edge F1 on gold entities": score_graphs(on_gold, gold, "flow").figures.get("edge_f1", 0),
        "edge F1 end to end": whole.get("edge_f1", 0),
    }


def step_scores(
    recipes: Sequence[Sequence[Step]], answers: Sequence[Sequence[Mapping[str, list[int]]]]
) -> dict[str, float]:
    """Micro F1 of (step, line) and (step, needed step) pairs, against each step's `lines` and
    `needs`. Where the answer has one step, the recipe's sentences count as that step."""
    found: dict[str, set[tuple[int, int, int]]] = {"lines": set(), "needs": set()}
    right: dict[str, set[tuple[int, int, int]]] = {"lines": set(), "needs": set()}
    for at, (recipe, answer) in enumerate(zip(recipes, answers, strict=True)):
        for step in recipe:
            number = min(step.number, len(answer))
            found["lines"].update((at, number, line) for line in step.lines)
            found["needs"].update((at, number, other) for other in step.needs if len(answer) > 1)
        for name, pairs in right.items():
            pairs.update((at, n, each) for n, own in enumerate(answer, 1) for each in own[name])
    return {
        name: 2 * len(found[name] & pairs) / (len(found[name]) + len(pairs) or 1)
        for name, pairs in right.items()
    }

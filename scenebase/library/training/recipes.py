"""Training the flow parser and the grounding models, which learn from whole documents."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from msgspec.structs import replace

from scenebase.flows.passages import recipe_of
from scenebase.library.training.api import TrainingReport
from scenebase.parsers import load_parser
from scenebase.parsers.folder import ModelFolder
from scenebase.parsers.grounding.inputs import has_boxes
from scenebase.schema import Document, Graph, ScenebaseError
from scenebase.scoring.pairing import score_graphs
from scenebase.store import Snapshot
from scenebase.training.card import model_card
from scenebase.training.data import Pair, TrainingData
from scenebase.training.flow.data import AnnotatedData, gather_annotated, gather_recipes
from scenebase.training.flow.examples import example_of
from scenebase.training.settings import DEFAULT_ENCODER, Settings

DEFAULT_IMAGE_ENCODER = "facebook/dinov2-small"

_BOX_FIGURES = ("accuracy", "without_context", "images_only", "without_images", "chance")


@dataclass
class RecipeJob:
    datasets: list[str]
    data: AnnotatedData
    settings: Settings
    folder: ModelFolder

    def run(self) -> TrainingReport:
        from scenebase.training.run import train

        train(self.data, self.settings, self.folder)
        name = self.settings.parser
        parser = load_parser(name, self.folder.path)
        by_dataset = defaultdict(list)
        for document in self.data.dev:
            by_dataset[document.graphs[0].source].append(document)
        scores = {
            dataset: flow_scores(parser, dev) if name == "flow" else box_scores(parser, name, dev)
            for dataset, dev in by_dataset.items()
        }
        train_pairs, dev_pairs = (
            [Pair("", each.graphs[0], each.graphs[0].source, each.key) for each in documents]
            for documents in (self.data.train, self.data.dev)
        )
        used = TrainingData(self.datasets, train_pairs, dev_pairs, unlabelled=self.data.unlabelled)
        card = model_card(parser.signature, self.settings, used, scores)
        self.folder.card.write_text(card, encoding="utf-8")
        return TrainingReport(str(self.folder.path), parser.signature, len(train_pairs), scores)


def recipe_job(
    snapshot: Snapshot,
    datasets: list[str],
    split: str | None,
    hold_out: int,
    unlabelled: Sequence[str],
    settings: Settings,
    folder: ModelFolder,
) -> RecipeJob:
    is_flow = settings.parser == "flow"
    if not is_flow and settings.encoder == DEFAULT_ENCODER:
        settings = replace(settings, encoder=DEFAULT_IMAGE_ENCODER)
    data = gather_annotated(snapshot, datasets, split, hold_out, _is_flow if is_flow else has_boxes)
    if not data.train:
        raise ScenebaseError(
            f"{', '.join(datasets)}: no document has {'a flow graph' if is_flow else 'boxes'} to "
            f"train on, in the split {split or 'train'!r} or in none. Name another dataset or "
            "--split, or a smaller --hold-out."
        )
    data.unlabelled = gather_recipes(snapshot, unlabelled, data.dev)
    return RecipeJob(datasets, data, settings, folder)


def flow_scores(parser: Any, recipes: Sequence[Document]) -> dict[str, float]:
    """Micro averages of the steps' graphs, against each recipe's first."""
    predicted, on_gold, gold = [], [], []
    for recipe in recipes:
        steps = recipe_of(recipe.texts).steps
        example = example_of(steps, recipe.graphs[0])
        predicted.append(parser.read(steps, example.words))
        on_gold.append(parser.read(steps, example.words, example.entities))
        gold.append(recipe.graphs[0])
    whole = score_graphs(predicted, gold, "flow").figures
    return {
        "entity F1": whole["entity_f1"],
        "edge F1 on gold entities": score_graphs(on_gold, gold, "flow").figures.get("edge_f1", 0),
        "edge F1 end to end": whole.get("edge_f1", 0),
    }


def box_scores(parser: Any, name: str, documents: Sequence[Document]) -> dict[str, float]:
    predicted, gold = [], []
    parsed = parser.parse_documents(documents, documents[0].graphs[0].source)
    for document, graphs in zip(documents, parsed, strict=True):
        predicted += graphs
        gold += [[own for own in document.graphs if own.text == graph.text] for graph in graphs]
    figures = score_graphs(predicted, gold, name).figures if predicted else {}
    return {each.replace("_", " "): figures[each] for each in _BOX_FIGURES if each in figures}


def _is_flow(graph: Graph) -> bool:
    return graph.kind == "flow" and bool(graph.nodes)

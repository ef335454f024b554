"""A trained parser's figures on one dataset's dev examples, from 0 to 1."""

from collections.abc import Sequence
from typing import Any

from scenebase.parsers import Parser
from scenebase.parsers.scene.parser import SceneParser
from scenebase.schema import Document, Graph
from scenebase.scoring.pairing import score_graphs
from scenebase.training.data import Pair, dataset_of
from scenebase.training.scene.corpus import convention_of

Figures = dict[str, float]

_BOX_FIGURES = ("accuracy", "without_context", "images_only", "without_images", "chance")


def _parsed(parser: Parser, pairs: Sequence[Pair]) -> tuple[list[Graph], list[Graph]]:
    return parser.parse([pair.text for pair in pairs]), [pair.graph for pair in pairs]


def _name(parser: Parser) -> str:
    return parser.signature.partition(":")[0]


def scene_scores(parser: SceneParser, pairs: Sequence[Pair]) -> Figures:
    if (conventions := convention_of(pairs[0].dataset)) in parser.learnt:
        parser = parser.following(conventions)
    predicted, gold = _parsed(parser, pairs)
    spice = score_graphs(predicted, gold, "factual")
    return {
        "exact tuple F1": score_graphs(predicted, gold, "exact").f1,
        "SPICE": spice.f1,
        "set match": spice.figures["set_match"],
    }


def attachment_scores(parser: Parser, pairs: Sequence[Pair]) -> Figures:
    return {"accuracy": score_graphs(*_parsed(parser, pairs), "attachment").figures["accuracy"]}


def synset_scores(parser: Parser, pairs: Sequence[Pair]) -> Figures:
    synsets = score_graphs(*_parsed(parser, pairs), "synset")
    figures = {
        "multiset F1": synsets.figures["node_f1"],
        "accuracy": synsets.figures["accuracy"],
        "order accuracy": synsets.figures["order_accuracy"],
    }
    return figures | ({"F1 with relations": synsets.f1} if _name(parser) == "seq2graph" else {})


def box_scores(parser: Any, documents: Sequence[Document]) -> Figures:
    predicted, gold = [], []
    parsed = parser.parse_documents(documents, dataset_of(documents[0]))
    for document, graphs in zip(documents, parsed, strict=True):
        predicted += graphs
        gold += [[own for own in document.graphs if own.text == graph.text] for graph in graphs]
    figures = score_graphs(predicted, gold, _name(parser)).figures if predicted else {}
    return {each.replace("_", " "): figures[each] for each in _BOX_FIGURES if each in figures}

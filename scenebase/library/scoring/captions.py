"""Captions against reference captions or graphs. Until they are parsed, pairs hold captions."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from scenebase.library.base import select
from scenebase.parsers import load_parser
from scenebase.schema import Document, Graph, InputError, Text
from scenebase.schema.notation import NotationError, parse_graph
from scenebase.scoring.files import File, gold_files, lined_up
from scenebase.scoring.pairing import pair_up, score_pairs
from scenebase.scoring.profile import Pair, Scorable
from scenebase.scoring.result import Score
from scenebase.scoring.settings import Settings
from scenebase.store import Snapshot
from scenebase.support.progress import progress

DEFAULT_PROFILE = "caption"
# Flickr30k Entities keeps mentions and spare boxes in graphs that describe no scene.
_NO_SCENES = ("mentions", "boxes")


def parse_and_score(
    pairs: list[Pair], notes: list[str], settings: Settings, model: str | Path | None
) -> Score:
    parser = load_parser("scene", model)
    pairs = [replace(pair, gold=list(map(_graph_if_notation, pair.gold))) for pair in pairs]
    sides = (side for pair in pairs for side in (pair.predicted, *pair.gold))
    captions = list(dict.fromkeys(side for side in sides if isinstance(side, str)))
    parses = progress(parser.stream(captions), label="Parsing", unit="texts", total=len(captions))
    graphs = dict(zip(captions, parses, strict=True))

    def parsed(side: Any) -> Any:
        return graphs[side] if isinstance(side, str) else side

    def words(side: Scorable | None) -> str | None:
        return side if isinstance(side, str) else None

    pairs = [
        Pair(pair.id, parsed(pair.predicted), list(map(parsed, pair.gold)), words(pair.predicted))
        for pair in pairs
    ]
    settings = replace(settings, profile=settings.profile or DEFAULT_PROFILE)
    return score_pairs(pairs, notes, settings, parser.signature)


def from_files(path: Path, gold: Any, split: str | None) -> tuple[list[Pair], list[str]]:
    captions, files = File(path, captions=True), gold_files(gold, split, captions=True)
    references: dict[str, list[Scorable]] = defaultdict(list)
    if all(file.has_ids for file in (captions, *files)):
        for file in files:
            for id, document in file.documents().items():
                references[id] += _references(document.graphs, document.texts)
        return pair_up(_captions(captions, captions.documents()), references)
    for file in files:
        for number, (_, document) in enumerate(lined_up(captions, file), 1):
            references[str(number)] += _references(document.graphs, document.texts)
    return pair_up(
        _captions(captions, dict(zip(references, captions.parts, strict=False))), references
    )


def from_store(
    snapshot: Snapshot, captions: Mapping[Any, str] | str | Path, gold: str, split: str | None
) -> tuple[list[Pair], list[str]]:
    if not isinstance(captions, Mapping):
        file = File(captions, captions=True)
        if not file.has_ids:
            raise InputError(captions, None, "it has no ids", "Use the columns id and text.")
        captions = _captions(file, file.documents())
    selection = select(snapshot, gold, split=split)
    documents: dict[str, Document] = defaultdict(lambda: Document(""))
    for graph in snapshot.graphs(selection):
        documents[graph.document].graphs.append(graph)
    for text in snapshot.texts(selection):
        documents[text.document].texts.append(text)
    keys = {key.partition(":")[2]: key for key in documents}
    references = {key: _references(each.graphs, each.texts) for key, each in documents.items()}
    return pair_up(
        {keys.get(str(id), id): caption for id, caption in captions.items()},
        {key: each for key, each in references.items() if each},
    )


def _graph_if_notation(reference: Scorable) -> Scorable:
    if isinstance(reference, str) and reference.lstrip().startswith("("):
        with suppress(NotationError):
            return parse_graph(reference)
    return reference


def _references(graphs: Iterable[Graph], texts: Iterable[Text]) -> list[Scorable]:
    """An image's own graph, or else its captions' graphs, or else the captions."""
    scenes = [graph for graph in graphs if graph.kind == "scene" and graph.id not in _NO_SCENES]
    whole = [graph for graph in scenes if graph.text is None]
    return [*(whole or scenes)] or [text.content for text in texts if text.language == "en"]


def _captions(file: File, documents: Mapping[str, Document]) -> dict[str, str]:
    for id, document in documents.items():
        if len(document.texts) != 1:
            problem = f"it has {len(document.texts)} captions"
            raise InputError(file.path, f"id {id}", problem, "Give one caption for each image.")
    return {id: document.texts[0].content for id, document in documents.items()}

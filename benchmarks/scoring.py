"""Scoring beside the `factualscenegraph` package, on the scene parser's own predictions."""

import logging
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from factual_scene_graph.evaluation.spice_evaluation import eval_spice
from fastapi.testclient import TestClient

import scenebase
from benchmarks import scoring_foils, scoring_ratings, scoring_runs
from benchmarks.scoring_pairs import discosg, factual_dev
from benchmarks.table import Row
from scenebase.service.app import create_app

logging.getLogger().setLevel(logging.WARNING)  # Importing the package turns on all logging.

_RIVAL = "factualscenegraph"
_QUERY = """query ($predicted: [String!]!, $gold: [[String!]!]!) {
  scoreGraphs(predicted: $predicted, gold: $gold, profile: "factual") { f1 }
}"""


def rows(data: Path, quick: bool) -> Iterator[Row]:
    # First, while this process is small: the peak memory of its children starts from its own.
    yield from scoring_runs.rows(data, quick)
    yield from against_package(data, quick)
    yield from scoring_ratings.rows(data, quick)
    yield from scoring_foils.rows(data, quick)


def against_package(data: Path, quick: bool) -> Iterator[Row]:
    # The last 50 paragraphs are DiscoSG's dev part; the parser has trained on the others.
    corpora = {"FACTUAL": factual_dev(data), "DiscoSG": discosg(data)[-50:]}
    for corpus, texts in corpora.items():
        name = f"{corpus} dev"
        texts = texts[: 20 if quick else None]
        parses = scenebase.parse([text for text, _ in texts], conventions=corpus.lower())
        yield from _corpus(name, list(map(scenebase.format_graph, parses)), [g for _, g in texts])


def _corpus(name: str, predicted: list[str], gold: list[str]) -> Iterator[Row]:
    def theirs() -> list[float]:
        return [eval_spice(a, [b], False) for a, b in zip(predicted, gold, strict=True)]

    def ours() -> list[float]:
        return list(scenebase.score(predicted, gold, profile="factual").per_item().values())

    task, size = f"Score {len(gold):,} pairs of {name}", len(gold)
    equal = sum(abs(a - b) <= 1e-9 for a, b in zip(ours(), theirs(), strict=True))
    yield Row(task, "pairs with its figure", equal, _RIVAL, size, True)
    their_speed = size / _seconds(theirs)
    yield Row(f"{task}, Python", "pairs/s", size / _seconds(ours), _RIVAL, their_speed, True)
    request = {"query": _QUERY, "variables": {"predicted": predicted, "gold": [[g] for g in gold]}}
    with (
        tempfile.TemporaryDirectory() as folder,
        scenebase.open(Path(folder, "store")) as library,
        TestClient(create_app(library), base_url="http://127.0.0.1") as client,
    ):
        speed = size / _seconds(
            lambda: client.post("/graphql", json=request).json()["data"]["scoreGraphs"]
        )
        yield Row(f"{task}, GraphQL", "pairs/s", speed, _RIVAL, their_speed, True)
        files = Path(folder, "predicted.txt"), Path(folder, "gold.txt")
        for file, graphs in zip(files, (predicted, gold), strict=True):
            file.write_text("".join(f"{graph}\n" for graph in graphs))
        seconds = _seconds(lambda: scoring_runs.timed_command(*files))
        yield Row(f"{task}, whole command, exact", "seconds", seconds, "the aim", 1)


def _seconds(work: Callable[[], object]) -> float:
    """The best of five, so that both sides have their WordNet tables at hand."""
    times = []
    for _ in range(5):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)

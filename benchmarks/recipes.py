"""The flow parser beside a BERT-base encoder alone, on the English dev recipes."""

import time
from collections.abc import Callable, Iterator
from pathlib import Path

import torch
import transformers

from benchmarks import recipes_grounding
from benchmarks.table import Row
from scenebase import loaders
from scenebase.flows.recipe import RecipeGraph
from scenebase.flows.steps import Step
from scenebase.parsers import load_parser
from scenebase.parsers.flow.matching import terms
from scenebase.schema import Document, Lookup
from scenebase.support.threads import thread_count
from scenebase.training.flow import web
from scenebase.training.flow.scores import flow_scores, step_scores

BERT = "google-bert/bert-base-uncased"
PUBLISHED = {"entity F1": 90.8, "edge F1 on gold entities": 78.2, "edge F1 end to end": 75.7}
STEPS = """Soften the leeks in butter in a large pan over a low heat for 10 minutes.
Meanwhile, boil the potatoes until tender, then drain them and slice thickly.
Whisk the eggs with the cream in a bowl, season with salt, and pour over the vegetables.
"""


def rows(data: Path, quick: bool) -> Iterator[Row]:
    yield from parser_rows(data, quick)
    yield from web_rows(data, quick)
    yield from length_rows()
    yield from recipes_grounding.rows(data, quick)


def parser_rows(data: Path, quick: bool) -> Iterator[Row]:
    folder = data / "recipes/english-flow-graphs"
    records = list(loaders.read([folder / "list-flow.tar.xz", folder / "split.derived.tsv"]))
    splits = next(record for record in records if isinstance(record, Lookup)).entries
    dev = [r for r in records if isinstance(r, Document) and splits[r.key] == "dev"]
    parser = load_parser("flow")
    for name, figure in flow_scores(parser, dev).items():
        rival = "best published, on other splits"
        yield Row("Parse dev recipes", name, 100 * figure, rival, PUBLISHED[name], True)

    texts = ["\n".join(text.content for text in recipe.texts) for recipe in dev]
    encode = _bert_encoder(texts)
    turns = [
        (_seconds(lambda: parser.parse(texts)), _seconds(encode)) for _ in range(3 - 2 * quick)
    ]
    ours, theirs = (len(texts) / min(seconds) for seconds in zip(*turns, strict=True))
    yield Row("Parse dev recipes", "recipes/s", ours, "BERT-base encoder alone", theirs, True)


def web_rows(data: Path, quick: bool) -> Iterator[Row]:
    """Beside the obvious rules: a step needs the one before, and takes the lines that it is the
    first to name by their food's last word."""
    recipes, answers = web.web_recipes(data / web.WEB), web.dev_answers(data / web.WEB)
    documents = [recipes[identifier] for identifier in answers][: 20 if quick else None]
    gold = [answers[document.id] for document in documents]
    graphs = load_parser("flow").parse_documents(documents, web.DATASET)
    read = [RecipeGraph(each, graph) for each, (graph,) in zip(documents, graphs, strict=True)]
    ours = step_scores([recipe.steps() for recipe in read], gold)
    rules = step_scores(list(map(_by_rule, read)), gold)
    task = "Read web dev recipes"
    yield Row(
        task, "(step, line) F1", 100 * ours["lines"], "first mention", 100 * rules["lines"], True
    )
    yield Row(
        task,
        "(step, needed step) F1",
        100 * ours["needs"],
        "the step before",
        100 * rules["needs"],
        True,
    )
    held = sum(len(recipe.contents().ingredients) for recipe in read)
    listed = sum(len(recipe.ingredients()) for recipe in read)
    yield Row(task, "ingredients for each line", held / listed, "the list", 1)


def _by_rule(recipe: RecipeGraph) -> list[Step]:
    steps = recipe.steps()
    for step in steps:
        step.lines, step.needs = [], [step.number - 1] * (step.number > 1)
    for line in recipe.ingredients():
        word = set(terms(line.food or "")[-1:])
        for step in [step for step in steps if word.intersection(terms(step.text))][:1]:
            step.lines.append(line.number)
    return steps


def length_rows() -> Iterator[Row]:
    parser = load_parser("flow")

    def cost(characters: int) -> float:
        text = (STEPS * 200)[:characters]
        return (
            1e6
            * min(_seconds(lambda: parser.parse([text]), time.process_time) for _ in range(3))
            / characters
        )

    short = cost(1000)
    for size in (10_000, 30_000):
        yield Row(
            f"Parse {size:,} characters", "ms per 1,000", cost(size), "1,000 characters", short
        )


def _bert_encoder(texts: list[str]) -> Callable[[], object]:
    """One recipe at a time, since padding costs a processor more than batches save."""
    torch.set_num_threads(thread_count())
    tokenizer = transformers.AutoTokenizer.from_pretrained(BERT)
    model = transformers.AutoModel.from_pretrained(BERT).eval()

    def encode(some: list[str]) -> None:
        with torch.inference_mode():
            for text in some:
                model(**tokenizer(text, truncation=True, return_tensors="pt"))

    encode(texts[:1])
    return lambda: encode(texts)


def _seconds(work: Callable[[], object], clock: Callable[[], float] = time.perf_counter) -> float:
    start = clock()
    work()
    return clock() - start

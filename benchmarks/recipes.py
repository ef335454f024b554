"""The flow parser beside a BERT-base encoder alone, on the English dev recipes."""

import time
from collections.abc import Callable, Iterator
from pathlib import Path

import torch
import transformers

from benchmarks import recipes_grounding
from benchmarks.table import Row
from scenebase import loaders
from scenebase.parsers import load_parser
from scenebase.parsers.session import thread_count
from scenebase.schema import Document, Lookup
from scenebase.training.scores import flow_scores

BERT = "google-bert/bert-base-uncased"
PUBLISHED = {"entity F1": 90.8, "edge F1 on gold entities": 78.2, "edge F1 end to end": 75.7}


def rows(data: Path, quick: bool) -> Iterator[Row]:
    yield from parser_rows(data, quick)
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


def _seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start

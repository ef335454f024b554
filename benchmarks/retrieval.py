"""Ranking quality, beside BM25, MiniLM and their sums. Intervals are 95% bootstrap intervals.

Parses and the baseline's document embeddings are kept in the cache folder between runs.
"""

import hashlib
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import bm25s
import numpy as np
from nltk.stem import SnowballStemmer

from benchmarks import retrieval_speed
from benchmarks import retrieval_tasks as tasks
from benchmarks.table import Row
from scenebase.lexicon import cache_folder
from scenebase.lexicon.embedding import embed
from scenebase.lexicon.word_vectors import shipped_vectors
from scenebase.parsers import load_parser
from scenebase.retrieval.index.collection import Collection
from scenebase.retrieval.index.index import Index
from scenebase.retrieval.index.parse_cache import ParseCache
from scenebase.retrieval.ranking.evaluation import Figure, summarise
from scenebase.retrieval.ranking.ranker import rank
from scenebase.retrieval.ranking.search import text_query
from scenebase.schema import Document
from scenebase.support.progress import progress

_MEASURES = {
    "recall_at_1": "Recall@1",
    "recall_at_10": "Recall@10",
    "recall_at_100": "Recall@100",
    "median_rank": "median rank",
}


def rows(data: Path, quick: bool) -> Iterator[Row]:
    yield from binding_rows(data)
    if not quick:
        yield from paragraph_rows(data)
    yield from caption_rows(data, ("val",) if quick else ("train", "val"))
    yield from retrieval_speed.rows(data, quick)


def paragraph_rows(data: Path) -> Iterator[Row]:
    task = tasks.paragraphs(data)
    ranks = all_ranks(task, ". ")
    yield from _compared("Paragraphs", ranks, len(task.documents))
    factual = {part.key for part in tasks.documents_in(data / "factual/factual_sg/train.csv.gz")}
    unseen = np.array([key not in factual for _, key in task.queries])
    ranks = {name: values[unseen] for name, values in ranks.items()}
    yield from _compared("Paragraphs outside FACTUAL train", ranks, len(task.documents))


def caption_rows(data: Path, splits: tuple[str, ...]) -> Iterator[Row]:
    task = tasks.captions(data, splits)
    yield from _compared("Flickr30k captions", all_ranks(task, " "), len(task.documents))


def binding_rows(data: Path) -> Iterator[Row]:
    """A tie counts as half a win. Both graphs have the same words, so BM25 always ties."""
    cases = list(tasks.twins(data))
    documents = [
        Document(f"{side}:{at}", graphs=[graph])
        for at, (_, _, *graphs) in enumerate(cases)
        for side, graph in zip(("right", "twin"), graphs, strict=True)
    ]
    collection, wins = _collection(documents), defaultdict(list)
    for at, (kind, query, *_) in enumerate(cases):
        pair = np.arange(len(documents)) // 2 == at
        ranking = rank(text_query(query, load_parser()), collection, 2, pair)
        tied = ranking.scores[0] == ranking.scores[1]
        wins[kind].append(0.5 if tied else float(ranking.rows[0] == 2 * at))
    for kind, won in wins.items():
        task = f"Binding, {kind} swapped ({len(won)} pairs)"
        yield Row(task, "right image first, %", 100 * np.mean(won), "word matching", 50, True)


def all_ranks(task: tasks.Task, separator: str) -> dict[str, np.ndarray]:
    place = {document.key: at for at, document in enumerate(task.documents)}
    answers = np.array([place[key] for _, key in task.queries])
    queries = [text for text, _ in task.queries]
    ordered = sorted if separator == ". " else list
    texts = [separator.join(ordered(t.content for t in each.texts)) for each in task.documents]
    plain, stemmed = _bm25(queries, texts, None), _bm25(queries, texts, _stems)
    cosines = embed(queries) @ _kept_embeddings(texts).T
    scaled = stemmed / (stemmed.max(axis=1, keepdims=True) + 1e-9)
    sums = (_ranks(cosines + weight * scaled, answers) for weight in (0.1, 0.2, 0.3, 0.5, 1, 2))
    return {
        "scenebase": _our_ranks(task),
        "bm25s": _ranks(plain, answers),
        "MiniLM": _ranks(cosines, answers),
        "their sum, as z-scores": _ranks(_standardised(plain) + _standardised(cosines), answers),
        "stemmed sum, weighted in hindsight": max(sums, key=lambda ranks: np.mean(1 / ranks)),
    }


def _collection(documents: list[Document]) -> Collection:
    parse = ParseCache(cache_folder(), load_parser())
    shown = progress(documents, label="Indexing", unit="documents")
    return Collection(Index.empty(shipped_vectors()).updated(shown, parse).compacted())


def _our_ranks(task: tasks.Task) -> np.ndarray:
    collection = _collection(task.documents)
    row_of, size = {key: row for row, key in enumerate(collection.index.keys)}, collection.size
    found = (
        rank(text_query(text, load_parser()), collection, size).rows == row_of[key]
        for text, key in task.queries
    )
    return np.array([np.flatnonzero(each).min(initial=size) + 1 for each in found])


_stem = cache(SnowballStemmer("english").stem)


def _stems(words: list[str]) -> list[str]:
    return [_stem(word) for word in words]


def _bm25(queries: list[str], texts: list[str], stemmer: object) -> np.ndarray:
    model = bm25s.BM25()
    model.index(bm25s.tokenize(texts, stemmer=stemmer, show_progress=False), show_progress=False)
    asked = bm25s.tokenize(queries, stemmer=stemmer, return_ids=False, show_progress=False)
    return np.stack([model.get_scores(words) for words in asked])


def _kept_embeddings(texts: list[str]) -> np.ndarray:
    name = hashlib.sha256("\n".join(texts).encode()).hexdigest()[:16]
    path = cache_folder() / f"benchmark-{name}.npy"
    if not path.exists():
        np.save(path, embed(texts))
    return np.load(path)


def _standardised(scores: np.ndarray) -> np.ndarray:
    return (scores - scores.mean(axis=1, keepdims=True)) / (
        scores.std(axis=1, keepdims=True) + 1e-9
    )


def _ranks(scores: np.ndarray, answers: np.ndarray) -> np.ndarray:
    """Among equal scores the answer takes the middle place."""
    own = scores[np.arange(len(scores)), answers][:, None]
    return (scores > own).sum(axis=1) + ((scores == own).sum(axis=1) + 1) // 2


def _compared(name: str, ranks: dict[str, np.ndarray], documents: int) -> Iterator[Row]:
    figures = {system: summarise(values, documents).figures for system, values in ranks.items()}
    ours = figures.pop("scenebase")
    task = f"{name} ({len(ranks['scenebase']):,} over {documents:,})"
    for figure, measure in _MEASURES.items():
        scale = 1 if figure == "median_rank" else 100
        for system, theirs in figures.items():
            yield Row(
                task,
                f"{measure} {_interval(ours[figure], scale)}",
                scale * ours[figure].value,
                f"{system} {_interval(theirs[figure], scale)}",
                scale * theirs[figure].value,
                higher_is_better=scale == 100,
            )


def _interval(figure: Figure, scale: int) -> str:
    return f"({scale * figure.low:.0f} to {scale * figure.high:.0f})"

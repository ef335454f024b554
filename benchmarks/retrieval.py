"""Ranking quality, beside stemmed BM25, MiniLM and their sum. Intervals are 95% bootstrap ones.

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
from scenebase.lexicon.embedding import embed
from scenebase.lexicon.word_vectors import shipped_vectors
from scenebase.parsers import load_parser
from scenebase.retrieval.index.collection import Collection
from scenebase.retrieval.index.index import Index
from scenebase.retrieval.index.parse_cache import ParseCache
from scenebase.retrieval.index.scope import Coverage
from scenebase.retrieval.ranking.evaluation import Figure, summarise
from scenebase.retrieval.ranking.ranker import Ranking, rank
from scenebase.retrieval.ranking.search import text_query
from scenebase.schema import Document
from scenebase.support.cache import cache_folder
from scenebase.support.progress import progress

_MEASURES = {
    "recall_at_1": "Recall@1",
    "recall_at_10": "Recall@10",
    "recall_at_100": "Recall@100",
    "median_rank": "median rank",
}


def rows(data: Path, quick: bool) -> Iterator[Row]:
    yield from relation_rows(data)
    yield from binding_rows(data)
    if not quick:
        yield from paragraph_rows(data)
    yield from caption_rows(data, ("val",) if quick else ("train", "val"))
    yield from retrieval_speed.rows(data, quick)


def paragraph_rows(data: Path) -> Iterator[Row]:
    task = tasks.paragraphs(data)
    for name, asked in (("Paragraphs", task), ("Phrases", tasks.phrases(data, task.documents))):
        yield from _compared(name, all_ranks(asked, ". "), len(task.documents))


def relation_rows(data: Path) -> Iterator[Row]:
    documents = [d for d in tasks.documents_in(data / "visual-genome/visualsense") if d.graphs]
    for document in documents:
        document.graphs[0].document = document.key
    stated = tasks.stated_relations(document.graphs[0] for document in documents)
    collection = _collection(documents)
    first = [_search(text, collection, 1).keys[0] in keys for text, keys in stated.items()]
    texts = [retrieval_speed.as_text(document.graphs[0]) for document in documents]
    best = _bm25(list(stated), texts, _stems).argmax(axis=1)
    theirs = [documents[at].key in keys for at, keys in zip(best, stated.values(), strict=True)]
    task, measure = f"Stated relations ({len(stated):,})", "a photo that has it first, %"
    yield Row(task, measure, 100 * np.mean(first), "stemmed BM25", 100 * np.mean(theirs), True)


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
        ranking = _search(query, collection, 2, np.arange(len(documents)) // 2 == at)
        tied = ranking.scores[0] == ranking.scores[1]
        wins[kind].append(0.5 if tied else float(ranking.keys[0] == f"right:{at}"))
    for kind, won in wins.items():
        task = f"Binding, {kind} swapped ({len(won)} pairs)"
        yield Row(task, "right image first, %", 100 * np.mean(won), "word matching", 50, True)


def all_ranks(task: tasks.Task, separator: str) -> dict[str, np.ndarray]:
    place = {document.key: at for at, document in enumerate(task.documents)}
    answers = np.array([place[key] for _, key in task.queries])
    queries = [text for text, _ in task.queries]
    ordered = sorted if separator == ". " else list
    texts = [separator.join(ordered(t.content for t in each.texts)) for each in task.documents]
    stemmed = _bm25(queries, texts, _stems)
    cosines = embed(queries) @ _kept_embeddings(texts).T
    scaled = stemmed / (stemmed.max(axis=1, keepdims=True) + 1e-9)
    sums = (_ranks(cosines + weight * scaled, answers) for weight in (0.1, 0.2, 0.3, 0.5, 1, 2))
    return {
        "scenebase": our_ranks(task),
        "stemmed BM25": _ranks(stemmed, answers),
        "MiniLM": _ranks(cosines, answers),
        "their sum, weighted in hindsight": max(sums, key=lambda ranks: np.mean(1 / ranks)),
    }


def _collection(documents: list[Document]) -> Collection:
    parse = ParseCache(cache_folder() / "parses.sqlite", load_parser())
    shown = progress(documents, label="Indexing", unit="documents")
    rows = (row for document in shown for row in Coverage().rows(document))
    return Collection(Index.empty(shipped_vectors()).extended(rows, parse))


def _search(
    text: str, collection: Collection, count: int, allowed: np.ndarray | None = None
) -> Ranking:
    return rank(text_query(text, load_parser(), collection), collection, count, allowed)


def our_ranks(task: tasks.Task) -> np.ndarray:
    collection, ranks = _collection(task.documents), []
    for text, key in task.queries:
        lists = (_search(text, collection, count).keys for count in (100, collection.size))
        ranks.append(next((keys.index(key) for keys in lists if key in keys), collection.size) + 1)
    return np.array(ranks)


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

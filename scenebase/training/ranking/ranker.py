"""Fits the ranker: a softmax over each query's candidates."""

import random
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch

from scenebase.lexicon.word_vectors import WordVectors
from scenebase.retrieval.index.collection import Collection
from scenebase.retrieval.index.index import Index, Parse
from scenebase.retrieval.index.scope import Coverage
from scenebase.retrieval.ranking.candidates import Candidates
from scenebase.retrieval.ranking.features import AGAINST, OVERALL, Features, describe
from scenebase.retrieval.ranking.model import Ranker
from scenebase.retrieval.ranking.query import Query, make_query
from scenebase.retrieval.ranking.ranker import align, rerank_depth
from scenebase.retrieval.ranking.similarity import Similarity
from scenebase.schema import Document, Text
from scenebase.support.batching import batched
from scenebase.support.progress import progress
from scenebase.training.ranking.tasks import Task

_DEEPEST_ANSWER = 150
_QUERIES_AT_ONCE = 32


class Fitting(NamedTuple):
    units: int = 16
    epochs: int = 5
    rate: float = 0.02
    decay: float = 0.05


class Example(NamedTuple):
    features: Features
    answer: int


def collection_of(documents: Sequence[Document], vectors: WordVectors, parse: Parse) -> Collection:
    shown = progress(documents, label="Indexing", unit="documents")
    rows = (row for document in shown for row in Coverage().rows(document))
    return Collection(Index.empty(vectors).extended(rows, parse))


def examples_of(task: Task, vectors: WordVectors, parse: Parse) -> list[Example]:
    collection = collection_of(task.documents, vectors, parse)
    parses = iter(parse([Text(asked) for asked, _ in task.queries if isinstance(asked, str)]))
    found = (
        example_of(
            make_query(next(parses), [asked]) if isinstance(asked, str) else make_query(asked),
            key,
            collection,
        )
        for asked, key in progress(task.queries, label="Searching", unit="queries")
    )
    return [example for example in found if example]


def example_of(query: Query, key: str, collection: Collection) -> Example | None:
    """An answer that the first stage just missed takes the last place."""
    similarity = Similarity(query, collection)
    candidates = Candidates(query, similarity, collection, None)
    found = candidates.first(_DEEPEST_ANSWER)
    rows, places = (
        found[: rerank_depth(collection)].copy(),
        np.isin(found, collection.rows_of({key})),
    )
    if len(rows) < 2 or not places.any():
        return None
    answer = min(int(places.argmax()), len(rows) - 1)
    rows[answer] = found[places][0]
    alignment = align(query, similarity, collection, rows)
    return Example(describe(alignment, collection, rows, candidates.pair_scores(rows)), answer)


class _Network(torch.nn.Module):
    """Scores each word. It learns on standardised features, which `export` folds into it."""

    def __init__(self, sample: np.ndarray, units: int) -> None:
        super().__init__()
        self.mean, self.spread = torch.tensor(sample.mean(1)), torch.tensor(sample.std(1) + 0.05)
        self.hidden = torch.nn.Parameter(torch.randn(units, len(sample)) / len(sample) ** 0.5)
        self.bias = torch.nn.Parameter(torch.zeros(units))
        self.output = torch.nn.Parameter(torch.randn(units) / 100)

    def folded(self) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
        hidden = self.hidden / self.spread
        return hidden, (self.bias - hidden @ self.mean)[:, None], self.output / 4

    def forward(self, features: torch.Tensor) -> torch.Tensor:
        hidden, bias, output = self.folded()
        return output @ torch.addmm(bias, hidden, features).relu_()

    def export(self) -> tuple[np.ndarray, np.ndarray]:
        hidden, bias, output = self.folded()
        return torch.cat([hidden, bias], 1).detach().numpy(), output.detach().numpy()


class _Batch:
    def __init__(self, weighted: Sequence[tuple[Example, float]]) -> None:
        examples = [example.features for example, _ in weighted]
        self.shape = len(examples), max(each.overall.shape[1] for each in examples)
        firsts = np.arange(len(examples)) * self.shape[1]
        self.asked = torch.from_numpy(
            np.hstack([e.asked.reshape(len(e.asked), -1) for e in examples])
        )
        self.held = torch.from_numpy(np.hstack([each.held for each in examples]))
        placed = list(zip(examples, firsts, strict=True))
        owners = [np.indices(each.asked.shape[1:])[1].ravel() + first for each, first in placed]
        self.owners = torch.from_numpy(
            np.hstack(owners + [e.owners + first for e, first in placed])
        )
        self.overall = torch.zeros(*self.shape, len(OVERALL), 2)
        self.padding = torch.full(self.shape, -1e4)
        for at, each in enumerate(examples):
            size = each.overall.shape[1]
            by_length = each.overall.T[..., None] * [1 - each.length, each.length]
            self.overall[at, :size], self.padding[at, :size] = torch.from_numpy(by_length), 0
        self.answers = torch.tensor([example.answer for example, _ in weighted])
        self.weights = torch.tensor([weight for _, weight in weighted])


def fit_ranker(tasks: Sequence[list[Example]], fitting: Fitting, seed: int = 0) -> Ranker:
    """Each task counts by the root of its size."""
    torch.manual_seed(seed)
    chance = random.Random(seed)
    weighted = [(example, len(task) ** -0.5) for task in tasks for example in task]
    chance.shuffle(weighted)
    batches = [_Batch(some) for some in batched(weighted, _QUERIES_AT_ONCE)]
    asked = _Network(np.hstack([batch.asked for batch in batches[:8]]), fitting.units)
    held = _Network(np.hstack([batch.held for batch in batches[:8]]), fitting.units)
    # Holding more of a query must never lower a score, whatever the training data suggests.
    signs = torch.tensor([-4.0 if name in AGAINST else 4.0 for name in OVERALL])[:, None]
    overall = torch.nn.Parameter(torch.full((len(OVERALL), 2), 0.25))
    optimiser = torch.optim.AdamW(
        [*asked.parameters(), *held.parameters(), overall], fitting.rate, weight_decay=fitting.decay
    )
    steps = fitting.epochs * len(batches)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0, steps)
    order = [batch for _ in range(fitting.epochs) for batch in chance.sample(batches, len(batches))]
    for batch in progress(order, label="Ranker", unit="steps"):
        words = torch.cat([asked(batch.asked), held(batch.held)])
        scores = batch.padding.ravel().index_add(0, batch.owners, words).view(batch.shape)
        scores = scores + batch.overall.flatten(2) @ (signs * overall).ravel()
        losses = torch.nn.functional.cross_entropy(scores, batch.answers, reduction="none")
        optimiser.zero_grad()
        (losses @ batch.weights).backward()
        optimiser.step()
        schedule.step()
        overall.data.clamp_(0)
    return Ranker(*asked.export(), *held.export(), (signs * overall).detach().numpy())

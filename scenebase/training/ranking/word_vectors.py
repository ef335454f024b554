"""Tunes MiniLM's vector of each word so that two descriptions of one picture sum to neighbours."""

import random
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch.nn.functional import cross_entropy, embedding_bag, normalize

from scenebase.lexicon import embedding
from scenebase.lexicon.word_vectors import DIMENSIONS, TOPIC, UNKNOWN, WordVectors
from scenebase.retrieval.index.analyzer import read, terms
from scenebase.retrieval.index.arrays import Floats
from scenebase.support.progress import progress

Descriptions = Sequence[str]
"""The sentences or phrases that describe one picture."""


class Settings(NamedTuple):
    steps: int = 500
    batch: int = 1024
    rate: float = 0.006
    decay: float = 6.0
    temperature: float = 0.05
    word_dropout: float = 0.15


class Start(NamedTuple):
    pieces: list[str]
    vectors: Floats


def starting_vectors(texts: Iterable[str]) -> Start:
    """MiniLM's reading of each of its word pieces, and of each word that the texts repeat."""
    ids = embedding.tokenizer().get_vocab()
    pieces = sorted(piece for piece in ids if piece.isascii() and piece.lstrip("#").isalnum())
    framed = np.array([(ids["[CLS]"], ids[piece], ids["[SEP]"]) for piece in pieces])
    found = [embedding.embed_tokens(some) for some in np.array_split(framed, 100)]
    counts = Counter(word for text in texts for word in terms(text))
    words = sorted(w for w, count in counts.items() if count > 1 and w.isascii() and w not in ids)
    vectors = np.concatenate([*found, embedding.embed(words)])
    return Start(pieces + words, embedding.unit_rows(vectors - vectors.mean(axis=0)))


class _Table(torch.nn.Module):
    """One projection serves every word, so words that training never meets are tuned too."""

    def __init__(self, start: Floats, counts: Floats) -> None:
        super().__init__()
        self.start = torch.from_numpy(start)
        self.axes = torch.linalg.eigh(self.start.T @ self.start).eigenvectors
        self.projection = torch.nn.Parameter(self.axes[:, -TOPIC:].clone())
        self.place = torch.from_numpy(np.cumsum(counts > 0) * (counts > 0))
        self.shifts = torch.nn.Parameter(torch.zeros(int(self.place.max()) + 1, TOPIC + 1))
        self.commonness = torch.from_numpy(np.log1p(counts / counts.sum() * 2000))
        self.discount = torch.nn.Parameter(torch.tensor(0.15))

    def forward(self, words: torch.Tensor) -> torch.Tensor:
        shifts = self.shifts[self.place[words]]
        directions = normalize(self.start[words] @ self.projection + shifts[:, 1:])
        lengths = (8 * shifts[:, 0] - self.discount * self.commonness[words]).exp()
        return directions * lengths[:, None]


def train_vectors(
    start: Start, corpora: Sequence[Sequence[Descriptions]], settings: Settings, seed: int = 0
) -> WordVectors:
    """A batch comes from one corpus, so that its style does not tell the pictures apart."""
    chance = random.Random(seed)
    ids = {piece: id for id, piece in enumerate(start.pieces)}
    numbered = [
        [
            [[ids[word] for word in terms(read(text).affirmed) if word in ids] for text in texts]
            for texts in corpus
            if len(texts) > 1
        ]
        for corpus in corpora
    ]
    met = [word for corpus in numbered for texts in corpus for text in texts for word in text]
    table = _Table(start.vectors, np.bincount(met, minlength=len(ids)).astype(np.float32))
    groups = [
        {"params": [table.shifts], "weight_decay": settings.decay},
        {"params": [table.projection, table.discount], "weight_decay": 0, "lr": settings.rate / 2},
    ]
    optimiser = torch.optim.AdamW(groups, settings.rate, fused=True)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0, settings.steps)
    for _ in progress(range(settings.steps), label="Word vectors", unit="steps"):
        [corpus] = chance.choices(numbered, [len(corpus) ** 0.75 for corpus in numbered])
        pictures = chance.sample(corpus, min(settings.batch, len(corpus)))
        bags = [bag for texts in pictures for bag in _two_bags(texts, settings, chance)]
        sums = normalize(_summed(table, bags))
        logits = sums[::2] @ sums[1::2].T / settings.temperature
        optimiser.zero_grad()
        cross_entropy(logits, torch.arange(len(logits))).backward()
        optimiser.step()
        schedule.step()
    with torch.no_grad():
        topics = table(torch.arange(len(ids)))
        meanings = normalize(table.start @ table.axes[:, TOPIC - DIMENSIONS :])
        vectors = torch.cat([topics, meanings * topics.norm(dim=1, keepdim=True)], 1).numpy()
    vectors /= 2**0.5
    return WordVectors.from_floats([UNKNOWN, *start.pieces], np.pad(vectors, ((1, 0), (0, 0))))


def _two_bags(
    texts: list[list[int]], settings: Settings, chance: random.Random
) -> list[Counter[int]]:
    """A query and a document, from different descriptions of the picture."""
    texts = chance.sample(texts, min(len(texts), 16))
    cut = 1 if len(texts) == 5 else chance.randint(1, len(texts) // 2)
    return [
        Counter([w for text in part for w in text if chance.random() > settings.word_dropout])
        for part in (texts[:cut], texts[cut:])
    ]


def _summed(table: _Table, bags: list[Counter[int]]) -> torch.Tensor:
    words, places = np.unique([word for bag in bags for word in bag], return_inverse=True)
    counts = torch.tensor([count for bag in bags for count in bag.values()])
    offsets = torch.tensor([0, *map(len, bags[:-1])]).cumsum(0)
    vectors = table(torch.from_numpy(words))
    weights = counts.sqrt()
    return embedding_bag(
        torch.from_numpy(places), vectors, offsets, mode="sum", per_sample_weights=weights
    )

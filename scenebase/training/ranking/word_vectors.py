"""Tunes MiniLM's vector of each word so that two descriptions of one picture sum to neighbours."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch.nn.functional import cross_entropy, embedding_bag, normalize

from scenebase.lexicon import embedding
from scenebase.lexicon.word_vectors import DIMENSIONS, TOPIC, UNKNOWN, WordVectors
from scenebase.retrieval.index.analyzer import read, terms
from scenebase.retrieval.index.arrays import Array, Floats, ranges, starts_of
from scenebase.support.progress import progress

Descriptions = Sequence[str]
"""The sentences or phrases that describe one picture."""
_MOST_TEXTS = 16


class Settings(NamedTuple):
    steps: int = 500
    batch: int = 1024
    rate: float = 0.006
    decay: float = 6.0
    temperature: float = 0.05
    word_dropout: float = 0.15
    balance: float = 0.75
    """Corpora are drawn in proportion to this power of their size."""


class Start(NamedTuple):
    pieces: list[str]
    vectors: Floats


def starting_vectors(uses: Mapping[str, int]) -> Start:
    """MiniLM's reading of each of its word pieces, and of each word that is used twice."""
    ids = embedding.tokenizer().get_vocab()
    pieces = sorted(piece for piece in ids if piece.isascii() and piece.lstrip("#").isalnum())
    framed = np.array([(ids["[CLS]"], ids[piece], ids["[SEP]"]) for piece in pieces])
    found = [embedding.embed_tokens(some) for some in np.array_split(framed, 100)]
    words = sorted(
        w for w, n in uses.items() if n > 1 and w.isascii() and w.isalnum() and w not in ids
    )
    vectors = np.concatenate([*found, embedding.embed(words)])
    return Start(pieces + words, embedding.unit_rows(vectors - vectors.mean(axis=0)))


class _Table(torch.nn.Module):
    """One projection serves every word, so words that training never meets are tuned too."""

    def __init__(self, start: Floats, counts: Floats) -> None:
        super().__init__()
        self.start = torch.from_numpy(start)
        self.axes = torch.linalg.eigh(self.start.T @ self.start).eigenvectors
        self.projection = torch.nn.Parameter(self.axes[:, -TOPIC:].clone())
        self.place = torch.from_numpy(np.cumsum(counts > 1) * (counts > 1))
        self.shifts = torch.nn.Parameter(torch.zeros(int(self.place.max()) + 1, TOPIC + 1))
        self.commonness = torch.from_numpy(np.log1p(counts / counts.sum() * 2000))
        self.discount = torch.nn.Parameter(torch.tensor(0.15))

    def forward(self, words: torch.Tensor) -> torch.Tensor:
        shifts = torch.nn.functional.embedding(self.place[words], self.shifts)
        directions = normalize(self.start[words] @ self.projection + shifts[:, 1:])
        lengths = (8 * shifts[:, 0] - self.discount * self.commonness[words]).exp()
        return directions * lengths[:, None]


class _Corpus:
    """Pictures with two descriptions or more, as runs of word numbers."""

    def __init__(self, pictures: Sequence[Descriptions], ids: dict[str, int]) -> None:
        pictures = [texts for texts in pictures if len(texts) > 1]
        texts = [
            [ids[word] for word in terms(read(text).affirmed) if word in ids]
            for each in pictures
            for text in each
        ]
        self.words = np.array([word for text in texts for word in text])
        self._texts = starts_of([len(text) for text in texts])
        self._pictures = starts_of([len(each) for each in pictures])

    def __len__(self) -> int:
        return len(self._pictures) - 1

    def bags(self, settings: Settings, rng: np.random.Generator) -> tuple[Array, Array]:
        """Words with their bags: a query and then a document, from one picture's descriptions."""
        pictures = rng.choice(len(self), min(settings.batch, len(self)), replace=False)
        sizes = np.diff(self._pictures)[pictures]
        owners = np.arange(len(pictures)).repeat(sizes)
        texts = ranges(self._pictures[pictures], sizes)[
            np.argsort(owners + rng.random(len(owners)))
        ]
        places = ranges(sizes * 0, sizes)
        cuts = np.where(sizes == 5, 1, rng.integers(1, sizes.clip(2, _MOST_TEXTS) // 2 + 1))
        bags = (2 * owners + (places >= cuts[owners]))[places < _MOST_TEXTS]
        texts = texts[places < _MOST_TEXTS]
        lengths = np.diff(self._texts)[texts]
        kept = rng.random(lengths.sum()) > settings.word_dropout
        return self.words[ranges(self._texts[texts], lengths)][kept], bags.repeat(lengths)[kept]


def train_vectors(
    start: Start, corpora: Sequence[Sequence[Descriptions]], settings: Settings, seed: int = 0
) -> WordVectors:
    """A batch comes from one corpus, so that its style does not tell the pictures apart."""
    rng, ids = np.random.default_rng(seed), {piece: id for id, piece in enumerate(start.pieces)}
    numbered = [_Corpus(corpus, ids) for corpus in corpora]
    met = np.bincount(np.concatenate([corpus.words for corpus in numbered]), minlength=len(ids))
    table = _Table(start.vectors, met.astype(np.float32))
    groups = [
        {"params": [table.shifts], "weight_decay": settings.decay},
        {"params": [table.projection, table.discount], "weight_decay": 0, "lr": settings.rate / 2},
    ]
    optimiser = torch.optim.AdamW(groups, settings.rate, fused=True)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0, settings.steps)
    shares = np.array([len(corpus) for corpus in numbered]) ** settings.balance
    drawn = rng.choice(len(numbered), settings.steps, p=shares / shares.sum())
    for corpus in progress(drawn, label="Word vectors", unit="steps"):
        sums = normalize(_summed(table, *numbered[corpus].bags(settings, rng)))
        logits = sums[::2] @ (sums[1::2].T / settings.temperature)
        optimiser.zero_grad()
        cross_entropy(logits, torch.arange(len(logits))).backward()
        optimiser.step()
        schedule.step()
    with torch.no_grad():
        topics = table(torch.arange(len(ids)))
        meanings = normalize(table.start @ table.axes[:, TOPIC - DIMENSIONS :])
        vectors = torch.cat([topics, meanings * topics.norm(dim=1, keepdim=True)], 1) / 2**0.5
    return WordVectors.from_floats([UNKNOWN, *start.pieces], np.pad(vectors, ((1, 0), (0, 0))))


def _summed(table: _Table, words: Array, bags: Array) -> torch.Tensor:
    keys, counts = np.unique(bags << 32 | words, return_counts=True)
    used, places = np.unique(keys & 0xFFFFFFFF, return_inverse=True)
    offsets = np.searchsorted(keys >> 32, np.arange(bags[-1] // 2 * 2 + 2))
    return embedding_bag(
        torch.from_numpy(places),
        table(torch.from_numpy(used)),
        torch.from_numpy(offsets),
        mode="sum",
        per_sample_weights=torch.from_numpy(np.sqrt(counts, dtype=np.float32)),
    )

"""Fitting the rerankers: one for each mix of evidence that is served or compared."""

from collections.abc import Collection, Iterable, Sequence

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from scenebase.parsers.attachment.evidence import Choice, Reranker, columns

MIXES = (
    ("types",),
    ("geometry",),
    ("text", "types"),
    ("text", "geometry"),
    ("text", "types", "geometry"),
    ("text", "tree"),
    ("text", "types", "geometry", "tree"),
)

_HIDDEN = 32
_EPOCHS = 6
_BATCH = 128
_FEWEST = 200
"""With fewer attachments that have its evidence, a reranker would do more harm than good."""
_TRUST = 0.7


def fit_rerankers(
    solved: Iterable[tuple[Choice, int]], prepositions: Sequence[str]
) -> list[Reranker]:
    """`solved` are choices with their gold governor."""
    cases = [
        (
            choice.groups(),
            choice.features(prepositions),
            choice.scores,
            choice.candidates.index(gold),
        )
        for choice, gold in solved
        if gold in choice.candidates and len(choice.candidates) > 1
    ]
    rerankers = []
    for mix in MIXES:
        usable = [case for groups, *case in cases if groups.issuperset(mix)]
        if len(usable) >= _FEWEST:
            rerankers.append(_fit(mix, len(prepositions), *zip(*usable, strict=True)))
    return rerankers


def _fit(
    mix: Collection[str],
    prepositions: int,
    features: Sequence[np.ndarray],
    scores: Sequence[list[float]],
    answers: Sequence[int],
) -> Reranker:
    used, trust = columns(mix, prepositions), _TRUST * ("text" in mix)
    rows = torch.zeros(len(features), max(map(len, features)), len(used))
    offsets = torch.full(rows.shape[:2], -1e4)
    for case, (own, known) in enumerate(zip(features, scores, strict=True)):
        rows.numpy()[case, : len(own)] = own[:, used]
        offsets.numpy()[case, : len(own)] = np.multiply(known, trust)
    wanted = torch.tensor(answers)
    hidden, output = nn.Linear(len(used), _HIDDEN), nn.Linear(_HIDDEN, 1, bias=False)
    network = nn.Sequential(hidden, nn.ReLU(), output)
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.1)
    batches = [each for _ in range(_EPOCHS) for each in torch.randperm(len(rows)).split(_BATCH)]
    for step, batch in enumerate(batches):
        optimiser.param_groups[0]["lr"] = 0.01 * (1 - step / len(batches))
        optimiser.zero_grad()
        functional.cross_entropy(
            network(rows[batch])[..., 0] + offsets[batch], wanted[batch]
        ).backward()
        optimiser.step()
    weights = (hidden.weight, hidden.bias, output.weight[0])
    first, bias, last = (each.detach().double().round(decimals=4).tolist() for each in weights)
    return Reranker(list(mix), first, bias, last, trust)

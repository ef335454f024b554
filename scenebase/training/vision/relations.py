"""Trains the relation model on VRD's labels and boxes."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn
from torch.nn import functional

from scenebase import loaders
from scenebase.schema import Document, Graph
from scenebase.vision.geometry import Floats
from scenebase.vision.relations import pair_geometry, traits_of

_WIDTH = 128
_EPOCHS = 12
_BATCH = 512
_UNRELATED_PER_RELATED = 2
_RARE_PREDICATE_BOOST = 0.3
"""Logit adjustment (Menon and colleagues, 2021): "ride" is worth more to a user than "on"."""


class Pairs(NamedTuple):
    subjects: list[str]
    objects: list[str]
    geometry: Floats
    predicates: list[str | None]
    weights: list[float]


def vrd_graphs(data: Path, split: str) -> list[Graph]:
    records = loaders.read([data / "visual-genome/vrd"])
    documents = (each for each in records if isinstance(each, Document))
    return [g for d in documents if split in d.datasets.values() for g in d.graphs if g.edges]


def corners(graph: Graph) -> Floats:
    boxes = [node.boxes[0] for node in graph.nodes]
    return np.array([(b.x, b.y, b.x + b.width, b.y + b.height) for b in boxes], np.float32)


def fit_relations(graphs: Sequence[Graph]) -> dict[str, NDArray[Any]]:
    torch.manual_seed(0)
    pairs = _pairs(graphs)
    counts = Counter(filter(None, pairs.predicates))
    predicates, names = sorted(counts), sorted({*pairs.subjects, *pairs.objects})
    traits = sorted({trait for name in names for trait in traits_of(name)})
    bags = torch.tensor([[float(trait in traits_of(name)) for trait in traits] for name in names])
    subjects, objects = (torch.tensor(np.searchsorted(names, side)) for side in pairs[:2])
    targets = torch.tensor([predicates.index(each) if each else -1 for each in pairs.predicates])
    geometry, weights = torch.tensor(pairs.geometry), torch.tensor(pairs.weights)

    labels = nn.Parameter(0.02 * torch.randn(len(traits), 2 * _WIDTH))
    first, second = nn.Linear(geometry.shape[1], _WIDTH), nn.Linear(_WIDTH, _WIDTH)
    last = nn.Linear(_WIDTH, 1 + len(predicates))
    rest = nn.Sequential(nn.ReLU(), nn.Dropout(0.1), second, nn.ReLU(), nn.Dropout(0.1), last)
    optimiser = torch.optim.AdamW(
        [labels, *first.parameters(), *rest.parameters()], weight_decay=0.05
    )
    steps = _EPOCHS * -(-len(targets) // _BATCH)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 6e-3, total_steps=steps)
    for _ in range(_EPOCHS):
        for rows in torch.randperm(len(targets)).split(_BATCH):
            # Dropping traits makes the ancestors carry what labels that were never seen need.
            vectors = functional.dropout(bags, 0.2) @ labels
            x = vectors[subjects[rows], :_WIDTH] + vectors[objects[rows], _WIDTH:]
            logits, wanted = rest(x + first(geometry[rows])), targets[rows]
            loss = functional.cross_entropy(logits[:, 1:], wanted, ignore_index=-1)
            related = (wanted >= 0).float()
            loss += functional.binary_cross_entropy_with_logits(
                logits[:, 0], related, weights[rows]
            )
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            schedule.step()

    boost = [0, *(-_RARE_PREDICATE_BOOST * np.log(counts[each]) for each in predicates)]
    tensors = {"labels": labels, "geometry": first.weight.T, "hidden": second.weight.T}
    tensors |= {"output": last.weight.T, "bias1": first.bias, "bias2": second.bias}
    tensors["bias3"] = last.bias + torch.tensor(boost)
    arrays = {name: each.detach().numpy().astype(np.float16) for name, each in tensors.items()}
    return arrays | {"predicates": np.array(predicates), "traits": np.array(traits)}


def _pairs(graphs: Sequence[Graph]) -> Pairs:
    """Every labelled pair, and a weighted sample of the others."""
    rng, rows, boxes = np.random.default_rng(0), [], []
    for graph in graphs:
        related = {(edge.subject, edge.object) for edge in graph.edges}
        places = range(len(graph.nodes))
        others = [(a, b) for a in places for b in places if a != b and (a, b) not in related]
        drawn = rng.permutation(len(others))[: _UNRELATED_PER_RELATED * len(related)]
        found: list[tuple[int, int, str | None, float]]
        found = [(edge.subject, edge.object, edge.label, 1) for edge in graph.edges]
        found += [(a, b, None, len(others) / len(drawn)) for a, b in (others[at] for at in drawn)]
        rows += [(graph.nodes[a].name, graph.nodes[b].name, *rest) for a, b, *rest in found]
        boxes.append(corners(graph)[[pair[:2] for pair in found]])
    subjects, objects, predicates, weights = map(list, zip(*rows, strict=True))
    return Pairs(
        subjects, objects, pair_geometry(*np.vstack(boxes).swapaxes(0, 1)), predicates, weights
    )

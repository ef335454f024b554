"""Training the three grounding models."""

import random
import shutil
from abc import abstractmethod
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from scenebase.parsers.folder import ModelFolder
from scenebase.parsers.grounding.crops import ENCODER_FILE, CropEncoder
from scenebase.parsers.grounding.inputs import (
    GroundingBatch,
    GroundingLabels,
    batch_of,
    boxed_graphs,
)
from scenebase.schema import ScenebaseError
from scenebase.schema.boxes import node_key
from scenebase.scoring.grounding import EVENTS, LINKS
from scenebase.support.progress import progress
from scenebase.training.data import AnnotatedData
from scenebase.training.grounding.encoder import frozen_encoder
from scenebase.training.grounding.networks import EventNetwork, GroundingNetwork, LinkingNetwork
from scenebase.training.settings import Settings
from scenebase.training.task import Task, tensors

_CASES_IN_BATCH = 16
_CALIBRATION_GRAPHS = 200
_MARGIN = 0.3

Example = dict[str, Any]
"""A network's inputs for one graph, and then the targets."""


class _BoxTask(Task):
    make_network: Callable[[int], nn.Module]
    needs: str

    def __init__(self, data: AnnotatedData, settings: Settings) -> None:
        self._encoder_file, identity = frozen_encoder(settings.encoder)
        encoder = CropEncoder(self._encoder_file, identity)
        self.labels = GroundingLabels(settings.parser, identity)
        self._examples: list[Example] = []
        for document in progress(data.train, label="Reading photos", unit="documents"):
            for graph in boxed_graphs(document.graphs):
                batch = batch_of(settings.parser, document, graph, encoder)
                if any(case.answers for case in batch.cases):
                    self._examples.append(batch.inputs | {"targets": self._targets(batch)})
        if not self._examples:
            raise ScenebaseError(f"There is nothing to learn from. This model needs {self.needs}.")
        self.network = type(self).make_network(self._examples[0]["crops"].shape[1])
        self.outputs = ["full", "ablated", "blind"]

    def batches(self, rng: random.Random) -> Sequence[list[Example]]:
        batches: list[list[Example]] = []
        room = 0
        for example in rng.sample(self._examples, len(self._examples)):
            if room <= 0:
                batches.append([])
                room = _CASES_IN_BATCH
            batches[-1].append(example)
            room -= len(example["crops"])
        return batches

    def loss(self, batch: list[Example]) -> Tensor:
        losses = []
        for example in batch:
            *inputs, targets = tensors(example, self.network)
            losses += [self._loss(scores.float(), targets) for scores in self.network(*inputs)]
        return torch.stack(losses).sum() / _CASES_IN_BATCH

    def samples(self) -> list[dict[str, Any]]:
        examples = self._examples[:: max(1, len(self._examples) // _CALIBRATION_GRAPHS)]
        return [{name: example[name] for name in ("crops", "words")} for example in examples]

    def finish(self, folder: ModelFolder) -> None:
        shutil.copyfile(self._encoder_file, folder.path / ENCODER_FILE)

    @abstractmethod
    def _targets(self, batch: GroundingBatch) -> NDArray[Any]: ...

    def _loss(self, scores: Tensor, targets: Tensor) -> Tensor:
        return functional.cross_entropy(scores, targets, ignore_index=-1, reduction="sum")


class GroundingTask(_BoxTask):
    make_network = GroundingNetwork
    needs = "boxes that are linked to nodes, on photos that can be read"

    def _targets(self, batch: GroundingBatch) -> NDArray[Any]:
        """By case and node: 1 for a right node, -1 for another candidate."""
        keys = np.array([node_key(node) for node in batch.graph.nodes])
        targets = np.zeros((len(batch.cases), len(keys)), np.int8)
        for row, case in zip(targets, batch.cases, strict=True):
            row[case.nodes] = -1
            row[np.isin(keys, [answer.label for answer in case.answers])] = 1
        return targets

    def _loss(self, scores: Tensor, targets: Tensor) -> Tensor:
        """A triplet loss on cosines: the right node against each wrong one within the margin."""
        right = (scores * (targets > 0)).sum(1) / (targets > 0).sum(1).clamp(min=1)
        wrong = (targets < 0) & (targets > 0).any(1, keepdim=True)
        gaps = (_MARGIN + scores - right.unsqueeze(1)).relu() * wrong
        return (gaps.sum(1) / (gaps > 0).sum(1).clamp(min=1)).sum()


class LinkingTask(_BoxTask):
    make_network = LinkingNetwork
    needs = "linked boxes on the photos of consecutive steps"

    def _targets(self, batch: GroundingBatch) -> NDArray[Any]:
        return _numbered(batch, LINKS)


class EventTask(_BoxTask):
    make_network = EventNetwork
    needs = "boxes of actions that are marked as under way or done, on photos that can be read"

    def _targets(self, batch: GroundingBatch) -> NDArray[Any]:
        return _numbered(batch, EVENTS)


def _numbered(batch: GroundingBatch, labels: Sequence[str]) -> NDArray[Any]:
    return np.array([labels.index(c.answers[0].label) if c.answers else -1 for c in batch.cases])

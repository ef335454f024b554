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
from scenebase.parsers.grounding.inputs import GroundingLabels, Sheet, boxed_graphs, sheet_of
from scenebase.schema import ScenebaseError
from scenebase.schema.boxes import node_key
from scenebase.scoring.grounding import EVENTS, LINKS
from scenebase.support.progress import progress
from scenebase.training.flow.data import AnnotatedData
from scenebase.training.grounding.encoder import frozen_encoder
from scenebase.training.grounding.networks import EventNetwork, GroundingNetwork, LinkingNetwork
from scenebase.training.settings import Settings
from scenebase.training.task import Task, tensors

_CASES_IN_BATCH = 16
_CALIBRATION_GRAPHS = 200
_MARGIN = 0.3

Lesson = dict[str, Any]
"""A network's inputs for one graph, and then the targets."""


class _BoxTask(Task):
    make_network: Callable[[int], nn.Module]
    needs: str

    def __init__(self, data: AnnotatedData, settings: Settings) -> None:
        self._encoder_file, identity = frozen_encoder(settings.encoder)
        encoder = CropEncoder(self._encoder_file, identity)
        self.labels = GroundingLabels(settings.parser, identity)
        self._lessons: list[Lesson] = []
        for document in progress(data.train, label="Reading photos", unit="documents"):
            for graph in boxed_graphs(document.graphs):
                sheet = sheet_of(settings.parser, document, graph, encoder)
                if any(case.answers for case in sheet.cases):
                    self._lessons.append(sheet.inputs | {"targets": self._targets(sheet)})
        if not self._lessons:
            raise ScenebaseError(f"There is nothing to learn from. This model needs {self.needs}.")
        self.network = type(self).make_network(self._lessons[0]["crops"].shape[1])
        self.outputs = ["full", "ablated", "blind"]

    def batches(self, chance: random.Random) -> Sequence[list[Lesson]]:
        batches: list[list[Lesson]] = []
        room = 0
        for lesson in chance.sample(self._lessons, len(self._lessons)):
            if room <= 0:
                batches.append([])
                room = _CASES_IN_BATCH
            batches[-1].append(lesson)
            room -= len(lesson["crops"])
        return batches

    def loss(self, batch: list[Lesson]) -> Tensor:
        losses = []
        for lesson in batch:
            *inputs, targets = tensors(lesson, self.network)
            losses += [self._loss(scores.float(), targets) for scores in self.network(*inputs)]
        return torch.stack(losses).sum() / _CASES_IN_BATCH

    def samples(self) -> list[dict[str, Any]]:
        lessons = self._lessons[:: max(1, len(self._lessons) // _CALIBRATION_GRAPHS)]
        return [{name: lesson[name] for name in ("crops", "words")} for lesson in lessons]

    def finish(self, folder: ModelFolder) -> None:
        shutil.copyfile(self._encoder_file, folder.path / ENCODER_FILE)

    @abstractmethod
    def _targets(self, sheet: Sheet) -> NDArray[Any]: ...

    def _loss(self, scores: Tensor, targets: Tensor) -> Tensor:
        return functional.cross_entropy(scores, targets, ignore_index=-1, reduction="sum")


class GroundingTask(_BoxTask):
    make_network = GroundingNetwork
    needs = "boxes that are linked to nodes, on photos that can be read"

    def _targets(self, sheet: Sheet) -> NDArray[Any]:
        """By case and node: 1 for a right node, -1 for another candidate."""
        keys = np.array([node_key(node) for node in sheet.graph.nodes])
        targets = np.zeros((len(sheet.cases), len(keys)), np.int8)
        for row, case in zip(targets, sheet.cases, strict=True):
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

    def _targets(self, sheet: Sheet) -> NDArray[Any]:
        return _numbered(sheet, LINKS)


class EventTask(_BoxTask):
    make_network = EventNetwork
    needs = "boxes of actions that are marked as under way or done, on photos that can be read"

    def _targets(self, sheet: Sheet) -> NDArray[Any]:
        return _numbered(sheet, EVENTS)


def _numbered(sheet: Sheet, labels: Sequence[str]) -> NDArray[Any]:
    return np.array([labels.index(c.answers[0].label) if c.answers else -1 for c in sheet.cases])

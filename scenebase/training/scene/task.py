"""Training the scene parser."""

import random
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
from torch import Tensor

from scenebase.lexicon.english import is_english
from scenebase.parsers.folder import ModelFolder
from scenebase.parsers.network import batch_inputs
from scenebase.parsers.scene.labels import CONVENTIONS, STOP, SceneLabels
from scenebase.parsers.scene.parser import SceneParser
from scenebase.training.data import TrainingData
from scenebase.training.encoder import load_encoder
from scenebase.training.scene.augmentation import Augmenter
from scenebase.training.scene.corpus import Corpus
from scenebase.training.scene.distillation import taught
from scenebase.training.scene.loss import Batch, batched_by_size, scene_loss
from scenebase.training.scene.network import OUTPUTS, SceneNetwork
from scenebase.training.scene.passages import Passage, in_windows
from scenebase.training.sense_priors import learn_sense_priors
from scenebase.training.settings import Settings
from scenebase.training.task import Task

_BATCH_WORDS = 640
_LEAST_BATCHES = 8
"""In an epoch, so that a small corpus takes enough steps."""
_READINGS = {"descriptions": 2, "factual": 1, "discosg": 3}
"""Of each text in an epoch, where corpora are mixed: FACTUAL is by far the largest."""
_UNLABELLED = 0.35
"""Texts that the teacher labelled in an epoch, for each labelled one."""
_LANGUAGE_SAMPLE = 500
_CALIBRATION_TEXTS = 400


class SceneTask(Task):
    network: SceneNetwork
    labels: SceneLabels

    def __init__(self, data: TrainingData, settings: Settings) -> None:
        encoder, self.pieces = load_encoder(settings.encoder, settings.layers)
        # An image's graph says much that its text does not, so it is only a last resort.
        corpus = Corpus([pair for pair in data.train if pair.aligned] or data.train, self.pieces)
        heads = corpus.heads()
        if settings.start_from:
            heads = ModelFolder(Path(settings.start_from)).read_labels(SceneLabels).heads
        sample = data.train[:: 1 + len(data.train) // _LANGUAGE_SAMPLE]
        english = sum(is_english(pair.text) for pair in sample) > 0.9 * len(sample)
        priors = learn_sense_priors(data)
        self.labels = SceneLabels(heads, corpus.conventions, corpus.common, priors, english)
        self.network = SceneNetwork(encoder, heads, self.pieces.encode([STOP])[0][1])
        self.outputs = [*OUTPUTS, *heads.tags]
        self._passages = corpus.passages
        self._unlabelled: list[Passage] = []
        if settings.teacher:
            self._ask(SceneParser(ModelFolder(Path(settings.teacher))), corpus, data.unlabelled)
        self._augmenter = Augmenter(self._passages)

    def _ask(self, teacher: SceneParser, corpus: Corpus, texts: list[str]) -> None:
        parsed = [
            corpus.passage_of(text, graph, teacher.conventions)
            for text, graph in zip(texts, teacher.stream(texts), strict=True)
            if graph.nodes
        ]
        self._unlabelled = taught(teacher, parsed, weight=1)
        self._passages = taught(teacher, self._passages, weight=0.5)

    def batches(self, rng: random.Random) -> Sequence[Batch]:
        mixed = len(self.labels.conventions) > 1
        passages = [
            each
            for each in self._passages
            for _ in range(_READINGS[CONVENTIONS[each.convention]] if mixed else 1)
        ]
        borrowed = min(len(self._unlabelled), int(len(passages) * _UNLABELLED))
        passages += rng.sample(self._unlabelled, borrowed)
        rng.shuffle(passages)
        varied = [in_windows(self._augmenter.vary(each, rng), rng) for each in passages]
        words = sum(len(part.words) for passage in varied for part in passage.parts)
        return batched_by_size(varied, min(_BATCH_WORDS, 1 + words // _LEAST_BATCHES))

    def loss(self, batch: Batch) -> Tensor:
        return scene_loss(self.network, self.pieces, batch)

    def samples(self) -> list[dict[str, Any]]:
        rng = random.Random(0)
        chosen = rng.sample(self._passages, min(len(self._passages), _CALIBRATION_TEXTS))
        encoded = sorted(
            (passage.convention, len(ids), ids, firsts)
            for passage in chosen
            for window in in_windows(passage, rng).parts
            for ids, firsts in [self.pieces.encode(window.words)]
        )
        return [
            batch_inputs([each[2:] for each in group]) | {"convention": np.array([convention])}
            for (convention, _), group in groupby(encoded, lambda each: each[:2])
        ]

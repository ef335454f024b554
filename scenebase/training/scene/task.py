"""Training the scene parser."""

import random
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

from torch import Tensor

from scenebase.lexicon.sense_priors import Senses
from scenebase.parsers.folder import ModelFolder
from scenebase.parsers.network import batch_inputs
from scenebase.parsers.scene.labels import SceneLabels
from scenebase.parsers.scene.sentences import split_sentences
from scenebase.training.data import TrainingData
from scenebase.training.distillation import teach
from scenebase.training.encoder import load_encoder
from scenebase.training.examples import Example
from scenebase.training.network import PairNetwork
from scenebase.training.packing import Batch, PackedLoss, pack
from scenebase.training.scene.augmentation import Augmenter
from scenebase.training.scene.corpus import Corpus
from scenebase.training.sense_priors import learn_sense_priors
from scenebase.training.settings import Settings
from scenebase.training.task import Task

_BATCH_PIECES = 512
_AUGMENTED = 0.1
_UNLABELLED = 0.35
"""Examples of each kind in an epoch, for each labelled one."""
_CALIBRATION_EXAMPLES = 500


class SceneTask(Task):
    def __init__(self, data: TrainingData, settings: Settings) -> None:
        encoder, self.pieces = load_encoder(settings.encoder, settings.layers)
        # An image's graph says much that its text does not, so it is only a last resort.
        pairs = [pair for pair in data.train if pair.aligned] or data.train
        corpus = Corpus([(pair.text, pair.graph) for pair in pairs], self.pieces)
        heads, priors = corpus.heads(), learn_sense_priors(data)
        if settings.start_from:
            heads = ModelFolder(Path(settings.start_from)).read_labels(SceneLabels).heads
        self.labels = SceneLabels(heads, corpus.vocabulary, priors)
        self.network = PairNetwork(encoder, heads)
        self.outputs = ["pairs", "links", "labels", "pointers", *heads.tags]
        self._loss = PackedLoss(self.network)
        self._examples = corpus.examples
        self._augmenter = Augmenter(corpus.examples, Senses(priors))
        self._unlabelled: list[Example] = []
        if settings.teacher:
            teacher = ModelFolder(Path(settings.teacher))
            self._unlabelled = [
                Example(sentence.words)
                for text in data.unlabelled
                for sentence in split_sentences(text, corpus.correct)
            ]
            teach(
                teacher, teacher.read_labels(SceneLabels).heads, self._unlabelled, corpus.examples
            )

    def batches(self, chance: random.Random) -> Sequence[Batch]:
        size = len(self._examples)
        borrowed = min(len(self._unlabelled), int(size * _UNLABELLED))
        examples = [
            *self._examples,
            *self._augmenter.examples(int(size * _AUGMENTED), chance),
            *chance.sample(self._unlabelled, borrowed),
        ]
        chance.shuffle(examples)
        return pack(examples, self.pieces, _BATCH_PIECES)

    def loss(self, batch: Batch) -> Tensor:
        return self._loss(batch)

    def samples(self) -> list[dict[str, Any]]:
        chosen = self._examples[:: max(1, len(self._examples) // _CALIBRATION_EXAMPLES)]
        encoded = sorted((self.pieces.encode(each.words) for each in chosen), key=_length)
        return [batch_inputs(list(group)) for _, group in groupby(encoded, _length)]


def _length(encoded: tuple[list[int], list[int]]) -> int:
    return len(encoded[0])

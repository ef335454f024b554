"""Training the attachment parser."""

import random
from collections import Counter
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

import msgspec
from torch import Tensor

from scenebase.parsers.attachment.ablation import solved_choices
from scenebase.parsers.attachment.candidates import OBJECT
from scenebase.parsers.attachment.labels import AttachmentLabels
from scenebase.parsers.attachment.parser import AttachmentParser
from scenebase.parsers.folder import ModelFolder
from scenebase.parsers.network import batch_inputs
from scenebase.schema import ScenebaseError
from scenebase.training.attachment.corpus import example_of, heads_of
from scenebase.training.attachment.network import TreeNetwork
from scenebase.training.attachment.reranking import fit_rerankers
from scenebase.training.data import TrainingData
from scenebase.training.encoder import load_encoder
from scenebase.training.packing import Batch, pack
from scenebase.training.settings import Settings
from scenebase.training.task import Task

_BATCH_PIECES = 640
_CALIBRATION_EXAMPLES = 300
_PREPOSITIONS = 40


class AttachmentTask(Task):
    labels: AttachmentLabels

    def __init__(self, data: TrainingData, settings: Settings) -> None:
        self._trees = [pair.graph for pair in data.train]
        self._examples = [example_of(tree) for tree in self._trees]
        heads = heads_of(self._examples)
        if OBJECT not in heads.tags["label"]:
            raise ScenebaseError(
                f"No tree has an arc labelled {OBJECT}. Train on trees in PP-Flickr's conventions, "
                "where a preposition heads its phrase."
            )
        compounds = {word for each in self._examples for word in each.words if " " in word}
        if settings.start_from:
            earlier = ModelFolder(Path(settings.start_from)).read_labels(AttachmentLabels)
            heads, compounds = earlier.heads, compounds.union(earlier.compounds)
        checked = Counter(each.words[word] for each in self._examples for word, _ in each.pairs)
        commonest = [word for word, _ in checked.most_common(_PREPOSITIONS)]
        self.labels = AttachmentLabels(heads, sorted(compounds), commonest)
        encoder, self.pieces = load_encoder(settings.encoder, settings.layers)
        self.network = TreeNetwork(encoder, heads)
        self.outputs = ["tags", "labels", "heads", "pairs", "corrections"]

    def batches(self, rng: random.Random) -> Sequence[Batch]:
        examples = list(self._examples)
        rng.shuffle(examples)
        return pack(examples, self.pieces, _BATCH_PIECES)

    def loss(self, batch: Batch) -> Tensor:
        return self.network.loss(batch)

    def samples(self) -> list[dict[str, Any]]:
        chosen = self._examples[:: max(1, len(self._examples) // _CALIBRATION_EXAMPLES)]
        encoded = sorted(
            (self.pieces.encode(each.words) for each in chosen), key=lambda e: len(e[0])
        )
        return [batch_inputs(list(group)) for _, group in groupby(encoded, lambda e: len(e[0]))]

    def finish(self, folder: ModelFolder) -> None:
        """The rerankers correct the int8 file, so they are fitted to its readings."""
        solved = solved_choices(AttachmentParser(folder), self._trees)
        self.labels.rerankers = fit_rerankers(solved, self.labels.prepositions)
        folder.labels.write_bytes(msgspec.json.encode(self.labels))

"""Training the flow parser."""

import random
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from scenebase.flows.passages import pasted_recipe, recipe_of
from scenebase.parsers import load_parser
from scenebase.parsers.flow.cues import MOST_ENTITIES, Cues
from scenebase.parsers.flow.labels import ARCS_FILE, FlowLabels
from scenebase.parsers.flow.language import language_in
from scenebase.parsers.flow.reader import entity_states
from scenebase.parsers.flow.words import windows
from scenebase.parsers.folder import ModelFolder
from scenebase.schema import ScenebaseError
from scenebase.support.batching import batched
from scenebase.training.data import AnnotatedData
from scenebase.training.encoder import load_encoder
from scenebase.training.export import export
from scenebase.training.flow.examples import Example, Varier, example_of, labels_of
from scenebase.training.flow.linking import train_linker
from scenebase.training.flow.loss import RecipeLoss
from scenebase.training.flow.network import ArcReader, FlowNetwork
from scenebase.training.settings import Settings
from scenebase.training.task import Task

_RECIPES_IN_BATCH = 2
_USUAL_WORDS = 300
_UNLABELLED = 0.5
"""Recipes that a teacher labelled in an epoch, for each gold one."""
_CALIBRATION_RECIPES = 30
_MOST_UNKNOWN = 0.2


class FlowTask(Task):
    network: FlowNetwork
    labels: FlowLabels

    def __init__(self, data: AnnotatedData, settings: Settings) -> None:
        encoder, self.pieces = load_encoder(settings.encoder, settings.layers)
        self._settings = settings
        self._examples: list[Example] = []
        languages = set()
        for document in data.train:
            recipe = recipe_of(document.texts)
            self._examples += [example_of(recipe, graph) for graph in document.graphs]
            content = " ".join(step.content for step in recipe.steps)
            languages.add(language_in(content, [text.language for text in document.texts]))
        self._examples = [example for example in self._examples if example.arcs]
        self._check_readable(settings.encoder)
        self.labels = labels_of(self._examples, sorted(languages))
        if settings.start_from:
            self._adopt(ModelFolder(Path(settings.start_from)).read_labels(FlowLabels))
        self._unlabelled = self._taught(settings.teacher, data.unlabelled)
        self.network = FlowNetwork(encoder, self.labels)
        self.outputs = ["states", "tags"]
        self._loss = RecipeLoss(self.network, self.labels, self.pieces)
        self._varier = Varier(self._examples)

    def batches(self, chance: random.Random) -> Sequence[list[Example]]:
        borrowed = min(len(self._unlabelled), int(len(self._examples) * _UNLABELLED))
        chosen = [*self._examples, *chance.sample(self._unlabelled, borrowed)]
        varied = [self._varier.vary(example, chance) for example in chosen]
        chance.shuffle(varied)
        return list(batched(varied, _RECIPES_IN_BATCH))

    def loss(self, batch: list[Example]) -> Tensor:
        return torch.stack(list(map(self._loss, batch))).sum() / _USUAL_WORDS

    def samples(self) -> list[dict[str, Any]]:
        return [window for example in self._typical() for window in self._windows(example)]

    def finish(self, folder: ModelFolder) -> None:
        network, cues = self.network.cpu().eval(), Cues(self.labels)
        samples = []
        for example in self._typical():
            with torch.no_grad():
                read = [network(*map(torch.from_numpy, w.values())) for w in self._windows(example)]
            states = torch.cat([states for states, _ in read]).numpy()
            entities = example.entities[:MOST_ENTITIES]
            inputs = cues.of(example.words, entities, example.list_flags[:MOST_ENTITIES])[0]
            samples.append({"states": entity_states(states, entities), **inputs})
        export(ArcReader(network), samples, ["chances", "shares"], folder.path / ARCS_FILE)
        if any(example.links for example in self._examples):
            train_linker(self._examples, self._settings, folder)

    def _typical(self) -> list[Example]:
        return self._examples[:: max(1, len(self._examples) // _CALIBRATION_RECIPES)]

    def _windows(self, example: Example) -> list[dict[str, Any]]:
        read = windows(example.words, self.pieces, self.labels.reads_lists)
        return [{"ids": np.array(ids), "firsts": np.array(firsts)} for ids, firsts in read]

    def _check_readable(self, encoder: str) -> None:
        if not self._examples:
            raise ScenebaseError(
                "No flow graph has an arc between tagged words of its steps. Load the recipes' "
                "texts with their graphs."
            )
        words = [word for example in self._typical() for word in example.words.words]
        unknown = {self.pieces.tokenizer.token_to_id(name) for name in ("[UNK]", "<unk>")}
        ids, firsts = self.pieces.encode(words)
        if (share := sum(ids[first] in unknown for first in firsts) / len(words)) > _MOST_UNKNOWN:
            raise ScenebaseError(
                f"{encoder} cannot read {share:.0%} of the recipes' words. Name a multilingual "
                "one, such as --encoder google-bert/bert-base-multilingual-cased."
            )

    def _adopt(self, earlier: FlowLabels) -> None:
        """The earlier network's outputs keep their meanings."""
        own = self.labels
        if new := {*own.tags, *own.arcs} - {*earlier.tags, *earlier.arcs}:
            raise ScenebaseError(
                f"The model to start from lacks {', '.join(sorted(new))}. Train without it."
            )
        for place, arcs in earlier.seen.items():
            own.seen[place] = sorted({*arcs, *own.seen.get(place, ())})
        own.tags, own.arcs, own.reads_lists = earlier.tags, earlier.arcs, earlier.reads_lists
        own.languages = sorted({*own.languages, *earlier.languages})

    def _taught(self, teacher: str | None, recipes: list[str]) -> list[Example]:
        readable = [text for text in recipes if language_in(text) in self.labels.languages]
        graphs = load_parser("flow", teacher).parse(readable) if teacher else []
        examples = (
            example_of(pasted_recipe(text), graph)
            for text, graph in zip(readable, graphs, strict=False)
        )
        return [
            example
            for example in examples
            if example.arcs and set(example.arcs.values()) <= set(self.labels.arcs)
            if all(entity.tag in self.labels.tags for entity in example.entities)
        ]

"""Training the `seq2graph` baseline."""

import random
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from scenebase.lexicon.embedding import embed
from scenebase.lexicon.sense_priors import Senses
from scenebase.parsers.folder import ModelFolder
from scenebase.parsers.seq2graph import (
    DISTANCES,
    MAX_COPIES,
    NONE,
    OWN,
    Seq2GraphLabels,
    find_candidates,
    network_inputs,
)
from scenebase.schema import Graph, Node, ScenebaseError, normalise
from scenebase.training.baselines.matching import match_names
from scenebase.training.baselines.targets import map_names_to_synsets, shuffled_batches, vocabulary
from scenebase.training.data import TrainingData
from scenebase.training.encoder import encode_windows, load_encoder
from scenebase.training.settings import Settings
from scenebase.training.task import Task, tensors

_WIDTH = 96
_ROUNDS = 2
_OBJECTS, _PREDICATES = 2000, 100


class _Gru(nn.Module):
    """Of plain linear layers, unlike torch's cell, so that it is quantised and exported."""

    def __init__(self) -> None:
        super().__init__()
        self.of_message = nn.Linear(_WIDTH, 3 * _WIDTH)
        self.of_state = nn.Linear(_WIDTH, 3 * _WIDTH)

    def forward(self, message: Tensor, state: Tensor) -> Tensor:
        new, old = (
            self.of_message(message).split(_WIDTH, -1),
            self.of_state(state).split(_WIDTH, -1),
        )
        reset, keep = (new[0] + old[0]).sigmoid(), (new[1] + old[1]).sigmoid()
        return keep * state + (1 - keep) * (new[2] + reset * old[2]).tanh()


class Seq2GraphNetwork(nn.Module):
    """Edge states are a matrix of subjects by objects, so a round needs no copy for each pair."""

    def __init__(self, encoder: nn.Module, objects: int, predicates: int) -> None:
        super().__init__()
        self.encoder = encoder
        width = encoder.config.hidden_size
        self.noun = nn.Linear(width, _WIDTH)
        self.copy = nn.Embedding(MAX_COPIES, _WIDTH)
        self.often = nn.Parameter(torch.randn(_WIDTH) * 0.5)
        self.ends = nn.Linear(width, 2 * _WIDTH)
        self.distance = nn.Embedding(len(DISTANCES) + 1, _WIDTH)
        self.node_gates, self.edge_gates = nn.Linear(_WIDTH, 4), nn.Linear(_WIDTH, 4)
        self.node_gru, self.edge_gru = _Gru(), _Gru()
        self.node_class = nn.Linear(_WIDTH, OWN + 1 + objects)
        self.edge_class = nn.Linear(_WIDTH, 1 + predicates)
        self.node_class.bias.data[: OWN + 1] = 9
        self.edge_class.bias.data[NONE] = 8

    def scores(
        self, ids: Tensor, mentions: Tensor, nouns: Tensor, copies: Tensor, distances: Tensor
    ) -> tuple[Tensor, Tensor]:
        vectors = self.encoder.embeddings.word_embeddings(nouns)
        nodes = self.noun(self.encoder.embeddings.LayerNorm(vectors)) + self.copy(copies) * 0.3
        nodes = nodes + (mentions > 0).float().sum(1, keepdim=True).log() * self.often
        subjects, objects = self.ends(mentions @ encode_windows(self.encoder, ids)).split(
            _WIDTH, -1
        )
        subjects, objects = subjects.unsqueeze(1), objects.unsqueeze(0)
        edges = (subjects + objects + subjects * objects + self.distance(distances)).tanh()
        for _ in range(_ROUNDS):
            by_node, by_edge = self.node_gates(nodes), self.edge_gates(edges)
            outgoing = (by_edge[..., :2] + by_node[:, :2].unsqueeze(1)).sigmoid()
            incoming = (by_edge[..., 2:] + by_node[:, 2:].unsqueeze(0)).sigmoid()
            to_nodes = (outgoing[..., :1] * edges).mean(1) + (incoming[..., :1] * edges).mean(0)
            to_edges = outgoing[..., 1:] * nodes.unsqueeze(1) + incoming[..., 1:] * nodes.unsqueeze(
                0
            )
            nodes, edges = self.node_gru(to_nodes, nodes), self.edge_gru(to_edges, edges)
        return self.node_class(nodes).float(), self.edge_class(edges).float()

    def forward(
        self, ids: Tensor, mentions: Tensor, nouns: Tensor, copies: Tensor, distances: Tensor
    ) -> tuple[Tensor, Tensor]:
        nodes, edges = self.scores(ids, mentions, nouns, copies, distances)
        return nodes.softmax(-1), edges.softmax(-1)


class _Example(NamedTuple):
    """Inputs are made batch by batch; holding them for a whole corpus is what exhausts memory."""

    text: str
    candidates: list[Node]
    nodes: list[int]
    edges: dict[tuple[int, int], int]


class Seq2GraphTask(Task):
    outputs = ["nodes", "edges"]

    def __init__(self, data: TrainingData, settings: Settings) -> None:
        encoder, self.pieces = load_encoder(settings.encoder, settings.layers)
        priors = map_names_to_synsets(data)
        graphs = [pair.graph for pair in data.train]
        objects = vocabulary(((n.synsets, n.name) for g in graphs for n in g.nodes), _OBJECTS)
        edges = ((edge.synsets, normalise(edge.label)) for graph in graphs for edge in graph.edges)
        predicates = vocabulary(edges, _PREDICATES)
        if settings.start_from:
            start = ModelFolder(Path(settings.start_from)).read_labels(Seq2GraphLabels)
            objects, predicates = start.objects, start.predicates
        self.labels = Seq2GraphLabels(objects, predicates, priors)
        self.network = Seq2GraphNetwork(encoder, len(objects), len(predicates))
        self._objects = {synset: number for number, synset in enumerate(objects, OWN + 1)}
        self._predicates = {synset: number for number, synset in enumerate(predicates, 1)}

        texts = [pair.text for pair in data.train]
        candidates = find_candidates(texts, Senses(priors))
        names = sorted(
            {n.name for nodes in (*candidates, *(g.nodes for g in graphs)) for n in nodes}
        )
        vectors = dict(zip(names, embed(names), strict=True))
        self._examples = [
            self._example(text, nouns, graph, vectors)
            for text, nouns, graph in zip(texts, candidates, graphs, strict=True)
            if nouns
        ]
        if not self._examples:
            raise ScenebaseError("No text names an object. Train on English descriptions.")

    def _example(
        self, text: str, nouns: list[Node], graph: Graph, vectors: dict[str, Any]
    ) -> _Example:
        matched = match_names([n.name for n in nouns], [n.name for n in graph.nodes], vectors)
        nodes = [NONE] * len(nouns)
        for noun, target in matched.items():
            wanted = graph.nodes[target].synsets[:1]
            same = not wanted or wanted == nouns[noun].synsets
            nodes[noun] = OWN if same else self._objects.get(wanted[0], OWN)
        noun_of = {target: noun for noun, target in matched.items()}
        edges = {
            (noun_of[edge.subject], noun_of[edge.object]): self._predicates[synset]
            for edge in graph.edges
            for synset in edge.synsets[:1]
            if synset in self._predicates and edge.subject in noun_of and edge.object in noun_of
        }
        return _Example(text, nouns, nodes, edges)

    def _inputs(self, example: _Example) -> dict[str, Any]:
        return network_inputs(example.text, example.candidates, self.pieces)

    def batches(self, rng: random.Random) -> Sequence[list[_Example]]:
        return shuffled_batches(self._examples, rng)

    def loss(self, batch: list[_Example]) -> Tensor:
        losses = []
        for example in batch:
            wanted = np.full((len(example.nodes),) * 2, NONE)
            for pair, predicate in example.edges.items():
                wanted[pair] = predicate
            targets = {"nodes": np.array(example.nodes), "edges": wanted}
            scores = self.network.scores(*tensors(self._inputs(example), self.network))
            losses += [
                functional.cross_entropy(score.flatten(0, -2), target.flatten(), reduction="sum")
                for score, target in zip(scores, tensors(targets, self.network), strict=True)
            ]
        return torch.stack(losses).sum() / sum(len(example.nodes) for example in batch)

    def samples(self) -> list[dict[str, Any]]:
        return [self._inputs(each) for each in self._examples[:: len(self._examples) // 32 + 1]]

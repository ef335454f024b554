"""Searches with known answers, made from training pictures, for the ranker to learn from."""

import random
from collections.abc import Collection, Iterator
from copy import deepcopy
from typing import NamedTuple

from scenebase.schema import Attribute, Document, Edge, Graph, Node, Text
from scenebase.training.ranking.corpora import ByPicture, Corpora

_SYMMETRIC = ("near", "next to", "beside", "by", "with", "and")
_QUERIES = 1500
_PICTURES = 6000


class Task(NamedTuple):
    documents: list[Document]
    queries: list[tuple[str | Graph, str]]
    """Each with the key of its answer."""


def described(key: str, texts: list[str]) -> Document:
    return Document(key, texts=[Text(text, str(at)) for at, text in enumerate(texts)])


def ranking_tasks(corpora: Corpora, unseen: Collection[str], seed: int = 0) -> dict[str, Task]:
    """Answers are among the `unseen` pictures, which the word vectors were not trained on."""
    chance = random.Random(seed)
    captions = {key: chance.sample(texts, len(texts)) for key, texts in corpora.captions.items()}
    keys = sorted(captions, key=lambda key: key not in unseen)[:_PICTURES]
    asked = [key for key in keys if key in unseen]
    single = [described(key, captions[key][1:2]) for key in keys]
    return {
        "a caption finds the others": Task(
            [described(key, captions[key][1:]) for key in keys],
            [(captions[key][0], key) for key in asked],
        ),
        "captions find one": Task(
            single,
            [
                (" ".join(captions[key][2 : 3 + at % 3]), key)
                for at, key in enumerate(asked[:_QUERIES])
            ],
        ),
        "a paragraph finds phrases": _paragraph_task(corpora, unseen, chance),
        "phrases find facts": _fact_task(corpora, unseen, chance),
        "a graph finds itself among near misses": _near_misses(corpora.graphs, chance),
    }


def _paragraph_task(corpora: Corpora, unseen: Collection[str], chance: random.Random) -> Task:
    """FACTUAL has only a phrase or two for a picture, so two of its sentences join them."""
    task = Task([], [])
    for key, sentences in corpora.sentences.items():
        taken = chance.sample(sentences, min(2, len(sentences) // 3))
        if texts := taken + corpora.phrases.get(key, [])[:6]:
            task.documents.append(described(key, texts))
            if key in unseen:
                task.queries.append((" ".join(s for s in sentences if s not in taken), key))
    return task


def _fact_task(corpora: Corpora, unseen: Collection[str], chance: random.Random) -> Task:
    """Region phrases, strung into a paragraph, look for a few facts or other phrases."""
    task = Task([], [])
    rich = {key for key, phrases in corpora.phrases.items() if key in unseen and len(phrases) > 20}
    others: ByPicture = {**corpora.phrases, **corpora.facts}
    for key, facts in others.items():
        if len(facts) > 2:
            shown = chance.sample(facts, min(len(facts), chance.randint(3, 12)))
            task.documents.append(described(key, shown))
            phrases = [each for each in corpora.phrases.get(key, []) if each not in shown]
            for _ in range(4 * (key in rich)):
                chosen = chance.sample(phrases, min(len(phrases), chance.randint(2, 14)))
                task.queries.append((". ".join(p.strip(" .").capitalize() for p in chosen), key))
    return task


def _near_misses(graphs: list[Graph], chance: random.Random) -> Task:
    """A graph within a scene, beside scenes that have its words but bind or count them wrongly."""
    task = Task([], [])
    for at, graph in enumerate(chance.sample(graphs, min(len(graphs), 4 * _QUERIES))):
        if (wrong := list(altered(graph))) and len(task.queries) < _QUERIES // 2:
            task.queries.append((graph, f"drill:{at}-0"))
            for version, shown in enumerate([graph, *wrong]):
                scene = _joined([shown, *chance.sample(graphs, chance.randint(2, 4))])
                task.documents.append(Document(f"drill:{at}-{version}", graphs=[scene]))
    return task


def altered(graph: Graph) -> Iterator[Graph]:
    """The graph with two nodes' attributes swapped, an edge turned round, or one thing fewer."""
    described = [at for at, node in enumerate(graph.nodes) if node.attributes and not node.count]
    if len(described) > 1:
        changed = deepcopy(graph)
        first, second = (changed.nodes[at] for at in described[:2])
        if first.attributes != second.attributes:
            first.attributes, second.attributes = second.attributes, first.attributes
            yield changed
    if len(graph.edges) > 1 and graph.edges[0].label not in _SYMMETRIC:
        changed = deepcopy(graph)
        edge = changed.edges[0]
        edge.subject, edge.object = edge.object, edge.subject
        yield changed
    if counted := [at for at, node in enumerate(graph.nodes) if (node.count or 0) > 1]:
        changed = deepcopy(graph)
        changed.nodes[counted[0]].count = 1
        yield changed


def _joined(graphs: list[Graph]) -> Graph:
    """One scene. As in Visual Genome, things are counted but the number is not written."""
    scene = Graph()
    for graph in graphs:
        first = len(scene.nodes)
        for node in graph.nodes:
            qualities = [
                Attribute(each.name) for each in node.attributes if not each.name.isdecimal()
            ]
            scene.nodes.append(Node(node.names, attributes=qualities, count=node.count))
        scene.edges += [Edge(e.subject + first, e.label, e.object + first) for e in graph.edges]
    return scene

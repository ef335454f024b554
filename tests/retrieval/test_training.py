"""The word vectors, the table of related words and the ranker, trained on made-up pictures."""

import random
from collections import Counter

import numpy as np
import pytest

from scenebase.lexicon.word_vectors import WordVectors, shipped_vectors
from scenebase.retrieval.ranking.model import Ranker
from scenebase.schema import Document, Graph
from scenebase.schema.notation import parse_graph

pytest.importorskip("torch")

from scenebase.training.ranking import ranker, related_words, tasks, word_vectors

THINGS = ["dog", "cat", "horse", "bus", "boat", "kite", "chair", "table", "sofa", "couch"]
COLOURS = ["red", "blue", "green", "yellow"]


def test_vectors_learn_which_words_describe_one_picture():
    rng, words = np.random.default_rng(0), [*THINGS, *COLOURS]
    start = word_vectors.Start(words, rng.normal(size=(len(words), 384)).astype("f") / 20)
    pictures = [[first, second] for first, second in zip(words[::2], words[1::2], strict=True)]
    settings = word_vectors.Settings(steps=40, word_dropout=0)
    topics = word_vectors.train_vectors(start, [pictures], settings).of(words)[:, :256]
    topics /= np.linalg.norm(topics, axis=1, keepdims=True)
    assert (topics[::2] @ topics[1::2].T).argmax(axis=1).tolist() == list(range(len(pictures)))


def test_related_words_tell_synonyms_from_neighbours():
    words = [*THINGS, "puppy", "hotdog"]
    vectors = WordVectors.from_floats(["[UNK]", *words], shipped_vectors().of(["", *words]))
    table = related_words.related_words(vectors, Counter(words * 10))
    assert table["sofa"]["couch"] > 0.5 > table["dog"]["puppy"] > 0
    assert table["dog"].get("hotdog", 0) < 0.5


def test_the_ranker_learns_that_colours_and_roles_bind(tmp_path):
    chance = random.Random(0)

    def scene():
        (a, b, c), (first, second) = chance.sample(THINGS, 3), chance.sample(COLOURS, 2)
        return parse_graph(
            f"({a}, on, {b}), ({b}, by, {c}), ({a}, is, {first}), ({b}, is, {second})"
        )

    task = tasks.Task([], [])
    for number, graph in enumerate(scene() for _ in range(90)):
        task.queries.append((graph, f"s:{number}-0"))
        for version, shown in enumerate([graph, *tasks.altered(graph)]):
            task.documents.append(Document(f"s:{number}-{version}", graphs=[shown]))
    examples = ranker.examples_of(task, shipped_vectors(), lambda texts: [Graph()] * len(texts))
    ranker.fit_ranker([examples[:60]], ranker.Fitting(epochs=20)).save(tmp_path / "ranker.npz")
    fitted = Ranker(**np.load(tmp_path / "ranker.npz"))
    right = [fitted.scores(features).argmax() == answer for features, answer in examples[60:]]
    assert len(right) > 20
    assert np.mean(right) > 0.7

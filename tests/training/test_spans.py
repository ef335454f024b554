"""Graphs with spans: their file format, and training from them."""

import json
from itertools import product

import pytest

import scenebase
from scenebase import ScenebaseError, format_graph, loaders
from scenebase.loaders.formats.descriptions import graph_of
from scenebase.parsers.scene.sentences import split_sentences
from scenebase.schema import Document
from scenebase.training.scene.labelling import SpanLabeller
from scenebase.training.scene.written import write_labelled, written_descriptions
from tests.training.conftest import ANIMALS, COLOURS, PLACES


def record(number, colour, animal, place, denied):
    """ "a dog near a bed. it is not red", where "it" is the animal unless the colour is white."""
    text = f"a {animal} near a {place}. it is {'not ' * denied}{colour}"

    def span(word):
        start = text.rindex(f" {word}") + 1
        return {"start": start, "end": start + len(word)}

    return {
        "id": number,
        "text": text,
        "mentions": [span(animal), span(place), span("it")],
        "chains": [[int(colour == "white"), 2]],
        "attributes": [{"mention": 2, **span(colour), "denied": denied}],
        "relations": [{"subject": 0, "predicate": "near", "object": 1}],
    }


def write(path, records):
    path.write_text("".join(json.dumps(each) + "\n" for each in records))
    return path


def read(path):
    return [each for each in loaders.read([path]) if isinstance(each, Document)]


def test_a_chain_is_a_node_with_a_span_for_each_mention(tmp_path):
    (document,) = read(write(tmp_path / "dev.jsonl", [record(7, "red", "dog", "bed", True)]))
    (graph,) = document.graphs
    assert format_graph(graph) == "( dog , is , not red ) , ( dog , near , bed )"
    assert [(span.start, span.end) for span in graph.nodes[0].spans] == [(2, 5), (18, 20)]
    assert (document.id, graph.split) == ("7", "dev")


@pytest.mark.parametrize(
    ("change", "problem"),
    [
        ({"mentions": [{"start": 2, "end": 500}]}, "not within the text"),
        ({"chains": [[0, 9]]}, "no mention 9"),
        ({"chains": [[0, 2], [1, 2]]}, "listed twice"),
    ],
)
def test_a_bad_record_is_named(tmp_path, change, problem):
    good = record(1, "red", "dog", "bed", False)
    with pytest.raises(ScenebaseError, match=f"line 2.*{problem}"):
        read(write(tmp_path / "train.jsonl", [good, good | {"id": 2} | change]))


def test_spans_are_believed_and_not_aligned_again():
    text = "a dog near a dog"
    graph = scenebase.parse_graph("( hound , chase , puppy )")
    graph.nodes[0].spans, graph.nodes[1].spans = [scenebase.Span(13, 16)], [scenebase.Span(2, 5)]
    (example,) = SpanLabeller(split_sentences(text), graph).examples
    assert list(example.pairs) == [(4, 1)]


def test_the_written_texts_load_with_every_fact_on_words(tmp_path):
    descriptions = list(written_descriptions())
    train, dev = map(read, write_labelled(tmp_path, tmp_path))
    assert dev and len(train) == 2 * (len(descriptions) - len(dev))
    for each in descriptions:
        examples = SpanLabeller(split_sentences(each.text), graph_of(each)).examples
        linked = sum(bool(label) for example in examples for label in example.pairs.values())
        related = {(relation.subject, relation.object) for relation in each.relations}
        assert linked == len(related) + len(each.attributes), each.text


def test_coreference_and_denial_are_learnt(tmp_path, encoder, precision):
    cases = product(COLOURS, ANIMALS, PLACES, (False, True))
    file = write(tmp_path / "train.jsonl", [record(n, *case) for n, case in enumerate(cases)])
    with scenebase.open(tmp_path / "store") as library:
        library.load(file)
        options = {"encoder": encoder, "epochs": 25, "learning_rate": 3e-3}
        model = library.train("descriptions", tmp_path / "model", **options).model
    texts = ["a cow near a rock. it is not black", "a cow near a rock. it is white"]
    assert list(map(format_graph, scenebase.parse(texts, model=model))) == [
        "( cow , is , not black ) , ( cow , near , rock )",
        "( rock , is , white ) , ( cow , near , rock )",
    ]

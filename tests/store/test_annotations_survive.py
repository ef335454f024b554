"""Reloads, edits and deleting a dataset leave annotations with the words that they were made on."""

import pytest

import scenebase
from scenebase import Conflict, Document, Graph, Node, Span, Text
from tests.samples import everything, write_csv


def words_of(library, key):
    [annotation] = library.annotations(key)
    return library.document(key).text_of(annotation.graph).content


def made_on_earlier_words(library, key):
    return bool(library.annotations(key)[0].graph.earlier_texts)


def test_an_annotation_outlives_its_caption(library, tmp_path):
    file = write_csv(tmp_path / "pets.csv", ("id", "text"), (1, "a dog"))
    library.load(file)
    [text] = library.texts()
    library.annotate("pets:1", "( dog )", annotator="ann", text=text.ref)
    library.store_graph("pets:1", "( dog )", source="derived", text=text.ref)
    for words in ("a dog.", "a cat"):
        library.load(write_csv(file, ("id", "text"), (1, words)))
        assert words_of(library, "pets:1") == "a dog" and made_on_earlier_words(library, "pets:1")
        assert [graph.source for graph in library.graphs()] == ["annotations"]
    library.load(write_csv(file, ("id", "text"), (1, "a dog")))
    assert not made_on_earlier_words(library, "pets:1")

    library.delete_dataset("pets")
    library.sweep()
    assert words_of(library, "pets:1") == "a dog" and not list(library.texts())
    library.backup(tmp_path / "backup.jsonl")
    with scenebase.open(tmp_path / "restored") as restored:
        restored.restore(tmp_path / "backup.jsonl")
        assert everything(restored) == everything(library)
    library.delete_dataset("annotations")
    assert library.info()["graphs"] == 0


@pytest.fixture
def flow(library):
    for number, step in enumerate(["Boil water.", "Add rice.", "Serve."]):
        library.store_text("recipe:rice", step, dataset="book", id=str(number), kind="step")
    words = [("Boil", Span(0, 4, "book/0")), ("rice", Span(4, 8, "book/1"))]
    return Graph([Node([word], spans=[span]) for word, span in words], kind="flow")


def test_a_flow_graph_keeps_the_whole_recipe_as_it_was(library, flow):
    library.annotate("recipe:rice", flow, annotator="ann")
    library.store_text("recipe:rice", "Serve hot.", dataset="book", id="2", kind="step")
    assert not made_on_earlier_words(library, "recipe:rice")
    with library.store.write() as write:
        steps = [Text("Boil milk.", "0", "book"), Text("Add oats.", "1", "book")]
        write.put([Document("recipe:rice", texts=steps)])
    [annotation] = library.annotations("recipe:rice")
    assert annotation.graph.nodes == flow.nodes
    texts = library.document("recipe:rice").texts_as_of(annotation.graph)
    assert [text.content for text in texts] == ["Boil water.", "Add rice.", "Serve hot."]
    with library.store.write() as write:
        write.delete_graph(annotation.graph.key)
    assert library.document("recipe:rice").datasets == {"book": None}


def test_an_edit_cannot_overlook_an_annotation_that_was_made_meanwhile(library, flow):
    with pytest.raises(Conflict), library.store.write() as slow:
        slow.put([Document("recipe:rice", texts=[Text("Add oats.", "1", "book")])])
        library.annotate("recipe:rice", flow, annotator="ann")

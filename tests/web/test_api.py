"""Annotations and drawings through Python and GraphQL, on both engines."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

import scenebase
from scenebase.schema import (
    Attribute,
    Conflict,
    Edge,
    Graph,
    LinkedBox,
    Node,
    NotFound,
    ScenebaseError,
    Span,
)

KEY = "photos:1"
SAVE = """mutation ($version: String, $name: String!) {
  saveAnnotation(document: "photos:1", annotator: "first", version: $version,
                 graph: {nodes: [{names: [$name], boxes: [{x: 1, y: 2, width: 3, height: 4}]}]}) {
    version graph { key author nodes { boxes { author } } }
  }
}"""


@pytest.fixture
def gold(library):
    return library.store_graph(KEY, "( cat , on , mat )", source="photos")


def test_of_edits_made_at_once_exactly_one_is_saved(library, gold):
    def edit(name, version):
        try:
            return library.annotate(KEY, f"( {name} )", annotator="first", version=version)
        except Conflict:
            return None

    version = None
    for names in ("abc", "def"):
        with ThreadPoolExecutor(3) as pool:
            [winner] = filter(None, pool.map(edit, names, [version] * 3))
        assert library.annotations(KEY) == [winner]
        version = winner.version


def test_annotations_never_touch_what_was_loaded(library, gold):
    with pytest.raises(ScenebaseError, match="never change what was loaded"):
        library.annotate(KEY, "( dog )", annotator="first", dataset="photos")
    with pytest.raises(NotFound):
        library.annotate("photos:2", "( dog )", annotator="first")
    with pytest.raises(ScenebaseError, match="annotator's name"):
        library.annotate(KEY, "( dog )", annotator="a/b")
    for name in ("first", "second"):
        library.annotate(KEY, gold, annotator=name)
    assert [each.annotator for each in library.annotations(KEY)] == ["first", "second"]
    library.delete_dataset("annotations")
    assert library.document(KEY).graphs == [gold]


def test_graphql_saves_against_a_version_and_draws(graphql, gold):
    saved = graphql(SAVE, {"name": "cat"})["saveAnnotation"]
    assert saved["graph"]["nodes"] == [{"boxes": [{"author": "first"}]}]
    assert "was changed after this edit began" in graphql(SAVE, {"name": "dog"}, errors=True)[0]
    graphql(SAVE, {"name": "dog", "version": saved["version"]})

    query = """query ($key: String, $gold: String) {
      annotators { name count }
      drawing(key: $key, gold: $gold)
    }"""
    answer = graphql(query, {"key": saved["graph"]["key"], "gold": gold.key})
    assert answer["annotators"] == [{"name": "first", "count": 1}]
    assert "+ dog" in answer["drawing"] and "− mat" in answer["drawing"]
    assert "no graph with the key" in graphql(query, {"key": "photos:9"}, errors=True)[0]


def test_slips_are_refused(library, gold):
    text = library.store_text(KEY, "cat on mat", dataset="photos")
    words = [Node([word]) for word in text.content.split()]
    under_its_object = [Edge(2, "PMOD", 1), Edge(1, "NMOD", 0), Edge(1, "attachment", 2)]
    two_governors = [Edge(1, "attachment", 0), Edge(1, "attachment", 2)]
    for graph, reason in [
        (Graph([Node([" "])]), "Node #0 has no name"),
        (Graph([Node(["cat"], synsets=["cat.n.99"])]), "'cat.n.99', which WordNet"),
        (Graph([Node(["cat"], attributes=[Attribute("red", "red")])]), "'red', which WordNet"),
        (Graph([Node(["cat"], spans=[Span(8, 11)])]), "points at words that the text"),
        (Graph([Node(["cat"], boxes=[LinkedBox(0, 0, -1, 1)])]), "negative or infinite size"),
        (Graph(words, [Edge(0, "", 2)]), "has no label"),
        (Graph(words, under_its_object, "syntax"), "'on' cannot be governed by 'mat'"),
        (Graph(words, two_governors, "syntax"), "two governors"),
    ]:
        with pytest.raises(ScenebaseError, match=reason):
            library.annotate(KEY, graph, annotator="first", text=text.ref)
    assert library.annotations() == []


def test_an_annotation_of_earlier_words_is_edited_on_them_and_never_replaced(library):
    def annotate(graph, version=None):
        return library.annotate(KEY, graph, annotator="first", text="photos/1", version=version)

    library.store_text(KEY, "a cat", dataset="photos", id="1")
    before = annotate("( cat )")
    library.store_text(KEY, "a dog", dataset="photos", id="1")
    [earlier] = library.annotations(KEY)
    assert [text.content for text in earlier.earlier_texts] == ["a cat"]
    with pytest.raises(Conflict):
        annotate("( kitten )", before.version)

    earlier.graph.nodes[0].names = ["kitten"]
    edited = annotate(earlier.graph, library.annotations(KEY)[0].version)
    present = annotate("( dog )")
    present = annotate("( puppy )", present.version)
    assert library.annotations(KEY) == [edited, present]
    assert (edited.earlier_texts, present.earlier_texts) == (earlier.earlier_texts, [])
    assert library.annotators() == {"first": 2}

    with pytest.raises(Conflict):
        library.delete_annotation(edited.key, version=before.version)
    library.delete_dataset("photos")
    assert [a.earlier_texts[0].content for a in library.annotations(KEY)] == ["a cat", "a dog"]
    for each in (edited, present):
        library.delete_annotation(each.key)
    assert list(library.documents()) == []


def test_graphql_shows_earlier_words_and_deletes_only_annotations(library, graphql, gold):
    text = library.store_text(KEY, "a cat", dataset="photos", id="1")
    key = library.annotate(KEY, "( cat )", annotator="first", text=text.ref).key
    library.store_text(KEY, "a dog", dataset="photos", id="1")
    query = """{
      annotations(document: "photos:1") { key earlierTexts { content } graph { text { content } } }
      texts { nodes { graphs { key } } }
    }"""
    words = {"content": "a cat"}
    assert graphql(query) == {
        "annotations": [{"key": key, "earlierTexts": [words], "graph": {"text": words}}],
        "texts": {"nodes": [{"graphs": []}]},
    }
    delete = "mutation ($key: String!) { deleteAnnotation(key: $key) }"
    assert "No annotation has the key" in graphql(delete, {"key": gold.key}, errors=True)[0]
    assert graphql(delete, {"key": key}) == {"deleteAnnotation": key}
    assert library.document(KEY).graphs == [gold]


def test_the_command_line_lists_and_deletes_annotations(location, cli):
    with scenebase.open(location) as library:
        text = library.store_text(KEY, "a cat", dataset="photos", id="1")
        library.annotate(KEY, "( cat )", annotator="first", text=text.ref)
        library.delete_dataset("photos")
        [kept] = library.annotations()
    assert "made on an earlier text: a cat" in cli("annotations").stdout
    [listed] = json.loads(cli("annotations", KEY, "--json").stdout)
    assert (listed["key"], listed["version"]) == (kept.key, kept.version)
    cli("delete", "--annotation", kept.key)
    assert "There are none" in cli("annotations").stderr

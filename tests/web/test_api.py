"""Annotations and drawings through Python and GraphQL, on both engines."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from scenebase.schema import Conflict, NotFound, ScenebaseError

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

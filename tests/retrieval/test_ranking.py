import networkx as nx
import pytest

import scenebase
from scenebase.schema import Box, Document, Graph, Node, NotFound, ScenebaseError, Text
from scenebase.schema.notation import parse_graph
from tests.engines import ENGINES, fresh_store
from tests.retrieval.scenes import ids, put, put_graphs, write_captions


@pytest.fixture(scope="module", params=ENGINES)
def scenes(request, tmp_path_factory):
    """Graphs as the dataset `scenes` and captions as `photos`; tests only read it."""
    folder = tmp_path_factory.mktemp("scenes")
    with fresh_store(request.param, folder / "store") as where, scenebase.open(where) as library:
        put_graphs(library)
        library.load(write_captions(folder))
        yield library


@pytest.mark.parametrize(
    ("query", "best"),
    [
        ("a red shirt and a blue hat", "b-colours"),
        ("a blue shirt and a red hat", "a-swapped"),
        ("a dog chasing a man", "b-chase"),
        ("a man chasing a dog", "a-reversed"),
        ("animal on furniture", "cat-sofa"),
        ("two dogs", "b-two-dogs"),
        ("three dogs on a beach", "c-three-dogs"),
        ("kitten on a couch", "cat-sofa"),
    ],
)
def test_structure_decides_between_images_with_the_same_words(scenes, query, best):
    first, second = scenes.search(query, 2, dataset="scenes")
    assert first.id == best
    assert first.score > second.score


def test_what_a_query_denies_comes_last(scenes):
    hits = scenes.search("a street without cars", 50)
    assert set(ids(hits[:2])) == {"5", "b-street"}
    assert set(ids(hits[-2:])) == {"a-street-cars", "a-street-taxi"}
    assert ["no", "cars"] in hits[-1].missed
    assert ["no", "cars"] in [match.tuple for match in hits[0].matches]


def test_what_a_caption_denies_is_not_found(scenes):
    assert "5" not in ids(scenes.search("car", 50))


def test_a_hit_names_the_nodes_and_boxes_that_matched(scenes):
    [hit] = scenes.search("a black animal on furniture", 1, dataset="scenes")
    matches = {tuple(match.tuple): match for match in hit.matches}
    relation = matches["animal", "on", "furniture"]
    assert relation.found == ["cat", "on", "sofa"]
    assert [(node.index, node.graph) for node in relation.nodes] == [
        (at, hit.document.graphs[0].key) for at in (0, 1)
    ]
    assert [box.x for box in relation.boxes] == [0, 100]
    assert hit.missed == [["animal", "black"]]


def test_a_hit_names_the_words_of_a_caption(scenes):
    [hit] = scenes.search("a red shirt", 1, dataset="photos")
    [text] = hit.document.texts
    [match] = [match for match in hit.matches if match.tuple == ["shirt", "red"]]
    assert [text.content[w.start : w.end] for w in match.words] == ["shirt", "red"]
    assert {words.text for words in match.words} == {text.ref}


def test_two_query_nodes_never_take_one_node(scenes):
    asked = "(dog, on, beach), (dog:1, on, beach)"
    hits = {hit.id: hit for hit in scenes.search(graph=asked, dataset="scenes")}
    assert hits["b-two-dogs"].missed == []
    assert hits["a-one-dog"].missed == [["dog"], ["dog", "on", "beach"]]


def test_search_by_a_graph_or_a_stored_document(scenes):
    graph = scenebase.to_networkx(parse_graph("(dog, chase, man)"))
    assert isinstance(graph, nx.Graph)
    assert scenes.search(graph=graph)[0].id == "b-chase"
    alike = ids(scenes.search(like="photos:1", dataset="photos"))
    assert alike[0] == "6"
    assert "1" not in alike


def test_filters(scenes):
    assert ids(scenes.search("man with a bike", fields={"Album": "home"}))[0] == "6"
    assert set(ids(scenes.search("man, woman, soup", split="dev"))) == {"2", "4"}
    assert ids(scenes.search("man", documents=["s:b-chase"])) == ["b-chase"]
    assert ids(scenes.search("man", kind="recipe")) == []
    with pytest.raises(NotFound, match="photos"):
        scenes.search("man", dataset="fotos")


@pytest.mark.parametrize("query", ["", "  \n", "?!", "of the", "dog " * 6000, "dog \udc80"])
def test_an_unusable_query_is_refused(scenes, query):
    with pytest.raises(ScenebaseError, match="The query"):
        scenes.search(query)


def test_words_that_nothing_resembles_find_nothing(scenes):
    found = scenes.search("электровоз")
    assert (found.total, found.hits) == (0, [])


def test_pages_join_up_past_the_reranked_hits(library):
    things = ["cat", "ball", "tree", "boat", "cup"]
    graphs = {f"{n:03}": f"(dog, near, {things[n % 5]}), ({things[n % 3]})" for n in range(130)}
    put_graphs(library, graphs)
    whole = library.search("a dog near a ball", 500, explain=False)
    pages = [library.search("a dog near a ball", 30, offset=at) for at in range(0, 150, 30)]
    assert [(h.id, h.score) for page in pages for h in page] == [(h.id, h.score) for h in whole]
    assert len(set(ids(whole))) == whole.total == 130
    assert [hit.score for hit in whole] == sorted((hit.score for hit in whole), reverse=True)


def test_a_bad_run_counts_only_when_named(library, tmp_path):
    library.load(write_captions(tmp_path))
    before = [(hit.id, hit.score) for hit in library.search("a zebra on a couch")]
    library.predict("photos", parser=lambda _: "(zebra, on, couch)", run="bad")
    assert [(hit.id, hit.score) for hit in library.search("a zebra on a couch")] == before
    assert library.search("zebra", run="bad").total == 6
    assert library.search("zebra", run="bad", split="dev").total == 2


def test_datasets_of_one_image_meet_unless_one_is_named(library):
    put(library, [Document("s:1", graphs=[parse_graph("(horse, in, field)")])], "graphs")
    phrase = Text("a white fence", "1", kind="phrase", box=Box(5, 6, 7, 8))
    put(library, [Document("s:1", texts=[phrase])], "phrases")
    [hit] = library.search("a horse and a fence")
    assert [match.tuple for match in hit.matches] == [["horse"], ["fence"]]
    assert library.search("horse", dataset="phrases").total == 0
    [hit] = library.search("fence", dataset="phrases")
    assert hit.matches[0].boxes == [phrase.box]


def test_recipes_and_other_languages_are_found(library):
    flow = Graph([Node(["onion"], tag="F"), Node(["fry"], tag="Ac")], kind="flow")
    steps = [Text("Fry the onion.", "1", kind="step")]
    soup = [Text("じゃがいもを切る", "1", kind="step", language="ja")]
    put(library, [Document("r:1", texts=steps, graphs=[flow], kind="recipe")])
    put(library, [Document("r:2", texts=soup, kind="recipe")])
    assert ids(library.search("fried vegetables", kind="recipe")) == ["1"]
    assert ids(library.search("じゃがいも")) == ["2"]


def test_known_answers_are_scored(scenes, tmp_path):
    path = tmp_path / "queries.csv"
    rows = "My queries\nQuery;Answer\nsleeping dog;3\n\nman riding;photos:1\numbrella;4\n"
    path.write_text(rows.replace("\n", "\r\n"), encoding="utf-8-sig", newline="")
    scores = scenes.score_search(path, dataset="photos")
    assert scores.ranks == [1, 1, 7]
    assert scores.figures["recall_at_100"].value == pytest.approx(2 / 3)
    with pytest.raises(NotFound, match="Pair 1.*'99'"):
        scenes.score_search([("a dog", "99")])

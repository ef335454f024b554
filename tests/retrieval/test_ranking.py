from contextlib import suppress

import networkx as nx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import scenebase
from scenebase.retrieval.index.analyzer import UnusableQuery
from scenebase.schema import (
    Attribute,
    Box,
    Document,
    Edge,
    Graph,
    Node,
    NotFound,
    Picture,
    ScenebaseError,
    Source,
    Text,
)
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
    assert ["no", "cars"] in hits[0].matched
    assert [hit.is_match for hit in hits[:3]] == [True, True, False]
    assert all(0 <= hit.score <= 1 for hit in hits)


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
    [hit] = library.search("a horse. a fence")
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


def test_matches_are_told_from_the_nearest(scenes):
    found = scenes.search("a cat on a sofa", 50)
    assert (found.match_count, found.match_count_exact) == (1, True)
    assert [hit.is_match for hit in found] == [True] + [False] * (found.total - 1)
    assert all(hit.is_match != bool(hit.missed) and hit.matches + hit.related for hit in found)
    only = scenes.search("a cat on a sofa", 50, nearest=False)
    assert (ids(only), only.total) == (["cat-sofa"], 1)
    nothing = scenes.search("a purple cat flying a spaceship")
    assert nothing.match_count == 0 < len(nothing)


def test_matches_past_the_reranked_are_found_and_counted(library):
    right, wrong = "(cat, on, sofa), (cat, is, black)", "(cat, on, sofa), (cat:1, is, black)"
    put_graphs(library, {f"{n:03}": wrong if n % 3 else right for n in range(450)})
    query = "a black animal on furniture"
    whole = library.search(query, 500, explain=False)
    assert sorted(ids(hit for hit in whole if hit.is_match)) == [
        f"{n:03}" for n in range(0, 450, 3)
    ]
    assert (whole.match_count, whole.match_count_exact) == (150, True)
    first = library.search(query, 40)
    assert ids(first) == ids(whole[:40])
    assert not first.match_count_exact
    assert 100 < first.match_count < 200


def test_matches_can_be_sorted_by_a_field(scenes):
    assert ids(scenes.search("a man", sort="album", dataset="photos")) == ["6", "1"]
    assert ids(scenes.search("a man", sort="album", descending=True, dataset="photos")) == [
        "1",
        "6",
    ]


PHRASINGS = {
    "bare": "A shirtless man stands on a pier.",
    "without": "A man without a shirt paints a wall.",
    "coat": "A man in a brown coat waves.",
    "tee": "A man wearing a red t-shirt drinks tea.",
    "blue": "A man in a blue shirt talks with a woman in red.",
    "snow": "A dog runs through snow.",
    "lawn": "A dog lies on a lawn.",
    "ski": "A girl skis down a slope.",
    "bike": "A bicycle leans against a fence.",
    "crema": "An espresso with crema.",
    "cream": "A cake with cream.",
    "rescue": "A crowd watching a rescue helicopter.",
}


@pytest.fixture(scope="module")
def phrased(tmp_path_factory):
    with scenebase.open(tmp_path_factory.mktemp("phrased")) as library:
        put(library, [Document(f"p:{id}", texts=[Text(text)]) for id, text in PHRASINGS.items()])
        yield library


@pytest.mark.parametrize(
    ("query", "matching"),
    [
        ("a man in a red shirt", {"tee"}),
        ("a shirtless man", {"bare", "without"}),
        ("a man without a shirt", {"bare", "without", "coat"}),
        ("dog -snow", {"lawn"}),
        ("bycicle", {"bike"}),
        ("crema", {"crema"}),
        ("espresso with crema", {"crema"}),
        ("people watching a chopper", {"rescue"}),
        ("a running dog", {"snow"}),
        ("a photo of a dog", {"snow", "lawn"}),
        ("two dogs", set()),
    ],
)
def test_what_matches_a_phrasing(phrased, query, matching):
    assert set(ids(phrased.search(query, nearest=False))) == matching


def test_the_nearest_share_a_topic_and_say_how(phrased):
    assert ids(phrased.search("a man without a shirt"))[2] == "coat"
    found = {hit.id: hit for hit in phrased.search("winter sports", 4)}
    assert found["ski"].related[0].found == ["skis"]
    assert phrased.search("bycicles").respelt == {"bycicles": "bicycles"}


def test_a_node_is_shown_by_the_name_that_matched(library):
    graph = parse_graph("(cat, sleeping on, ground)")
    graph.nodes[1].names.append("bench")
    put(library, [Document("s:1", graphs=[graph])])
    assert library.search("a cat on a bench")[0].matches[-1].found == [
        "cat",
        "sleeping on",
        "bench",
    ]


def test_an_action_is_no_kind_of_thing(library):
    flow = Graph([Node(["rice"], tag="F"), Node(["cook"], tag="Ac")], [Edge(0, "t", 1)], "flow")
    put(library, [Document("r:1", texts=[Text("Cook the rice.")], graphs=[flow], kind="recipe")])
    assert library.search("person").match_count == library.match("(person+)").total == 0
    assert library.search("cooked rice").match_count == 1


def test_photos_are_found_by_their_file_names_and_keywords(library):
    def photo(path, **fields):
        return Document(f"p:{path}", pictures=[Picture(path=f"/photos/{path}")], fields=fields)

    named, tagged = "trips/poodle-on-beach.jpg", "IMG_0002.jpg"
    put(library, [photo(named), photo("IMG_0001.jpg"), photo(tagged, keywords=["kite", "Oslo"])])
    [hit] = library.search("a dog on a beach", nearest=False)
    assert (hit.id, hit.matches[0].words[0].content) == (named, "poodle")
    assert ids(library.search("oslo")) == [tagged]


def test_a_run_counts_for_the_bare_photos_of_its_dataset(library):
    put(library, [Document("s:1")], "bare")
    with library.store.write() as work:
        work.put_source(Source("detector", "run", dataset="bare"))
        work.put([Document("s:1", graphs=[Graph([Node(["zebra"])], source="detector")])])
    assert ids(library.search("zebra")) == ids(library.search("zebra", dataset="bare")) == ["1"]


NAMES = st.sampled_from(["dog", "Dogs", "red car", "on", "not on", "without", "two", "", "é", "?"])
ODD_NODES = st.builds(
    Node,
    st.lists(NAMES, max_size=2),
    attributes=st.lists(st.builds(Attribute, NAMES), max_size=2),
    count=st.none() | st.integers(-1, 300),
    negated=st.booleans(),
)


@st.composite
def odd_graphs(draw):
    nodes = draw(st.lists(ODD_NODES, max_size=4))
    ends = st.sampled_from(range(len(nodes)))
    return Graph(
        nodes, draw(st.lists(st.builds(Edge, ends, NAMES, ends), max_size=4)) if nodes else []
    )


@pytest.fixture(scope="module")
def emptied(tmp_path_factory):
    with scenebase.open(tmp_path_factory.mktemp("emptied")) as library:
        yield library


@settings(derandomize=True, max_examples=40, deadline=None)
@given(
    odd_graphs(), odd_graphs(), st.lists(NAMES | st.sampled_from(["no", "a", "-dog"]), max_size=5)
)
def test_any_graph_is_indexed_and_any_query_explained(emptied, stored, asked, words):
    put(emptied, [Document("s:1", graphs=[stored])])
    for query in ({"graph": asked}, {"graph": stored}, {"text": " ".join(words)}):
        with suppress(UnusableQuery):
            found = emptied.search(**query)
            for hit in found:
                assert sorted(hit.matched + hit.missed) == sorted(found.tuples)
                assert hit.is_match or hit.missed
            if found.pattern:
                emptied.match(found.pattern)


def test_a_verb_meets_a_participle_that_is_a_word_of_its_own(library):
    put_graphs(library, {"1": "(man, working on, sign)", "2": "(man, works on, sign)"})
    assert library.search("a man working on a sign").match_count == 2

import json

import pytest

from scenebase.schema import Document, Graph, LinkedBox, Node, ScenebaseError, Text
from scenebase.schema.fields import Range
from tests.retrieval.scenes import ids, put, put_graphs, write_captions

SEARCH = """query($first: Int!, $after: String) {
  search(text: "a man wearing a red hat", first: $first, after: $after) {
    totalCount parsed { notation } pageInfo { endCursor }
    nodes {
      key missed document { id graphs { nodeCount } }
      matches { tuple found boxes { x } words { content } nodes { name index } }
    }
  }
}"""
MATCH = """query($first: Int!) {
  match(pattern: "(?a, ?how, ?b)", first: $first, facetSize: 1) {
    totalCount documentCount facets { name values { value count } }
    nodes { document { id } labels { name value } bindings { name node { name boxes { x } } } }
  }
}"""
SYNSETS = """query($first: Int!) {
  synsets(inUse: true, first: $first) { totalCount nodes { id count examples { id } } }
}"""


def put_pets(library):
    pets = [["dog.n.01", "dog.n.01", "cat.n.01"], ["dog.n.01"], ["sofa.n.01"]]
    graphs = [Graph([Node([id[:-5]], synsets=[id]) for id in ids]) for ids in pets]
    put(library, [Document(f"p:{n}", graphs=[graph]) for n, graph in enumerate(graphs)], "pets")


def test_synsets_by_word_or_description(library):
    put_pets(library)
    assert library.synsets("puppies")[0].id == "puppy.n.01"
    described = library.synsets("a vehicle with two wheels that you pedal", pos="n", k=3)
    assert "bicycle.n.01" in [synset.id for synset in described]
    assert {synset.pos for synset in library.synsets("red", pos="a")} <= {"a", "s"}
    dog, *others = library.synsets("puppy", in_use=True)
    assert (dog.id, dog.count, dog.examples) == ("dog.n.01", 3, ["p:0", "p:1"])
    assert "canine.n.02" in dog.hypernyms
    assert len(others) == 2
    library.delete_documents("p:0")
    assert [(s.id, s.count) for s in library.synsets(in_use=True)] == [
        ("dog.n.01", 1),
        ("sofa.n.01", 1),
    ]
    with pytest.raises(ScenebaseError, match="empty"):
        library.synsets(" ")


def test_graphql_search_pages_and_explains(library, graphql):
    put_graphs(library)
    page = graphql(SEARCH, {"first": 1})["search"]
    [hit] = page["nodes"]
    assert (hit["key"], hit["missed"]) == ("s:a-swapped", [])
    [red] = [match for match in hit["matches"] if match["tuple"] == ["hat", "red"]]
    assert (red["nodes"], red["boxes"]) == ([{"name": "hat", "index": 2}], [{"x": 200}])
    assert "( hat , is , red )" in page["parsed"]["notation"]
    [second] = graphql(SEARCH, {"first": 1, "after": page["pageInfo"]["endCursor"]})["search"][
        "nodes"
    ]
    assert (second["key"], second["missed"]) == ("s:b-colours", [["hat", "red"]])
    assert "empty" in graphql('{ search(text: "") { totalCount } }', errors=True)[0]


def test_graphql_match_and_synsets(library, graphql):
    put_graphs(library, {"1": "(cat, on, sofa), (dog, on, sofa)"})
    put_pets(library)
    found = graphql(MATCH, {"first": 1})["match"]
    assert (found["totalCount"], found["documentCount"]) == (2, 1)
    assert {"name": "?b", "values": [{"value": "sofa", "count": 2}]} in found["facets"]
    assert found["nodes"][0]["labels"] == [{"name": "?how", "value": "on"}]
    assert graphql(SYNSETS, {"first": 1})["synsets"] == {
        "totalCount": 3,
        "nodes": [{"id": "dog.n.01", "count": 4, "examples": [{"id": id} for id in "011"]}],
    }


def test_database_queries_do_not_grow_with_the_page(library, graphql, monkeypatch):
    put_graphs(library)
    put_pets(library)
    library.prepare_search()
    reads, read = [], library.store.engine.select
    monkeypatch.setattr(
        library.store.engine, "select", lambda *a, **k: reads.append(1) or read(*a, **k)
    )
    for query in (SEARCH, MATCH, SYNSETS):
        counts = []
        for first in (1, 10):
            reads.clear()
            graphql(query, {"first": first})
            counts.append(len(reads))
        assert counts[0] == counts[1] > 0


def test_command_line(cli, tmp_path):
    cli("load", write_captions(tmp_path))
    shown = cli("search", "a man in a green shirt riding a bike", "-k", 1).stdout
    assert "1. photos:1" in shown
    assert "+ (man, ride, bike)" in shown
    assert "- (shirt, green)" in shown
    output = cli("search", "--input", "-", "--json", "-k", 1, input="soup\n\n???\nrain\n").stdout
    lines = [json.loads(line) for line in output.splitlines()]
    assert [(line["query"], [hit["id"] for hit in line["hits"]]) for line in lines] == [
        ("soup", ["4"]),
        ("???", []),
        ("rain", ["2"]),
    ]
    filtered = json.loads(cli("search", "bike", "--field", "album=home", "--json").stdout)
    assert filtered["hits"][0]["key"] == "photos:6"
    answers = tmp_path / "answers.jsonl"
    answers.write_text('{"query": "soup", "answer": 4}\n')
    assert "recall@1 " in cli("search", "--answers", answers).stdout
    assert json.loads(cli("match", "(man, ?does, bike)", "--json").stdout)["total"] == 2
    assert "repair" in cli("match", "(man, ?does, bike)").stdout
    assert "used once, in photos:3" in cli("synsets", "puppy").stdout
    assert "empty" in cli("search", "", fails=True).stderr


def test_synsets_need_no_store(cli):
    assert json.loads(cli("synsets", "puppy", "--json").stdout)["synsets"][0]["id"] == "puppy.n.01"


def test_the_interfaces_agree_on_matches_filters_and_order(location, tmp_path, request):
    path = tmp_path / "photos.csv"
    years = [("a", 2015, "x"), ("b", 2016, "y;z"), ("c", 2017, "y;z"), ("d", 2018, "y;z")]
    rows = "".join(f"{id},A dog runs.,{year},{album}\n" for id, year, album in years)
    path.write_text(f"id,text,year,album\n{rows}e,A cat sleeps.,2017,y;z\n")
    cli = request.getfixturevalue("cli")
    cli("load", path)
    where = ["year=2015", "year=2017..2018", "album=y;z"]
    options = [part for each in where for part in ("--field", each)]
    printed = json.loads(
        cli("search", "dog", *options, "--sort", "year", "--descending", "--json").stdout
    )
    assert [hit["id"] for hit in printed["hits"]] == ["d", "c"]
    assert json.loads(cli("match", "(dog)", *options, "--json").stdout)["total"] == 2
    assert "Nothing matches; nearest:" in cli("search", "a purple dog").stdout
    shown = cli("search", "a dog without a hat")
    assert "4 matches for (dog) (no, hat)" in shown.stderr

    library, graphql = map(request.getfixturevalue, ("library", "graphql"))
    fields = {"year": [2015, Range(2017, 2018)], "album": "y;z"}
    assert ids(library.search("dog", fields=fields, sort="year", descending=True)) == ["d", "c"]
    query = """query($where: [String!]) {
      search(text: "dog", filter: {where: $where}, sort: "year", descending: true) {
        matchCount nodes { id isMatch } } }"""
    assert graphql(query, {"where": where})["search"] == {
        "matchCount": printed["match_count"],
        "nodes": [{"id": id, "isMatch": True} for id in "dc"],
    }


def test_the_interfaces_agree_on_negation(library, graphql):
    texts = {
        "off": "The dog is not on the sofa.",
        "on": "The dog is on the sofa.",
        "sign": "A do not enter sign.",
        "bare": "A man without a hat.",
    }
    put(library, [Document(f"s:{id}", texts=[Text(text)]) for id, text in texts.items()])
    library.predict("scenes", run="parsed")

    def searched(text, **filters):
        return sorted(ids(library.search(text, nearest=False, **filters)))

    for filters in ({}, {"run": "parsed"}):
        assert searched("sofa", **filters) == ["off", "on"]
        assert searched("a dog on a sofa", **filters) == ["on"]
        assert searched("a dog that is not on the sofa", **filters) == ["off"]
        assert searched("sign", **filters) == searched("a do not enter sign") == ["sign"]
        assert searched("hat", **filters) == []
        assert [match.id for match in library.match("(dog, ?, sofa)", **filters)] == ["on"]
        assert library.match("(hat)", **filters).total == 0
    listed = graphql("""{ nodes(name: "hat") { totalCount } edges { totalCount } }""")
    assert listed["nodes"]["totalCount"] == 0
    assert listed["edges"]["totalCount"] == library.match("(?, ?, ?)", run="parsed").total


ANCHORS = """query($key: String!) {
  graph(key: $key) { nodes { anchors { boxes { x } lender words { text content } } } }
  parse(text: "two cats") { nodes { anchors(text: "s:1#scenes/1") { boxes { x } } } }
}"""


def test_a_node_borrows_the_same_boxes_in_a_hit_and_in_its_graph(library, graphql):
    boxes = Graph(
        [Node([name], boxes=[LinkedBox(x, 0, 9, 9)]) for x, name in enumerate(["cat", "mat"])]
    )
    put(library, [Document("s:1", graphs=[boxes])], "boxes")
    said = Graph([Node(["cats"]), Node(["sun"])], text="scenes/1")
    put(library, [Document("s:1", texts=[Text("Two Cats in the sun", "1")], graphs=[said])])
    [stored] = library.graphs("scenes")
    answer = graphql(ANCHORS, {"key": stored.key})
    cats, sun = (node["anchors"] for node in answer["graph"]["nodes"])
    words = [{"text": "scenes/1", "content": "Cats"}]
    assert cats == {"boxes": [{"x": 0}], "lender": "boxes", "words": words}
    assert (sun["boxes"], sun["lender"]) == ([], None)
    assert answer["parse"]["nodes"] == [{"anchors": {"boxes": [{"x": 0}]}}]
    assert [box.x for box in library.search("cat", dataset="scenes")[0].matches[0].boxes] == [0]

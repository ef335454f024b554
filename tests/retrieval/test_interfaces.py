import json

import pytest

from scenebase.schema import Document, Graph, Node, ScenebaseError
from tests.retrieval.scenes import put, put_graphs, write_captions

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
        "nodes": [{"id": "dog.n.01", "count": 3, "examples": [{"id": "0"}, {"id": "1"}]}],
    }


def test_database_queries_do_not_grow_with_the_page(library, graphql, monkeypatch):
    put_graphs(library)
    put_pets(library)
    library.prepare_search()
    reads, read = [], library.store.engine.read
    monkeypatch.setattr(
        library.store.engine, "read", lambda *a, **k: reads.append(1) or read(*a, **k)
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

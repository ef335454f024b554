import time

import pytest

from tests.samples import PHOTOS, write_scene_graphs

NESTED = """query($first: Int!) {
  documents(first: $first) { totalCount nodes { key pictures { src }
    texts { content graphs { notation } }
    graphs { text { content } document { key } nodes { name boxes { x } }
      edges { subject { name } } }
  } }
  nodes(first: $first, name: "man") { nodes { graph { document { texts { content } } } } }
  graphs(first: $first) { nodes { text { document { graphs { key } } } } }
}"""


@pytest.fixture
def loaded(library, tmp_path):
    library.load(*PHOTOS, dataset="examples")
    library.load(write_scene_graphs(tmp_path / "graphs.json", 40))
    return library


def pages(graphql, field, arguments, wanted):
    query = f"""query($after: String) {{ page: {field}(first: 17, after: $after {arguments}) {{
      totalCount edges {{ node {{ {wanted} }} }} pageInfo {{ hasNextPage endCursor }} }} }}"""
    items, info = [], {"hasNextPage": True, "endCursor": None}
    while info["hasNextPage"]:
        page = graphql(query, {"after": info["endCursor"]})["page"]
        items += [edge["node"] for edge in page["edges"]]
        info = page["pageInfo"]
    assert len(items) == page["totalCount"]
    return items


def test_paging_gives_each_item_once(loaded, graphql):
    assert pages(graphql, "documents", "", "key") == [{"key": d.key} for d in loaded.documents()]
    assert pages(graphql, "graphs", "", "key") == [{"key": g.key} for g in loaded.graphs()]
    home = pages(graphql, "texts", 'filter: {fields: [{name: "album", value: "home"}]}', "content")
    assert len(home) == 5
    graphs = list(loaded.graphs("examples"))
    nodes = pages(graphql, "nodes", 'filter: {dataset: "examples"}', "index graph { key }")
    assert sorted((node["graph"]["key"], node["index"]) for node in nodes) == sorted(
        (graph.key, index) for graph in graphs for index in range(len(graph.nodes))
    )
    near = pages(graphql, "edges", 'label: "near"', "label")
    assert (
        len(near) == sum(e.label.lower() == "near" for g in loaded.graphs() for e in g.edges) > 17
    )


def test_an_edit_between_pages_repeats_and_skips_nothing(loaded, graphql):
    query = """query($a: String) {
      documents(first: 3, after: $a) { nodes { key } pageInfo { endCursor } } }"""
    expected = [{"key": document.key} for document in loaded.documents()][:6]
    first = graphql(query)["documents"]
    loaded.store_text(expected[0]["key"], "new", dataset="other")
    loaded.store_text(expected[4]["key"], "new", dataset="other")
    second = graphql(query, {"a": first["pageInfo"]["endCursor"]})["documents"]
    assert first["nodes"] + second["nodes"] == expected


def test_the_number_of_database_queries_does_not_grow_with_the_page(loaded, graphql):
    def queries(first):
        loaded.store.snapshot()
        before = loaded.store.engine.queries
        graphql(NESTED, {"first": first})
        return loaded.store.engine.queries - before

    assert 0 < queries(45) <= queries(2) < 30


def test_a_text_and_its_graph_are_stored_and_read_back(graphql):
    words = "'}) DETACH DELETE n // <b>\u0000😀"
    text = graphql(
        'mutation($w: String!) { storeText(document: "my:1", dataset: "d", content: $w) { ref } }',
        {"w": words},
    )["storeText"]
    graph = {
        "nodes": [
            {"names": [words], "boxes": [{"x": 1, "y": 2, "width": 3, "height": 4}]},
            {"names": ["b"]},
        ],
        "edges": [{"subject": 0, "label": "on", "object": 1}],
    }
    store = """mutation($g: GraphInput, $t: String) {
      storeGraph(document: "my:1", source: "d", graph: $g, text: $t) { key } }"""
    graphql(store, {"g": graph, "t": text["ref"]})
    query = """query($w: String) { edges(subject: $w) {
      nodes { subject { boxes { height } } graph { text { content } } } } }"""
    assert graphql(query, {"w": words})["edges"]["nodes"] == [
        {"subject": {"boxes": [{"height": 4}]}, "graph": {"text": {"content": words}}}
    ]
    graph["edges"][0]["object"] = 2
    assert "positions from 0" in graphql(store, {"g": graph}, errors=True)[0]


def test_a_run_is_started_watched_scored_and_deleted(loaded, graphql):
    job = graphql('mutation { startRun(name: "r", dataset: "examples") { id } }')["startRun"]
    for _ in range(1200):
        state = graphql("query($id: String!) { job(id: $id) { state done total error } }", job)[
            "job"
        ]
        if state["state"] not in ("queued", "running"):
            break
        time.sleep(0.05)
    assert state == {"state": "done", "done": 12, "total": 12, "error": None}
    answer = graphql('{ runs { nodes { name parser counts { graphs } } } score(run: "r") { f1 } }')
    assert answer["runs"]["nodes"] == [{"name": "r", "parser": "scene", "counts": {"graphs": 12}}]
    assert answer["score"]["f1"] == pytest.approx(loaded.score("r").f1)
    assert graphql('mutation { deleteRun(name: "r") }') == {"deleteRun": 12}
    assert graphql("{ runs { totalCount } }") == {"runs": {"totalCount": 0}}


def test_mistakes_are_explained(loaded, graphql):
    assert (
        "The store has: examples"
        in graphql('{ texts(filter: {dataset: "x"}) { totalCount } }', errors=True)[0]
    )
    assert "not a cursor" in graphql('{ texts(after: "é") { totalCount } }', errors=True)[0]
    assert (
        "no parser" in graphql('{ parse(text: "a", parser: "../x") { notation } }', errors=True)[0]
    )

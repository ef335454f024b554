"""The property graph shows the current data and nothing else, and Cypher only reads it."""

import json
import re
from collections import Counter
from pathlib import Path

import pytest

import scenebase
from scenebase import Attribute, Document, Edge, Graph, Node, ScenebaseError, Text
from scenebase.schema import LinkedBox
from scenebase.store import EdgeFilter, Filter, NodeFilter, elements
from scenebase.store.graph import ladybug, neo4j, schema
from tests.samples import EXAMPLES, write_scene_graphs
from tests.store.rows import in_graph

MANUAL = (Path(__file__).parents[2] / "docs" / "cypher.md").read_text()


def values(library, query, **parameters):
    return sorted(tuple(row.values()) for row in library.cypher(query, **parameters))


def test_the_manual_lists_the_schema():
    for table in (*schema.NODE_TABLES, *schema.LINK_TABLES):
        row = re.search(rf"^\| `{table.label}` \|.*", MANUAL, re.MULTILINE)[0]
        names = set(getattr(table, "properties", table.types)) - {"revision", "fields"}
        assert "the same" in row or names <= set(re.findall(r"`(\w+)`", row))


def test_the_cookbook(location, cli):
    cli("load", EXAMPLES)
    cli("predict", "--dataset", "examples", "--run", "parsed")
    queries = re.findall(r"```cypher\n(.*?)```", MANUAL, re.DOTALL)
    with scenebase.open(location) as library:
        animals, beside, together, relation, paths, fields = map(library.cypher, queries)
        documents = {document.key: document for document in library.documents()}
    captions = {text.content for text in documents["examples:cat"].texts}
    assert {row["t.content"] for row in animals if row["n.name"] == "cat"} == captions

    def names(graphs):
        return {node.name for graph in graphs for node in graph.nodes if not node.negated}

    assert len(beside) > 2
    for row in beside:
        graphs = documents[row["document"]].graphs
        assert set(row["gold"]) == names(g for g in graphs if g.source == "examples")
        assert set(row["predicted"]) == names(g for g in graphs if g.source == "parsed")
    scenes = [names([g]) for d in documents.values() if d.kind == "image" for g in d.graphs]
    pairs = Counter((a, b) for scene in scenes for a in scene for b in scene if a < b)
    expected = sorted(pairs.items(), key=lambda item: (-item[1], item[0]))[:10]
    assert [((row["one"], row["other"]), row["graphs"]) for row in together] == expected
    assert relation and all("saucer" in row["caption"] for row in relation)
    flows = {g.key: g for d in documents.values() for g in d.graphs if g.kind == "flow"}
    assert max(len(row["path"]) for row in paths) > 2
    for row in paths:
        assert row["path"][-1] == [n.name for n in flows[row["graph"]].nodes if n.tag == "Ac"][-1]
    assert len(fields) == 2 and all(row["pixels"] > 10_000 for row in fields)
    assert json.loads(cli("cypher", queries[-1], "--json").stdout) == fields
    by_key = "MATCH (d:SbDocument {key: $key}) RETURN d.album AS album"
    assert cli("cypher", by_key, "-p", "key=examples:cat").stdout.split() == ["album", "home"]


def test_every_property_and_what_is_negated(library, monkeypatch):
    plate = Node(
        ["Plate", "dish"],
        synsets=["plate.n.04", "made_up.n.01", "plate.n.04"],
        attributes=[Attribute("White")],
        boxes=[LinkedBox(1, 2.5, 30, 40), LinkedBox(0, 0, 1, 1)],
        count=2,
        score=0.5,
    )
    nodes = [plate, Node(["banana"], synsets=["banana.n.02"], negated=True), Node(["table"])]
    edges = [
        Edge(0, "with", 1),
        Edge(0, "not on", 2),
        Edge(2, "Near", 0, score=1),
        Edge(1, "on", 2),
    ]
    library.store_text("a:1", "A plate with no bananas", dataset="mine", id="1")
    library.store_graph("a:1", Graph(nodes, edges), source="mine", text="mine/1")
    fields = {"Shot On": "2024-05-01", "key": 7, "_id": 1.5, "tags": ["a", 1], "seen": True}
    library.set_fields("a:1", fields)

    [row] = library.cypher(
        "MATCH (d:SbDocument)-[:HAS_TEXT]->(t)<-[:DESCRIBES]-(g)-[:HAS_NODE]->(n)<-[e:SbEdge]-() "
        "RETURN d, t.content AS words, g.source AS source, n, e"
    )
    del row["d"]["revision"], row["n"]["id"], row["e"]["id"]
    assert row == {
        "d": {"key": "a:1", "kind": "image", "datasets": ["mine"], "shot_on": "2024-05-01"}
        | {"field_key": 7, "field__id": 1.5, "tags": ["a", "1"], "seen": True},
        "words": "A plate with no bananas",
        "source": "mine",
        "n": {"name": "plate", "synset": "plate.n.04", "attributes": ["white"], "count": 2}
        | {"score": 0.5, "x": 1, "y": 2.5, "width": 30, "height": 40},
        "e": {"label": "near", "score": 1},
    }
    assert values(library, "MATCH (n:SbNode) RETURN n.name") == [("plate",), ("table",)]
    assert values(library, "MATCH (:SbGraph)-[:HAS_ABSENT]->(n) RETURN n.name") == [("banana",)]
    assert values(library, "MATCH (s)-[e:SbDenied]->(o) RETURN s.name, e.label, o.name") == [
        ("banana", "on", "table"),
        ("plate", "not on", "table"),
        ("plate", "with", "banana"),
    ]
    senses = "MATCH (:SbNode)-[:SENSE]->(s) RETURN s.id"
    assert values(library, senses) == [("made_up.n.01",), ("plate.n.04",)]

    counted = {
        NodeFilter(): 2,
        NodeFilter("banana"): 0,
        NodeFilter("banana", negated=True): 1,
        EdgeFilter(): 1,
        EdgeFilter("on"): 0,
        EdgeFilter("not on"): 1,
        EdgeFilter(subject="plate"): 0,
        EdgeFilter(negated=True): 3,
    }
    for searched_directly in (1, 0):
        monkeypatch.setattr(elements, "MOST_SEARCHED_DIRECTLY", searched_directly)
        for wanted, count in counted.items():
            assert library.snapshot().count_elements(wanted, Filter()) == count
            assert len(library.snapshot().page_elements(wanted, Filter(), 0, 9)) == count

    # Changes in place, of a field's type too, and synsets that go with their last use.
    library.set_fields("a:1", {"shot on": None, "album": "home"})
    library.store_graph(
        "a:1", Graph([Node(["dog"], synsets=["dog.n.01"])]), source="mine", text="mine/1"
    )
    [[document]] = values(library, "MATCH (d:SbDocument)-[:HAS_TEXT]->()<-[:DESCRIBES]-() RETURN d")
    assert document["album"] == "home" and "shot_on" not in document
    above = {"dog.n.01", *scenebase.lexicon.wordnet.ancestors("dog.n.01")}
    assert {row[0] for row in values(library, "MATCH (s:SbSynset) RETURN s.id")} == above
    library.set_fields("a:1", {"seen": "twice"})
    assert values(library, "MATCH (d:SbDocument) RETURN d.seen") == [("twice",)]
    library.delete_dataset("mine")
    assert not any(in_graph(library, f"(:{table.label})") for table in schema.NODE_TABLES)


def test_a_load_in_several_steps_shows_only_what_is_committed(library, tmp_path, monkeypatch):
    monkeypatch.setattr(ladybug, "BULK_DOCUMENTS", 50)
    monkeypatch.setattr(neo4j, "DOCUMENTS_IN_A_STEP", 70)
    monkeypatch.setattr(neo4j, "_STEP_SIZE", 400)
    engine = library.store.engine
    engine.batch_size = 300
    for seed in range(2):
        library.load(write_scene_graphs(tmp_path / "graphs.json", 150, seed))
        assert engine.graph.commit() == library.snapshot().commit
    with pytest.raises(KeyError), library.store.write() as write:
        write.put([Document("vg:1", texts=[Text("never", "1", "visual-genome")])])
        write.delete_documents(["vg:2"])
        write.view()
        assert in_graph(library, "(:SbText)") == 0
        raise KeyError
    stored = [
        (graph.document, graph.nodes[edge.subject].name, edge.label.lower())
        for graph in library.graphs()
        for edge in graph.edges
    ]
    edges = (
        "MATCH (d)-[:HAS_GRAPH]->()-[:HAS_NODE]->(s)-[e:SbEdge]->() RETURN d.key, s.name, e.label"
    )
    assert values(library, edges) == sorted(stored)
    assert in_graph(library, "(:SbNode)") == library.info()["nodes"]


def test_a_query_only_reads_the_graph(library, tmp_path):
    library.store_text("a:1", "DELETE me; LOAD FROM // here", dataset="mine")
    file, made = tmp_path / "own.csv", tmp_path / "made.csv"
    file.write_text("a,b\n1,2\n")
    for query in [
        "CREATE (:SbDocument {key: 'a:2'})",
        "match (t:SbText) /* first */ detach delete t",
        "MATCH (t:SbText) SET t.content = 'x' RETURN t",
        "RETURN 1; MATCH (t:SbText) DETACH DELETE t",
        "EXPLAIN DROP TABLE SbText",
        f"LOAD FROM '{file}' RETURN *",
        f"WITH 1 AS one LOAD/**/CSV FROM '{file.as_uri()}' AS row RETURN row",
        f"UNWIND [1] AS one WITH one LIMIT 1LOAD FROM '{file}' RETURN *",
        f"CALL read_csv_serial('{file}') RETURN *",
        f"COPY (MATCH (t:SbText) RETURN t.content) TO '{made}'",
        f"EXPORT DATABASE '{made}'",
        "LOAD EXTENSION json",
        "RETURN some.plugin.date.run('x')",
        r"RETURN 'a\u0027'",
    ]:
        with pytest.raises(ScenebaseError, match="read-only"):
            library.cypher(query)
    assert not made.exists()
    harmless = "MATCH (t:SbText) WHERE t.content = 'DELETE me; LOAD FROM // here' // set\n"
    assert library.cypher(harmless + "RETURN {load: $set} AS m, 'SbText' AS s;", set=1) == [
        {"m": {"load": 1}, "s": "SbText"}
    ]
    with pytest.raises(ScenebaseError, match="The query failed"):
        library.cypher("MATCH (n RETURN n")
    # The database refuses too.
    with pytest.raises(ScenebaseError, match="read"):
        library.store.engine.graph.query("MATCH (t:SbText) DETACH DELETE t", {})
    assert in_graph(library, "(:SbText)") == 1

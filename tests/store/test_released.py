"""Stores that releases wrote must open whole in every later release.

Each folder in `released/` has the same content three times: an embedded store, the rows of a Neo4j
store, and a dump. None may ever be written again. After raising `FORMAT`, add a folder with
`python -m tests.store.test_released`, which needs SCENEBASE_TEST_NEO4J.
"""

import base64
import json
import shutil
import tarfile
import tempfile
from pathlib import Path

import msgspec
import pytest

import scenebase
from scenebase import Document, Picture, loaders
from scenebase.schema import Lookup, Source
from scenebase.store import EdgeFilter, Filter, state
from scenebase.store.engines.neo4j import Neo4jEngine
from scenebase.store.graph.schema import LINK_TABLES
from tests.engines import LABELS, fresh_store
from tests.samples import EXAMPLES, everything
from tests.store.rows import in_graph

RELEASED = Path(__file__).parent / "released"


def put_into_neo4j(url, rows):
    def create(transaction):
        made = []
        for label, nodes in rows["nodes"].items():
            for node in nodes:
                node.update({"body": base64.b64decode(node["body"])} if "body" in node else {})
            create = f"UNWIND $nodes AS node CREATE (n:{label}) SET n = node RETURN elementId(n)"
            made += [row[0] for row in transaction.run(create, nodes=nodes)]
        # Format 1 names the ends of its edges by their ids, and later ones by their positions.
        if edges := rows.get("edges"):
            ids = dict(transaction.run("MATCH (n:SbNode) RETURN n.id, elementId(n)"))
            links = {"SbEdge": [[ids[start], ids[end], own] for start, end, own in edges]}
        else:
            links = {
                kind: [[made[start], made[end], own] for start, end, own in some]
                for kind, some in rows["links"].items()
            }
        for kind, some in links.items():
            transaction.run(
                "UNWIND $links AS link MATCH (s) WHERE elementId(s) = link[0] "
                f"MATCH (o) WHERE elementId(o) = link[1] "
                f"CREATE (s)-[e:{kind}]->(o) SET e = link[2]",
                links=some,
            )

    engine = Neo4jEngine(url)
    engine.create_indexes()
    engine.write(create)
    engine.close()


def put_released(folder, location):
    if "://" in str(location):
        put_into_neo4j(location, json.loads((folder / "neo4j.json").read_text()))
    else:
        shutil.unpack_archive(folder / "embedded.tar.xz", location, filter="data")


@pytest.mark.parametrize("folder", sorted(RELEASED.iterdir()), ids=lambda folder: folder.name)
def test_a_released_store_opens_whole_and_can_be_changed(location, folder, tmp_path):
    put_released(folder, location)
    with scenebase.open(location) as library, scenebase.open(tmp_path / "dumped") as dumped:
        dumped.restore(folder / "dump.jsonl")
        assert everything(library) == everything(dumped)
        assert library.info() == dumped.info()
        assert library.document("examples:cat").fields == {"album": "home"}
        assert len(list(library.documents(fields={"album": "home"}))) == 2
        snapshot = library.store.snapshot()
        assert snapshot.count_elements(EdgeFilter("on", object="saucer"), Filter()) == 3
        assert snapshot.lookup("examples", "splits").entries == {"web:1": "dev"}
        assert (
            in_graph(library, "(:SbDocument)-[:HAS_GRAPH]->()-[:HAS_NODE]->()")
            == dumped.info()["nodes"]
        )
        assert in_graph(library, "(:SbNode)") == dumped.info()["nodes"]
        assert in_graph(library, "(:SbDocument)") == dumped.info()["documents"]
        library.delete_run("guess")
        library.sweep()
        assert library.info()["datasets"] == dumped.info()["datasets"]


def fill(library):
    """Every kind of record, some hidden rows, and no path of the machine."""
    documents = [each for each in loaders.read(EXAMPLES) if isinstance(each, Document)]
    with library.store.write() as write:
        for document in documents:
            document.pictures = [
                msgspec.structs.replace(picture, path=f"/pictures/{Path(picture.path).name}")
                for picture in document.pictures
            ]
            for name in document.datasets:
                write.put_source(Source(name))
        write.put(documents)
        write.put([Document("web:1", {"examples": "dev"}, [Picture(url="https://example.org/1")])])
        write.put_lookup(Lookup("examples", "splits", {"web:1": "dev"}))
    library.predict("examples", run="guess", parser=lambda text: "( thing , is , 2 )")
    library.delete_documents("examples:rocket")


def write_released(folder):
    folder.mkdir(parents=True)
    with tempfile.TemporaryDirectory() as store:
        with scenebase.open(store) as library:
            fill(library)
            library.cypher("RETURN 1")
            library.backup(folder / "dump.jsonl")
        with tarfile.open(folder / "embedded.tar.xz", "w:xz") as archive:
            for name in ("records.sqlite", "graph.lbug", "last-commit"):
                archive.add(Path(store, name), name)
    with fresh_store("neo4j", None) as url, scenebase.open(url) as library:
        fill(library)
        read = library.store.engine.read
        nodes, at = {}, {}
        for label in LABELS:
            for element, own in read(f"MATCH (n:{label}) RETURN elementId(n), properties(n)"):
                at[element] = len(at)
                nodes.setdefault(label, []).append(own)
        links = {}
        for kind in dict.fromkeys(table.label for table in LINK_TABLES):
            found = read(
                f"MATCH (s)-[e:{kind}]->(o) RETURN elementId(s), elementId(o), properties(e)"
            )
            links[kind] = [[at[start], at[end], own] for start, end, own in found if start in at]
    (folder / "neo4j.json").write_bytes(msgspec.json.encode({"nodes": nodes, "links": links}))


if __name__ == "__main__":
    write_released(RELEASED / f"format-{state.FORMAT}")

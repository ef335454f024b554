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
from scenebase.store.tables import NODE_TABLES
from tests.engines import fresh_store
from tests.samples import EXAMPLES, everything

RELEASED = Path(__file__).parent / "released"


def put_into_neo4j(url, rows):
    def create(transaction):
        for label, nodes in rows["nodes"].items():
            for node in nodes:
                node.update({"body": base64.b64decode(node["body"])} if "body" in node else {})
            transaction.run(f"UNWIND $nodes AS node CREATE (n:{label}) SET n = node", nodes=nodes)
        transaction.run(
            "UNWIND $edges AS edge MATCH (s:SbNode {id: edge[0]}), (o:SbNode {id: edge[1]}) "
            "CREATE (s)-[e:SbEdge]->(o) SET e = edge[2]",
            edges=rows["edges"],
        )

    engine = Neo4jEngine(url)
    engine.create_tables()
    engine.transact(create)
    engine.close()


@pytest.mark.parametrize("folder", sorted(RELEASED.iterdir()), ids=lambda folder: folder.name)
def test_a_released_store_opens_whole_and_can_be_changed(location, folder, tmp_path):
    if "://" in location:
        put_into_neo4j(location, json.loads((folder / "neo4j.json").read_text()))
    else:
        shutil.unpack_archive(folder / "embedded.tar.xz", location, filter="data")
    with scenebase.open(location) as library, scenebase.open(tmp_path / "dumped") as dumped:
        dumped.restore(folder / "dump.jsonl")
        assert everything(library) == everything(dumped)
        assert library.info() == dumped.info()
        assert library.document("examples:cat").fields == {"album": "home"}
        assert len(list(library.documents(fields={"album": "home"}))) == 2
        snapshot = library.store.snapshot()
        assert snapshot.count_elements(EdgeFilter("on", object="saucer"), Filter()) == 3
        assert snapshot.lookup("examples", "splits").entries == {"web:1": "dev"}
        library.delete_run("guess")
        library.sweep()
        assert library.info()["datasets"] == dumped.info()["datasets"]


def fill(library):
    """Every kind of record, some hidden rows, and no path of the machine."""
    documents = [each for each in loaders.read(EXAMPLES) if isinstance(each, Document)]
    with library.store.write() as work:
        for document in documents:
            document.pictures = [
                msgspec.structs.replace(picture, path=f"/pictures/{Path(picture.path).name}")
                for picture in document.pictures
            ]
            for name in document.datasets:
                work.put_source(Source(name))
        work.put(documents)
        work.put([Document("web:1", {"examples": "dev"}, [Picture(url="https://example.org/1")])])
        work.put_lookup(Lookup("examples", "splits", {"web:1": "dev"}))
    library.predict("examples", run="guess", parser=lambda text: "( thing , is , 2 )")
    library.delete_documents("examples:rocket")


def write_released(folder):
    folder.mkdir(parents=True)
    with tempfile.TemporaryDirectory() as store:
        with scenebase.open(store) as library:
            fill(library)
            library.backup(folder / "dump.jsonl")
        with tarfile.open(folder / "embedded.tar.xz", "w:xz") as archive:
            for name in ("graph.lbug", "bodies.sqlite"):
                archive.add(Path(store, name), name)
    with fresh_store("neo4j", None) as url, scenebase.open(url) as library:
        fill(library)
        read = library.store.engine.read
        nodes = {
            table.label: [row[0] for row in read(f"MATCH (n:{table.label}) RETURN properties(n)")]
            for table in NODE_TABLES
        }
        edges = read("MATCH (s:SbNode)-[e]->(o) RETURN s.id, o.id, properties(e)")
    (folder / "neo4j.json").write_bytes(msgspec.json.encode({"nodes": nodes, "edges": edges}))


if __name__ == "__main__":
    write_released(RELEASED / f"format-{state.FORMAT}")

"""What people write without scenebase: JSON into NetworkX, and batched MERGE into Neo4j."""

import gc
import json
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import neo4j
import networkx

_IMAGES_IN_A_BATCH = 500

_MERGE_OBJECTS = """UNWIND $images AS image MERGE (i:PlainImage {id: image.image_id})
WITH image UNWIND image.objects AS o MERGE (n:PlainObject {id: o.object_id})
SET n.image = image.image_id, n.names = o.names, n.synsets = o.synsets,
    n.attributes = o.attributes, n.x = o.x, n.y = o.y, n.w = o.w, n.h = o.h"""
_MERGE_RELATIONSHIPS = """UNWIND $images AS image UNWIND image.relationships AS r
MATCH (s:PlainObject {id: r.subject_id}) MATCH (o:PlainObject {id: r.object_id})
MERGE (s)-[e:PLAIN {id: r.relationship_id}]->(o)
SET e.predicate = r.predicate, e.synsets = r.synsets"""


def into_networkx(corpus: Path) -> dict[int, networkx.MultiDiGraph]:
    with (corpus / "scene_graphs.json").open() as file:
        records = json.load(file)
    graphs = {}
    for record in records:
        graph = graphs[record["image_id"]] = networkx.MultiDiGraph()
        for node in record["objects"]:
            graph.add_node(node["object_id"], **node)
        for edge in record["relationships"]:
            graph.add_edge(edge["subject_id"], edge["object_id"], **edge)
    return graphs


@contextmanager
def plain_driver(url: str) -> Iterator[neo4j.Driver]:
    """A driver, with the indexes that the plain model needs; its nodes are removed afterwards."""
    auth = os.environ.get("NEO4J_USERNAME", "neo4j"), os.environ["NEO4J_PASSWORD"]
    with neo4j.GraphDatabase.driver(url, auth=auth, notifications_min_severity="OFF") as driver:
        for label in ("PlainImage", "PlainObject"):
            driver.execute_query(
                f"CREATE CONSTRAINT IF NOT EXISTS FOR (n:{label}) REQUIRE n.id IS UNIQUE"
            )
        driver.execute_query("CREATE INDEX IF NOT EXISTS FOR (n:PlainObject) ON n.image")
        try:
            yield driver
        finally:
            with driver.session() as session:
                session.run(
                    "MATCH (n:PlainImage|PlainObject) CALL (n) { DETACH DELETE n } IN TRANSACTIONS"
                ).consume()


def into_neo4j(corpus: Path, driver: neo4j.Driver) -> None:
    with (corpus / "scene_graphs.json").open() as file:
        records = json.load(file)
    for start in range(0, len(records), _IMAGES_IN_A_BATCH):
        for query in (_MERGE_OBJECTS, _MERGE_RELATIONSHIPS):
            driver.execute_query(query, images=records[start : start + _IMAGES_IN_A_BATCH])


if __name__ == "__main__":
    if sys.argv[2:] == ["--no-collector"]:
        gc.disable()
    kept = into_networkx(Path(sys.argv[1]))
    os._exit(0)  # Freeing the graphs is no part of loading them.

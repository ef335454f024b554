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

# The property graph of docs/cypher.md, with a constraint on every key that is merged on.
_KEYS = {"Document": "key", "Picture": "key", "Graph": "key", "Object": "id", "Synset": "id"}
_MERGE_SYNSETS = """UNWIND $synsets AS synset MERGE (s:PlainSynset {id: synset.id})
SET s.lemmas = synset.lemmas, s.gloss = synset.gloss
WITH s, synset UNWIND synset.hypernyms AS above MERGE (h:PlainSynset {id: above})
MERGE (s)-[:HYPERNYM]->(h)"""
_MERGE_DOCUMENTS = """UNWIND $images AS image MERGE (d:PlainDocument {key: image.image_id})
SET d.kind = 'image', d.coco_id = image.coco_id, d.flickr_id = image.flickr_id
MERGE (p:PlainPicture {key: image.image_id})
SET p.url = image.url, p.width = image.width, p.height = image.height
MERGE (d)-[:HAS_PICTURE]->(p)
MERGE (g:PlainGraph {key: image.image_id}) SET g.kind = 'scene', g.source = 'visual-genome'
MERGE (d)-[:HAS_GRAPH]->(g)"""
_MERGE_OBJECTS = """UNWIND $images AS image MATCH (g:PlainGraph {key: image.image_id})
UNWIND image.objects AS o MERGE (n:PlainObject {id: o.object_id})
SET n.name = o.names[0], n.synset = o.synsets[0], n.attributes = coalesce(o.attributes, []),
    n.x = toFloat(o.x), n.y = toFloat(o.y), n.width = toFloat(o.w), n.height = toFloat(o.h)
MERGE (g)-[:HAS_NODE]->(n)
WITH n, o UNWIND o.synsets AS synset MATCH (s:PlainSynset {id: synset}) MERGE (n)-[:SENSE]->(s)"""
_MERGE_RELATIONSHIPS = """UNWIND $images AS image UNWIND image.relationships AS r
MATCH (s:PlainObject {id: r.subject_id}) MATCH (o:PlainObject {id: r.object_id})
MERGE (s)-[e:PLAIN {id: r.relationship_id}]->(o)
SET e.label = toLower(r.predicate), e.synset = r.synsets[0]"""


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
        for label, key in _KEYS.items():
            driver.execute_query(
                f"CREATE CONSTRAINT IF NOT EXISTS FOR (n:Plain{label}) REQUIRE n.{key} IS UNIQUE"
            )
        driver.execute_query("CREATE INDEX IF NOT EXISTS FOR (n:PlainObject) ON n.name")
        driver.execute_query("CALL db.awaitIndexes()")
        try:
            yield driver
        finally:
            with driver.session() as session:
                for label in _KEYS:
                    delete = (
                        f"MATCH (n:Plain{label}) CALL (n) {{ DETACH DELETE n }} IN TRANSACTIONS"
                    )
                    session.run(delete).consume()


def into_neo4j(corpus: Path, driver: neo4j.Driver) -> None:
    from scenebase.lexicon import wordnet

    records = json.loads((corpus / "scene_graphs.json").read_bytes())
    used = {synset for record in records for o in record["objects"] for synset in o["synsets"]}
    above = {each for synset in used for each in (synset, *wordnet.ancestors(synset))}
    synsets = [
        {"id": s.id, "lemmas": list(s.lemmas), "gloss": s.gloss, "hypernyms": list(s.hypernyms)}
        for s in map(wordnet.describe, above)
    ]
    driver.execute_query(_MERGE_SYNSETS, synsets=synsets)
    images = json.loads((corpus / "image_data.json").read_bytes())
    for start in range(0, len(records), _IMAGES_IN_A_BATCH):
        some = slice(start, start + _IMAGES_IN_A_BATCH)
        driver.execute_query(_MERGE_DOCUMENTS, images=images[some])
        for query, items in ((_MERGE_OBJECTS, "objects"), (_MERGE_RELATIONSHIPS, "relationships")):
            sent = [{"image_id": each["image_id"], items: each[items]} for each in records[some]]
            driver.execute_query(query, images=sent)


if __name__ == "__main__":
    if sys.argv[2:] == ["--no-collector"]:
        gc.disable()
    kept = into_networkx(Path(sys.argv[1]))
    os._exit(0)  # Freeing the graphs is no part of loading them.

"""Empty stores for tests. Neo4j is the server at SCENEBASE_TEST_NEO4J, which CI must provide."""

import os
import tempfile
from contextlib import contextmanager
from itertools import count
from pathlib import Path

import filelock
import pytest

from scenebase.store.engines.neo4j import Neo4jEngine
from scenebase.store.graph.schema import NODE_TABLES
from scenebase.store.tables import ALL_TABLES

# With those that only format 1 has.
LABELS = [table.label for table in (*NODE_TABLES, *ALL_TABLES)]
LABELS += ["SbState", "SbSource", "SbLookup", "SbChange", "SbCommit"]
NEO4J = os.environ.get("SCENEBASE_TEST_NEO4J")

needs_neo4j = pytest.mark.skipif(
    not NEO4J and not os.environ.get("CI"), reason="SCENEBASE_TEST_NEO4J is not set"
)
ENGINES = ["embedded", pytest.param("neo4j", marks=needs_neo4j)]


@contextmanager
def fresh_store(engine, folder):
    if engine == "embedded":
        yield str(folder)
        return
    assert NEO4J, "set SCENEBASE_TEST_NEO4J to a bolt:// URL"
    with _free_prefix() as prefix:
        url = f"{NEO4J}?prefix={prefix}"
        wipe(url)
        yield url


def wipe(url):
    engine = Neo4jEngine(url)
    labelled = " OR ".join(f"n:{label}" for label in LABELS)
    delete = f"MATCH (n) WHERE {labelled} WITH n LIMIT 50000 DETACH DELETE n RETURN count(*)"
    while engine.write(lambda transaction: transaction.run(delete))[0][0] == 50000:
        pass
    engine.close()


@contextmanager
def _free_prefix():
    """Tests that run at once get different labels. Reusing a few keeps Neo4j's plans warm."""
    for number in count():
        lock = filelock.FileLock(Path(tempfile.gettempdir(), f"scenebase-test-{number}.lock"))
        try:
            lock.acquire(blocking=False)
        except filelock.Timeout:
            continue
        try:
            yield f"ScenebaseTest{number}"
        finally:
            lock.release()
        return

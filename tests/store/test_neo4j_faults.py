"""Neo4j's replies are lost, or it stops answering."""

from contextlib import closing

import pytest

import scenebase
from scenebase import Document, ScenebaseError, Text
from scenebase.store.graph.neo4j import Neo4jGraph
from scenebase.store.tables import TEXTS
from scenebase.support.deadline import Deadline, within
from tests.engines import fresh_store, needs_neo4j
from tests.store.faults import Relay
from tests.store.rows import rows_held

pytestmark = needs_neo4j


@pytest.fixture
def relay():
    with fresh_store("neo4j", None) as url, closing(Relay(url)) as started:
        yield started


def nodes(library, label):
    """As another program sees them, with nothing done beforehand."""
    return library.store.engine.read(f"MATCH (n:{label}) RETURN count(*)")[0][0]


def test_a_commit_whose_reply_is_lost_counts_once(relay):
    with scenebase.open(relay.url) as library:
        relay.replies_to_lose = 1
        library.store_text("a:1", "small", dataset="mine")
        assert relay.replies_to_lose == 0
        with library.store.write() as write:
            write.put([Document("a:2", texts=[Text("in a batch", "1", "mine")])])
            relay.replies_to_lose = 1
            write.view()
            relay.replies_to_lose += 1
        assert relay.replies_to_lose == 0
        assert library.snapshot().commit == 2
        assert library.info()["texts"] == rows_held(library, TEXTS) == nodes(library, "SbText") == 2


@pytest.mark.parametrize("mode", ["down", "silent"])
def test_calls_end_by_their_deadline_and_work_again_afterwards(relay, mode):
    # A call that kept no deadline would wait for the relay, and so for ever.
    with scenebase.open(relay.url) as library:
        library.store_text("a:1", "kept", dataset="mine")
        relay.mode = mode
        for call in (library.info, lambda: library.store_text("a:2", "lost", dataset="mine")):
            with pytest.raises(ScenebaseError), within(Deadline(0.3)):
                call()
        relay.mode = "up"
        with within(Deadline(300)):
            library.store_text("a:3", "later", dataset="mine")
            assert [text.content for text in library.texts()] == ["kept", "later"]


def test_the_next_process_finishes_the_graph_of_one_that_was_killed(relay, monkeypatch):
    with scenebase.open(relay.url) as library, monkeypatch.context() as killed:
        killed.setattr(Neo4jGraph, "after_write", lambda *_: None)
        with library.store.write() as write:
            write.put([Document("a:1", texts=[Text("committed", "1", "mine")])])
            write.view()
        assert nodes(library, "SbText") == 0
    with scenebase.open(relay.url) as library:
        assert nodes(library, "SbText") == 1

"""Snapshots, conflicts, the log and the sweeper."""

import threading
import time

import pytest

import scenebase
from scenebase import Conflict, Document, ScenebaseError, Text, parse_graph
from scenebase.store import state, sweeper
from scenebase.store.tables import CHANGES, GRAPHS, TEXTS
from tests.samples import everything, write_scene_graphs
from tests.store.rows import in_graph, rows_held


def caption(key, words, id="1"):
    return Document(key, texts=[Text(words, id, "mine")])


def contents(snapshot):
    return {text.document: text.content for text in snapshot.texts()}


@pytest.fixture
def store(library):
    library.store_text("a:1", "first", dataset="mine", id="1")
    return library.store


@pytest.fixture
def no_grace(monkeypatch):
    monkeypatch.setattr(sweeper, "GRACE_SECONDS", 0)


def test_a_write_is_hidden_until_it_commits(store):
    with store.write() as write:
        write.put([caption("a:1", "edited"), caption("a:2", "new")])
        assert contents(write.view()) == {"a:1": "edited", "a:2": "new"}
        before = store.snapshot()
        assert contents(before) == {"a:1": "first"}
    assert contents(store.snapshot()) == {"a:1": "edited", "a:2": "new"}
    assert store.snapshot().commit == before.commit + 1
    assert contents(before) == {"a:1": "first"}


def test_the_sweeper_spares_readers_and_live_writes(library, store, no_grace):
    before = store.snapshot()
    library.store_text("a:1", "second", dataset="mine", id="1")
    with store.write() as write:
        write.put([caption("a:2", "hidden")])
        write.view()
        assert library.sweep() == 0
    assert contents(before) == {"a:1": "first"}
    del before
    assert library.sweep() == 1
    assert contents(store.snapshot()) == {"a:1": "second", "a:2": "hidden"}


def test_a_write_whose_lease_ran_out_cannot_commit(library, store, monkeypatch):
    with pytest.raises(Conflict), store.write() as write:
        write.put([caption("a:1", "late"), caption("a:2", "late")])
        write.view()
        monkeypatch.setattr(state, "LEASE_SECONDS", -1)
        library.sweep()
    assert contents(store.snapshot()) == {"a:1": "first"}
    assert rows_held(library, TEXTS) == 1


@pytest.mark.parametrize("key", ["a:1", "a:new"])
@pytest.mark.parametrize("flushed", [False, True])
def test_of_two_writes_to_one_record_only_one_commits(library, store, key, flushed):
    with pytest.raises(Conflict, match="try again"), store.write() as slow:
        slow.put([caption(key, "slow"), caption("a:other", "slow")])
        if flushed:
            slow.view()
        library.store_text(key, "quick", dataset="mine", id="1")
    assert contents(store.snapshot()) == {"a:1": "first", key: "quick"}


def test_writes_to_different_records_both_commit(library, store):
    with store.write() as slow:
        slow.put([caption("a:1", "slow", id="2")])
        library.store_text("a:1", "quick", dataset="mine", id="3")
    assert {text.content for text in library.texts()} == {"first", "slow", "quick"}


def test_a_graph_cannot_land_on_words_that_were_edited_meanwhile(library, store):
    graph = parse_graph("( first )")
    graph.source, graph.text = "mine", "mine/1"
    with pytest.raises(Conflict), store.write() as slow:
        slow.put([Document("a:1", graphs=[graph])])
        library.store_text("a:1", "other words", dataset="mine", id="1")
    assert not list(library.graphs())


def test_the_log_names_changed_documents_until_it_is_trimmed(library, store, monkeypatch):
    start = store.snapshot().commit
    library.store_text("a:2", "two", dataset="mine")
    library.store_text("a:2", "two", dataset="mine")
    library.delete_documents("a:1")
    snapshot = store.snapshot()
    assert snapshot.commit == start + 2
    assert snapshot.changed_since(start) == {"a:1", "a:2"}
    assert snapshot.changed_since(start + 1) == {"a:1"}
    assert snapshot.changed_since(snapshot.commit + 1) is None
    monkeypatch.setattr(sweeper, "LOGGED_COMMITS", 1)
    monkeypatch.setattr(sweeper, "_COMMITS_AT_ONCE", 1)
    library.sweep()
    assert store.snapshot().changed_since(start) is None
    assert store.snapshot().changed_since(start + 1) == {"a:1"}
    assert rows_held(library, CHANGES) == 1


def test_a_shared_read_of_the_state_is_never_older_than_its_request(store):
    def write(key):
        with store.write() as work:
            work.put([caption(key, "a dog")])

    arrived = time.monotonic()
    write("a:1")
    first, reads = store.snapshot(), store.engine.queries
    assert store.snapshot(arrived).commit == first.commit and store.engine.queries == reads
    write("a:2")
    assert store.snapshot(time.monotonic()).commit == first.commit + 1
    assert store.snapshot(arrived).commit == first.commit + 1


def test_readers_see_whole_commits_while_others_write_and_sweep(library, store, no_grace):
    keys = ["a:1", "a:2", "a:3"]
    with store.write() as write:
        write.put(caption(key, "start") for key in keys)
    seen, stop = [], threading.Event()

    def read():
        while not stop.wait(0.005):
            seen.append(list(contents(store.snapshot()).values()))

    reader = threading.Thread(target=read)
    reader.start()
    try:
        for number in range(12):
            with store.write() as write:
                for key in keys:
                    write.put([caption(key, str(number))])
                    write.flush()
            library.sweep()
        assert reader.is_alive()
    finally:
        stop.set()
        reader.join()
    assert seen and all(len(words) == 3 and len(set(words)) == 1 for words in seen)


def test_two_replicas_load_and_sweep_at_once(library, location, tmp_path, no_grace):
    def replica(name, first):
        with scenebase.open(location) as own:
            own.store.engine.batch_size = 500
            for seed in range(2):
                file = write_scene_graphs(tmp_path / name / "graphs.json", 150, seed, first)
                own.load(file, dataset=name)
                own.sweep()

    threads = [threading.Thread(target=replica, args=job) for job in [("x", 1), ("y", 1000)]]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert in_graph(library, "(:SbNode)") == library.info()["nodes"]
    with scenebase.open(tmp_path / "alone") as alone:
        for name in "xy":
            alone.load(tmp_path / name / "graphs.json", dataset=name)
        assert everything(library) == everything(alone)
    library.sweep()
    assert rows_held(library, GRAPHS) == library.info()["graphs"]


def test_a_store_of_a_later_format_is_refused_untouched(location):
    with scenebase.open(location) as library:
        library.store_text("a:1", "kept", dataset="mine")
        state.update(library.store.engine, lambda _, now: setattr(now, "format", state.FORMAT + 1))
        written = state.current(library.store.engine)
    with pytest.raises(ScenebaseError, match="Upgrade scenebase"):
        scenebase.open(location)
    with pytest.MonkeyPatch.context() as later_release:
        later_release.setattr(state, "FORMAT", state.FORMAT + 1)
        with scenebase.open(location) as library:
            assert state.current(library.store.engine) == written
            assert [text.content for text in library.texts()] == ["kept"]

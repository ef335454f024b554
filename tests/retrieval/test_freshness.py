import random
import shutil
import sqlite3
import threading
import zlib
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

import scenebase
from scenebase.library.api import Library
from scenebase.parsers import load_parser
from scenebase.retrieval.index import index as indexing
from scenebase.retrieval.index import manager, sweeping
from scenebase.retrieval.index.index import Index
from scenebase.retrieval.index.rows import RowWriter
from scenebase.retrieval.index.segments import Segment
from scenebase.store import Snapshot, sweeper
from tests.retrieval.scenes import CAPTIONS, ids, put_graphs, write_captions

THINGS = ["dog", "cat", "sofa", "ball", "tree", "kite"]


def restarted(library):
    """A library on the same store that remembers nothing, as another process would be."""
    return Library(library.store)


def answers(library):
    hits = library.search("an animal near a ball", 200, explain=False)
    return [(hit.key, round(hit.score, 2)) for hit in hits], library.match("(?a, ?p, ?b)", 20)


def random_facts(chance):
    return "({}, near, {})".format(*chance.sample(THINGS, 2))


@pytest.fixture
def builds(monkeypatch):
    """Grows by one with each index that is built from nothing."""
    calls, empty = [], Index.empty
    monkeypatch.setattr(Index, "empty", lambda vectors: calls.append(1) or empty(vectors))
    return calls


def test_an_empty_store_finds_nothing(library):
    assert library.search("a dog").total == library.match("(dog)").total == 0


def test_writes_and_deletes_show_without_a_rebuild(library, builds):
    chance = random.Random(0)
    put_graphs(library, {str(n): random_facts(chance) for n in range(80)})
    answers(library)
    library.store_text("s:new", "a giraffe drinking", dataset="scenes")
    assert (
        ids(library.search("giraffe", 1)) == ids(restarted(library).search("giraffe", 1)) == ["new"]
    )
    library.delete_documents("s:new")
    assert "new" not in ids(library.search("giraffe", 200))
    for n in chance.sample(range(80), 9):
        if n % 3:
            library.store_graph(f"s:{n}", random_facts(chance), source="scenes")
        else:
            library.delete_documents(f"s:{n}")
        replayed = answers(library)
    assert answers(restarted(library)) == replayed
    assert len(builds) == 1
    shutil.rmtree(library.store.cache)
    assert answers(restarted(library)) == replayed
    assert len(builds) == 2


def test_only_edited_captions_are_parsed_again(library, tmp_path, monkeypatch):
    library.load(write_captions(tmp_path))
    library.match("(man)")
    parser, parsed = load_parser(), []
    parse = parser.parse
    monkeypatch.setattr(parser, "parse", lambda texts: parsed.extend(texts) or parse(texts))
    library.load(write_captions(tmp_path, [("1", "A zebra.", "trip", "train"), *CAPTIONS[1:]]))
    assert [match.id for match in restarted(library).match("(zebra)").matches] == ["1"]
    assert parsed == ["A zebra."]
    assert library.match("(shirt)").total == 0


@pytest.mark.parametrize("name", ["index/manifest", "index/" + "?" * 32, "parses.sqlite"])
@pytest.mark.parametrize("damage", ["cut", "scrambled"])
def test_a_damaged_file_never_answers(library, tmp_path, name, damage):
    library.load(write_captions(tmp_path))
    expected = restarted(library).search("a man riding a bike")
    [path] = (library.store.cache / "search").glob(name)
    content = bytearray(path.read_bytes())
    if damage == "cut":
        del content[len(content) // 2 :]
    else:
        content[500::97] = bytes(byte ^ 1 for byte in content[500::97])
    path.write_bytes(content)
    assert restarted(library).search("a man riding a bike") == expected


def test_the_index_of_another_store_is_rebuilt(library, tmp_path):
    put_graphs(library, {"mine": "(dog)"})
    with scenebase.open(tmp_path / "other") as other:
        put_graphs(other, {"theirs": "(dog)"})
        other.prepare_search()
        shutil.copytree(other.store.cache / "search", library.store.cache / "search")
    assert ids(library.search("dog")) == ["mine"]


def test_another_model_or_a_gap_in_the_log_rebuilds(library, builds, monkeypatch):
    put_graphs(library)
    library.prepare_search()
    monkeypatch.setattr(load_parser(), "signature", "another")
    later = restarted(library)
    later.prepare_search()
    assert len(builds) == 2
    library.store_graph("s:new", "(zebra)", source="scenes")
    monkeypatch.setattr(Snapshot, "changed_since", lambda *_, **__: None)
    assert ids(later.search("zebra", 1)) == ["new"]
    assert len(builds) == 3


def test_each_writer_sees_its_own_write_while_others_search(library):
    put_graphs(library)

    def write_and_find(n):
        library.store_graph(f"s:{n}", f"(gadget{n}, on, sofa)", source="scenes")
        return library.search(graph=f"(gadget{n})")[0].matches[0].found

    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(write_and_find, range(6))) == [[f"gadget{n}"] for n in range(6)]


def test_segments_answer_as_one_index_does(library, monkeypatch):
    chance = random.Random(1)
    put_graphs(library, {f"{n:02}": random_facts(chance) for n in range(70)})
    whole = answers(library), library.synsets(in_use=True)
    shutil.rmtree(library.store.cache)
    monkeypatch.setattr(indexing, "_ROWS_AT_ONCE", 8)
    monkeypatch.setattr(indexing, "MAX_ROWS", 16)
    monkeypatch.setattr(manager, "_MOST_UNSAVED", 3)
    cut = restarted(library)
    assert (answers(cut), cut.synsets(in_use=True)) == whole
    assert len(list((library.store.cache / "search/index").iterdir())) > 3
    for n in range(12):
        library.store_graph(f"s:{n:02}", random_facts(chance), source="scenes")
        assert answers(cut) == answers(library)
    assert answers(restarted(library)) == answers(library)


def test_large_segments_are_merged_only_to_be_saved(library, monkeypatch):
    monkeypatch.setattr(indexing, "_MOST_IN_MEMORY", 4)
    monkeypatch.setattr(manager, "_MOST_UNSAVED", 10)
    monkeypatch.setattr(manager, "_MOST_REPLAYED", 5)
    put_graphs(library, {f"old{n}": "(dog, near, ball)" for n in range(12)})
    folder = library.store.cache / "search/index"
    for n in range(40):
        library.store_graph(f"s:{n}", "(zebra)", source="scenes")
        finder = library.finder()
        assert finder.search("zebra").match_count == n + 1
        segments = [part.segment for part in finder._view.collection.index.parts]
        assert all(len(each) <= 4 or (folder / each.name).exists() for each in segments)
        assert len(segments) <= 6


@pytest.mark.parametrize("replacing", [False, True])
def test_the_saved_index_outlasts_the_commit_log(library, monkeypatch, builds, replacing):
    monkeypatch.setattr(sweeper, "LOGGED_COMMITS", 6)
    monkeypatch.setattr(sweeper, "_COMMITS_AT_ONCE", 1)
    monkeypatch.setattr(sweeping, "_MOST_BEHIND", 2)
    monkeypatch.setattr(manager, "_MOST_UNSAVED", 2)
    monkeypatch.setattr(manager, "_MOST_REPLAYED", 1)
    put_graphs(library, {"first": "(dog, near, ball)"})
    for n in range(16):
        library.store_graph("s:0" if replacing else f"s:{n}", f"(zebra, is, {n})", source="scenes")
        library.search("zebra")
        library.sweep(10)
    library.delete_documents("s:first")
    library.sweep(10)
    assert restarted(library).search("zebra").match_count == (1 if replacing else 16)
    assert len(builds) == 1


def test_a_write_indexes_only_what_it_changed(library, monkeypatch):
    put_graphs(library, {str(n): "(dog, near, ball)" for n in range(300)})
    library.prepare_search()
    copied, merged = [], Segment.merged
    monkeypatch.setattr(
        Segment, "merged", lambda parts: copied.append(sum(p.size for p in parts)) or merged(parts)
    )
    for n in range(10):
        library.store_graph(f"s:{n}", "(zebra)", source="scenes")
        assert library.search("zebra").match_count == n + 1
    assert max(copied) == 10


def test_a_new_run_indexes_no_earlier_run(library, tmp_path, monkeypatch):
    library.load(write_captions(tmp_path))
    graphs, add = [], RowWriter.add
    monkeypatch.setattr(RowWriter, "add", lambda *given: graphs.extend(given[2]) or add(*given))
    for run in "abc":
        library.predict("photos", parser=lambda _: "(zebra)", run=run)
        graphs.clear()
        assert library.search("zebra", run=run).match_count == len(CAPTIONS)
        assert library.search("zebra").match_count == 0
        assert {graph.source for graph in graphs} == {run, "(parsed)"}


def cached_bytes(library):
    found = b"".join(path.read_bytes() for path in library.store.cache.rglob("*") if path.is_file())
    with closing(sqlite3.connect(library.store.cache / "search/parses.sqlite")) as parses:
        packed = parses.execute("SELECT graph FROM parses").fetchall()
    return found + b"".join(zlib.decompress(graph) for (graph,) in packed)


@pytest.mark.parametrize("searched_since", [False, True])
def test_a_sweep_erases_the_words_of_deleted_texts(library, tmp_path, builds, searched_since):
    secrets = [("7", "A harpsichord by a window.", "", ""), ("8", "A tiny wombat.", "", "")]
    library.load(write_captions(tmp_path, [*CAPTIONS, *secrets]))
    library.predict("photos", parser=lambda text: "(wombat)" * ("wombat" in text), run="guess")
    assert library.search("wombat").match_count == library.search("wombat", run="guess").total == 1
    assert b"harpsichord" in cached_bytes(library)
    library.delete_documents("photos:7")
    library.load(write_captions(tmp_path, [*CAPTIONS, ("8", "A tiny kite.", "", "")]))
    if searched_since:
        library.prepare_search()
    library._sweep_search()
    assert not any(word in cached_bytes(library) for word in (b"harpsichord", b"wombat"))
    for reader in (library, restarted(library)):
        assert ids(reader.search("a kite", nearest=False)) == ["8"]
        assert ids(reader.search("a man riding a bike", nearest=False)) == ["1"]
        assert reader.search("harpsichord").match_count == 0
    assert len(builds) == 2


def test_a_search_does_not_wait_out_a_long_build(library, client, monkeypatch):
    put_graphs(library)
    started, may_finish, empty = threading.Event(), threading.Event(), Index.empty

    def slowly(vectors):
        started.set()
        may_finish.wait()
        return empty(vectors)

    monkeypatch.setattr(Index, "empty", slowly)
    monkeypatch.setattr(manager, "_PATIENCE", 0)
    search = {"query": '{ search(text: "a cat") { matchCount } }'}
    with ThreadPoolExecutor(1) as pool:
        pool.submit(library.prepare_search)
        started.wait()
        try:
            refused = client.post("/graphql", json=search).json()
            others = client.post("/graphql", json={"query": "{ info { documents } }"}).json()
        finally:
            may_finish.set()
    assert refused["errors"][0]["extensions"]["code"] == "NOT_READY"
    assert others == {"data": {"info": {"documents": 13}}}
    assert client.post("/graphql", json=search).json()["data"]["search"] == {"matchCount": 2}

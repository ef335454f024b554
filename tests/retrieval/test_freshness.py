import random
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

import scenebase
from scenebase.library.api import Library
from scenebase.parsers import load_parser
from scenebase.retrieval.index.index import Index
from scenebase.store import Snapshot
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


@pytest.mark.parametrize("name", ["search.npz", "parses.sqlite"])
@pytest.mark.parametrize("damage", ["cut", "scrambled"])
def test_a_damaged_file_never_answers(library, tmp_path, name, damage):
    library.load(write_captions(tmp_path))
    expected = library.search("a man riding a bike")
    path = library.store.cache / name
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
        shutil.copy(other.store.cache / "search.npz", library.store.cache)
    assert ids(library.search("dog")) == ["mine"]


def test_another_model_or_a_gap_in_the_log_rebuilds(library, builds, monkeypatch):
    put_graphs(library)
    library.prepare_search()
    monkeypatch.setattr(load_parser(), "signature", "another")
    later = restarted(library)
    later.prepare_search()
    assert len(builds) == 2
    library.store_graph("s:new", "(zebra)", source="scenes")
    monkeypatch.setattr(Snapshot, "changed_since", lambda *_: None)
    assert ids(later.search("zebra", 1)) == ["new"]
    assert len(builds) == 3


def test_each_writer_sees_its_own_write_while_others_search(library):
    put_graphs(library)

    def write_and_find(n):
        library.store_graph(f"s:{n}", f"(gadget{n}, on, sofa)", source="scenes")
        return library.search(graph=f"(gadget{n})")[0].matches[0].found

    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(write_and_find, range(6))) == [[f"gadget{n}"] for n in range(6)]

"""What happens to an embedded store's folder: damage, copies, and limits of the machine."""

import json
import os
import resource
import shutil

import pytest

import scenebase
from scenebase import ScenebaseError
from tests import processes
from tests.samples import PHOTOS, everything
from tests.store.faults import run_python, without_write_access
from tests.store.rows import in_graph

UNCLOSED = """
import os, sys, scenebase
library = scenebase.open(sys.argv[1])
for number in range(10):
    library.store_text(f"note:{number}", "a note", dataset="notes")
os._exit(0)
"""


@pytest.fixture
def log(tmp_path):
    assert run_python(UNCLOSED, tmp_path).returncode == 0
    return tmp_path / "records.sqlite-wal"


def test_a_torn_tail_of_the_log_is_dropped(tmp_path, log):
    log.write_bytes(log.read_bytes() + log.read_bytes()[-9000:-4000])
    with scenebase.open(tmp_path) as library:
        assert library.info()["texts"] == 10


def test_a_damaged_log_is_kept_and_refused_until_the_loss_is_accepted(tmp_path, log):
    damaged = bytearray(log.read_bytes())
    damaged[len(damaged) // 2] ^= 1
    log.write_bytes(damaged)
    for _ in range(2):
        with pytest.raises(ScenebaseError, match=r"holds 4 of 10 commits.*scenebase recover"):
            scenebase.open(tmp_path)
        assert log.read_bytes() == damaged
    assert "with 4 documents" in processes.run("recover", "--store", tmp_path).stderr
    assert [file.read_bytes() for file in tmp_path.glob("damaged-*/*")] == [damaged]
    with scenebase.open(tmp_path) as library:
        library.store_text("note:new", "a note", dataset="notes")
        assert library.info()["texts"] == 5


def test_a_damaged_graph_file_is_made_again(tmp_path):
    with scenebase.open(tmp_path) as library:
        library.store_text("a:1", "kept", dataset="mine")
        (tmp_path / "graph.lbug").write_bytes(b"not a database" * 1000)
        assert in_graph(library, "(:SbText)") == 1


def test_a_copy_of_an_open_store_is_a_store_of_its_own(tmp_path):
    with scenebase.open(tmp_path / "original") as original:
        original.store_text("a:1", "kept", dataset="mine")
        assert os.system(f"cp -a '{tmp_path}/original' '{tmp_path}/copy'") == 0
        with scenebase.open(tmp_path / "copy") as copy:
            result = processes.run("delete", "--dataset", "mine", "--store", tmp_path / "copy")
            assert result.returncode == 0, result.stderr
            assert (original.info()["texts"], copy.info()["texts"]) == (1, 0)


FILLING = """
import resource, sys, scenebase
from scenebase.store.graph import ladybug
def room(size):
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))
library, stored = scenebase.open(sys.argv[1]), 1
room(200_000)
# There is room for the first record, but not for its graph.
ladybug.BULK_DOCUMENTS = 1
library.store_text("note:0", "a note", dataset="notes")
ladybug.BULK_DOCUMENTS = 1000
try:
    while True:
        library.store_text(f"note:{stored}", "a note", dataset="notes")
        stored += 1
except scenebase.ScenebaseError as error:
    assert "disk space" in str(error) and library.info()["texts"] == stored
room(resource.RLIM_INFINITY)
library.store_text("note:last", "a note", dataset="notes")
assert library.cypher("MATCH (t:SbText) RETURN count(*) AS n") == [{"n": stored + 1}]
"""


def test_a_process_goes_on_once_a_full_disk_has_room_again(tmp_path):
    result = run_python(FILLING, tmp_path)
    assert result.returncode == 0, result.stderr
    assert "The data is stored" in result.stderr and "disk space" in result.stderr
    assert not list(tmp_path.glob("graph.draft-*"))


@pytest.mark.parametrize("closed", [True, False])
def test_a_read_only_store_is_read_searched_and_backed_up(tmp_path, closed):
    store = tmp_path / "store"
    with scenebase.open(tmp_path / "open") as library:
        library.load(*PHOTOS, dataset="examples")
        stored = everything(library)
        if closed:
            library.close()
        assert os.system(f"cp -a '{tmp_path}/open' '{store}'") == 0
    with without_write_access(store, tmp_path / "cache") as run:
        run("backup", tmp_path / "all.jsonl")
        if closed:
            assert "examples:coffee" in run("search", "a red cup").stdout
            counted = run("cypher", "MATCH (d:SbDocument) RETURN count(*) AS n", "--json")
            assert json.loads(counted.stdout) == [{"n": len(stored[0])}]
            assert "read-only" in run("delete", "--dataset", "examples", fails=True).stderr
    with scenebase.open(tmp_path / "restored") as restored:
        restored.restore(tmp_path / "all.jsonl")
        assert everything(restored) == stored


@pytest.fixture
def count_texts(tmp_path):
    with scenebase.open(tmp_path / "store") as library:
        library.store_text("a:1", "kept", dataset="mine")
    query = "MATCH (t:SbText) RETURN count(*) AS n"
    return lambda **how: processes.run(
        "cypher", query, "--json", "--store", tmp_path / "store", **how
    )


def test_cypher_works_within_a_limit_on_address_space(count_texts):
    result = count_texts(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (4 << 30,) * 2))
    assert result.stdout.strip() == '[{"n":1}]', result.stderr


def test_without_openssl_that_is_named_as_the_cause(count_texts, tmp_path):
    (tmp_path / "libssl.so.3").write_bytes(b"not a library")
    result = count_texts(env=os.environ | {"LD_LIBRARY_PATH": str(tmp_path)})
    assert result.returncode == 1 and "needs OpenSSL 3" in result.stderr, result.stderr
    assert "disk space" not in result.stderr


def test_a_sweep_leaves_no_word_of_a_deleted_text(tmp_path):
    def traces():
        files = filter(os.path.isfile, tmp_path.rglob("*"))
        return {file.name for file in files if b"zanzibarite" in file.read_bytes()}

    with scenebase.open(tmp_path) as library:
        library.store_text("a:1", "a cat on a sofa", dataset="mine")
        library.store_text("a:2", "a zanzibarite on a sofa", dataset="mine")
        assert library.search("zanzibarite") and in_graph(library, "(:SbText)") == 2
        assert "graph.lbug" in traces() and len(traces()) > 1
        library.delete_documents("a:2")
        assert in_graph(library, "(:SbText)") == 1
        library.sweep()
        assert not traces()
        assert library.search("a cat")[0].key == "a:1"


def test_a_folder_that_has_lost_its_records_is_not_taken_for_an_empty_store(tmp_path):
    with scenebase.open(tmp_path) as library:
        library.store_text("a:1", "kept", dataset="mine")
    shutil.move(tmp_path / "records.sqlite", tmp_path / "elsewhere")
    with pytest.raises(ScenebaseError, match="lost its file of records"):
        scenebase.open(tmp_path)

"""Upgrading from format 1 loses nothing, whatever interrupts it.

`killed.tar.xz` is a store of format 1 whose process ended without closing it. Its log holds a
resumable write and the last 10 of 20 notes.
"""

import resource
import shutil
from itertools import count

import filelock
import pytest

import scenebase
from scenebase import ScenebaseError
from scenebase.store import migration, state
from tests import processes
from tests.engines import fresh_store, needs_neo4j
from tests.samples import everything
from tests.store.faults import run_python, without_write_access
from tests.store.rows import in_graph
from tests.store.test_released import RELEASED, put_released

FORMAT_1 = RELEASED / "format-1"

# Ends the process, with no cleaning up, at its n-th insert, rename or removal of a file.
DOOMED = """
import os, sys, scenebase
from scenebase.store.engines.sqlite import Statements
left = int(sys.argv[2])
def step():
    global left
    if (left := left - 1) == 0:
        os._exit(9)
insert = Statements.insert
Statements.insert = lambda *arguments: (insert(*arguments), step())
def watch(event, arguments):
    if event in ("os.rename", "os.remove") and str(arguments[0]).startswith(sys.argv[1]):
        step()
sys.addaudithook(watch)
scenebase.open(sys.argv[1]).close()
"""


@pytest.fixture(scope="module")
def expected(tmp_path_factory):
    with scenebase.open(tmp_path_factory.mktemp("dumped")) as dumped:
        dumped.restore(FORMAT_1 / "dump.jsonl")
        return everything(dumped), dumped.info()


def held(location):
    with scenebase.open(location) as library:
        return everything(library), library.info()


def test_a_kill_at_any_step_loses_nothing(tmp_path, expected):
    for step in count(6):
        put_released(FORMAT_1, store := tmp_path / str(step))
        result = run_python(DOOMED, store, step)
        assert result.returncode in (0, 9), result.stderr
        assert held(store) == expected
        assert {file.name for file in store.glob("*.sqlite")} == {"records.sqlite"}
        assert not list(store.glob(".*"))
        if result.returncode == 0:
            break
    assert step > 9


@needs_neo4j
def test_neo4j_goes_on_from_any_step(monkeypatch, expected):
    class Killed(BaseException):
        pass

    def update_once(engine, job):
        if done:
            raise Killed
        result = update(engine, job)
        done.extend([True] if result else [])
        return result

    update, done = state.update, []
    monkeypatch.setattr(migration, "ROWS_IN_A_STEP", 30)
    with fresh_store("neo4j", None) as url:
        put_released(FORMAT_1, url)
        with monkeypatch.context() as patched:
            patched.setattr(state, "update", update_once)
            for attempt in count():
                done.clear()
                try:
                    scenebase.open(url).close()
                except Killed:
                    continue
                assert attempt > 7
                break
        assert held(url) == expected
        with scenebase.open(url) as library:
            assert in_graph(library, "(:SbNode)") == expected[1]["nodes"]


def test_a_full_disk_leaves_the_old_store(tmp_path, expected):
    def fill_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    put_released(FORMAT_1, tmp_path)
    before = [(tmp_path / name).read_bytes() for name in ("graph.lbug", "bodies.sqlite")]
    result = processes.run("info", "--store", tmp_path, preexec_fn=fill_disk)
    assert result.returncode == 1 and "disk space" in result.stderr
    assert before == [(tmp_path / name).read_bytes() for name in ("graph.lbug", "bodies.sqlite")]
    assert held(tmp_path) == expected


def test_a_server_of_the_earlier_release_must_stop_first(tmp_path):
    put_released(FORMAT_1, tmp_path)
    with filelock.FileLock(tmp_path / "owner.lock"), pytest.raises(ScenebaseError, match="Stop"):
        scenebase.open(tmp_path)


def test_an_old_store_without_its_graph_file_is_left_alone(tmp_path):
    put_released(FORMAT_1, tmp_path)
    (tmp_path / "graph.lbug").unlink()
    with pytest.raises(ScenebaseError, match="has lost its file"):
        scenebase.open(tmp_path)
    assert (tmp_path / "bodies.sqlite").stat().st_size


def test_an_old_store_on_a_read_only_disk_is_read(tmp_path, expected):
    put_released(FORMAT_1, store := tmp_path / "store")
    with without_write_access(store, tmp_path / "cache") as run:
        run("backup", tmp_path / "all.jsonl")
    with scenebase.open(tmp_path / "restored") as library:
        library.restore(tmp_path / "all.jsonl")
        assert everything(library) == expected[0]


@pytest.fixture
def killed(tmp_path):
    shutil.unpack_archive(FORMAT_1 / "killed.tar.xz", tmp_path, filter="data")
    return tmp_path / "graph.lbug.wal"


@pytest.mark.parametrize("torn", [0, 5])
def test_the_old_log_and_an_interrupted_write_are_kept(tmp_path, killed, torn):
    killed.write_bytes(killed.read_bytes()[: -torn or None])
    notes = 19 if torn else 20
    with scenebase.open(tmp_path) as library:
        assert library.info()["texts"] == len(list(library.texts())) == notes
        with library.store.write(resumable="unfinished") as write:
            assert write.resumed
        assert library.info()["documents"] == len(list(library.documents())) == notes - 1
        assert library.document("note:0").texts[1].content == "half done"


def test_a_damaged_old_log_is_refused_until_the_loss_is_accepted(tmp_path, killed):
    damaged = bytearray(killed.read_bytes())
    damaged[len(damaged) // 2] ^= 1
    killed.write_bytes(damaged)
    with pytest.raises(ScenebaseError, match="scenebase recover"):
        scenebase.open(tmp_path)
    assert killed.read_bytes() == damaged
    assert processes.run("recover", "--store", tmp_path).returncode == 0
    assert 10 < held(tmp_path)[1]["texts"] < 20

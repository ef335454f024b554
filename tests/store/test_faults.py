"""Real kills and a full disk: nothing acknowledged is lost, and nothing shows by halves."""

import random
import resource
import subprocess
import sys
import time

import pytest

import scenebase
from scenebase.store.tables import GRAPHS
from tests import processes
from tests.samples import PHOTOS, everything, write_csv, write_scene_graphs
from tests.store.rows import rows_held

# Says when each of its write transactions is under way, so that a kill can land inside one.
VICTIM = """
import sys, scenebase, scenebase.library.runs as runs
library = scenebase.open(sys.argv[1])
engine = library.store.engine
engine.batch_size, runs._SAVE_EVERY_SECONDS, runs._TEXTS_AT_ONCE = 3000, 0, 20
transact = engine.transact
def announced(job):
    print("transaction", flush=True)
    return transact(job)
engine.transact = announced
eval(sys.argv[2])
"""


def kill_during(location, call, transactions):
    command = [sys.executable, "-c", VICTIM, location, call]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as victim:
        for _ in range(transactions):
            assert victim.stdout.readline(), "it ended before the kill"
        time.sleep(random.Random(transactions).uniform(0, 0.02))
        victim.kill()


def test_a_killed_load_leaves_the_earlier_state_and_can_be_run_again(location, tmp_path):
    file = write_scene_graphs(tmp_path / "graphs.json", 100)
    with scenebase.open(location) as library:
        library.load(file)
        before = everything(library)
    write_scene_graphs(file, 2500, seed=1)
    for transactions in (2, 4):
        kill_during(location, f"library.load({str(file)!r})", transactions)
        with scenebase.open(location) as library:
            assert everything(library) == before
    with scenebase.open(location) as library, scenebase.open(tmp_path / "clean") as clean:
        library.load(file)
        clean.load(file)
        assert everything(library) == everything(clean)
        if "://" not in location:
            library.sweep()
            assert rows_held(library, GRAPHS) == rows_held(clean, GRAPHS)


def test_a_killed_run_stays_hidden_and_resumes(location, tmp_path):
    rows = [(number, f"{number} dogs on a red sofa") for number in range(400)]
    with scenebase.open(location) as library:
        library.load(write_csv(tmp_path / "dogs.csv", ("id", "text"), *rows))
    kill_during(location, "library.predict('dogs', run='parsed')", 5)
    with scenebase.open(location) as library:
        library.sweep()
        assert not library.runs() and library.info()["graphs"] == 0
        assert [run.name for run in library.unfinished_runs()] == ["parsed"]
        report = library.predict("dogs", run="parsed")
        assert report.kept > 0 and report.parsed + report.kept == 400
        assert not library.unfinished_runs()
        stored = {graph.document: graph.nodes for graph in library.graphs(run="parsed")}
        assert library.info()["graphs"] == 400
    expected = scenebase.parse([text for _, text in rows])
    assert stored == {f"dogs:{number}": graph.nodes for number, graph in enumerate(expected)}


def test_a_killed_delete_deletes_nothing_and_a_killed_sweep_harms_nothing(location, tmp_path):
    with scenebase.open(location) as library:
        library.load(*PHOTOS, dataset="examples")
        kept = everything(library)
        library.load(write_scene_graphs(tmp_path / "graphs.json", 3100))
        before = everything(library)
    kill_during(location, "library.delete_dataset('visual-genome')", 3)
    with scenebase.open(location) as library:
        assert everything(library) == before
        library.delete_dataset("visual-genome")
    kill_during(location, "library.sweep()", 2)
    with scenebase.open(location) as library:
        library.sweep()
        assert everything(library) == kept


# The kernel kills this process when the index's file reaches 1,000 bytes.
INDEX_VICTIM = """
import resource, signal, sys, scenebase
from scenebase.retrieval.index import manager
from scenebase.retrieval.index.saved import IndexFolder
manager._MOST_REPLAYED, save = 0, IndexFolder.save
def doomed(*arguments):
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))
    save(*arguments)
IndexFolder.save = doomed
scenebase.open(sys.argv[1]).search("a cup")
"""


def test_a_kill_while_the_index_is_written_leaves_search_right(location):
    with scenebase.open(location) as library:
        library.load(*PHOTOS, dataset="examples")
        library.search("a cup")
        library.store_graph("zoo:1", "( zebra , is , purple )", source="zoo")
    assert subprocess.run([sys.executable, "-c", INDEX_VICTIM, location]).returncode < 0
    with scenebase.open(location) as library:
        assert library.search("a purple zebra")[0].key == "zoo:1"
        assert library.search("a red cup")[0].key == "examples:coffee"


@pytest.mark.parametrize("room", [50_000, 400_000, 1_500_000])
def test_a_full_disk_fails_the_load_and_loses_nothing(tmp_path, room):
    store, file = tmp_path / "store", write_scene_graphs(tmp_path / "graphs.json", 6000)
    with scenebase.open(store) as library:
        library.load(*PHOTOS, dataset="examples")
        before = everything(library)

    def fill_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    result = processes.run("load", file, "--store", store, preexec_fn=fill_disk)
    assert result.returncode == 1, result.stderr
    assert "disk space" in result.stderr and "Traceback" not in result.stderr
    with scenebase.open(store) as library:
        assert everything(library) == before
        assert library.load(file).counts["graphs added"] == 6000

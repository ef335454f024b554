"""What is particular to an engine, and that the two give the same answers."""

from concurrent.futures import ThreadPoolExecutor

import pytest

import scenebase
from scenebase import Document, Graph, ScenebaseError, Text
from scenebase.store import EdgeFilter, Filter, NodeFilter, elements
from scenebase.support.deadline import Deadline, DeadlineExceeded, within
from tests import processes
from tests.engines import NEO4J, fresh_store, needs_neo4j
from tests.samples import EXAMPLES, everything, write_scene_graphs


def answers(library):
    snapshot = library.store.snapshot()
    filters = [
        Filter(),
        Filter(source="examples", kind="scene"),
        Filter(source="run"),
        Filter(split="dev"),
        Filter(fields={"Album": "home"}),
        Filter(documents=["vg:3", "examples:cat", "no:such"]),
    ]
    parts = [NodeFilter(), NodeFilter("red BUS", attribute="old"), NodeFilter(synset="dog.n.01")]
    parts += [EdgeFilter(), EdgeFilter("near", subject="犬"), EdgeFilter(object="cup")]
    for selection in filters:
        for model in (Document, Text, Graph):
            yield snapshot.count(model, selection)
            yield [record for _, record in snapshot.page(model, selection, 0, 7)]
        for wanted in parts if selection in (filters[0], filters[-1]) else parts[2::3]:
            yield snapshot.count_elements(wanted, selection)
            yield [
                (graph.key, at) for _, graph, at in snapshot.page_elements(wanted, selection, 0, 9)
            ]


@needs_neo4j
def test_both_engines_give_the_same_answers(tmp_path, monkeypatch):
    monkeypatch.setattr(elements, "MOST_SEARCHED_DIRECTLY", 20)
    found = []
    for engine in ("embedded", "neo4j"):
        with fresh_store(engine, tmp_path / "store") as where, scenebase.open(where) as library:
            library.load(EXAMPLES)
            for seed in range(2):
                library.load(write_scene_graphs(tmp_path / "g.json", 400, seed), split="dev")
            library.predict("examples", run="run", parser=lambda text: "( cup , on , cup:1 )")
            library.delete_documents("vg:2", "examples:rocket")
            library.sweep()
            found.append((everything(library), list(answers(library))))
    assert found[0] == found[1]
    assert sum(map(bool, found[0][1])) > 50


@needs_neo4j
def test_other_data_in_neo4j_is_left_alone(tmp_path):
    with fresh_store("neo4j", None) as where, scenebase.open(where) as library:
        engine = library.store.engine
        engine.write(lambda tx: tx.run("CREATE (:Node:Theirs {id: 1})-[:EDGE]->(:Graph:Theirs)"))
        try:
            library.load(EXAMPLES)
            assert library.info()["documents"] == len(everything(library)[0])
            library.delete_dataset("examples")
            library.sweep()
            assert engine.read("MATCH (a:Theirs)-->(:Theirs) RETURN a.id") == [[1]]
        finally:
            engine.write(lambda tx: tx.run("MATCH (n:Theirs) DETACH DELETE n"))


@needs_neo4j
def test_a_wrong_password_is_explained_and_not_shown():
    with pytest.raises(ScenebaseError, match="NEO4J_PASSWORD") as raised:
        scenebase.open(NEO4J.replace("://", "://nobody:hunter2hunter2@"))
    assert "hunter2" not in str(raised.value)


def test_a_slow_query_is_interrupted(library, tmp_path):
    library.load(write_scene_graphs(tmp_path / "g.json", 300))
    slow = "MATCH (a:SbNode), (b:SbNode), (c:SbNode) WHERE a.id + b.id = c.id RETURN count(*)"
    library.cypher("RETURN 1")
    with pytest.raises(DeadlineExceeded), within(Deadline(0.2)):
        library.cypher(slow)
    assert library.info()["graphs"] == 300


def test_several_processes_use_one_folder(tmp_path):
    with scenebase.open(tmp_path / "store") as library:
        library.store_text("a:1", "kept", dataset="mine")
        earlier = library.at(library.snapshot())
        result = processes.run("delete", "--dataset", "mine", "--store", tmp_path / "store")
        assert result.returncode == 0, result.stderr
        assert not list(library.texts())
        assert [text.content for text in earlier.texts()] == ["kept"]


def test_a_process_on_another_machine_is_refused(tmp_path, monkeypatch):
    with scenebase.open(tmp_path / "store"):
        monkeypatch.setattr("socket.gethostname", lambda: "another-machine")
        with pytest.raises(ScenebaseError, match="one machine at a time"):
            scenebase.open(tmp_path / "store")
    scenebase.open(tmp_path / "store").close()


def test_a_folder_of_other_files_is_not_made_a_store(tmp_path):
    (tmp_path / "holiday.jpg").touch()
    with pytest.raises(ScenebaseError, match="holds other files"):
        scenebase.open(tmp_path)
    assert [file.name for file in tmp_path.iterdir()] == ["holiday.jpg"]


@needs_neo4j
def test_a_failed_transaction_disturbs_no_other_thread():
    def work(number):
        with within(Deadline(60)):
            for _ in range(150):
                if number % 2:
                    assert engine.read("RETURN $n", {"n": number}) == [[number]]
                    continue
                with pytest.raises(ScenebaseError, match="by zero"):
                    engine.write(lambda tx: tx.run("UNWIND [1, 0] AS n RETURN 1 / n"))

    with fresh_store("neo4j", None) as where, scenebase.open(where) as library:
        engine = library.store.engine
        with ThreadPoolExecutor(8) as pool:
            list(pool.map(work, range(8)))

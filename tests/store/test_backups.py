"""A backup holds all that the store does."""

import shutil
import zipfile
from pathlib import Path

import scenebase
from scenebase import Edge, Graph, Node
from scenebase.schema.notation import format_graph
from scenebase.store import sweeper
from tests.samples import EXAMPLES, everything
from tests.store.rows import in_graph


def test_export_and_backup_write_through_a_link(library, tmp_path):
    library.store_text("a:1", "kept", dataset="mine")
    for write in (library.backup, library.export):
        link, target = tmp_path / f"{write.__name__}.jsonl", tmp_path / "target.jsonl"
        target.write_text("old")
        link.symlink_to(target)
        write(link, replace=True)
        assert link.is_symlink() and "kept" in target.read_text()


def test_odd_keys_and_extras_are_kept(library, tmp_path):
    for key in ("a:x", "a:x\0y", "a:'\"\\u0000"):
        library.store_text(key, f"of {key}", dataset="mine", id="\0")
    graph = Graph([Node(["cup"]), Node(["mat"])], [Edge(0, "on", 1, extra={"voice": [1]})])
    library.store_graph("a:x\0y", graph, source="mine")
    document = library.document("a:x\0y")
    assert [text.content for text in document.texts] == ["of a:x\0y"]
    assert format_graph(document.graphs[0], identifiers=True) == "( cup , on , mat )"
    assert in_graph(library, "(:SbDocument)-[:HAS_TEXT]->()") == 3
    assert library.backup(tmp_path / "all.jsonl") == 3
    with scenebase.open(tmp_path / "restored") as restored:
        restored.restore(tmp_path / "all.jsonl")
        assert everything(restored) == everything(library)


def pictures_of(library):
    return {document.key: Path(document.pictures[0].path) for document in library.documents()}


def test_pictures_out_of_an_archive_belong_to_the_store(location, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    monkeypatch.setattr(sweeper, "GRACE_SECONDS", 0)
    with zipfile.ZipFile(tmp_path / "photos.zip", "w") as archive:
        for name, photo in {"cat": "cat", "again": "cat", "rocket": "rocket"}.items():
            archive.write(EXAMPLES / "photos" / f"{photo}.jpg", f"{name}.jpg")
    with scenebase.open(location) as library:
        library.load(tmp_path / "photos.zip")
        library.backup(tmp_path / "all.jsonl")
        paths = pictures_of(library)
        contents = {key: path.read_bytes() for key, path in paths.items()}
        library.delete_documents(*(key for key in paths if "again" not in key))
        library.sweep(60)
        # The cat's file is that of two documents.
        assert sorted(path.exists() for path in paths.values()) == [False, True, True]
        library.delete_dataset("photos")
        library.sweep(60)
        assert not any(path.exists() for path in paths.values())
    with scenebase.open(tmp_path / "restored") as restored:
        restored.restore(tmp_path / "all.jsonl")
    shutil.move(tmp_path / "restored", tmp_path / "moved")
    with scenebase.open(tmp_path / "moved") as moved:
        assert {key: path.read_bytes() for key, path in pictures_of(moved).items()} == contents

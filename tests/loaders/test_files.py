"""Folders, archives, damage and limits."""

import bz2
import gzip
import io
import json
import lzma
import tarfile
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scenebase.loaders import files, jsonstream, write
from scenebase.schema import InputError, ScenebaseError
from tests.loaders.helpers import load, only, photo, put, scene

SCENES = json.dumps([scene(1), scene(2)]).encode()


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def tarred(members, links=()):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for name, target in links:
            link = tarfile.TarInfo(name)
            link.type, link.linkname = tarfile.SYMTYPE, target
            archive.addfile(link)
        for name, content in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return buffer.getvalue()


PACKED = {
    "plain": SCENES,
    "bom": b"\xef\xbb\xbf" + SCENES,
    "lines": "\r\n\r\n".join(json.dumps(scene(id)) for id in (1, 2)).encode(),
    "gzip": gzip.compress(SCENES),
    "xz": lzma.compress(SCENES),
    "bzip2": bz2.compress(SCENES, 1),
    "zip": zipped({"a/b.json": SCENES, "__MACOSX/a/._b.json": b"\0"}),
    "tar": tarred({"./b.json": SCENES}),
    "nested": lzma.compress(tarred({"in.zip": zipped({"b.json.gz": gzip.compress(SCENES)})})),
}


@pytest.mark.parametrize("packing", PACKED)
def test_content_decides_whatever_the_name_and_packing(tmp_path, packing):
    expected = load(put(tmp_path / "scene_graphs.json", SCENES))[0]
    assert len(expected) == 2
    assert load(put(tmp_path / "download", PACKED[packing]))[0] == expected


@pytest.mark.parametrize("packing", PACKED)
def test_a_truncated_file_is_an_error_in_a_folder_too(tmp_path, packing):
    put(tmp_path / "whole.json", SCENES)
    content = PACKED[packing]
    put(tmp_path / "cut", content[: 700 if packing == "tar" else len(content) * 3 // 4])
    with pytest.raises(InputError, match="cut"):
        load(tmp_path)


def test_a_tar_that_is_cut_between_members_is_an_error(tmp_path):
    content = tarred({"a.json": SCENES.ljust(1024), "b.json": SCENES})[:1536]
    with pytest.raises(InputError, match="cut short"):
        load(put(tmp_path / "cut.tar", content))


def test_unknown_files_are_listed_in_a_folder_and_refused_alone(tmp_path):
    put(tmp_path / "graphs.json", SCENES)
    readme = put(tmp_path / "README.md", "# Notes\n")
    assert load(tmp_path)[1].ignored == [str(readme)]
    with pytest.raises(InputError, match="README.md: it is in no known format.*--format"):
        load(readme)
    with pytest.raises(InputError, match="no such file"):
        load(tmp_path / "absent")
    with pytest.raises(InputError, match="empty"):
        load(put(tmp_path / "empty.csv", ""))
    with pytest.raises(ScenebaseError, match="no format 'yaml'.*visual-genome"):
        load(readme, format="yaml")


def test_a_file_that_is_given_twice_is_read_once(tmp_path):
    file = put(tmp_path / "graphs.json", SCENES)
    assert load(tmp_path, file)[1].counts["nodes read"] == 4


def test_a_malformed_record_is_named_or_skipped(tmp_path):
    file = put(tmp_path / "graphs.json", [scene(1), scene(2) | {"objects": 7}, scene(3)])
    with pytest.raises(InputError, match=r"graphs.json, record 2: .*objects.*--skip-bad"):
        load(file)
    documents, report = load(file, skip_bad=True)
    assert list(documents) == ["vg:1", "vg:3"]
    assert ["record 2" in message for message in report.skipped] == [True]


def test_skip_bad_keeps_what_precedes_a_cut(tmp_path):
    documents, report = load(put(tmp_path / "graphs.json", SCENES[:-20]), skip_bad=True)
    assert list(documents) == ["vg:1"]
    assert "record 2: the file is cut short" in report.skipped[0]


def test_an_archive_writes_nothing_under_its_own_names(tmp_path):
    picture = photo(tmp_path / "source.jpg").read_bytes()
    outside = str(tmp_path / "escaped.jpg")
    members = {"../../escaped.jpg": picture, outside: picture}
    secret = put(tmp_path / "secret.txt", "a secret")
    for name, content in {
        "a.zip": zipped(members),
        "a.tar": tarred(members, [("escaped.txt", str(secret))]),
    }.items():
        place = tmp_path / "deep" / "down" / "pictures"
        documents, _ = load(put(tmp_path / "in" / name, content), pictures=place)
        assert not list(tmp_path.rglob("escaped*"))
        assert len(documents) == 2
        for document in documents.values():
            assert document.pictures[0].path.startswith(str(place))
            assert not document.texts


@pytest.mark.parametrize("pack", [gzip.compress, lambda content: zipped({"a.json": content})])
def test_expansion_is_bounded(tmp_path, monkeypatch, pack):
    monkeypatch.setattr(files, "FREE_EXPANSION", 1 << 16)
    bomb = pack(SCENES[:-1] + b" " * 8_000_000 + b"]")
    with pytest.raises(InputError, match="expands to more than 200 times"):
        load(put(tmp_path / "bomb", bomb))


def test_nesting_is_bounded(tmp_path):
    content = SCENES
    for _ in range(6):
        content = zipped({"again.zip": content})
    with pytest.raises(InputError, match="layers deep"):
        load(put(tmp_path / "again.zip", content))
    deep = b'[{"image_id": 1, "objects": [], "x": ' + b"[" * 100_000
    with pytest.raises(InputError, match="nested too deeply"):
        load(put(tmp_path / "deep.json", deep))


def test_xml_entities_are_refused(tmp_path):
    secret = put(tmp_path / "secret", "7")
    xml = f"""<?xml version="1.0"?><!DOCTYPE a [<!ENTITY e SYSTEM "file://{secret}">]>
    <annotation><object><name>&e;</name></object></annotation>"""
    with pytest.raises(InputError, match="declares XML entities"):
        load(put(tmp_path / "1.xml", xml))


def test_a_failed_write_leaves_the_earlier_file(tmp_path):
    target = put(tmp_path / "out" / "dump.jsonl", "earlier")

    def failing():
        yield only(put(tmp_path / "one.json", [scene(1)]))
        raise ScenebaseError("stopped")

    with pytest.raises(ScenebaseError):
        write("jsonl", failing(), target)
    assert [file.read_text() for file in target.parent.iterdir()] == ["earlier"]


VALUES = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats(allow_nan=False, allow_infinity=False)
    | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=6,
)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(VALUES, max_size=5), st.integers(3, 20), st.sampled_from([None, 1]))
def test_streaming_does_not_depend_on_where_chunks_end(values, chunk, indent):
    content = json.dumps(values, indent=indent).encode()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(jsonstream, "_CHUNK", chunk)
        stream = jsonstream.JsonStream("file", io.BytesIO(content))
        assert [json.loads(raw) for raw in stream.elements()] == values
        stream.finish()

"""Folders of photos as Kaggle, Hugging Face, cameras and photo managers write them."""

import datetime
import io
import json
import textwrap

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from PIL import Image

import scenebase.support.pictures  # noqa: F401 (lets Pillow write HEIC)
from scenebase.schema import InputError
from tests.loaders.helpers import load, only, photo, put
from tests.shared_data import DATA, needs_data

NAME = "1234567_0a1b2c3d4e.jpg"
CAPTIONS = ["A boy , smiling , flies a kite .", '" Stop " says a sign .']
XMP = """<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF
xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"><rdf:Description xmlns:dc="dc"
xmlns:p="photoshop" p:City="Oslo"><dc:description><rdf:Alt><rdf:li xml:lang="de">Boote</rdf:li>
<rdf:li xml:lang="x-default">{}</rdf:li></rdf:Alt></dc:description><dc:subject><rdf:Bag>
<rdf:li>sea</rdf:li><rdf:li>pier</rdf:li></rdf:Bag></dc:subject></rdf:Description></rdf:RDF>
</x:xmpmeta>"""
PROSE = (
    "A woman in a yellow raincoat crosses a wet street while two taxis wait at the lights. "
    "Behind her a green awning covers several small tables, and pigeons peck at crumbs."
)


def captions(documents):
    return {key: [text.content for text in each.texts] for key, each in documents.items()}


def pixels(width):
    Image.new("RGB", (width, 9)).save(content := io.BytesIO(), "PNG")
    return content.getvalue()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (
            "captions.txt",
            f'image,caption\n{NAME},{CAPTIONS[0]}\n{NAME},""" Stop "" says a sign ."\n',
        ),
        (
            "results.csv",
            f"image_name| comment_number| comment\n{NAME}| 0| {CAPTIONS[0]}\n"
            f"{NAME}| 1  {CAPTIONS[1]}\n",
        ),
        ("text/tokens.txt", "".join(f"{NAME}#{n}\t{c}\n" for n, c in enumerate(CAPTIONS))),
        ("k.json", {"images": [{"filename": NAME, "sentences": [{"raw": c} for c in CAPTIONS]}]}),
        ("keyed.json", {NAME: CAPTIONS}),
    ],
)
def test_flickr_captions_find_their_photo_in_another_folder(tmp_path, name, content):
    path = photo(tmp_path / "Images" / NAME)
    put(tmp_path / name, content)
    document = only(tmp_path)
    assert (document.key, document.pictures[0].path) == ("flickr:1234567", str(path))
    assert [text.content for text in document.texts] == CAPTIONS


def test_a_missing_picture_is_not_its_namesake_in_another_split(tmp_path):
    photo(tmp_path / "test/0.jpg")
    put(tmp_path / "train/metadata.jsonl", {"file_name": "0.jpg", "text": "a goat"})
    documents, report = load(tmp_path, dataset="d")
    assert captions(documents) == {"d:0.jpg": ["a goat"], "d:test/0": []}
    assert report.counts["pictures not found"] == 1


def test_an_imagefolder_has_splits_lists_of_captions_and_boxes(tmp_path):
    objects = {"bbox": [[1, 2, 3, 4]], "categories": ["goat"]}
    for split, row in {
        "train": {"text": ["a goat", "a kid"]},
        "test": {"objects": objects},
    }.items():
        photo(tmp_path / split / "0.jpg")
        put(tmp_path / split / "metadata.jsonl", {"file_name": "0.jpg"} | row)
    documents, _ = load(tmp_path, dataset="d")
    assert list(captions(documents).values()) == [[], ["a goat", "a kid"]]
    test, train = documents.values()
    assert (test.datasets, train.datasets) == ({"d": "test"}, {"d": "train"})
    (node,) = test.graphs[0].nodes
    assert (node.name, node.boxes[0].x, node.boxes[0].height) == ("goat", 1, 4)


def test_parquet_holds_pictures_and_the_names_of_classes(tmp_path):
    features = {"info": {"features": {"label": {"names": ["in", "out"], "_type": "ClassLabel"}}}}
    for width, split in enumerate(("test", "train"), 5):
        row = {"image": {"bytes": pixels(width), "path": "0.png"}, "text": split, "label": 1}
        table = pa.Table.from_pylist([row], metadata={"huggingface": json.dumps(features)})
        pq.write_table(table, tmp_path / f"{split}-00000-of-00001.parquet")
    documents, _ = load(tmp_path, dataset="d", pictures=tmp_path / ".kept")
    found = [(d.datasets["d"], Image.open(d.pictures[0].path).width) for d in documents.values()]
    assert found == [("test", 5), ("train", 6)]
    assert [each.fields for each in documents.values()] == [{"label": "out"}] * 2


def test_a_workbook_reads_like_its_csv(tmp_path):
    book = openpyxl.Workbook()
    rows = [["Archive"], [], ["ID", "Alt Text", "Day"], [1, "a pier", datetime.date(2024, 5, 1)]]
    for row in [*rows, [2, "#N/A", None]]:
        book.active.append(row)
    book.save(tmp_path / "a.xlsx")
    csv = put(tmp_path / "a.csv", "id,alt,day\n1,a pier,2024-05-01\n2,NaN,\n")
    first, second = (load(path)[0] for path in (tmp_path / "a.xlsx", csv))
    assert captions(first) == captions(second) == {"a:1": ["a pier"], "a:2": []}
    assert first["a:1"].fields == second["a:1"].fields
    with pytest.raises(InputError, match="cannot be read as a workbook"):
        load(put(tmp_path / "b.xlsx", "id,text\n"))


@pytest.mark.parametrize(
    "content",
    [
        "id,description\n1,a dog\n",
        "id,prompt\n1,a dog\n",
        "id,captions\n1,\"['a dog']\"\n",
        "comment\na dog\n",
        [{"question_id": 1, "prompt": "Describe it.", "text": "a dog"}],
        {"data": [{"id": 1, "caption": "a dog"}]},
        {"id": {"0": 1}, "text": {"0": "a dog"}},
        {"1": "a dog"},
        '{"id": 1, "text": "a dog", "score": NaN}\n',
    ],
)
def test_any_table_gives_its_text(tmp_path, content):
    name = "d.json" if not isinstance(content, str) else "d.jsonl" if "{" in content else "d.csv"
    assert captions(load(put(tmp_path / name, content))[0]) == {"d:1": ["a dog"]}


def test_columns_of_other_names_are_listed_and_can_be_chosen(tmp_path):
    photo(tmp_path / "a.jpg")
    photo(tmp_path / "b.jpg")
    table = put(tmp_path / "c.csv", "Bild;Titel;Inhalt\na.jpg;Hund;Ein Hund\n")
    with pytest.raises(InputError, match="Its columns: bild, titel, inhalt.*--column text="):
        load(table)
    assert "--column" in load(tmp_path)[1].notes["unknown table"]
    chosen = {"image": "Bild", "text": ["Titel", "Inhalt"]}
    documents, _ = load(tmp_path, dataset="d", columns=chosen)
    assert captions(documents) == {"d:a": ["Hund", "Ein Hund"], "d:b": []}
    with pytest.raises(InputError, match="no column 'words'"):
        load(table, columns=chosen | {"text": "words"})


def test_a_quotation_mark_swallows_no_rows(tmp_path):
    rows = ['"Stop sign', "a dog", 'a nail of 5"', '"Go" sign']
    tsv = "id\ttext\n" + "".join(f"{n}\t{row}\n" for n, row in enumerate(rows))
    documents, _ = load(put(tmp_path / "d.tsv", tsv + '4\t"two\n""lines"""\n'))
    assert [each.texts[0].content for each in documents.values()] == [*rows, 'two\n"lines"']
    with pytest.raises(InputError, match="line 2: a quoted cell is not closed"):
        load(put(tmp_path / "d.csv", tsv.replace("\t", ",")))


def test_an_id_with_an_exponent_may_not_repeat(tmp_path):
    assert only(put(tmp_path / "d.csv", "id,text\n1e+05,a\n")).key == "d:1e+05"
    with pytest.raises(InputError, match="1E.05 was rounded"):
        load(put(tmp_path / "d.csv", "id,text\n1E+05,a\n1E+05,b\n"))


@pytest.mark.parametrize("suffix", ["jpg", "png", "webp", "heic", "avif"])
def test_a_photos_own_caption_date_and_camera_are_read(tmp_path, suffix):
    exif = Image.Exif()
    exif.update({270: "Café at dusk".encode(), 271: "NIKON CORPORATION", 272: "NIKON D750"})
    exif.get_ifd(0x8769)[36867] = "2019:07:01 08:09:10"
    exif.get_ifd(0x8825).update({1: "S", 2: (33.0, 30.0, 0.0), 3: "E", 4: (151.0, 0.0, 0.0)})
    document = only(path := photo(tmp_path / f"a.{suffix}", exif=exif.tobytes()))
    assert (document.texts[0].content, document.pictures[0].width) == ("Café at dusk", 40)
    assert document.fields == {"date": "2019-07-01T08:09:10", "camera": "NIKON D750"}
    assert only(path, location=True).fields["latitude"] == -33.5


def test_sidecars_and_xmp_and_iptc_prevail_over_a_cameras_boilerplate(tmp_path):
    exif = Image.Exif()
    exif[270] = "OLYMPUS DIGITAL CAMERA"
    for name in ("bare", "side", "take(1)", "iptc"):
        photo(tmp_path / f"{name}.jpg", exif=exif)
    photo(tmp_path / "xmp.jpg", exif=exif, xmp=XMP.format("Two boats").encode())
    put(tmp_path / "side.xmp", XMP.format("A pier"))
    takeout = {"description": "A rug", "photoTakenTime": {"timestamp": "86400"}}
    takeout["geoData"] = {"latitude": 1.5, "longitude": 2.5}
    put(tmp_path / "take.jpg.supplemental-metadata(1).json", takeout)
    record = b"Photoshop 3.0\x008BIM\x04\x04\0\0\0\0\0\x0c\x1c\x02\x78\0\x07A kite."
    jpeg = (tmp_path / "iptc.jpg").read_bytes()
    put(tmp_path / "iptc.jpg", jpeg[:2] + b"\xff\xed\0%c" % (len(record) + 2) + record + jpeg[2:])
    documents, report = load(tmp_path, dataset="d")
    assert list(captions(documents).values()) == [
        [],
        ["A kite."],
        ["A pier"],
        ["A rug"],
        ["Two boats"],
    ]
    assert documents["d:xmp"].fields == {"keywords": ["sea", "pier"]}
    assert documents["d:take(1)"].fields == {"date": "1970-01-02T00:00:00"}
    assert not report.ignored


@pytest.mark.parametrize(
    ("content", "count"),
    [
        *((textwrap.fill(PROSE, width), 1) for width in (24, 40, 60, 72, 79, 80, 100, 120)),
        (f"{PROSE}\n\n{PROSE.upper()}", 1),
        ("A street. It shows:\n\n### Front\n- **Woman**: in yellow\n- A dog", 1),
        ("A dog runs on the grass.\nA brown dog is running.\nThe dog plays outside.", 3),
        ("a man riding a wave on a surfboard\na surfer is out in the blue ocean", 2),
        ("A man riding a wave on a board\na surfer is out in the blue ocean today.\nSurfing.", 3),
        ("dog\ngrass\nsummer", 3),
    ],
)
def test_lines_of_a_sidecar_are_captions_unless_they_are_one_text(tmp_path, content, count):
    put(tmp_path / "a.txt", content)
    texts = only(photo(tmp_path / "a.jpg")).texts
    assert len(texts) == count
    assert " ".join(text.content for text in texts).split() == content.split()


@needs_data
@pytest.mark.parametrize(
    ("folder", "pictures", "texts", "graphs"),
    [("flickr", 558, 558, 0), ("coco", 100, 100, 100), ("yolo", 128, 0, 126)],
)
def test_published_folders_load_as_they_are(folder, pictures, texts, graphs):
    documents, report = load(DATA / "photos" / folder)
    assert len(documents) == sum(bool(d.pictures[0].path) for d in documents.values()) == pictures
    assert sum(bool(each.texts) for each in documents.values()) == texts
    assert sum(len(each.graphs) for each in documents.values()) == graphs
    assert (list(report.files), report.ignored) == ([folder], [])

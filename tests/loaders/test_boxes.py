"""Boxes as labelling tools and corpora write them. Every layout here has the same dog."""

import shutil

import pytest

from scenebase.schema import InputError
from tests.loaders.helpers import load, only, photo, put, triples

COCO = {
    "images": [{"id": 0, "file_name": "a.jpg", "width": 40, "height": 30}],
    "annotations": [{"id": 1, "image_id": 0, "category_id": 3, "bbox": [4, 6, 16, 12]}],
    "categories": [{"id": 3, "name": "dog"}],
}
VOC = """<annotation><folder>x</folder><filename>a.jpg</filename><object><name>dog</name><bndbox>
<xmin>5</xmin><ymin>7</ymin><xmax>20.0</xmax><ymax>18</ymax></bndbox></object></annotation>"""
BOXES = "ImageID,LabelName,XMin,XMax,YMin,YMax\na,/m/1,0.1,0.5,0.2,0.6\nabsent,/m/1,0,1,0,1\n"
SHAPE = {"label": "dog", "points": [[20, 18], [4, 6]], "shape_type": "rectangle"}
MIDDLE = {"x": 12, "y": 12, "width": 16, "height": 12}
LAYOUTS = {
    "coco": {"annotations/instances.json": COCO},
    "yolo": {"labels/a.txt": "1 0.3 0.4 0.4 0.4\n", "data.yaml": "names: [no, dog]\n"},
    "yolo outlines": {"labels/a.txt": "0 .1 .2 .5 .2 .3 .6", "set.yml": "names:\n  0: dog\n"},
    "yolo beside": {"images/a.txt": "0 0.3 0.4 0.4 0.4 0.9\r\n", "images/classes.txt": "dog\n"},
    "voc": {"Annotations/a.xml": VOC},
    "labelme": {"images/a.json": {"shapes": [SHAPE], "imagePath": "a.jpg"}},
    "open images": {"bbox.csv": BOXES, "classes.csv": "/m/1,Dog\n"},
    "corners": {"boxes.csv": "filename,class,xmin,ymin,xmax,ymax\na.jpg,dog,4,6,20,18\n"},
    "create ml": {
        "a.json": [{"image": "a.jpg", "annotations": [{"label": "dog", "coordinates": MIDDLE}]}]
    },
}


def folder_of(tmp_path, files):
    photo(tmp_path / "set/images/a.jpg")
    for name, content in files.items():
        put(tmp_path / "set" / name, content)
    return tmp_path / "set"


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_folder_of_boxes_or_its_zip_gives_one_graph_and_no_caption(tmp_path, layout):
    folder = folder_of(tmp_path, LAYOUTS[layout])
    for path in (folder, shutil.make_archive(folder, "zip", folder)):
        documents, report = load(path, pictures=tmp_path / "unpacked")
        (document,) = documents.values()
        ((node,),) = [graph.nodes for graph in document.graphs]
        (box,) = node.boxes
        assert (node.name, box.x, box.y, box.width, box.height) == ("dog", 4, 6, 16, 12)
        assert document.pictures[0].width == 40 and not document.texts and not report.ignored


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"labels/a.txt": "0 12 12 16 12\n"}, "line 1: the coordinates are not fractions"),
        ({"labels/a.txt": "2 .1 .1 .1 .1\n", "classes.txt": "dog\n"}, "class 2 is not among"),
        ({"labels/a.txt": "0 .1 .1 .1 .1\n0 .1\n"}, "line 2: the line is not like"),
        ({"labels/b.txt": "0 .1 .1 .1 .1\n"}, "no picture was found"),
        ({"i.json": COCO | {"categories": []}}, "image 0: the category 3 is not among"),
        ({"a.xml": VOC.replace("20.0", "NaN")}, "needs numbers"),
        ({"bbox.csv": BOXES}, "line 2: nothing names the label /m/1"),
    ],
)
def test_bad_boxes_name_the_place_and_cause(tmp_path, files, message):
    with pytest.raises(InputError, match=message):
        load(folder_of(tmp_path, files))


def test_open_images_relationships_join_its_boxes(tmp_path):
    sides = [f"{axis}{end}{n}" for n in "12" for axis in "XY" for end in ("Min", "Max")]
    rows = f"ImageID,LabelName1,LabelName2,{','.join(sides)},RelationshipLabel\n"
    rows += "a,/m/1,/m/2,0.100001,0.5,0.2,0.6,0,1,0,1,inside_of\n"
    rows += "a,/m/2,/m/3,0,1,0,1,0,1,0,1,is\n"
    names = "LabelName,DisplayName\n/m/1,Dog\n/m/2,Box\n/m/3,Wooden\n"
    (graph,) = only(folder_of(tmp_path, {"b.csv": BOXES, "v.csv": rows, "n.csv": names})).graphs
    assert triples(graph) == [("dog", "inside of", "box")]
    assert [[each.name for each in node.attributes] for node in graph.nodes] == [[], ["wooden"]]


def test_splits_that_each_number_their_images_from_zero_stay_apart(tmp_path):
    for split in ("train", "valid"):
        photo(tmp_path / split / "a.jpg")
        put(tmp_path / split / "_annotations.coco.json", COCO)
    documents, _ = load(tmp_path, dataset="d")
    found = {key: each.datasets["d"] for key, each in documents.items()}
    assert found == {"d:train/a.jpg": "train", "d:valid/a.jpg": "valid"}


def test_vocs_lists_give_splits_and_its_masks_are_no_photos(tmp_path):
    photo(tmp_path / "set/SegmentationClass/a.png")
    files = {"Annotations/a.xml": VOC, "ImageSets/Main/val.txt": "a\n"}
    assert only(folder_of(tmp_path, files)).datasets == {"set": "val"}


def test_the_same_boxes_in_two_formats_are_two_graphs(tmp_path):
    document = only(folder_of(tmp_path, LAYOUTS["yolo"] | LAYOUTS["voc"]))
    assert [graph.id for graph in document.graphs] == ["", "pascal-voc"]

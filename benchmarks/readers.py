"""Each reader, without a store, beside the script that a researcher would write for that corpus.

The scripts check nothing and recognise no format. Times are processor seconds.
"""

import csv
import gc
import gzip
import json
import random
import re
import tarfile
import tempfile
import time
from collections import deque
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO, Any
from xml.etree import ElementTree

import networkx as nx
from PIL import Image

from benchmarks.corpus import FULL_SIZE, write_corpus
from benchmarks.table import Row
from scenebase.loaders import ReadOptions, read, write


def _text(path: Path) -> IO[str]:
    return (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8")


def _json(path: Path) -> Any:
    with _text(path) as file:
        return json.load(file)


def _members(path: Path) -> Iterator[tuple[str, str]]:
    with tarfile.open(path) as archive:
        for member in archive:
            if file := archive.extractfile(member):
                yield member.name, file.read().decode()


def _graph(nodes: Any, edges: Any) -> nx.MultiDiGraph:
    graph = nx.MultiDiGraph()
    graph.add_nodes_from(nodes)
    graph.add_edges_from((subject, target, {"label": label}) for subject, label, target in edges)
    return graph


def _scene_graphs(path: Path) -> Any:
    return [
        _graph(
            ((each["object_id"], each) for each in image["objects"]),
            ((r["subject_id"], r["predicate"], r["object_id"]) for r in image["relationships"]),
        )
        for image in _json(path)
    ]


def _gqa(path: Path) -> Any:
    return [
        _graph(
            objects.items(),
            ((id, r["name"], r["object"]) for id in objects for r in objects[id]["relations"]),
        )
        for objects in (image["objects"] for image in _json(path).values())
    ]


def _vrd(path: Path) -> Any:
    return [
        _graph((), ((str(r["subject"]), r["predicate"], str(r["object"])) for r in image))
        for image in _json(path).values()
    ]


def _facts(notation: str) -> nx.MultiDiGraph:
    facts = [fact.split(" , ") for fact in re.findall(r"\( (.*?) \)", notation)]
    return _graph((fact[0] for fact in facts), (fact for fact in facts if len(fact) == 3))


def _factual(path: Path) -> Any:
    with _text(path) as file:
        return [(row, _facts(row["scene_graph"])) for row in csv.DictReader(file)]


def _discosg(path: Path) -> Any:
    return [_facts(pair["scene_graph"]) for pair in _json(path)]


def _tree(block: str) -> nx.MultiDiGraph:
    rows = [line.split("\t") for line in block.splitlines() if line[:1].isdecimal()]
    return _graph(((r[0], {"row": r}) for r in rows), ((r[0], r[7], r[6]) for r in rows))


def _conllu(path: Path) -> Any:
    with _text(path) as file:
        return list(map(_tree, file.read().split("\n\n")))


def _pp_flickr(path: Path) -> Any:
    return [_tree(content) for _, content in _members(path)]


def _entities(path: Path) -> Any:
    return [
        ElementTree.fromstring(content)
        if name.endswith(".xml")
        else [re.findall(r"\[/EN#(\d+)/(\S+) (.*?)\]", line) for line in content.splitlines()]
        for name, content in _members(path)
    ]


def _list_flow(path: Path) -> Any:
    graphs = []
    for name, content in _members(path):
        rows = [line.split(" ") for line in content.splitlines()]
        if name.endswith(".list"):
            graphs.append(_graph(((tuple(r[:3]), {"row": r}) for r in rows), ()))
        else:
            graphs.append(_graph((), ((tuple(r[:3]), r[3], tuple(r[4:])) for r in rows)))
    return graphs


def _lines(path: Path) -> Any:
    with _text(path) as file:
        return file.readlines()


def _json_lines(path: Path) -> Any:
    return list(map(json.loads, _lines(path)))


def _detections(path: Path) -> Any:
    return [
        _graph(
            enumerate(image["objects"]),
            ((r["subject"], r["predicate"], r["object"]) for r in image["relations"]),
        )
        for image in _json_lines(path)
    ]


def _sgbench(path: Path) -> Any:
    return [
        _graph(range(len(image["bboxes"])), ((s, p, o) for s, o, p in image["triplets"]))
        for image in _json(path)["images"]
    ]


def _photos(path: Path) -> Any:
    found = []
    for photo in path.glob("*.jpg"):
        with Image.open(photo) as image:
            found.append((image.size, photo.with_suffix(".txt").read_text()))
    return found


def _photo_table(path: Path) -> Any:
    found = []
    with _text(path) as file:
        for row in csv.DictReader(file):
            with Image.open(path.parent / row["image"]) as image:
                found.append((image.size, row))
    return found


def _write_photos(folder: Path, count: int) -> None:
    (folder / "photos").mkdir()
    rows = ["id,image,text,album"]
    for number in range(count):
        Image.new("RGB", (64, 48)).save(folder / "photos" / f"p{number}.jpg")
        (folder / "photos" / f"p{number}.txt").write_text(f"Photo {number} of a dog")
        rows.append(f"{number},photos/p{number}.jpg,Photo {number} of a dog,{number % 50}")
    (folder / "photos.csv").write_text("\n".join(rows))


def _write_detections(folder: Path, count: int) -> None:
    """Each image has 50 boxes and 100 relations, in each of the three forms."""
    chance = random.Random(0)
    names = [f"label {number}" for number in range(50)]
    boxes = [[at, at, at + chance.random() * 99, at + chance.random() * 99] for at in range(50)]
    triplets = [[chance.randrange(50) for _ in range(3)] for _ in range(100)]
    plain = {
        "objects": [{"label": names[at], "box": boxes[at], "score": 0.5} for at in range(50)],
        "relations": [{"subject": s, "predicate": names[p], "object": o} for s, o, p in triplets],
    }
    lines = (json.dumps(plain | {"id": id}) + "\n" for id in range(count))
    (folder / "detections.jsonl").write_text("".join(lines))
    numbered = {"bboxes": boxes, "categories": list(range(50)), "triplets": triplets}
    scored = {"bbox": boxes, "bbox_labels": list(range(50)), "bbox_scores": [0.5] * 50}
    scored |= {"rel_pairs": [each[:2] for each in triplets], "rel_scores": [0.5] * 100}
    scored |= {"rel_labels": [each[2] for each in triplets], "rel_all_scores": [[0.02] * 51] * 100}
    info = {"idx_to_files": [f"{id}.jpg" for id in range(count)]}
    for name, content in {
        "sgbench": {"version": 1, "images": [numbered | {"id": id} for id in range(count)]},
        "custom_prediction": dict.fromkeys(range(count), scored),
        "custom_data_info": info | {"ind_to_classes": names, "ind_to_predicates": names},
    }.items():
        (folder / f"{name}.json").write_text(json.dumps(content))


def _seconds(work: Callable[[Path], Any], path: Path) -> float:
    """The best of three, where that is cheap."""
    times: list[float] = []
    while len(times) < 3 and sum(times) < 1:
        gc.collect()
        start = time.process_time()
        work(path)
        times.append(time.process_time() - start)
    return min(times)


def _read(path: Path) -> None:
    deque(read(path, ReadOptions(picture_size=lambda _: (500, 375))), maxlen=0)


def rows(data: Path, quick: bool) -> Iterator[Row]:
    images, photos, detected = (2000, 1000, 200) if quick else (FULL_SIZE // 5, 2000, 2000)
    genome, attachment = data / "visual-genome", data / "attachment"
    recipes = data / "recipes" / "english-flow-graphs"
    with tempfile.TemporaryDirectory() as scratch:
        made = Path(scratch)
        write_corpus(made, images)
        write("jsonl", read(made / "scene_graphs.json"), made / "dump.jsonl")
        write("r-fg-bb", read(recipes / "list-flow.tar.xz"), made / "recipes.json")
        _write_photos(made, photos)
        _write_detections(made, detected)
        into_networkx = {
            f"scene graphs, {images:,} generated": (made / "scene_graphs.json", _scene_graphs),
            "GQA, train sample": (genome / "gqa/train_sceneGraphs.json_samples.json.gz", _gqa),
            "VRD, train": (genome / "vrd/annotations_train.json.gz", _vrd),
            "FACTUAL, train": (data / "factual/factual_sg/train.csv.gz", _factual),
            "DiscoSG": (genome / "discosg/human_anno_train_300.json.gz", _discosg),
            "PP-Flickr, valid": (attachment / "pp-flickr/conll-valid.tar.xz", _pp_flickr),
            "CoNLL-U, EWT dev": (attachment / "ud-english-ewt/en_ewt-ud-dev.conllu.gz", _conllu),
            "recipes, .list/.flow": (recipes / "list-flow.tar.xz", _list_flow),
            "recipes, CoNLL-U train": (recipes / "train.conllu.gz", _conllu),
            f"detections, {detected:,} generated": (made / "detections.jsonl", _detections),
            f"sgbench, {detected:,} generated": (made / "sgbench.json", _sgbench),
        }
        parsed_only = {
            f"dump, {images:,} generated": (made / "dump.jsonl", _json_lines),
            f"Scene-Graph-Benchmark, {detected:,} generated": (
                made / "custom_prediction.json",
                _json,
            ),
            "region graphs, sample": (genome / "v1.4-subset/region_graphs.json.gz", _json),
            "paragraphs, val": (genome / "paragraphs/para_captions_val.json.gz", _json),
            "VL-CheckList, spatial": (genome / "vl-checklist/Relation/spatial.json.gz", _json),
            "recipes, JSON": (made / "recipes.json", _json),
            "Flickr30k Entities, val": (attachment / "flickr30k-entities/val.tar.xz", _entities),
            "Multi30k, German train": (attachment / "multi30k/raw/train.de.gz", _lines),
            f"{photos:,} photos, CSV": (made / "photos.csv", _photo_table),
            f"{photos:,} photos, sidecars": (made / "photos", _photos),
        }
        for alternative, cases in {
            "a script into NetworkX": into_networkx,
            "parsing alone, into no model": parsed_only,
        }.items():
            for task, (path, script) in cases.items():
                ours, theirs = _seconds(_read, path), _seconds(script, path)
                yield Row(f"Read {task}", "seconds", ours, alternative, theirs)

"""Small corpora of our own, written to files."""

import csv
import json
import random
from pathlib import Path

EXAMPLES = Path(__file__).parents[1] / "examples"
PHOTOS = [EXAMPLES / "captions.csv", EXAMPLES / "boxes.jsonl"]

_NAMES = ["man", "dog", "Red bus", "tree", "hat", "café table", "犬"]
_LABELS = ["on", "NEAR", "holding", "in front of"]


def write_csv(path, *rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)
    return path


def scene_graphs(images, seed=0, first=1):
    """Records in the layout of Visual Genome's scene_graphs.json."""
    chance = random.Random(seed)
    for image in range(first, first + images):
        ids = [image * 100 + number for number in range(chance.randint(2, 12))]
        objects = [
            {"object_id": each, "names": [chance.choice(_NAMES)], "x": 1, "y": 2, "w": 30, "h": 40}
            | {"synsets": chance.choice([[], ["man.n.01"], ["dog.n.01"]])}
            | chance.choice([{}, {"attributes": ["tall"]}, {"attributes": ["Old", "tall"]}])
            for each in ids
        ]
        relationships = [
            {"relationship_id": each, "predicate": chance.choice(_LABELS), "synsets": []}
            | {"subject_id": chance.choice(ids), "object_id": chance.choice(ids)}
            for each in ids[1:]
        ]
        yield {"image_id": image, "objects": objects, "relationships": relationships}


def write_scene_graphs(path, images, seed=0, first=1):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(list(scene_graphs(images, seed, first))))
    return path


def everything(library):
    """All that a store shows, in a form that compares equal across stores."""
    snapshot = library.store.snapshot()
    documents = {}
    for document in snapshot.whole():
        document.texts.sort(key=lambda text: text.key)
        document.graphs.sort(key=lambda graph: graph.key)
        documents[document.key] = document
    return documents, {source.name: source.role for source in snapshot.sources()}

"""Stand-ins for r-FG-BB, assembled from photos of food states. All their text is synthetic."""

import csv
import io
import json
import random
import tarfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image
from scipy.sparse.csgraph import connected_components

from scenebase.parsers.grounding.crops import SIDE, CropEncoder
from scenebase.schema import Box, Document, Picture

_NEAR_IDENTICAL = 0.85
"""The cosine of two photos' features from which they stay in one split."""
_DEV_SHARE = 0.3
_CANDIDATES = 5
_SEQUENCES_FOR_A_PHOTO = 2
_CUT = ("diced", "sliced", "jullienne")


@dataclass
class Photo:
    path: Path
    state: str
    ingredient: str
    split: str = "train"


def food_photos(data: Path, folder: Path, encoder: CropEncoder) -> list[Photo]:
    """Unpacked at the size of a crop, and split so that near-identical ones stay together."""
    source = data / "recipes/cooking-states"
    with (source / "labels.derived.tsv").open() as file:
        rows = {row["path"]: row for row in csv.DictReader(file, delimiter="\t")}
    photos, features = [], []
    with tarfile.open(source / "photos.tar.xz") as archive:
        for member in archive:
            if (row := rows.get(member.name)) and (stream := archive.extractfile(member)):
                path = folder / f"{len(photos)}.bmp"
                Image.open(io.BytesIO(stream.read())).resize((SIDE, SIDE)).save(path)
                photos.append(Photo(path, row["state"], row["ingredient"]))
                document = Document(member.name, pictures=[Picture(path=str(path))])
                features += encoder.encode(document, [Box(0, 0, SIDE, SIDE)])
    vectors = np.array(features)
    count, groups = connected_components(vectors @ vectors.T > _NEAR_IDENTICAL)
    held = np.random.default_rng(0).random(count) < _DEV_SHARE
    for photo, group in zip(photos, groups, strict=True):
        photo.split = "dev" if held[group] else "train"
    return photos


def write_datasets(photos: list[Photo], folder: Path) -> dict[str, Path]:
    """A file in our r-FG-BB form for each task."""
    named = [photo for photo in photos if photo.ingredient]
    recipes = {
        "grounding": _choices(named, random.Random(0)),
        "linking": _sequences(named, folder, random.Random(0)),
        "events": _cuts(photos),
    }
    for task, own in recipes.items():
        (folder / f"{task}.json").write_text(json.dumps(list(own)))
    return {task: folder / f"{task}.json" for task in recipes}


class _Recipe:
    def __init__(self, id: str, split: str) -> None:
        lists = {key: [] for key in ("steps", "nodes", "arcs", "photos", "boxes", "links")}
        self.json: dict[str, Any] = {"id": id, "split": split, **lists}

    def step(self, verb: str, foods: list[str], photo: Path) -> int:
        """A step such as "Cut onion and carrot". Its nodes' ids are `STEP WORD`."""
        steps = self.json["steps"]
        steps.append(f"{verb} {' and '.join(foods)}")
        number, start = len(steps), 0
        self.json["photos"].append({"step": number, "path": photo.name})
        for word in (verb, *foods):
            start = steps[-1].index(word, start)
            place = {"step": number, "start": start, "end": start + len(word)}
            tag = "Ac" if word == verb else "F"
            self.json["nodes"].append({"id": f"{number} {word}", "tag": tag, **place})
        return number

    def arc(self, dependent: str, label: str, head: str) -> None:
        self.json["arcs"].append({"from": dependent, "label": label, "to": head})

    def box(self, step: int, word: str, place: int = 0, event: str | None = None) -> None:
        id = f"{step} {word}"
        sides = {"x": place * SIDE, "y": 0, "width": SIDE, "height": SIDE}
        self.json["boxes"].append({"id": id, "step": step, **sides})
        self.json["links"].append({"box": id, "node": id, "event": event})


def _choices(photos: list[Photo], chance: random.Random) -> Iterator[dict[str, Any]]:
    """A step names a photo's ingredient among others, each as likely as it is to be shown."""
    for number, photo in enumerate(photos):
        foods = [photo.ingredient]
        while len(foods) < _CANDIDATES:
            foods = list(dict.fromkeys([*foods, chance.choice(photos).ingredient]))
        chance.shuffle(foods)
        recipe = _Recipe(f"choice-{number}", photo.split)
        recipe.step("Prepare", foods, photo.path)
        for food in foods:
            recipe.arc(f"1 {food}", "t", "1 Prepare")
        recipe.box(1, photo.ingredient)
        yield recipe.json


def _sequences(
    photos: list[Photo], folder: Path, chance: random.Random
) -> Iterator[dict[str, Any]]:
    """Two steps show the same two ingredients side by side, in other states and in any order."""

    def in_another_state(photo: Photo) -> list[Photo]:
        alike = (p for p in photos if (p.ingredient, p.split) == (photo.ingredient, photo.split))
        return [other for other in alike if other.state != photo.state]

    usable = [photo for photo in photos if in_another_state(photo)]
    for number, photo in enumerate(usable * _SEQUENCES_FOR_A_PHOTO):
        others = [p for p in usable if p.split == photo.split and p.ingredient != photo.ingredient]
        before = [photo, chance.choice(others)]
        after = [chance.choice(in_another_state(each)) for each in before]
        recipe = _Recipe(f"sequence-{number}", photo.split)
        for verb, shown in (("Take", before), ("Prepare", after)):
            chance.shuffle(shown)
            picture = Image.new("RGB", (2 * SIDE, SIDE))
            for place, each in enumerate(shown):
                picture.paste(Image.open(each.path), (place * SIDE, 0))
            picture.save(path := folder / f"sequence-{number}-{verb}.bmp")
            step = recipe.step(verb, sorted(each.ingredient for each in shown), path)
            for place, each in enumerate(shown):
                recipe.box(step, each.ingredient, place)
        for each in before:
            recipe.arc(f"1 {each.ingredient}", "t", "1 Take")
            recipe.arc(f"1 {each.ingredient}", "f-eq", f"2 {each.ingredient}")
            recipe.arc(f"2 {each.ingredient}", "t", "2 Prepare")
        yield recipe.json


def _cuts(photos: list[Photo]) -> Iterator[dict[str, Any]]:
    """Whole food stands for cutting that is under way, and cut food for cutting that is done."""
    for number, photo in enumerate(photos):
        if photo.state in ("whole", *_CUT):
            recipe, food = _Recipe(f"cut-{number}", photo.split), photo.ingredient or "food"
            recipe.step("Cut", [food], photo.path)
            recipe.arc(f"1 {food}", "t", "1 Cut")
            recipe.box(1, "Cut", event="Ac_ed" if photo.state in _CUT else "Ac_ing")
            yield recipe.json

"""YOLO's labels: a text file for each picture, and a list of class names in YAML or text."""

import math
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from scenebase.loaders.context import BadRecord, LoadContext
from scenebase.loaders.detected import box_around
from scenebase.loaders.files import InputFile
from scenebase.loaders.format import Format, Head, Part
from scenebase.loaders.photo_keys import labelled_photo
from scenebase.loaders.split_names import split_in
from scenebase.schema import InputError, Node, Picture

_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
_ROW = rf"\d+(?:\.0+)?(?:[ \t]+{_NUMBER}){{4,}}[ \t]*(?:\n|$)"
_NAME_LISTS = ("classes.txt", "obj.names", "classes.names", "_darknet.labels", "labels.txt")
_USUAL_SETTINGS = ("data.yaml", "dataset.yaml", "config.yaml")
_FOLDERS_UP = 4
_MAX_SETTINGS = 1 << 20
_BEYOND = 1.5


@dataclass
class _Classes:
    names: dict[int, str] = field(default_factory=dict)
    keypoints: bool = False
    file: InputFile | None = None


def recognise(head: Head) -> bool:
    if head.file.suffix != ".txt":
        return False
    if not head.text:
        return "labels" in head.file.folder.split(os.sep)[-2:]  # noqa: PTH206
    return head.starts_like(_ROW)


def is_settings(head: Head) -> bool:
    """Whether this is the YAML file that describes a data set's folder."""
    return head.file.suffix in (".yaml", ".yml") and head.starts_like(r"(?ms).*^names ?:")


def _read(files: list[InputFile], context: LoadContext) -> Iterator[Part]:
    classes: dict[str, _Classes] = {}
    found = 0
    for file in files:
        with context.guard(file):
            if file.folder not in classes:
                classes[file.folder] = _classes_for(file, context)
            if not (picture_file := _picture_of(file, context)):
                context.count("label files without a picture, left out")
                continue
            found += 1
            part, graph, picture = labelled_photo(picture_file, file, context)
            if picture:
                graph.nodes = list(_objects(file, classes[file.folder], picture, context))
                yield part
    if not found and not context.report.skipped:
        problem = "YOLO's boxes are fractions of a picture, and no picture was found for them"
        raise InputError(files[0], None, problem, "Load the folder that holds images and labels.")


def _picture_of(file: InputFile, context: LoadContext) -> InputFile | None:
    before, labels, after = f"{file.folder}/".replace(os.sep, "/").rpartition("/labels/")
    names = [f"images/{after}{file.stem}"] * bool(labels and before)
    found = (context.finder.find(name, file) for name in (*names, after * bool(labels) + file.stem))
    return next(filter(None, found), None)


def _objects(
    file: InputFile, classes: _Classes, picture: Picture, context: LoadContext
) -> Iterator[Node]:
    width, height, threshold = picture.width or 0, picture.height or 0, context.options.threshold
    for number, line in enumerate(file.lines(), 1):
        if line.isspace():
            continue
        if not re.fullmatch(_ROW, line.lstrip()):
            raise BadRecord("the line is not like '0 0.5 0.5 0.2 0.3'", line=number)
        label, *values = map(float, line.split())
        score = None
        if classes.keypoints:
            values = values[:4]
        elif len(values) % 2:
            score = values.pop()
        if max(map(abs, values)) > _BEYOND or not math.isfinite(label):
            remedy = "Divide by the picture's width and height."
            raise BadRecord("the coordinates are not fractions of the picture", remedy, number)
        if len(values) == 4:
            x, y, across, down = values
            values = [x - across / 2, y - down / 2, x + across / 2, y + down / 2]
        if classes.names and int(label) not in classes.names:
            problem = f"the class {int(label)} is not among the names in {classes.file}"
            raise BadRecord(problem, "Add its name there.", number)
        if score is not None and threshold and score < threshold:
            context.count(f"objects under the threshold {threshold}, left out")
            continue
        box = box_around([x * width for x in values[::2]], [y * height for y in values[1::2]])
        yield Node([classes.names.get(int(label), f"class {int(label)}")], boxes=[box], score=score)


def _classes_for(file: InputFile, context: LoadContext) -> _Classes:
    """From the nearest file that names them, in the label's folder or one above it in the set."""
    for up in range(_FOLDERS_UP):
        folder = file.beside("../" * up or ".")
        loaded = [
            name
            for place, name in context.unclaimed
            if place == folder and name.lower().endswith((".yaml", ".yml", ".names"))
        ]
        for name in dict.fromkeys([*loaded, *_USUAL_SETTINGS, *_NAME_LISTS]):
            listing = context.companion(file, str(Path(folder, name)))
            if listing and (classes := _classes_in(listing)).names:
                return classes
        inside = folder.startswith(f"{file.root}{os.sep}")
        if not (inside or Path(folder).name == "labels" or split_in(Path(folder).name)):
            break
    context.note(
        "class names",
        f"Nothing names the classes of {file}, so they are called 'class 0' and so on. "
        "Put data.yaml or classes.txt beside the labels, and load them again.",
    )
    return _Classes()


def _classes_in(listing: InputFile) -> _Classes:
    if listing.suffix not in (".yaml", ".yml"):
        names = "".join(listing.lines()).rstrip().splitlines()
        return _Classes(dict(enumerate(map(str.strip, names))), file=listing)
    if not is_settings(Head(listing)):
        return _Classes()
    import yaml

    with listing.open() as stream, suppress(yaml.YAMLError, ValueError, TypeError, RecursionError):
        # This loader makes only strings, so a class called "no" does not become False.
        settings = yaml.load(stream.read(_MAX_SETTINGS), yaml.BaseLoader)
        given = settings["names"]
        pairs = given.items() if isinstance(given, dict) else enumerate(given)
        named = {int(number): name for number, name in pairs}
        if not isinstance(given, str) and all(isinstance(name, str) for name in named.values()):
            return _Classes(named, "kpt_shape" in settings, listing)
    problem = "its `names` are not a list of class names"
    raise InputError(listing, None, problem, "Write them like names: [dog, ball].")


FORMAT = Format("yolo", recognise, _read)

"""What a part of a document says, item by item, and when two files say the same.

A claim is a letter for the kind of item, and the item's name within its document and dataset.
"""

import filecmp
import os
import re
from collections.abc import Iterable
from typing import Any

from msgspec.structs import replace

from scenebase.loaders.keys import COLLECTIONS
from scenebase.schema import Document, Graph, Picture, Text, normalise
from scenebase.schema.fields import field_text
from scenebase.schema.labels import MENTIONS
from scenebase.schema.merging import split_parts

TEXT, GRAPH, PICTURE, FIELD, SPLIT = "t", "g", "p", "f", "s"
DEFAULT_FIELD = "d"
"""A field that gives way to any other file's, as a camera's date does to a table's."""
POSITION = "#"
"""The file has no ids, and knows the document by its place."""
SHARED = (PICTURE, FIELD, DEFAULT_FIELD)
"""These belong to the document, and the others to one of its datasets."""

_SHAPE_TOLERANCE = 1.05
_LEAST_OVERLAP = 0.8
_PART = "\t"
_DIGEST = re.compile(r"[0-9a-f]{32}\.\w+")


def items_of(document: Document, dataset: str) -> dict[str, Any]:
    """The value of each item that a document has in a dataset, by its claim."""
    items: dict[str, Any] = {PICTURE + picture.id: picture for picture in document.pictures}
    items |= {FIELD + name: value for name, value in document.fields.items() if value is not None}
    if split := document.datasets.get(dataset):
        items[SPLIT] = split
    return items | record_items(document.texts, document.graphs, dataset)


def record_items(texts: Iterable[Text], graphs: Iterable[Graph], dataset: str) -> dict[str, Any]:
    items: dict[str, Any] = {TEXT + text.id: text for text in texts if text.dataset == dataset}
    for graph in graphs:
        if graph.source == dataset:
            claim = claim_on(graph.ref, dataset, GRAPH)
            items |= {f"{claim}{_PART}{part}": graph for part in graph.parts} or {claim: graph}
    return items


def claim_on(ref: str, dataset: str, kind: str) -> str:
    return kind + ref[len(dataset) + 1 :]


def whole_claim(claim: str) -> str:
    """A claim on a part of a graph, as one on the graph."""
    return claim.partition(_PART)[0] if claim[0] == GRAPH else claim


def part_of(claim: str) -> str:
    return claim.partition(_PART)[2] if claim[0] == GRAPH else ""


def in_words(claim: str) -> str:
    nouns = {TEXT: f"text {claim[1:]!r}", GRAPH: "graph", PICTURE: "picture", SPLIT: "split"}
    return nouns.get(claim[0], f"{claim[1:]!r}")


def in_corpus(key: str) -> bool:
    """Whether a key's id means one thing wherever it is written."""
    return key.partition(":")[0] in COLLECTIONS and not key.startswith("recipe:")


def agree(claim: str, stored: Any, given: Any, key: str) -> bool:
    if isinstance(given, Text):
        # A corpus's files differ in the case and spacing of one phrase.
        same = stored.content == given.content
        return same or (in_corpus(key) and normalise(stored.content) == normalise(given.content))
    if isinstance(given, Graph):
        return _facts(stored, part_of(claim)) == _facts(given, part_of(claim))
    if isinstance(given, Picture):
        return same_picture(stored, given, key) is not False
    return field_text(stored) == field_text(given)


def are_versions(stored: Graph, given: Graph) -> bool:
    """Whether two graphs have an object or a relationship in common, by its id and name."""
    old, new = (
        {(node.id, node.name) for node in graph.nodes if node.id is not None}
        | {(edge.id, edge.label) for edge in graph.edges if edge.id is not None}
        for graph in (stored, given)
    )
    return not (old and new and old.isdisjoint(new))


def _facts(graph: Graph, part: str) -> object:
    if part and graph.parts:
        graph = next((each for each in split_parts(graph) if each.parts == [part]), graph)
    nodes = graph.nodes
    if graph.kind == "syntax" or graph.id == MENTIONS:
        # The store adds to these what Flickr30k Entities' other files say.
        nodes = [replace(node, boxes=[], extra={}, chain=None) for node in nodes]
    return nodes, graph.edges, graph.boxes


def same_picture(stored: Picture, given: Picture, key: str) -> bool | None:
    """None if the two say nothing that could be compared."""
    if stored.path and given.path:
        return _same_file(stored, given) or _both_numbered(stored.path, given.path, key)
    if stored.url and given.url:
        return stored.url == given.url or (in_corpus(key) and _mirrored(stored, given, key))
    return None


def other_shape(stored: list[Picture], given: list[Picture]) -> bool:
    """Whether a file states a size that is no scaling of the stored one, even turned."""
    shapes = [
        max(each.width, each.height) / min(each.width, each.height)
        for each in (*stored[:1], *(picture for picture in given[:1] if not picture.path))
        if each.width and each.height and each.step is None
    ]
    return len(shapes) == 2 and max(shapes) > _SHAPE_TOLERANCE * min(shapes)


def other_recipe(stored: list[Text], given: list[Text]) -> bool:
    """Whether two recipes' steps in one language have few words in common, however they are cut."""
    languages = {text.language for text in stored} & {text.language for text in given}
    old, new = (
        _trigrams(
            text.content for text in texts if text.kind == "step" and text.language in languages
        )
        for texts in (stored, given)
    )
    return len(old & new) < min(len(old), len(new)) * _LEAST_OVERLAP


def _trigrams(contents: Iterable[str]) -> set[str]:
    letters = "".join(filter(str.isalnum, "".join(contents).lower()))
    return {letters[at : at + 3] for at in range(len(letters) - 2)}


def exists(picture: Picture) -> bool:
    return os.path.isfile(picture.path or "")  # noqa: PTH113 (never raises)


def _same_file(stored: Picture, given: Picture) -> bool:
    old, new = stored.path or "", given.path or ""
    if old == new:
        return True
    if exists(stored) and exists(given):
        return filecmp.cmp(old, new, shallow=False)
    name = _name(new)
    sizes = {(each.width, each.height) for each in (stored, given) if each.width}
    return name == _name(old) and len(sizes) < 2 and (exists(given) or bool(_DIGEST.match(name)))


def _mirrored(stored: Picture, given: Picture, key: str) -> bool:
    """A corpus gives one photo several addresses. Only Visual Genome's layout has no other sign
    of whether a file is the corpus's."""
    old, new = stored.url or "", given.url or ""
    same_host = old.split("/")[2:3] == new.split("/")[2:3]
    return not key.startswith("vg:") or same_host or _both_numbered(old, new, key)


def _both_numbered(old: str, new: str, key: str) -> bool:
    """Copies of a corpus's photo, in any size, have its id in their names."""
    identifier = key.partition(":")[2]
    names = map(_name, (old, new))
    return in_corpus(key) and all(identifier in name or _DIGEST.match(name) for name in names)


def _name(address: str) -> str:
    return address.replace(os.sep, "/").rpartition("/")[2]

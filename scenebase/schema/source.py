"""Datasets and runs, and the tables that belong to them."""

from typing import Any, Literal

from scenebase.schema.document import Document
from scenebase.schema.graph import Model

Role = Literal["dataset", "run"]
ANNOTATIONS = "annotations"
"""The default dataset for annotations, and the setting that marks any dataset as holding them."""


class Source(Model, tag="source"):
    """A dataset or a run. The two share one set of names."""

    name: str
    role: Role = "dataset"
    paths: list[str] = []
    """What was loaded into it."""
    report: dict[str, int] = {}
    """What its latest load read, repaired and skipped."""
    dataset: str | None = None
    """For a run, the dataset that it makes predictions for."""
    split: str | None = None
    parser: str | None = None
    settings: dict[str, Any] = {}


class Lookup(Model, tag="lookup"):
    """A table of JSON values that belongs to a dataset or run, and is deleted with it.

    `splits` maps document keys to a split. `object_synsets`, `attribute_synsets` and
    `relationship_synsets` map names to a synset. Loading adds to a table's entries.
    """

    source: str
    name: str
    entries: dict[str, Any] = {}


class PictureFile(Model, tag="picture-file"):
    """In a backup, a picture of which the store has the only file."""

    name: str
    content: bytes


Record = Document | Source | Lookup | PictureFile

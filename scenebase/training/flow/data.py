"""Whole annotated documents, copied out of a store for the flow and grounding models."""

import hashlib
import random
from collections.abc import Callable, Sequence

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from scenebase.flows.passages import recipe_of
from scenebase.flows.recipe import texts_read
from scenebase.schema import Document, Graph
from scenebase.store import Filter, Snapshot
from scenebase.training.data import DEV_SPLITS

MOST_UNLABELLED = 2000
"""Recipes of one dataset that a teacher labels."""


class AnnotatedData(Struct):
    """A document has one dataset's graphs, and the texts that they point at."""

    train: list[Document] = []
    dev: list[Document] = []
    unlabelled: list[str] = []

    def digest(self) -> str:
        return hashlib.sha256(msgspec.msgpack.encode(self)).hexdigest()


def gather_annotated(
    snapshot: Snapshot,
    datasets: Sequence[str],
    split: str | None,
    hold_out: int,
    wanted: Callable[[Graph], bool],
) -> AnnotatedData:
    """Train on `split` (by default "train") and on whatever has no split.

    The last `hold_out` documents of a dataset without a dev split serve as one.
    """
    data = AnnotatedData()
    for name in datasets:
        train, dev = [], []
        for document in snapshot.whole(Filter(source=name)):
            if graphs := [g for g in document.graphs if g.source == name and wanted(g)]:
                read = {text.ref: text for g in graphs for text in texts_read(document, g)}
                splits = (
                    document.datasets.get(name),
                    *(graph.split for graph in graphs),
                    *(text.split for text in read.values()),
                )
                its_split = next(filter(None, splits), None)
                own = replace(document, texts=list(read.values()), graphs=graphs)
                if its_split in (None, split or "train"):
                    train.append(own)
                elif its_split in DEV_SPLITS:
                    dev.append(own)
        if hold_out and not dev:
            train, dev = train[:-hold_out], train[-hold_out:]
        data.train += train
        data.dev += dev
    held = {document.key for document in data.dev}
    data.train = [document for document in data.train if document.key not in held]
    return data


def gather_recipes(snapshot: Snapshot, datasets: Sequence[str], dev: list[Document]) -> list[str]:
    """A fixed sample of each dataset's recipes, a step on each line, outside dev and test."""
    held = {document.key for document in dev}
    recipes = []
    for name in datasets:
        own = []
        for document in snapshot.whole(Filter(source=name)):
            texts = [t for t in document.texts if t.dataset == name and t.split != "test"]
            if texts and document.key not in held:
                own.append("\n".join(step.content for step in recipe_of(texts).steps))
        recipes += random.Random(0).sample(own, min(len(own), MOST_UNLABELLED))
    return recipes

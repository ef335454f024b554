"""The vectors and objects of one vision run."""

from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from scenebase.retrieval.index.array_files import load_arrays, save_arrays
from scenebase.retrieval.index.arrays import Array, Flags, Floats
from scenebase.retrieval.pictures.objects import OBJECT, Objects, by_label, objects_of
from scenebase.schema import Graph
from scenebase.support.batching import batched
from scenebase.support.lazy import cached_property
from scenebase.vision.sight import sight_of

_FORMAT = "2"
"""Raise it whenever a change of code gives a photo different rows."""
_GRAPHS_AT_ONCE = 2000


class Header(msgspec.Struct):
    store: str
    run: str
    commit: int = 0
    embedder: str = ""
    documents: list[str] = []
    """The key of each photo's document. A recipe has several photos."""
    pictures: list[str] = []


@dataclass(frozen=True, eq=False)
class PictureIndex:
    """It never changes once made."""

    header: Header
    vectors: Array
    """In float16."""
    hubness: Floats
    objects: Objects
    described: Flags
    """Whether a dataset has a text or a graph for the photo's document."""

    @classmethod
    def empty(cls, store: str, run: str) -> "PictureIndex":
        vectors, hubness = np.empty((0, 0), "<f2"), np.empty(0, np.float32)
        return cls(Header(store, run), vectors, hubness, by_label([]), np.empty(0, bool))

    def __len__(self) -> int:
        return len(self.vectors)

    def cosines(self, vector: Floats) -> Floats:
        """With every photo, since boxes and words may lift any of them to the top."""
        _, cosines, photos = self._faiss.range_search(vector[None], -2)
        ordered = np.empty(len(self), np.float32)
        ordered[photos] = cosines
        return ordered

    @cached_property
    def photos_of(self) -> dict[str, list[int]]:
        """By document key."""
        found: dict[str, list[int]] = {}
        for photo, key in enumerate(self.header.documents):
            found.setdefault(key, []).append(photo)
        return found

    def holding(self, keys: Iterable[str]) -> Flags:
        held = np.zeros(len(self), bool)
        held[[photo for key in keys for photo in self.photos_of.get(key, ())]] = True
        return held

    def count(self, marked: Flags) -> int:
        """The documents that have a marked photo."""
        if len(self.photos_of) == len(self):
            return int(np.count_nonzero(marked))
        return len({self.header.documents[photo] for photo in np.flatnonzero(marked).tolist()})

    def updated(self, removed: Collection[str], graphs: Iterable[Graph]) -> "PictureIndex":
        """With these documents' photos taken out, and then those of the graphs put in."""
        kept = ~self.holding(removed)
        objects = self.objects[kept[self.objects["photo"]]]
        objects["photo"] = (kept.cumsum() - 1)[objects["photo"]]
        documents, pictures = (
            [each for each, stays in zip(column, kept.tolist(), strict=True) if stays]
            for column in (self.header.documents, self.header.pictures)
        )
        embedder = self.header.embedder if documents else ""
        vectors, parts = bytearray(self.vectors[kept].tobytes()), [objects]
        hubness = self.hubness[kept].tolist()
        for batch in batched(graphs, _GRAPHS_AT_ONCE):
            rows: list[tuple[Any, ...]] = []
            for graph in batch:
                if sight := sight_of(graph):
                    embedder = embedder or sight.embedder
                    rows += objects_of(graph, sight, len(documents))
                    vectors += sight.vector
                    hubness.append(sight.hubness)
                    documents.append(graph.document)
                    pictures.append(graph.id)
            parts.append(np.array(rows, OBJECT))
        changes = {"embedder": embedder, "documents": documents, "pictures": pictures}
        return PictureIndex(
            msgspec.structs.replace(self.header, **changes),
            np.frombuffer(vectors, "<f2").reshape(len(documents), -1 if documents else 0),
            np.array(hubness, np.float32),
            by_label(parts),
            np.append(self.described[kept], np.zeros(len(documents) - kept.sum(), bool)),
        )

    def at(self, commit: int, changed: Iterable[str], described: Iterable[str]) -> "PictureIndex":
        """Of the `changed` documents, these are now the described ones."""
        flags = self.described & ~self.holding(changed) | self.holding(described)
        later = replace(
            self, header=msgspec.structs.replace(self.header, commit=commit), described=flags
        )
        vars(later).update(
            {name: vars(self)[name] for name in ("_faiss", "photos_of") if name in vars(self)}
        )
        return later

    def save(self, path: Path) -> None:
        """On a full disk the index still answers from memory."""
        arrays = {"vectors": self.vectors, "hubness": self.hubness, "described": self.described}
        arrays["objects"] = self.objects.view(np.uint8)
        with suppress(OSError):
            save_arrays(path, _FORMAT, self.header, arrays)

    @classmethod
    def load(cls, path: Path) -> "PictureIndex | None":
        saved = load_arrays(path, _FORMAT, Header)
        if saved is None:
            return None
        header, arrays = saved
        objects = arrays["objects"].view(OBJECT)
        return cls(header, arrays["vectors"], arrays["hubness"], objects, arrays["described"])

    @cached_property
    def _faiss(self) -> Any:
        import faiss

        half, product = faiss.ScalarQuantizer.QT_fp16, faiss.METRIC_INNER_PRODUCT
        # An inverted file of one list is exact, and its scan is several times faster than a flat
        # scalar quantiser's.
        centres = faiss.IndexFlatIP(width := self.vectors.shape[1])
        centres.add(np.zeros((1, width), np.float32))
        index = faiss.IndexIVFScalarQuantizer(centres, width, 1, half, product, False)
        index.is_trained = True
        index.add_sa_codes(self.vectors.view(np.uint8))
        return index

"""An index on disk: a file for each segment, and a manifest that lists them."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import msgspec
import numpy as np

from scenebase.lexicon.word_vectors import WordVectors
from scenebase.retrieval.index.array_files import load_arrays, save_arrays
from scenebase.retrieval.index.index import Index
from scenebase.retrieval.index.scope import Scope
from scenebase.retrieval.index.segments import Part, Segment
from scenebase.retrieval.index.vocabulary import Numbering, Vocabulary

FORMAT = "3"
"""Raise it whenever a change of code gives a document different rows."""


class Manifest(msgspec.Struct):
    origin: str
    """The store and the models that the index came from."""
    commit: int
    scopes: list[tuple[Scope, ...]]
    segments: list[str]


class IndexFolder:
    """Callers hold the cache's lock."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._manifest = folder, folder / "manifest"

    def stamp(self) -> tuple[int, ...] | None:
        """Changes whenever an index is saved here."""
        try:
            status = self._manifest.stat()
        except OSError:
            return None
        return status.st_ino, status.st_ctime_ns

    def load(self, vectors: WordVectors) -> tuple[Index, Manifest] | None:
        """None if it is missing or damaged."""
        if not (saved := load_arrays(self._manifest, FORMAT, Manifest)):
            return None
        manifest, arrays = saved
        parts = []
        for name in manifest.segments:
            if (segment := self._open(name)) is None:
                return None
            parts.append(Part(segment, arrays[f"live.{name}"]))
        return Index(
            vectors, Vocabulary(arrays), Numbering(manifest.scopes), tuple(parts)
        ), manifest

    def keep(self, segment: Segment) -> Segment:
        """The segment, mapped from its file. On a full disk it stays in memory."""
        if (self._folder / segment.name).exists():
            return segment
        with suppress(OSError):
            save_arrays(self._folder / segment.name, FORMAT, None, segment.arrays())
        kept = self._open(segment.name)
        return segment if kept is None else kept

    def save(self, index: Index, origin: str, commit: int) -> Index:
        """Gives the same index, with its segments on disk if there was room."""
        parts = [replace(part, segment=self.keep(part.segment)) for part in index.parts]
        names = [part.segment.name for part in parts]
        arrays = index.vocabulary.arrays() | {f"live.{p.segment.name}": p.live for p in parts}
        with suppress(OSError):
            if all((self._folder / name).exists() for name in names):
                manifest = Manifest(origin, commit, index.scopes.listed, names)
                save_arrays(self._manifest, FORMAT, manifest, arrays)
                self._delete_all_but({*names, self._manifest.name})
        return replace(index, parts=tuple(parts))

    def erase(self, index: Index, manifest: Manifest, keys: Collection[str]) -> None:
        """Save the index without these documents' retired rows, or the words only they had."""
        words = np.zeros(len(index.vocabulary.codes), bool)
        labels = np.zeros(len(index.vocabulary.label_words), bool)
        parts = []
        for part in (each for each in index.parts if each.size):
            if not part.live[part.segment.rows_of(keys)].all():
                part = Part.whole(self.keep(Segment.merged([part])))
            parts.append(part)
            rows = part.segment.rows
            words[rows.words["word"][part.live.repeat(rows.words.sizes)]] = True
            for table in (rows.nodes, rows.attributes, rows.edges):
                labels[table["label"][part.live.repeat(table.sizes)]] = True
        kept = replace(
            index, parts=tuple(parts), vocabulary=index.vocabulary.keeping(words, labels)
        )
        before = self.stamp()
        self.save(kept, manifest.origin, manifest.commit)
        if self.stamp() == before:
            self.delete()

    def delete(self) -> None:
        self._delete_all_but(set())

    def _delete_all_but(self, names: set[str]) -> None:
        for path in self._folder.glob("*"):
            if path.name not in names:
                path.unlink()

    def _open(self, name: str) -> Segment | None:
        saved = load_arrays(self._folder / name, FORMAT, type(None))
        return Segment.from_arrays(name, saved[1]) if saved else None

"""The index of a set of documents. It knows no store, and never changes once made."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

import msgspec
import numpy as np

from scenebase.lexicon.word_vectors import TOPIC, WordVectors
from scenebase.retrieval.index.arrays import Array, Flags, Floats, Table, load_arrays, save_arrays
from scenebase.retrieval.index.postings import NO_POSTINGS, Postings
from scenebase.retrieval.index.rows import COLUMNS, Rows, RowWriter
from scenebase.retrieval.index.scope import Scope, views
from scenebase.retrieval.index.vectors import simhash
from scenebase.retrieval.index.vocabulary import Numbering, PackedNumbering, Vocabulary
from scenebase.schema import Document, Graph, Text
from scenebase.support.batching import batched

Parse = Callable[[Sequence[Text]], list[Graph]]
_DOCUMENTS_AT_ONCE = 1000
_ROW_ARRAYS = ("live", "view", "norms", "simhashes")


class _Header(msgspec.Struct):
    commit: int
    keys: list[str]
    scopes: list[tuple[Scope, ...]]
    numberings: dict[str, bytes]


@dataclass(frozen=True, eq=False)
class Index:
    """A row is one view of a document (see `evidence.views`), so a scope has at most one row of
    each document. A change retires a document's rows and appends new ones."""

    vectors: WordVectors
    vocabulary: Vocabulary
    rows: Rows
    keys: list[str]
    scopes: Numbering[tuple[Scope, ...]]
    live: Flags
    view: Array
    """For each row, the number of the scopes that it serves."""
    norms: Floats
    """The length of each row's summed word vectors."""
    simhashes: Array
    postings: Postings = NO_POSTINGS
    recent: Postings = NO_POSTINGS
    """Postings of the rows added since `compacted`."""

    @classmethod
    def empty(cls, vectors: WordVectors) -> "Index":
        vocabulary = Vocabulary()
        vocabulary.complete(vectors)
        rows, _ = RowWriter(vocabulary).finish()
        flat = np.empty(0, bool), np.empty(0, np.int32), np.empty(0, np.float32)
        return cls(vectors, vocabulary, rows, [], Numbering(), *flat, simhash(vocabulary.codes[:0]))

    def updated(
        self,
        documents: Iterable[Document],
        parse: Parse,
        runs: frozenset[str] = frozenset(),
        removed: Collection[str] = (),
    ) -> "Index":
        """With the `removed` keys taken out, and then these whole documents put in."""
        vocabulary, scopes = self.vocabulary.copy(), self.scopes.copy()
        writer = RowWriter(vocabulary, len(self.keys))
        keys, served = [], []
        for batch in batched(documents, _DOCUMENTS_AT_ONCE):
            seen = [(document.key, *view) for document in batch for view in views(document, runs)]
            parses = iter(parse([text for *_, found in seen for text in found.unparsed]))
            for key, its_scopes, found in seen:
                writer.add(found.texts, [*found.graphs, *islice(parses, len(found.unparsed))])
                keys.append(key)
                served.append(scopes[tuple(its_scopes)])
        rows, postings = writer.finish()
        vocabulary.complete(self.vectors)
        norms, simhashes = _summarise(rows.words, vocabulary)
        live = np.concatenate([self.live & ~self.holding(removed), np.ones(len(keys), bool)])
        return replace(
            self,
            vocabulary=vocabulary,
            rows=self.rows.extended(rows),
            keys=self.keys + keys,
            scopes=scopes,
            live=live,
            view=np.concatenate([self.view, np.array(served, np.int32)]),
            norms=np.concatenate([self.norms, norms]),
            simhashes=np.concatenate([self.simhashes, simhashes], axis=1),
            recent=self.recent.merged(postings),
        )

    def compacted(self) -> "Index":
        """Without retired rows, and with all postings in one list."""
        if self.live.all():
            return replace(self, postings=self.postings.merged(self.recent), recent=NO_POSTINGS)
        kept = np.flatnonzero(self.live)
        renumbered = np.where(self.live, np.cumsum(self.live, dtype=np.int32) - 1, -1)
        return replace(
            self,
            rows=self.rows.take(kept),
            keys=[self.keys[row] for row in kept.tolist()],
            postings=self.postings.merged(self.recent, renumbered),
            recent=NO_POSTINGS,
            **{name: getattr(self, name).take(kept, axis=-1) for name in _ROW_ARRAYS},
        )

    def holding(self, keys: Collection[str]) -> Flags:
        """Marks the rows of these documents."""
        return np.fromiter(map(keys.__contains__, self.keys), bool, len(self.keys))

    def in_scope(self, scope: Scope) -> Flags:
        serves: Flags = np.array([scope in scopes for scopes in self.scopes], bool)[self.view]
        return serves & self.live

    def word_counts(self) -> Array:
        """In how many rows, retired ones included, each word occurs."""
        words = np.arange(len(self.vocabulary.words))
        counts = [np.diff(each.bounds(words), axis=0)[0] for each in (self.postings, self.recent)]
        return np.asarray(np.sum(counts, axis=0))

    def rows_with(self, keys: Array) -> list[tuple[Array, Array]]:
        """What `Postings.find` gives for the older rows, and for any recent ones."""
        lists = [self.postings, self.recent] if len(self.recent.keys) else [self.postings]
        return [postings.find(keys) for postings in lists]

    def save(self, path: Path, origin: str, commit: int) -> None:
        """Save a compacted index; `origin` names the store and the models that it came from."""
        vocabulary = self.vocabulary
        numbered = {name: getattr(vocabulary, name).packed() for name in Vocabulary.NUMBERINGS}
        header = _Header(commit, self.keys, self.scopes.items, numbered)
        arrays = {name: getattr(self, name) for name in _ROW_ARRAYS}
        arrays |= {name: getattr(vocabulary, name) for name in Vocabulary.ARRAYS}
        arrays |= {f"postings.{name}": array for name, array in vars(self.postings).items()}
        for name, table in self.rows._asdict().items():
            arrays[name] = table.starts
            arrays |= {f"{name}.{column}": array for column, array in table.columns.items()}
        save_arrays(path, origin, header, arrays)

    @classmethod
    def load(cls, path: Path, origin: str, vectors: WordVectors) -> "tuple[Index, int] | None":
        """The index and its commit; None if it is missing, damaged or of another origin."""
        saved = load_arrays(path, origin, _Header)
        if saved is None:
            return None
        header, arrays = saved
        vocabulary = Vocabulary()
        for name, item in Vocabulary.NUMBERINGS.items():
            setattr(vocabulary, name, PackedNumbering(header.numberings[name], item))
        vars(vocabulary).update({name: arrays[name] for name in Vocabulary.ARRAYS})
        tables = (
            Table(arrays[name], {column: arrays[f"{name}.{column}"] for column in columns})
            for name, columns in COLUMNS.items()
        )
        index = cls(
            vectors,
            vocabulary,
            Rows(*tables),
            header.keys,
            Numbering(header.scopes),
            postings=Postings(*(arrays[f"postings.{name}"] for name in vars(NO_POSTINGS))),
            recent=NO_POSTINGS,
            **{name: arrays[name] for name in _ROW_ARRAYS},
        )
        return index, header.commit


def _summarise(words: Table, vocabulary: Vocabulary) -> tuple[Floats, Array]:
    """The length and the SimHash of each row's summed word vectors."""
    from scipy.sparse import csr_array

    used = np.flatnonzero(np.bincount(words["word"]))
    columns = np.zeros(len(vocabulary.words), np.int32)
    columns[used] = np.arange(len(used))
    weights = np.sqrt(words["count"], dtype=np.float32) * vocabulary.weights[words["word"]]
    shape = len(words.starts) - 1, len(used)
    bags = csr_array((weights, columns[words["word"]], words.starts), shape)
    sums = bags @ vocabulary.directions(used)[:, :TOPIC]
    return np.sqrt(np.einsum("ij,ij->i", sums, sums)), simhash(sums)

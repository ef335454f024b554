"""Which synsets and names a collection's nodes, attributes and edges carry."""

from collections.abc import Sequence
from typing import Literal, get_args

import numpy as np

from scenebase.retrieval.index.arrays import Array, Flags, commonest
from scenebase.retrieval.index.collection import Collection
from scenebase.retrieval.index.rows import NEGATED

Part = Literal["nodes", "attributes", "edges"]


class Usage:
    def __init__(self, collection: Collection, allowed: Flags | None = None) -> None:
        self._collection = collection
        self._selected = collection.selected if allowed is None else collection.selected & allowed
        vocabulary = collection.index.vocabulary
        labels, synsets = vocabulary.label_synsets.T
        self._label_uses = [
            np.bincount(column[counted], minlength=len(vocabulary.label_words))
            for _, column, counted in self._columns()
        ]
        totals = np.bincount(synsets, np.sum(self._label_uses, axis=0)[labels]).astype(int)
        self.counts = {
            vocabulary.synsets.items[at]: int(totals[at]) for at in np.flatnonzero(totals)
        }

    def names(self, part: Part, count: int) -> list[tuple[str, int]]:
        """The commonest names of nodes, attributes or edges, with their numbers of uses."""
        vocabulary = self._collection.index.vocabulary
        uses = self._label_uses[get_args(Part).index(part)]
        tally = np.bincount(vocabulary.first_names, uses, 1).astype(int)
        tally[0] = 0
        return commonest(tally, vocabulary.names.items, count)

    def examples(self, ids: Sequence[str], count: int) -> dict[str, list[str]]:
        """For each synset, the keys of the documents that use it most."""
        index = self._collection.index
        vocabulary = index.vocabulary
        labels, synsets = vocabulary.label_synsets.T
        wanted = np.zeros(len(vocabulary.label_words), bool)
        wanted[labels[np.isin(synsets, vocabulary.synsets.known(ids))]] = True
        found = [
            (np.searchsorted(starts, entries, side="right") - 1, column[entries])
            for starts, column, counted in self._columns()
            for entries in [np.flatnonzero(wanted[column] & counted)]
        ]
        rows, used = map(np.concatenate, zip(*found, strict=True))
        examples = {}
        for id in ids:
            its_labels = labels[synsets == vocabulary.synsets.numbers.get(id, -1)]
            holders, uses = np.unique(rows[np.isin(used, its_labels)], return_counts=True)
            best = np.lexsort((self._collection.key_ranks[holders], -uses))[:count]
            examples[id] = [index.keys[row] for row in holders[best]]
        return examples

    def _columns(self) -> list[tuple[Array, Array, Flags]]:
        rows = self._collection.index.rows
        tables = (rows.nodes, rows.attributes, rows.edges)
        counted = [self._selected.repeat(table.sizes) for table in tables]
        counted[0] &= rows.nodes["count"] != NEGATED
        return [(t.starts, t["label"], flags) for t, flags in zip(tables, counted, strict=True)]

"""Which synsets and names a collection's nodes, attributes and edges carry.

Each count is the total of the pattern that asks for that name or synset.
"""

from collections.abc import Iterator, Sequence
from typing import Literal, get_args

import numpy as np

from scenebase.lexicon import wordnet
from scenebase.retrieval.index.arrays import Array, Flags, commonest, run_starts
from scenebase.retrieval.index.collection import Collection
from scenebase.retrieval.index.rows import Rows, counting_nodes
from scenebase.retrieval.index.vocabulary import HEAD
from scenebase.retrieval.patterns.labels import Labels
from scenebase.retrieval.patterns.syntax import Choice
from scenebase.support.deadline import check_deadline
from scenebase.support.lazy import cached_property

Part = Literal["nodes", "attributes", "edges"]
_PARTS: tuple[Part, ...] = get_args(Part)


class Usage:
    def __init__(self, collection: Collection, allowed: Flags | None, parsed: bool) -> None:
        """`parsed` says whether the graphs that only the index holds count."""
        self._index, self._vocabulary = collection.index, collection.index.vocabulary
        self._selected = collection.selected if allowed is None else collection.selected & allowed
        self._parsed, self._labels = parsed, Labels(self._vocabulary)
        self._uses = {part: np.zeros(len(self._vocabulary.label_words), int) for part in _PARTS}
        self._below: dict[str, int] = {}
        for _, rows, counting in self._segments():
            for part, uses in self._uses.items():
                uses += np.bincount(self._stated(rows, part, counting), minlength=len(uses))

    @cached_property
    def counts(self) -> dict[str, int]:
        """The uses of each synset. A node without one counts under its name's usual sense."""
        labels, synsets = self._senses.T
        uses = self._uses["nodes"] + ~self._labels.by_name_alone * (
            self._uses["attributes"] + self._uses["edges"]
        )
        totals, listed = np.bincount(synsets, uses[labels]), self._vocabulary.synsets.listed
        return {listed[at]: int(totals[at]) for at in np.flatnonzero(totals) if at}

    def below(self, ids: Sequence[str]) -> dict[str, int]:
        """For each synset, the number of nodes that are of it or of a kind of it."""
        for id in (each for each in ids if each not in self._below):
            check_deadline()
            if self.counts.keys().isdisjoint(wordnet.descendants(id)):
                self._below[id] = 0
                continue
            chosen = Labels(self._vocabulary).passing(
                (Choice(None, (id,), below=True, loose=True),)
            )
            self._below[id] = int(self._uses["nodes"][chosen].sum())
        return {id: self._below[id] for id in ids}

    def names(self, part: Part, count: int) -> list[tuple[str, int]]:
        """The commonest names of nodes, attributes or edges, with their numbers of uses."""
        vocabulary = self._vocabulary
        return commonest(vocabulary.by_name(self._uses[part]), vocabulary.names.listed, count)

    def examples(self, ids: Sequence[str], count: int) -> dict[str, list[str]]:
        """For each synset, the keys of the documents that use it most."""
        labels, synsets = self._senses.T
        numbers = self._vocabulary.synsets
        wanted = np.zeros(len(self._vocabulary.label_words), bool)
        wanted[labels[np.isin(synsets, numbers.known(ids))]] = True
        owners, used = [np.empty(0, int)], [np.empty(0, int)]
        for span, rows, counting in self._segments():
            for table in (rows.nodes, rows.attributes, rows.edges):
                is_nodes = table is rows.nodes
                kept = (wanted if is_nodes else wanted & ~self._labels.by_name_alone)[
                    table["label"]
                ]
                entries = np.flatnonzero(kept & counting if is_nodes else kept)
                owners.append(table.starts.searchsorted(entries, side="right") - 1 + span.start)
                used.append(table["label"][entries])
        holders, their_labels = np.concatenate(owners), np.concatenate(used)
        examples = {}
        for id in ids:
            own = holders[np.isin(their_labels, labels[synsets == numbers.get(id, -1)])]
            examples[id] = self._most(own[self._selected[own]], count)
        return examples

    def _most(self, rows: Array, count: int) -> list[str]:
        rows, uses = np.unique(rows, return_counts=True)
        best: list[str] = []
        for times in np.unique(uses)[::-1]:
            if len(best) < count:
                marked = np.zeros(len(self._index), bool)
                marked[rows[uses == times]] = True
                best += self._index.keys(self._index.first_by_key(marked, count - len(best)))
        return best

    @cached_property
    def _senses(self) -> Array:
        """Pairs of a label and a synset that it means."""
        vocabulary, labels = self._vocabulary, np.flatnonzero(self._labels.by_name_alone)
        usual = vocabulary.word_senses[vocabulary.label_words[labels, HEAD]]
        return np.concatenate([vocabulary.label_synsets, np.column_stack([labels, usual])])

    def _segments(self) -> Iterator[tuple[slice, Rows, Flags]]:
        """Each segment's rows, with the nodes that count."""
        for part, span in self._index.spans():
            check_deadline()
            nodes = part.segment.rows.nodes
            counting = counting_nodes(nodes.entries, self._parsed)
            yield span, part.segment.rows, counting & self._selected[span].repeat(nodes.sizes)

    def _stated(self, rows: Rows, part: Part, counting: Flags) -> Array:
        """The labels of what a pattern would find: a fact that is repeated counts once."""
        table = getattr(rows, part)
        labels: Array = table["label"]
        if part == "nodes":
            return labels[counting]
        nodes = rows.nodes_of(table, "subject" if part == "edges" else "node")
        kept = counting[nodes]
        if part == "edges":
            objects = rows.nodes_of(table, "object")
            kept &= counting[objects] & (nodes != objects)
            nodes = nodes * int(rows.nodes.sizes.max(initial=1)) + table["object"]
        labels, names = labels[kept], self._vocabulary.first_names
        facts = nodes[kept] * (int(names.max()) + 1) + names[labels]
        order = facts.argsort()
        stated: Array = labels[order[run_starts(facts[order])]]
        return stated

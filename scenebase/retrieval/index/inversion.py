"""What is derived from a batch of rows: their words, their postings and their topic vectors."""

import numpy as np

from scenebase.lexicon.embedding import unit_rows
from scenebase.lexicon.word_vectors import TOPIC
from scenebase.retrieval.index.analyzer import NUMERALS
from scenebase.retrieval.index.arrays import Array, Table, run_starts
from scenebase.retrieval.index.postings import ROW_BITS, Postings, pair_key, thing_key, triple_key
from scenebase.retrieval.index.rows import LAYOUTS, NAMING, PLAIN, SEVERAL, Rows, Written
from scenebase.retrieval.index.vocabulary import (
    ALIAS,
    DENIED,
    FIRST_CONTENT_WORD,
    HEAD,
    MODIFIER,
    PLACE,
    THING,
    VERB,
    Vocabulary,
)

TOPIC_SCALE = 400
_MOST_USES = 1000


class Inverter:
    """Works on whole columns, since a loop over nodes would take most of the indexing time."""

    def __init__(
        self, rows: Rows, written: Written, of_text: Array, vocabulary: Vocabulary
    ) -> None:
        self._rows, self._vocabulary = rows, vocabulary
        self._uses: list[tuple[Array, ...]] = []
        self._entries: list[Array] = []
        nodes = rows.nodes
        self._owners, self._present = nodes.owners(), nodes["count"] > 0
        self._names = vocabulary.label_words[nodes["label"]] * self._present[:, None]
        self._add_texts(written)
        self._add_nodes(of_text)
        self._add_attributes()
        self._add_edges()
        self._add_counts()

    def finish(self) -> tuple[Table, Postings]:
        owners, numbers, written, drawn, roles = map(np.concatenate, zip(*self._uses, strict=True))
        keys = owners << 32 | numbers
        order = keys.argsort()
        firsts = np.flatnonzero(run_starts(keys[order]))
        owners, numbers = owners[order[firsts]], numbers[order[firsts]]
        # A graph of a text repeats the text's words, which must not count twice.
        counts = np.maximum(*(np.add.reduceat(each[order], firsts) for each in (written, drawn)))
        roles = np.maximum.reduceat(roles[order], firsts)
        sizes = np.bincount(owners, minlength=len(self._rows.nodes.sizes))
        words = Table.of(
            LAYOUTS["words"], sizes, word=numbers, count=counts.clip(0, _MOST_USES), role=roles
        )
        self._post(owners, np.where(roles == PLAIN, numbers, thing_key(numbers)))
        return words, Postings.of(np.concatenate(self._entries))

    def _use(self, owners: Array, words: Array, **given: Array | int) -> None:
        kept = np.flatnonzero(words >= FIRST_CONTENT_WORD)
        columns = (given.get(name, 0) for name in ("written", "drawn", "role"))
        filled = [np.full(len(kept), c) if isinstance(c, int) else c[kept] for c in columns]
        self._uses.append((owners[kept], words[kept].astype(np.int64), *filled))

    def _post(self, owners: Array, keys: Array) -> None:
        self._entries.append(keys << ROW_BITS | owners)

    def _pair(self, owners: Array, first: Array, second: Array) -> None:
        kept = np.flatnonzero(np.minimum(first, second) >= FIRST_CONTENT_WORD)
        self._post(owners[kept], pair_key(first[kept].astype(np.int64), second[kept]))

    def _add_texts(self, written: Written) -> None:
        self._use(written.rows, written.words, written=1, role=written.roles)
        self._pair(written.rows[1:], written.words[:-1], written.words[1:])

    def _add_nodes(self, of_text: Array) -> None:
        rows, names, owners = self._rows, self._names, self._owners
        labels = rows.nodes["label"]
        role = NAMING * (self._vocabulary.label_flags[labels] & THING > 0)
        # A text would name a thing once for each relation, so its graph counts likewise.
        ends = np.concatenate([rows.nodes_of(rows.edges, end) for end in ("subject", "object")])
        mentions = np.where(of_text, 1, np.bincount(ends, minlength=len(labels)).clip(1))
        self._use(owners, names[:, HEAD], drawn=mentions, role=role)
        self._use(owners, names[:, ALIAS], drawn=1 - of_text, role=role)
        self._add_other_words(owners, labels, names[:, MODIFIER], self._present)
        self._pair(owners, names[:, MODIFIER], names[:, HEAD])

    def _add_other_words(self, owners: Array, labels: Array, modifiers: Array, kept: Array) -> None:
        self._use(owners, modifiers, drawn=1)
        more = self._vocabulary.label_more_words[labels] * kept[:, None]
        self._use(owners.repeat(more.shape[1]), more.ravel(), drawn=1)

    def _add_attributes(self) -> None:
        table = self._rows.attributes
        nodes = self._rows.nodes_of(table, "node")
        owners, names, present = self._owners[nodes], self._names[nodes], self._present[nodes]
        words = self._vocabulary.label_words[table["label"]] * present[:, None]
        self._use(owners, words[:, HEAD], drawn=1)
        self._add_other_words(owners, table["label"], words[:, MODIFIER], present)
        for part in (HEAD, MODIFIER):
            for name in (HEAD, ALIAS):
                self._pair(owners, words[:, part], names[:, name])

    def _add_edges(self) -> None:
        table = self._rows.edges
        subjects, objects = (self._rows.nodes_of(table, end) for end in ("subject", "object"))
        present = self._present[subjects] & self._present[objects]
        owners, labels = self._owners[subjects], table["label"]
        words = self._vocabulary.label_words[labels] * present[:, None]
        verbs, places = words[:, VERB], words[:, PLACE]
        self._use(owners, verbs, drawn=1)
        self._use(owners, places, drawn=1)
        facts = (present & (self._vocabulary.label_flags[labels] & DENIED == 0))[:, None]
        subjects, objects = self._names[subjects] * facts, self._names[objects] * facts
        for name in (HEAD, ALIAS):
            self._pair(owners, subjects[:, name], verbs)
            for other in (HEAD, ALIAS):
                self._pair(owners, subjects[:, name], objects[:, other])
        self._pair(owners, verbs, objects[:, HEAD])
        kept = np.flatnonzero(facts[:, 0])
        parts = subjects[:, HEAD], np.where(verbs, verbs, places), objects[:, HEAD]
        self._post(owners[kept], triple_key(*(part[kept].astype(np.int64) for part in parts)))

    def _add_counts(self) -> None:
        """Two nodes of one name in one graph are found by "two" and that name."""
        nodes = self._rows.nodes
        graphs = np.cumsum(run_starts(self._owners << 16 | nodes["graph"]))
        keys = graphs << 32 | self._names[:, HEAD]
        order = keys.argsort()
        firsts = np.flatnonzero(run_starts(keys[order]))
        counts = np.add.reduceat(nodes["count"][order].astype(np.int64) % SEVERAL, firsts)
        numerals = (FIRST_CONTENT_WORD + counts - 1) * ((counts > 1) & (counts <= len(NUMERALS)))
        self._pair(self._owners[order[firsts]], numerals, self._names[order[firsts], HEAD])


def topics_of(words: Table, vocabulary: Vocabulary) -> Array:
    """The direction of each row's summed word vectors, in a byte for each dimension."""
    from scipy.sparse import csr_array

    used, columns = np.unique(words["word"], return_inverse=True)
    weights = np.sqrt(words["count"], dtype=np.float32) * vocabulary.weights[words["word"]]
    bags = csr_array((weights, columns, words.starts), (len(words.starts) - 1, len(used)))
    sums = unit_rows(bags @ vocabulary.directions(used)[:, :TOPIC])
    codes: Array = np.rint(sums * TOPIC_SCALE).clip(-127, 127).astype(np.int8)
    return codes

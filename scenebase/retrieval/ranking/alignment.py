"""How well each candidate meets each condition of a query, all candidates at once.

The conditions are judged one by one here, on whichever nodes suit each best. `binding` then asks
whether one choice of nodes meets them together.
"""

from typing import NamedTuple

import numpy as np

from scenebase.retrieval.index.analyzer import denial_term
from scenebase.retrieval.index.arrays import Array, Floats, best_by_group
from scenebase.retrieval.index.rows import PLAIN, SEVERAL, UNPARSED, Rows
from scenebase.retrieval.index.vocabulary import (
    ALIAS,
    DENIED,
    HEAD,
    MODIFIER,
    PLACE,
    THING,
    VERB,
    Vocabulary,
)
from scenebase.retrieval.ranking.query import Query
from scenebase.retrieval.ranking.relations import ANY_LABEL, VAGUELY
from scenebase.retrieval.ranking.similarity import CONVERSE_OF, CONVINCING, KIND_OF, Similarity
from scenebase.support.lazy import cached_property

_WEAKEST_NODE = 0.2
_HINT = 0.45
"""What half of a name or label is worth: just short of a match."""
_IN_WORDS = 0.6
"""What a thing or fact is worth that is only among a document's words."""
_INDIRECTLY = 0.8


class Links(NamedTuple):
    """The candidates' edges between entities, each as it stands and turned round."""

    edges: Array
    subjects: Array
    objects: Array
    ends: Floats
    """Relations by links: how well the names at both ends agree."""
    labels: Floats
    opposed: Floats
    """How well the link says the same with the roles swapped."""


class Alignment:
    """An entity is a node, or several that are taken for one thing. Only those that the query
    could mean are kept: they are numbered from 1, row by row, and 0 is no entity."""

    def __init__(
        self, query: Query, similarity: Similarity, rows: Rows, vocabulary: Vocabulary
    ) -> None:
        self.query, self.similarity, self.rows, self.vocabulary = (
            query,
            similarity,
            rows,
            vocabulary,
        )
        self._strengths, self._column_of = similarity.table
        self.size = len(rows.nodes.starts) - 1
        things = [*query.things, *query.absent]
        self.heads = similarity.rows([thing.head for thing in things])
        self._modifiers = similarity.rows([thing.modifier for thing in things])
        self._find_words()
        self._find_entities()
        self._find_traits()
        narrowed = np.maximum(self.traits[self._modifiers], _HINT)
        # "A fire hydrant" is a hydrant beside the word "fire"; "no red cars" asks for more.
        anywhere = _INDIRECTLY * self.written[self._modifiers[: len(query.things)]][:, self.owners]
        np.maximum(narrowed[: len(anywhere)], anywhere, out=narrowed[: len(anywhere)])
        self.things: Floats = self.names * narrowed
        """The query's things, and then those that it denies, by entities."""
        self.qualities: Floats = np.minimum(
            self.traits[similarity.rows([each.head for each in query.qualities])],
            self.traits[similarity.rows([each.modifier for each in query.qualities])].clip(_HINT),
        )
        self.links = self._find_links()

    def columns(self, labels: Array) -> Array:
        """For each of HEAD to PLACE, the labels' columns among the strengths."""
        found: Array = self._column_of.take(self.vocabulary.label_words.take(labels, axis=0).T)
        return found

    def by_row(self, values: Floats, entities: Array | None = None) -> Floats:
        owners = self.owners if entities is None else self.owners[entities]
        return best_by_group(values, owners, self.size)

    def best_word(self, asked: str, row: int) -> str:
        """The word of a row that best meets one of the query, or else that word itself."""
        words = self.rows.words
        own = slice(*self._word_entries.searchsorted(words.starts[row : row + 2]))
        strengths = self._word_strengths[self.similarity.words[asked], own]
        best = self._word_entries[own][strengths == strengths.max(initial=1e-6)]
        return min((self.vocabulary.words.listed[at] for at in words["word"][best]), default=asked)

    @cached_property
    def in_words(self) -> tuple[Floats, Floats, Floats]:
        """Things, qualities and relations by rows, where no node has the thing's name. Facts count
        only in a text that was not parsed, such as a file's name."""
        query, rows, written = self.query, self.similarity.rows, self.written
        unnamed = self.by_row(self.names) < CONVINCING
        spelled = np.minimum(written[self.heads], written[self._modifiers]) * unnamed
        unparsed = np.minimum(self._unparsed[self.heads], spelled)
        things = np.maximum(unparsed, _IN_WORDS * (spelled >= CONVINCING))
        of = [each.thing for each in query.qualities]
        traits = written[rows([each.head for each in query.qualities])]
        qualities = _IN_WORDS * (np.minimum(unparsed[of], traits) >= CONVINCING)
        # "A man without a shirt" has the quality "shirtless", whose term is that of the denial.
        for at, each in enumerate(query.qualities):
            if " " in each.head:
                qualities[at] = traits[at]
        subjects, objects = self._ends
        both = np.minimum(unparsed[subjects], unparsed[objects])
        verbs = written[rows([each.verb for each in query.relations])]
        return things, qualities, _IN_WORDS * (np.minimum(both, verbs) >= CONVINCING)

    @cached_property
    def plural(self) -> Floats:
        """Marks the entities that are more than one thing."""
        marked = np.zeros(len(self.owners), np.float32)
        marked[self.entity_of[self.rows.nodes["count"] > 1]] = 1
        return marked

    @cached_property
    def counts(self) -> Floats:
        """Counted things by rows: 1 if right, 0 for too many or "some", -1 for too few."""
        agreement = np.zeros((len(self.query.counted), self.size), np.float32)
        if not len(agreement):
            return agreement
        numbers = np.zeros(len(self.owners), np.int8)
        np.maximum.at(numbers, self.entity_of, self.rows.nodes["count"] % SEVERAL)
        for row, thing in zip(agreement, self.query.counted, strict=True):
            wanted = min(self.query.things[thing].number or 1, SEVERAL - 1)
            entities = np.flatnonzero(self.things[thing] >= CONVINCING)
            owners, counts = self.owners[entities], numbers[entities]
            total = np.bincount(owners, counts, self.size)
            row[total < wanted] = -1
            row[total == wanted] = 1
            row[owners[counts == 0]] = 0
            # "Two dogs" in one caption and "a puppy" in another are two dogs, not three.
            row[owners[(counts == wanted) & (wanted > 1)]] = 1
        return agreement

    @cached_property
    def loosely(self) -> tuple[Floats, Floats, Floats]:
        """Things, qualities and relations by rows, each on the entities that suit it best."""
        links, of = self.links, [each.thing for each in self.query.qualities]
        found = (
            self.by_row(self.things),
            self.by_row(np.minimum(self.things[of], self.qualities)),
            self.by_row(np.minimum(links.ends, links.labels), links.subjects),
        )
        things, qualities, relations = map(np.maximum, found, self.in_words)
        return things, qualities, relations

    @cached_property
    def verdicts(self) -> Floats:
        """The query's `tuples` by rows. A denied fact passes, since only a binding can judge it."""
        query = self.query
        things, qualities, relations = self.loosely
        words = self.written[self.similarity.rows(list(query.other_words))]
        said = self.written[self.similarity.rows(list(map(denial_term, query.denied)))]
        absent = (things[len(query.things) :] < CONVINCING) * said.clip(_INDIRECTLY)
        verdicts = np.concatenate(
            [things[: len(query.things)], qualities, relations, self.counts.clip(0), words, absent]
        )
        facts = enumerate(query.facts, len(query.things))
        verdicts[[at for at, fact in facts if fact.denied]] = 1
        return verdicts

    @cached_property
    def _ends(self) -> tuple[list[int], list[int]]:
        relations = self.query.relations
        return [each.subject for each in relations], [each.object for each in relations]

    def _find_words(self) -> None:
        """`written` is the query's words by rows. No word at all is written everywhere."""
        words = self.rows.words
        columns = self._column_of.take(words["word"])
        entries = np.flatnonzero(columns)
        roles, owners = words["role"][entries], words.owners()[entries]
        met = self._strengths.take(columns[entries], axis=1)
        met[(met == np.float32(KIND_OF)) & (roles == PLAIN)] = 0
        self.written = best_by_group(met, owners, self.size)
        self.written[0] = 1
        self._word_entries, self._word_strengths = entries, met
        unparsed = roles == UNPARSED
        self._unparsed = best_by_group(met[:, unparsed], owners[unparsed], self.size)

    def _find_entities(self) -> None:
        nodes, by_word = self.rows.nodes, self._strengths[self.heads]
        columns = self._column_of.take(self.vocabulary.label_words.take(nodes["label"], axis=0))
        wanted = (by_word.max(axis=0, initial=0) >= _WEAKEST_NODE).take(columns)
        owners, present = nodes.owners(), nodes["count"] > 0
        entities = nodes["entity"] + nodes.starts[owners]
        named = (wanted[:, HEAD] | wanted[:, MODIFIER] | wanted[:, ALIAS]) & present
        firsts = np.flatnonzero(named & (entities == np.arange(len(nodes))))
        number = np.zeros(len(nodes), np.intp)
        number[firsts] = np.arange(1, len(firsts) + 1)
        self.entity_of: Array = number[entities]
        """For each node of the candidates, its entity."""
        self._node_heads, self.owners = columns[:, HEAD], np.append(0, owners[firsts])
        self._is_thing = self.vocabulary.label_flags.take(nodes["label"]) & THING > 0
        self._name_columns = own = np.vstack([np.zeros(PLACE + 1, np.intp), columns[firsts]]).T
        names = np.maximum(by_word[:, own[HEAD]], KIND_OF * by_word[:, own[ALIAS]])
        np.maximum(names, _HINT * by_word[:, own[MODIFIER]], out=names)
        # The action "cook" is no kind of person.
        names[:, 1:] *= self._is_thing[firsts] | (names[:, 1:] == 1)
        self.names: Floats = names

    def _find_traits(self) -> None:
        """`traits` is the query's words by entities: what each is, does, or has done to it."""
        rows, strengths = self.rows, self._strengths
        attributes = self.entity_of[rows.nodes_of(rows.attributes, "node")]
        kept = np.flatnonzero(attributes)
        said = self.columns(rows.attributes["label"][kept])
        subjects, objects = (rows.nodes_of(rows.edges, end) for end in ("subject", "object"))
        self._subjects, self._objects = self.entity_of[subjects], self.entity_of[objects]
        edges = np.flatnonzero(self._subjects)
        verbs = self.columns(rows.edges["label"][edges])[VERB]
        actions = self._node_heads[objects[edges]] * ~self._is_thing[objects[edges]]
        self.described = np.bincount(attributes, minlength=len(self.owners)).clip(0, 3)
        """How many attributes each entity has, up to three."""
        columns = np.concatenate([self._name_columns[MODIFIER], said[HEAD], said[MODIFIER]])
        entities = np.concatenate([np.arange(len(self.owners)), attributes[kept], attributes[kept]])
        direct = len(columns)
        columns = np.concatenate([columns, verbs, actions])
        entities = np.concatenate([entities, self._subjects[edges], self._subjects[edges]])
        used = np.flatnonzero(columns)
        met = strengths.take(columns[used], axis=1)
        met[:, used.searchsorted(direct) :] *= _INDIRECTLY
        self.traits = best_by_group(met, entities[used], len(self.owners))
        self.traits[0] = 1

    def _find_links(self) -> Links:
        relations, rows = self.query.relations, self.similarity.rows
        first, second = self._subjects, self._objects
        edges = np.flatnonzero((first > 0) & (second > 0) & (first != second) & bool(relations))
        labels = self.rows.edges["label"][edges]
        columns, words = self.columns(labels), self.vocabulary.label_words.take(labels, axis=0).T
        has_verb, has_place = words[VERB] > 0, words[PLACE] > 0
        main = np.where(has_verb, columns[VERB], columns[PLACE])
        subjects, objects = (
            np.append(first[edges], second[edges]),
            np.append(second[edges], first[edges]),
        )
        verb_rows, place_rows = (
            rows([prefix + word if word else "" for prefix in ("", CONVERSE_OF) for word in asked])
            for asked in ([each.verb for each in relations], [each.place for each in relations])
        )
        # Half of these rows are for edges as they stand, and half for edges turned round.
        by_verb, by_place = self._strengths[verb_rows], self._strengths[place_rows]
        same_verb, same_place = by_verb[:, main], by_place[:, columns[PLACE]]
        placed = np.maximum(same_place * (1 - 0.1 * has_verb), by_place[:, columns[VERB]])
        asks_place = (place_rows > 0)[:, None]
        fitting = np.where(
            asks_place & has_place,
            _HINT + (1 - _HINT) * same_place,
            1 - 0.1 * (asks_place | has_place & has_verb),
        )
        count = len(relations)
        by_verbs, placed = (
            np.hstack([each[:count], each[count:]]) for each in (same_verb * fitting, placed)
        )
        # "Sitting on a bench" is also met by "on a bench" where the subject is sitting.
        doing = self.traits[verb_rows[:count]][:, subjects]
        said = np.maximum(
            by_verbs, placed * np.where(verb_rows[:count, None], (KIND_OF * doing).clip(_HINT), 1)
        )
        vague = [
            at for at, each in enumerate(relations) if (each.verb, each.place) == ("", ANY_LABEL)
        ]
        stated = np.tile(self.vocabulary.label_flags.take(labels) & DENIED == 0, 2)
        said[vague] = np.maximum(said[vague], VAGUELY * stated)
        forward, backward = said[:, : len(edges)], said[:, len(edges) :]
        opposed = np.hstack([forward * 0, forward * (backward < CONVINCING) * (forward > VAGUELY)])
        from_things, to_things = (self.things[ends] for ends in self._ends)
        ends = np.minimum(from_things[:, subjects], to_things[:, objects])
        return Links(np.tile(edges, 2), subjects, objects, ends, said.astype(np.float32), opposed)

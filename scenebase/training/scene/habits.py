"""Learning which synset a corpus gives to each name."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable

from scenebase.lexicon.wordnet import describe, find, synsets_of
from scenebase.parsers.scene.senses import Habits, Senses, predicate_key, singular
from scenebase.parsers.scene.sentences import split_words
from scenebase.schema import normalise
from scenebase.training.data import TrainingData

_Votes = defaultdict[str, Counter[str]]


def learn_habits(data: TrainingData) -> Habits:
    objects, attributes, predicates = (
        _votes(data.synset_tables.get(f"{kind}_synsets", {}).items(), key)
        for kind, key in (
            ("object", normalise),
            ("attribute", normalise),
            ("relationship", predicate_key),
        )
    )
    for graph in data.with_synsets:
        for node in graph.nodes:
            objects[node.name].update(node.synsets[:1])
            for attribute in node.attributes:
                attributes[normalise(attribute.name)].update(filter(None, [attribute.synset]))
        for edge in graph.edges:
            predicates[predicate_key(edge.label)].update(edge.synsets[:1])
    habits = Habits()
    senses = Senses(habits)
    _keep_exceptions(objects, habits.objects, senses.choose_for_object)
    _keep_exceptions(attributes, habits.attributes, senses.choose_for_attribute)
    _keep_exceptions(predicates, habits.predicates, senses.choose_for_predicate, any_name=True)
    for name, votes in objects.items():
        # "computer mouse" says which mouse is meant wherever a computer is. "hand truck" says
        # nothing of a truck near a hand, and the gloss tells the two cases apart.
        cue, _, head = name.partition(" ")
        for synset, _ in votes.most_common(1):
            other = synset in synsets_of(head, "n") and synset != senses.choose_for_object(head)
            if other and cue in split_words(describe(synset).gloss):
                habits.cues.setdefault(singular(head), {})[singular(cue)] = synset
    return habits


def _votes(entries: Iterable[tuple[str, str]], key: Callable[[str], str]) -> _Votes:
    votes: _Votes = defaultdict(Counter)
    for name, synset in entries:
        votes[key(name)][synset] += 1
    return votes


def _keep_exceptions(
    votes: _Votes,
    habits: dict[str, str],
    choose: Callable[[str], str | None],
    any_name: bool = False,
) -> None:
    """Short names first, since longer ones fall back on them."""
    for name in sorted(votes, key=lambda name: (name.count(" "), len(name), name)):
        for synset, _ in votes[name].most_common(1):
            if (any_name or synsets_of(name)) and find(synset) and synset != choose(name):
                habits[name] = synset

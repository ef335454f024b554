"""Learning which synset a corpus gives to each name.

`python -m scenebase.training.sense_priors CORPORA` writes the table that ships.
"""

import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path

import msgspec

from scenebase import loaders
from scenebase.lexicon.sense_priors import SensePriors, Senses, predicate_key, singular
from scenebase.lexicon.senses import VISUAL_GENOME_PRIORS
from scenebase.lexicon.wordnet import describe, find, synsets_of
from scenebase.parsers.scene.sentences import split_words
from scenebase.schema import Document, Lookup, normalise
from scenebase.schema.wording import PRONOUNS
from scenebase.training.data import TrainingData

_Votes = defaultdict[str, Counter[str]]

# The graphs of `visualsense` are left out, to measure synset accuracy on.
_VISUAL_GENOME = (
    "synsets",
    "v1.4-subset/relationships.json.gz",
    "layout-samples/relationships_v1_2.json",
    "layout-samples/attributes.json",
)


def learn_sense_priors(data: TrainingData) -> SensePriors:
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
    # Visual Genome takes "it" for information technology. Pronouns have senses of their own.
    for pronoun in PRONOUNS:
        objects.pop(pronoun, None)
    priors = SensePriors()
    senses = Senses(priors)
    _keep_exceptions(objects, priors.objects, senses.choose_for_object)
    _keep_exceptions(attributes, priors.attributes, senses.choose_for_attribute)
    _keep_exceptions(predicates, priors.predicates, senses.choose_for_predicate, any_name=True)
    for name, votes in objects.items():
        # "computer mouse" says which mouse is meant wherever a computer is. "hand truck" says
        # nothing of a truck near a hand, and the gloss tells the two cases apart.
        cue, _, head = name.partition(" ")
        for synset, _ in votes.most_common(1):
            other = synset in synsets_of(head, "n") and synset != senses.choose_for_object(head)
            if other and cue in split_words(describe(synset).gloss):
                priors.cues.setdefault(singular(head), {})[singular(cue)] = synset
    return priors


def _votes(entries: Iterable[tuple[str, str]], key: Callable[[str], str]) -> _Votes:
    votes: _Votes = defaultdict(Counter)
    for name, synset in entries:
        votes[key(name)][synset] += 1
    return votes


def _keep_exceptions(
    votes: _Votes,
    priors: dict[str, str],
    choose: Callable[[str], str | None],
    any_name: bool = False,
) -> None:
    """Short names first, since longer ones fall back on them."""
    for name in sorted(votes, key=lambda name: (name.count(" "), len(name), name)):
        for synset, _ in votes[name].most_common(1):
            if (any_name or synsets_of(name)) and find(synset) and synset != choose(name):
                priors[name] = synset


def visual_genome_priors(corpora: Path) -> SensePriors:
    data = TrainingData([])
    for record in loaders.read([corpora / "visual-genome" / path for path in _VISUAL_GENOME]):
        if isinstance(record, Lookup):
            data.synset_tables.setdefault(record.name, {}).update(record.entries)
        elif isinstance(record, Document):
            data.with_synsets += record.graphs
    return learn_sense_priors(data)


if __name__ == "__main__":
    table = msgspec.json.encode(visual_genome_priors(Path(sys.argv[1])))
    VISUAL_GENOME_PRIORS.write_bytes(msgspec.json.format(table, indent=1))

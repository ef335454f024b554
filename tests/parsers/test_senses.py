"""A word has one default sense, in parsed graphs and in `synsets`."""

import msgspec
import pytest

import scenebase
from scenebase.lexicon.sense_priors import SensePriors
from scenebase.lexicon.senses import VISUAL_GENOME_PRIORS, lineage
from scenebase.retrieval.synsets import find_synsets
from scenebase.training.sense_priors import visual_genome_priors
from tests.shared_data import DATA, needs_data


@pytest.mark.parametrize("word", ["sign", "plant", "glass", "tiger", "people", "helmets", "bat"])
def test_the_first_synset_offered_is_the_one_that_graphs_carry(word):
    node = scenebase.parse(f"{word} behind a fence").nodes[0]
    assert node.synsets == [find_synsets(word)[0][0]]
    assert node.synsets[0] in lineage(word)


def test_kinds_are_those_of_what_a_photo_shows():
    assert "animal.n.01" in lineage("tiger") and "person.n.01" not in lineage("tiger")
    assert "organism.n.01" in lineage("plant") and "structure.n.01" not in lineage("plant")
    assert lineage("white") == ()


@needs_data
def test_the_shipped_table_can_be_rebuilt():
    shipped = msgspec.json.decode(VISUAL_GENOME_PRIORS.read_bytes(), type=SensePriors)
    assert visual_genome_priors(DATA) == shipped

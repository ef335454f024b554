import numpy as np
import pytest

from scenebase.lexicon import wordnet
from scenebase.lexicon.embedding import embed
from scenebase.schema import NotFound


def test_synsets_have_the_ids_of_wordnet_3_0():
    assert wordnet.synsets_of("Hot Dogs", "n")[-1] == "frank.n.02"
    assert wordnet.synsets_of("red", "a")[0] == "red.s.01"
    assert wordnet.describe("puppy.n.01").gloss == "a young dog"
    assert sum(1 for _ in wordnet.all_synsets()) == 117_659


@pytest.mark.parametrize(
    ("word", "pos", "lemma"),
    [("riding", "v", "ride"), ("men", "n", "man"), ("bus", "n", "bus"), ("qzx", "n", "qzx")],
)
def test_lemma_is_the_commonest_base_form(word, pos, lemma):
    assert wordnet.lemma(word, pos) == lemma


def test_the_hierarchy_reads_the_same_upwards_and_downwards():
    assert wordnet.ancestors("cat.n.01")[0] == "feline.n.01"
    assert "cat.n.01" in wordnet.hyponyms("feline.n.01")
    below = wordnet.descendants("feline.n.01") - {"feline.n.01"}
    assert "lion.n.01" in below
    assert all("feline.n.01" in wordnet.ancestors(id) for id in below)


def test_an_unknown_synset_is_named():
    assert wordnet.ancestors("dog.n.99") == ()
    with pytest.raises(NotFound, match="dog.n.99"):
        wordnet.describe("dog.n.99")


def test_an_embedding_does_not_depend_on_its_batch():
    texts = ["a puppy", "a young dog", "tax law", "", "word " * 1000]
    together = embed(texts)
    assert np.allclose(np.linalg.norm(together, axis=1), 1, atol=1e-5)
    assert np.allclose(together, np.concatenate([embed([text]) for text in texts]), atol=1e-6)
    assert together[0] @ together[1] > together[0] @ together[2] + 0.4

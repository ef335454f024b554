import json
import os

import numpy as np
import pytest
from huggingface_hub import try_to_load_from_cache

from benchmarks.attachment_projection import alignment_error
from scenebase.parsers.projection.alignment import load_aligner
from scenebase.parsers.projection.carrying import Carrier
from scenebase.parsers.projection.encoder import DEFAULT_MODEL
from scenebase.parsers.projection.languages import words_of
from scenebase.parsers.projection.originals import Original
from scenebase.schema import Node, ScenebaseError, Text
from scenebase.support.hub import revision_of
from tests.attachment.corpus import CAPTIONS
from tests.shared_data import DATA, needs_data

ENGLISH_ONLY = "sentence-transformers/all-MiniLM-L6-v2"
"""A fifth of the default aligner's size, and able to align English with English."""


def carried(parser, french, links):
    text = Text("A dog sleeps on a red sofa", "en", "d")
    sofa = Node(["a red sofa"], tag="other", chain="7")
    original = Original(text, parser.parse([text.content])[0], [(sofa, [4, 5, 6])])
    words = words_of(french)
    table = np.zeros((7, len(words)), np.float32)
    for token, word in links:
        table[token, word] = 0.9
    return Carrier(original, Text(french, "fr", "d", language="fr"), words, table).graphs()


def test_mentions_and_attachments_follow_the_links(parser):
    links = [(1, 1), (2, 2), (5, 6), (6, 5)]
    syntax, mentions = carried(parser, "Un chien dort sur l'ottomane rouge", links)
    (sofa,) = mentions.nodes
    assert (sofa.names, sofa.chain, sofa.score) == (["l'ottomane rouge"], "7", 0.9)
    (edge,) = (edge for edge in syntax.edges if edge.label == "attachment")
    assert (edge.subject, edge.object) == (3, 2) and 0 < edge.score < 0.2
    assert [(span.start, span.text) for span in syntax.nodes[1].spans] == [(3, None), (2, "d/en")]


def test_what_is_unaligned_is_marked_and_has_no_index(parser):
    syntax, mentions = carried(parser, "Un chien sur ça", [(1, 1), (3, 2)])
    assert not syntax.edges
    assert syntax.extra["unaligned"][0]["silver_governor"] == [None, ""]
    assert syntax.nodes[3].extra["unaligned"] and len(syntax.nodes[3].spans) == 1
    assert mentions.nodes[0].extra["unaligned"] and not mentions.nodes[0].spans


def test_words_are_aligned_wherever_they_stand():
    pairs = [(["dogs", "chase", "cats"], ["cats", "are", "chased", "by", "dogs"]), (["a"], [])]
    moved, empty = load_aligner(ENGLISH_ONLY).align(pairs)
    assert {(0, 4), (1, 2), (2, 0)} <= set(moved) and not empty


def test_a_folder_without_a_model_is_refused(tmp_path):
    with pytest.raises(ScenebaseError, match="cannot align words"):
        load_aligner(str(tmp_path))


def test_a_projection_is_stored_queried_and_exported(library, corpus, tmp_path):
    # English stands in for the translations, in a language that has no word lists.
    (corpus / "multi30k/raw/val.cs").write_text("\n".join(CAPTIONS["en"]).replace("A ", "One "))
    library.load(corpus)
    options = {"run": "carried", "language": "cs", "aligner": ENGLISH_ONLY}
    counts = library.project("multi30k", **options).counts
    assert (counts["translations"], counts["of those, gold"]) == (2, 3)
    assert library.project("multi30k", **options).counts == counts
    (hat,) = library.attachments(language="cs", entity_type="clothing")
    assert (hat.gold.word, hat.object.word, hat.object.boxes[0].x) == ("woman", "hat", 20)
    library.export(tmp_path / "cs.json", run="carried", format="pp-flickr-json")
    exported = json.loads((tmp_path / "cs.json").read_text())
    assert exported["1_1"]["attachments"]["silver_governor"] == [2, "throws"]
    with pytest.raises(ScenebaseError, match="no text in the language 'de'"):
        library.project("multi30k", run="other", language="de")


@needs_data
@pytest.mark.skipif(
    not os.environ.get("CI")
    and not try_to_load_from_cache(
        DEFAULT_MODEL, "model.safetensors", revision=revision_of(DEFAULT_MODEL)
    ),
    reason="the multilingual model is 470 MB; `scenebase project` fetches it",
)
@pytest.mark.parametrize(("language", "most"), [("fr", 0.08), ("de", 0.22)])
def test_alignment_error_on_a_sample_of_the_gold_links(language, most):
    assert alignment_error(DATA / "attachment", language, slice(1, None, 8)) < most

from itertools import product

import pytest

import scenebase
from scenebase.parsers import load_parser
from tests.attachment.corpus import conll
from tests.training.conftest import ANIMALS, COLOURS, PLACES, encoder, precision  # noqa: F401


def test_the_gold_governor_is_learnt_and_not_the_corpus_parsers(tmp_path, encoder, precision):  # noqa: F811
    cases = product(COLOURS, ANIMALS, PLACES, ANIMALS[:3])
    for number, (colour, animal, place, other) in enumerate(cases):
        tree = (
            f"{colour}/JJ/2/NMOD {animal}/NN/0/ROOT sitting/VBG/2/APPO on/IN/3/LOC "
            f"{place}/NN/4/PMOD near/IN/5/NMOD/3 {other}/NN/6/PMOD"
        )
        (tmp_path / "trees").mkdir(exist_ok=True)
        (tmp_path / "trees" / f"{number}_1.conll").write_text(conll(tree))
    with scenebase.open(tmp_path / "store") as library:
        library.load(tmp_path / "trees")
        settings = {"encoder": encoder, "epochs": 12, "learning_rate": 3e-3, "hold_out": 20}
        report = library.train("pp-flickr", tmp_path / "model", parser="attachment", **settings)
    assert report.scores["pp-flickr"]["accuracy"] == pytest.approx(1)
    assert set(load_parser("attachment", report.model).weighers) == {frozenset(["text", "tree"])}
    near = scenebase.attach("red cow sitting on bed near bird", model=report.model).attachments[-1]
    assert near.governor.word == "sitting"
    assert near.probability > 0.8

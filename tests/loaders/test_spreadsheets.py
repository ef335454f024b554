"""The guard against formulas in the CSV that we write."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scenebase.support.spreadsheets import guarded, unguarded
from tests.loaders.helpers import load, put, rewritten


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.text("=+-@＝;\t\r\n \"'a", max_size=8))
def test_no_piece_of_a_guarded_cell_is_a_formula_and_the_guard_is_undone(cell):
    pieces = re.split("[;\t\r\n]", guarded(cell))
    assert not [piece for piece in pieces if re.match(r'[\s"]*[=+\-@＝]', piece)]
    assert unguarded(guarded(cell)) == cell


@pytest.mark.parametrize("cell", ["a dog", "-3.5", "it's 'red'", "a - b; c", "'tis"])
def test_harmless_cells_are_left_alone(cell):
    assert guarded(cell) == unguarded(cell) == cell


def test_captions_that_look_like_formulas_survive_an_export(tmp_path):
    rows = "image_id,region_id,caption,scene_graph\n1,1,=1+1,( a )\n1,2,x;=3+3,( b )\n"
    documents, _ = load(put(tmp_path / "a.csv", rows))
    assert rewritten("factual", documents, tmp_path / "b.csv") == documents
    assert (tmp_path / "b.csv").read_text() == rows.replace("=", "'=")

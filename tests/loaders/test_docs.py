"""docs/formats.md against the code."""

import re
from pathlib import Path

import pytest

from scenebase.loaders import FORMATS
from tests.loaders.helpers import load, put

PAGE = (Path(__file__).parents[2] / "docs" / "formats.md").read_text(encoding="utf-8")


def test_every_format_is_listed():
    assert [name for name in FORMATS if f"`{name}`" not in PAGE] == []


@pytest.mark.parametrize(
    ("language", "format"), [("csv", "table"), ("json", "r-fg-bb"), ("jsonl", "detections")]
)
def test_the_examples_load(tmp_path, language, format):
    (example,) = re.findall(f"```{language}\n(.*?)```", PAGE, re.DOTALL)
    _, report = load(put(tmp_path / "example", example), dataset="d")
    assert report.files["d"][0][1] == format
    assert report.counts["edges read"]

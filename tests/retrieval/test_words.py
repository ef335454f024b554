import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scenebase.retrieval.index.analyzer import denial_term, read, terms


@pytest.mark.parametrize(
    ("text", "denied", "affirmed"),
    [
        ("A street without cars", ["cars"], ["street"]),
        ("no cars, buses or red trucks, at night", ["cars", "buses", "red trucks"], ["night"]),
        ("no cars, a man walking", ["cars"], ["man", "walk"]),
        ("a man not wearing a hat on a bike", ["hat"], ["man", "bike"]),
        ("the sky doesn't have any clouds", ["clouds"], ["sky"]),
        ("a no parking sign", [], ["park", "sign"]),
    ],
)
def test_denied_phrases_are_set_apart(text, denied, affirmed):
    assert read(text).denied == denied
    assert terms(read(text).affirmed) == affirmed


def test_spellings_meet():
    assert terms("Two WOMEN riding to the Café") == terms("2 woman rides cafe")
    assert terms("hot dogs") != terms("hot, dogs")


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.sampled_from(["no", "not", "or", ",", "a", "cars", "on"]) | st.text(max_size=4)))
def test_reading_keeps_every_word_in_its_place(words):
    text = " ".join(words)
    reading = read(text)
    assert all(kept in (was, " ") for was, kept in zip(text, reading.affirmed, strict=True))
    assert all(denial_term(phrase) for phrase in reading.denied)

from hypothesis import given, settings
from hypothesis import strategies as st

from scenebase.retrieval.index.analyzer import label_terms, read, terms


def test_spellings_meet():
    assert terms("Two WOMEN riding to the Café") == terms("2 woman rides cafe")
    assert terms("hot dogs") != terms("hot, dogs")
    assert terms("shirtless") == read("without a shirt").denial_terms()


def test_a_label_has_a_verb_and_a_place():
    labels = ["sitting on top of", "IN FRONT OF", "has a", "to the left of", "not on"]
    assert [label_terms(label)[2:4] for label in labels] == [
        ("sit", "top"),
        ("", "front"),
        ("have", ""),
        ("", "left"),
        ("no on", ""),
    ]


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.sampled_from(["no", "not", "or", ",", "a", "cars", "on"]) | st.text(max_size=4)))
def test_reading_keeps_every_word_in_its_place(words):
    text = " ".join(words)
    reading = read(text)
    assert all(kept in (was, " ") for was, kept in zip(text, reading.affirmed, strict=True))
    assert all(len(word) > len("no ") for word in reading.denial_terms())

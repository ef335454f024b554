import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scenebase.lexicon.negation import denials, lacked


@pytest.mark.parametrize(
    ("text", "denied"),
    [
        ("A street without cars", "thing cars"),
        ("no cars, buses or red trucks, at night", "thing cars; thing buses; thing red trucks"),
        ("no cars, a man walking", "thing cars"),
        ("no cars and a man", "thing cars"),
        ("without cars and people", "thing cars; thing people"),
        ("a man not wearing a hat on a bike", "thing hat"),
        ("A man without a shirt paints a fence.", "thing shirt"),
        ("the sky doesn't have any clouds", "thing clouds"),
        ("no street signs are visible", "thing street signs"),
        ('"a beach with nobody on it"', "thing people"),
        ("the dog is not on the sofa", "relation on"),
        ("a boy not wearing his helmet", "relation wearing"),
        ("the water is not calm", "attribute calm"),
        ("a girl who isn't smiling", "attribute smiling"),
        ("a no parking sign", ""),
        ("a do not enter sign", ""),
        ('a wall with the words "No Dogs Allowed"', ""),
        ("a sign that says no parking", ""),
        ("not only a dog", ""),
    ],
)
def test_what_a_text_denies(text, denied):
    assert "; ".join(f"{each.kind} {each.phrase}" for each in denials(text)) == denied


def test_a_suffix_denies_only_what_could_be_seen():
    words = ["shirtless", "cloudless", "endless", "homeless", "bless", "shirt"]
    assert [lacked(word) for word in words] == ["shirt", "cloud", None, None, None, None]


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.sampled_from(["no", "not", "or", ",", "a", "cars", "on"]) | st.text(max_size=4)))
def test_denials_lie_in_order_within_the_text(words):
    text = " ".join(words)
    places = [place for each in denials(text) for place in (each.start, each.end)]
    assert [0, *places, len(text)] == sorted([0, *places, len(text)])

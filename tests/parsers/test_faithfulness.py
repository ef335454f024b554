"""Words that training never met come back as the text has them."""

from hypothesis import given, settings
from hypothesis import strategies as st

from scenebase import parse

seeded = settings(derandomize=True, max_examples=60, deadline=None)

# Made-up words: no corpus, dictionary or list of labels has them.
stems = st.builds(
    "".join,
    st.tuples(
        st.sampled_from(["bl", "fr", "gl", "sn", "kr", "sw", "thr", "z"]),
        st.sampled_from(["oo", "ee", "oi", "ur", "ar"]),
        st.sampled_from(["mp", "nk", "ft", "lp", "nch"]),
    ),
)
rare_nouns = st.sampled_from(["okapi", "zither", "samovar", "dugong", "trebuchet", "kumquat"])
rare_verbs = st.sampled_from(["yeet", "thwack", "anoint", "burnish", "pilfer", "upend", "garnish"])
things = st.sampled_from(["ball", "shirt", "box", "spoon", "horse", "hat"])


def triples(text):
    graph = parse(text)
    return [(graph.nodes[e.subject].name, e.label, graph.nodes[e.object].name) for e in graph.edges]


@seeded
@given(stems | rare_verbs, things, st.booleans())
def test_verbs(verb, thing, progressive):
    form = f"is {verb}ing" if progressive else verb + ("es" if verb.endswith("h") else "s")
    assert triples(f"A woman {form} a {thing}.") == [("woman", verb, thing)]


@seeded
@given(stems | rare_nouns, stems | rare_nouns, st.sampled_from(["behind", "under", "holding"]))
def test_nouns(first, second, predicate):
    label = predicate.removesuffix("ing")
    assert triples(f"a {first} {predicate} a {second}") == [(first, label, second)]


@seeded
@given(stems | st.sampled_from(["small", "tall", "short", "bigg", "gaunt", "lanki"]), things)
def test_comparatives(stem, thing):
    assert triples(f"The cat is {stem}er than the {thing}.") == [("cat", f"{stem}er than", thing)]


@seeded
@given(st.sampled_from(["aboard", "amid", "atop", "astride", "alongside", "beyond"]), things)
def test_prepositions(preposition, thing):
    assert triples(f"a cat {preposition} a {thing}") == [("cat", preposition, thing)]

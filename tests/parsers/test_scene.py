"""What the shipped scene model makes of captions and paragraphs."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.parsing_quality import dev_figures
from scenebase import ScenebaseError, format_graph, parse, parse_graph
from scenebase.parsers import load_parser
from scenebase.schema.notation import parse_facts
from tests.shared_data import DATA, needs_data


def facts(text, **options):
    notation = (
        format_graph(parse(text, **options), identifiers=True).replace("pv:", "").replace("v:", "")
    )
    return {" ".join(fact) for fact in parse_facts(notation)}


def said(text, spans):
    return [text[span.start : span.end] for span in spans]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a man in a red shirt riding a bike", "man wear shirt; shirt is red; man ride bike"),
        ("a red bus beside a black bus", "bus is red; bus:1 is black; bus beside bus:1"),
        ("the red bus beside the black bus", "bus is red; bus:1 is black; bus beside bus:1"),
        ("two zebras looking at each other", "zebras is 2; zebras look at zebras"),
        ("the stove is neither hot nor clean", "stove is not hot; stove is not clean"),
        ("Marie Curie greets Niels Bohr.", "marie curie greet niels bohr"),
        ("harbor, ferry, gulls, fog", "harbor; ferry; gulls; fog"),
        ("On the right side of the image is a fern.", "fern is right"),
        ("<start> a cat on a table <end>", "cat on table"),
        ("a horse ridden by a girl", "girl ride horse"),
        ("a woman holding a tennis racket", "woman hold tennis racket"),
        ("a man wearing a hat, a scarf and boots", "man wear hat; man wear scarf; man wear boots"),
        ("the dog is not on the sofa", "dog not on sofa"),
        ("the water isn't calm", "water is not calm"),
        ("a mug w/ a spoon", "mug with spoon"),
        ("dog", "dog"),
    ],
)
def test_captions(text, expected):
    assert facts(text) == set(expected.split("; "))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "The man is running. The man is wearing a red hat.",
            "man is running; man wear hat; hat is red",
        ),
        ("There is a dog holding a stick, it is fluffy.", "dog hold stick; dog is fluffy"),
        (
            "A man sits on a bench. Another man stands behind him.",
            "man sit on bench; man:1 stand behind man",
        ),
        (
            "A man stands beside a woman. She is wearing a hat.",
            "man stand beside woman; woman wear hat",
        ),
        (
            "A woman is cooking. There is a stove in front of her.",
            "woman is cooking; stove in front of woman",
        ),
        ("A table is in a room. A vase is on it.", "table in room; vase on table"),
        ("A puppy sits on a rug. The dog is brown.", "puppy sit on rug; puppy is brown"),
        (
            "A red bus is behind a blue bus. The red bus has a ladder.",
            "bus is red; bus:1 is blue; bus behind bus:1; bus have ladder",
        ),
        (
            "A boy and a girl sit on a log. They are wearing boots.",
            "boy sit on log; girl sit on log; boy wear boots; girl wear boots",
        ),
        ("The image shows a cat on a table.", "cat on table"),
        ("This is a picture of an elephant in a field.", "elephant in field"),
        (
            "A picture hangs on a wall. The picture is large.",
            "picture hang on wall; picture is large",
        ),
        ("A cat sits on a mat.The cat is black", "cat sit on mat; cat is black"),
    ],
)
def test_paragraphs(text, expected):
    assert facts(text) == set(expected.split("; "))


@pytest.mark.parametrize(
    "text",
    [
        "A WOMAN HOLDING AN UMBRELLA!!!",
        "  a woman\tholding an umbrella .",
        "a womn holdng an umbrela",
    ],
)
def test_case_punctuation_and_slips(text):
    assert facts(text) == {"woman hold umbrella"}


@pytest.mark.parametrize(
    ("text", "negated"),
    [
        ("a street with no cars", ["cars"]),
        ("a man without a hat", ["hat"]),
        ("The man is not wearing a hat.", ["hat"]),
        ("There are no cars or people on the street.", ["cars", "people"]),
        ("a no parking sign on a pole", []),
    ],
)
def test_negated_objects_are_kept_and_marked(text, negated):
    assert [node.name for node in parse(text).nodes if node.negated] == negated


def test_an_absent_thing_keeps_who_lacks_it():
    graph = parse("The baker is not wearing an apron.")
    assert [(edge.label, graph.affirms(edge)) for edge in graph.edges] == [("wear", False)]


@pytest.mark.parametrize(
    ("text", "written"),
    [
        ('A banner reads "Save the Tigers".', "Save the Tigers"),
        ("A mug with the words “I like dogs” stands on a desk.", "I like dogs"),
        ('A sign that says "NO FISHING" hangs on a post.', "NO FISHING"),
    ],
)
def test_written_text_is_one_node_and_no_object(text, written):
    nodes = parse(text).nodes
    (marked,) = [node for node in nodes if node.tag == "text"]
    assert (marked.names, marked.synsets, marked.negated) == ([written], [], False)
    assert not any(node.name in written.lower().split() for node in nodes)


@pytest.mark.parametrize(
    ("text", "unsaid"),
    [
        ("The pond shines like a coin.", "coin"),
        ("A man sweeps a porch while a girl talks about visiting the circus.", "circus"),
        ("It is unclear whether there is a rabbit.", "rabbit"),
        ("### Mood\nThe scene conveys a sense of calm.\n### Details\n- A blue kettle", "mood"),
    ],
)
def test_what_is_not_in_the_picture_is_not_asserted(text, unsaid):
    assert unsaid not in [node.name for node in parse(text).nodes]


def test_markdown_is_structure():
    text = "## Objects\n- A **green** bottle\n- Two plates\n1. a fork on a napkin"
    assert facts(text) == {"bottle is green", "plates is 2", "fork on napkin"}


def test_a_list_loses_no_item():
    fruit = ["apples", "pears", "figs", "kiwis", "limes", "quinces", "papayas", "melons"]
    assert facts(f"A crate holds {', '.join(fruit[:-1])} and {fruit[-1]}.") == {
        f"crate hold {each}" for each in fruit
    }


def test_a_chain_runs_through_a_long_text():
    between = " ".join(
        f"A {colour} {thing} lies on the floor."
        for colour in ("red", "green", "white")
        for thing in ("book", "sock", "pen", "coin", "towel")
    )
    graph = parse(f"A giraffe stands in a hall. {between} The giraffe is tall.")
    (giraffe,) = [node for node in graph.nodes if node.name == "giraffe"]
    assert len(giraffe.spans) == 2 and giraffe.attributes[0].name == "tall"


def test_each_corpus_has_its_conventions():
    text = "a guy lying on a bed"
    assert facts(text) == {"guy lie on bed"}
    assert facts(text, conventions="factual") == {"person lay on bed"}
    each_other = facts("two zebras standing next to each other", conventions="factual")
    assert each_other == {"zebra stand next to zebra:1"}
    default, factual = load_parser(), load_parser(conventions="factual")
    assert factual.signature == f"{default.signature}+factual"
    assert factual.following("descriptions") is default
    with pytest.raises(ScenebaseError, match="Choose from descriptions, factual, discosg"):
        parse(text, conventions="spice")
    with pytest.raises(ScenebaseError, match="Only the scene parser"):
        parse(text, parser="attachment", conventions="factual")


@pytest.mark.parametrize(
    "text",
    ["Un chat dort sur le canapé.", "Ein Kind spielt im Garten", "кошка на диване", "猫が寝ている"],
)
def test_other_languages_are_not_guessed_at(text):
    with pytest.raises(ScenebaseError, match="not in English"):
        parse(text)
    unread, read = parse([text, "a cat"])
    assert (unread.nodes, unread.extra) == ([], {"unread": "language"})
    assert read.nodes and not read.extra


@pytest.mark.parametrize(
    "text", ["chili con carne", "ramen, gyoza, mochi, onigiri", 'a sign reading "Défense de fumer"']
)
def test_loanwords_and_quotations_are_english(text):
    assert parse(text).nodes


def test_counts_and_voice():
    graph = parse("twelve boats tied to three poles")
    assert [(node.name, node.count) for node in graph.nodes] == [("boats", 12), ("poles", 3)]
    assert graph.edges[0].extra["voice"] == "passive"


def test_spans_are_characters_of_the_text_as_given():
    text = "😀 İ — A  Small dgo? The WOMAN sits. She holds a Red tennis racket."
    nodes = {node.name: node for node in parse(text).nodes}
    assert said(text, nodes["woman"].spans) == ["WOMAN", "She"]
    assert said(text, nodes["tennis racket"].spans) == ["tennis racket"]
    assert said(text, [nodes["tennis racket"].attributes[0].span]) == ["Red"]


def test_synsets_follow_visual_genome_and_the_context():
    graph = parse("a red sign on a pole")
    assert graph.nodes[0].synsets == ["sign.n.02"]
    assert graph.nodes[0].attributes[0].synset == "red.s.01"
    assert graph.edges[0].synsets == ["along.r.01"]
    rodent, device = parse(["a mouse in a field", "a mouse next to a computer"])
    assert (rodent.nodes[0].synsets, device.nodes[0].synsets) == (["mouse.n.01"], ["mouse.n.04"])


@pytest.mark.parametrize("text", ["", "  \n", "?!", "😀"])
def test_no_words_give_an_empty_graph(text):
    assert parse(text) == parse_graph("")


@pytest.mark.parametrize("filler", ["A tree stands by a road. ", "a tree by a road and "])
def test_a_long_text_is_read_to_its_end(filler):
    text = filler * 200 + "a yellow giraffe"
    last = parse(text).nodes[-1]
    assert (last.name, last.spans[0].end) == ("giraffe", len(text))


def test_a_graph_depends_on_neither_its_batch_nor_its_thread():
    things = ["dog", "old man", "red kite", "snowboarder", "cup of tea"]
    texts = [f"a {a} {verb} a {b}" for a in things for b in things for verb in ("near", "holding")]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(parse, texts)) == parse(texts) == parse(texts[::-1])[::-1]


WORDS = "a the no not n't without man dog it he they her 's one of on and , . \" \n - #"


@settings(derandomize=True, max_examples=150, deadline=None)
@given(
    st.text(max_size=40) | st.lists(st.sampled_from(WORDS.split(" ")), max_size=20).map(" ".join)
)
def test_any_text_gives_a_sound_graph(text):
    graph = parse([text])[0]
    for node in graph.nodes:
        assert node.name and 0 <= node.score <= 1
        assert node.spans and all(0 <= span.start < span.end <= len(text) for span in node.spans)
    for edge in graph.edges:
        assert edge.label and {edge.subject, edge.object} <= set(range(len(graph.nodes)))
    parse_graph(format_graph(graph))


@needs_data
def test_the_dev_sets():
    figures = dev_figures(DATA)
    assert figures["Descriptions F1"] >= 89 and figures["Descriptions F1, relations"] >= 81
    assert figures["FACTUAL SPICE"] >= 91.5 and figures["FACTUAL set match"] >= 77
    assert figures["DiscoSG SPICE"] >= 68.5

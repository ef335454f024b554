"""Flickr30k Entities, PP-Flickr, Multi30k and CoNLL-U."""

import json

import pytest

from scenebase.loaders import write
from scenebase.schema import InputError, LinkedBox
from scenebase.schema.mentions import join_entities
from tests.loaders.helpers import load, only, put, triples

SENTENCES = "[/EN#4/people Ann 's son] waits in front of [/EN#5/scene/other a barn] .\n"
XML = """<annotation><size><width>50</width><height>40</height></size>
<object><name>4</name><bndbox><xmin>1</xmin><ymin>2</ymin><xmax>10</xmax><ymax>21</ymax></bndbox>
</object><object><name>5</name><scene>1</scene><nobndbox>0</nobndbox></object></annotation>"""
CONLL = """1|Ann|Ann|_|NNP|_|4|NMOD|4|_
2|'|'|_|POS|_|1|SUFFIX|4|_
3|s|s|_|NN|_|4|NMOD|4|_
4|son|son|_|NN|_|5|SBJ|4|_
5|waits|wait|_|VBZ|_|0|ROOT|_|_
6|in front of|in front of|_|IN|_|4|NMOD|_|5
7|a|a|_|DT|_|8|NMOD|5|_
8|barn|barn|_|NN|_|6|PMOD|5|_
9|.|.|_|.|_|0|ROOT|_|_
""".replace("|", "\t")


def test_column_7_is_the_tree_and_column_10_the_attachment(tmp_path):
    documents, _ = load(put(tmp_path / "12_1.conll", CONLL))
    found = triples(documents["flickr:12"].graphs[0])
    assert {("in front of", "NMOD", "son"), ("in front of", "attachment", "waits")} < set(found)
    write("pp-flickr", documents.values(), tmp_path / "out")
    assert (tmp_path / "out" / "12" / "12_1.conll").read_text() == CONLL


def test_a_governor_out_of_range_names_its_line(tmp_path):
    with pytest.raises(InputError, match="line 6: the governor '55' is none of the 9 tokens"):
        load(put(tmp_path / "12_1.conll", CONLL.replace("_\t5\n", "_\t55\n")))


def test_tokens_get_their_mentions_boxes_by_characters(tmp_path):
    files = [
        put(tmp_path / "Sentences" / "12.txt", SENTENCES),
        put(tmp_path / "Annotations" / "12.xml", XML),
        put(tmp_path / "12_1.conll", CONLL),
    ]
    document, *others = map(only, files)
    for other in others:
        document.texts += other.texts
        document.graphs += other.graphs
    join_entities(document)
    mentions, _, tree = document.graphs
    box = LinkedBox(0, 1, 10, 20, "1")
    assert [(node.names, node.boxes) for node in mentions.nodes] == [
        (["Ann 's son"], [box]),
        (["a barn"], []),
    ]
    assert [node.boxes for node in tree.nodes] == [[box]] * 4 + [[]] * 5
    assert tree.nodes[7].extra["types"] == ["scene", "other"]


def test_the_tsv_has_its_headings_swapped_and_counts_compounds_once(tmp_path):
    header = "id|preposition index|preposition|hyp governor index|hyp governor|"
    header += "gold governor index|gold governor|sentence\n"
    rows = '12_1|6|with|2|sits|5|barn|" Ann sits in front of a barn with pride\n'
    (graph,) = only(put(tmp_path / "pp.tsv", (header + rows).replace("|", "\t"))).graphs
    assert triples(graph) == [("with", "parsed", "barn"), ("with", "attachment", "sits")]
    assert graph.nodes[3].name == "in front of"


def test_translations_keep_unaligned_words_without_an_edge(tmp_path):
    attachments = {"preposition": [2, "dans"], "silver_governor": [1, "dort"]}
    attachments["hyp_governor"] = [-1, "lit"]
    content = {"12_1": {"words": ["Il", "dort", "dans", "un", "lit"], "attachments": attachments}}
    documents, _ = load(put(tmp_path / "corpus.json", content))
    (text,), (graph,) = documents["flickr:12"].texts, documents["flickr:12"].graphs
    assert (text.language, text.original) == ("fr", "pp-flickr/1")
    assert triples(graph) == [("dans", "attachment", "dort")]
    write("pp-flickr-json", documents.values(), tmp_path / "out.json")
    assert json.loads((tmp_path / "out.json").read_text()) == content


def test_multi30k_needs_as_many_lines_as_images(tmp_path):
    german = put(tmp_path / "raw" / "val.de", "Ein\tHund\nEine\u2028Katze\n")
    with pytest.raises(InputError, match="image_splits/val.txt"):
        load(german)
    put(tmp_path / "image_splits" / "val.txt", "1.jpg\n2.jpg\n")
    (text,) = load(german)[0]["flickr:2"].texts
    assert (text.content, text.language, text.original) == ("Eine\u2028Katze", "de", "multi30k/en")
    with pytest.raises(InputError, match="line 2: it has 1 lines, but .* lists 2 images"):
        load(put(german, "Ein Hund\n"))


def test_conllu_words_point_into_the_sentence(tmp_path):
    content = """# sent_id = s1
# text = Va au lit!
1|Va|aller|VERB|_|_|0|root|_|_
2-3|au|_|_|_|_|_|_|_|_
2|à|à|ADP|_|_|4|case|_|_
3|le|le|DET|_|_|4|det|_|_
4|lit|lit|NOUN|_|_|1|obl|_|SpaceAfter=No
5|!|!|PUNCT|_|_|1|punct|_|_

""".replace("|", "\t")
    document = only(put(tmp_path / "fr_own-ud-dev.conllu", content))
    (text,), (graph,) = document.texts, document.graphs
    spans = [node.spans[0] for node in graph.nodes]
    assert [text.content[s.start : s.end] for s in spans] == ["Va", "au", "au", "lit", "!"]
    assert (text.language, list(document.datasets.values())) == ("fr", ["dev"])
    write("conllu", [document], tmp_path / "out.conllu")
    assert (tmp_path / "out.conllu").read_text() == content


@pytest.mark.parametrize("index", [7, 5])
def test_the_tsvs_indices_may_count_the_gaps_between_spaces(tmp_path, index):
    header = "id|preposition index|preposition|hyp governor index|hyp governor|"
    header += "gold governor index|gold governor|sentence\n"
    row = f"12_1|{index}|on|1|sits|{index - 1}|hat|Ann sits indoors   a hat on her head\n"
    document = only(put(tmp_path / "pp.tsv", (header + row).replace("|", "\t")))
    assert document.texts[0].content == "Ann sits indoors a hat on her head"
    assert triples(document.graphs[0]) == [("on", "parsed", "hat"), ("on", "attachment", "sits")]

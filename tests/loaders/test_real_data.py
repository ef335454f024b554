"""The public corpora: the counts that their READMEs give, and round trips."""

import csv
import gzip
import json
import tarfile
from collections import Counter

import pytest

from scenebase.loaders import read, write
from scenebase.schema.mentions import join_entities
from tests.loaders.helpers import load, rewritten
from tests.shared_data import DATA, needs_data

pytestmark = needs_data

VG = "visual-genome/"
SAMPLES = VG + "layout-samples/"
# Documents, texts, nodes and edges; None where a README gives no figure.
COUNTS = {
    VG + "visualsense": (76, 0, 2835, 4427),
    VG + "paragraphs": (2487, 2487, 0, 0),
    VG + "vl-checklist/Relation": (9525, 37473, 0, 0),
    VG + "vl-checklist/Attribute": (6859, 17433, 0, 0),
    VG + "discosg": (300, 300, None, 6199 - 3469),
    VG + "v1.4-subset/objects.json": (15, 0, 460, 0),
    VG + "v1.4-subset/relationships.json.gz": (50, 0, None, 1650),
    VG + "v1.4-subset/region_graphs.json.gz": (15, 3028, None, None),
    VG + "context-eval/icl.json.gz": (20, 3497, 786, 723),
    VG + "context-eval/val_images_final.json.gz": (200, 10201, 6857, 0),
    VG + "emma": (27, 4161, 0, 0),
    SAMPLES + "attributes.json": (100, 0, 3671, 0),
    SAMPLES + "objects_v1.json": (100, 0, 4011, 0),
    SAMPLES + "relationships_v1.json": (100, 0, None, 2311),
    SAMPLES + "relationships_v1_2.json": (100, 0, None, 2615),
    SAMPLES + "region_descriptions_v1.json": (100, 6472, 0, 0),
    SAMPLES + "image_data_v1.json": (100, 0, 0, 0),
    VG + "gqa": (200, 0, 3126, 9395),
    VG + "vrd": (5000, 0, None, 30355 + 7638),
    "factual/factual_sg": (None, 38861, None, None),
    "attachment/flickr30k-entities/val.tar.xz": (1000, 5000, 17728, 0),
    "attachment/multi30k": (30014, 3 * 30014, 0, 0),
    "attachment/ud-pud": (1000, 3000, 21180 + 24726 + 21332, None),
    "attachment/ud-english-ewt/en_ewt-ud-dev.conllu.gz": (2001, 2001, 25147, None),
    "recipes/english-flow-graphs/list-flow.tar.xz": (270, 962 + 113, 13557, 14251),
    "recipes/english-flow-graphs/train.conllu.gz": (240, 240, 12215, 12853),
}
QUIRKS = {
    VG + "visualsense": {
        "attributes read": 2306,
        "objects without attributes": 1397,
        "objects without a synset": 187,
        "relationships without a synset": 287,
    },
    VG + "paragraphs": {"split labels read": 14575 + 2487 + 2489},
    VG + "v1.4-subset/region_graphs.json.gz": {"regions without objects": 2048},
    VG + "gqa": {"graphs without objects": 7},
    VG + "vrd": {"graphs without objects": 265},
    "attachment/flickr30k-entities/val.tar.xz": {"boxes read": 8595},
    "recipes/english-flow-graphs/list-flow.tar.xz": {
        "flow graphs with a cycle": 8,
        "flow graphs with several roots": 20,
        "edges with a label outside the scheme": 85 + 57,
    },
}


@pytest.mark.parametrize("path", COUNTS)
def test_counts(path):
    documents, report = load(DATA / path)
    graphs = [graph for document in documents.values() for graph in document.graphs]
    found = (
        len(documents),
        sum(len(document.texts) for document in documents.values()),
        sum(len(graph.nodes) for graph in graphs),
        sum(len(graph.edges) for graph in graphs),
    )
    assert found == tuple(f if e is None else e for f, e in zip(found, COUNTS[path], strict=True))
    assert QUIRKS.get(path, {}).items() <= report.counts.items()


def test_synset_maps():
    sizes = {lookup.name: len(lookup.entries) for lookup in read(DATA / VG / "synsets")}
    expected = {"object_synsets": 40154, "attribute_synsets": 18720, "relationship_synsets": 100}
    assert expected.items() <= sizes.items()


def test_pp_flickr_attachments_join_and_round_trip(tmp_path):
    archive = DATA / "attachment/pp-flickr/conll-valid.tar.xz"
    documents, report = load(archive, DATA / "attachment/flickr30k-entities/val.tar.xz")
    assert report.counts["attachments read"] == 2906
    assert report.counts["attachments where the corpus's parser is wrong"] == 2906 - 2214
    both = [document for document in documents.values() if len(document.datasets) == 2]
    assert len(both) == 56
    agree = Counter()
    for document in both:
        join_entities(document)
        mentions = {graph.text: graph.nodes for graph in document.graphs}
        for tree in (graph for graph in document.graphs if graph.kind == "syntax"):
            own = mentions[tree.text.replace("pp-flickr", "flickr30k-entities")]
            for token in (token for token in tree.nodes if token.chain):
                agree[
                    "mention" in token.extra and own[token.extra["mention"]].chain == token.chain
                ] += 1
    assert agree[True] > 0.98 * agree.total()
    write("pp-flickr", documents.values(), tmp_path / "conll_format")
    assert_same_files(archive, tmp_path, 2269)


def assert_same_files(archive, folder, count, name=lambda path: path):
    def lines(content):
        return [line.rstrip(b" ") for line in content.splitlines()]

    with tarfile.open(archive) as tar:
        members = {m.name: lines(tar.extractfile(m).read()) for m in tar if m.isfile()}
    assert len(members) == count
    for path, content in members.items():
        assert lines((folder / name(path)).read_bytes()) == content


def test_french_spans_find_their_images():
    documents, report = load(
        DATA / "attachment/flickr30k-french/public_val.fr",
        DATA / "attachment/multi30k/image_splits",
    )
    assert (len(documents), report.counts["nodes read"]) == (1014, 3426)


def test_list_flow_round_trip(tmp_path):
    archive = DATA / "recipes/english-flow-graphs/list-flow.tar.xz"
    write("list-flow", load(archive)[0].values(), tmp_path)
    assert_same_files(archive, tmp_path, 540, lambda path: path.partition("/")[2])


@pytest.mark.parametrize(
    ("format", "path"),
    [
        ("conllu", "attachment/ud-english-ewt/en_ewt-ud-dev.conllu.gz"),
        ("conllu", "attachment/ud-pud/fr_pud-ud-test.conllu.gz"),
        ("flow-conllu", "recipes/english-flow-graphs/train.conllu.gz"),
    ],
)
def test_conllu_round_trip(tmp_path, format, path):
    write(format, read(DATA / path), tmp_path / "out")
    assert (tmp_path / "out").read_bytes().strip() == gzip.decompress(
        (DATA / path).read_bytes()
    ).strip()


@pytest.mark.parametrize(
    ("format", "form"), [("factual", "factual_sg"), ("factual-id", "factual_sg_id")]
)
def test_factual_round_trip(tmp_path, format, form):
    source = DATA / "factual" / form / "dev.csv"
    write(format, read(source), tmp_path / "out")
    assert list(load(source)[1].files) == [format]
    ours, theirs = (
        list(csv.reader(f.read_text().splitlines())) for f in (tmp_path / "out", source)
    )
    assert ours == theirs


def test_visual_genome_round_trip(tmp_path):
    folder = DATA / VG / "visualsense"
    write("visual-genome", load(folder)[0].values(), tmp_path)
    for name, original in {
        "scene_graphs.json": gzip.decompress((folder / "scene_graphs.json.gz").read_bytes()),
        "image_data.json": (folder / "image_data.json").read_bytes(),
    }.items():
        ours, theirs = (
            {record["image_id"]: record for record in json.loads(content)}
            for content in ((tmp_path / name).read_bytes(), original)
        )
        assert ours == theirs


def test_region_graphs_round_trip(tmp_path):
    documents, _ = load(DATA / VG / "v1.4-subset/region_graphs.json.gz")
    assert rewritten("visual-genome", documents, tmp_path / "out.json") == documents

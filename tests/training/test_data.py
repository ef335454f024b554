"""Which stored records are trained on."""

import pytest

from scenebase import Document, Text, parse_graph
from scenebase.parsers.registry import SPECS
from scenebase.schema import Source
from scenebase.training.data import gather, gather_unlabelled
from scenebase.training.exclusions import excluded_documents
from tests.shared_data import DATA, needs_data


def document(key, *contents, split=None, whole=False, kind="caption"):
    texts = [Text(text, str(n), "d", kind, split=split) for n, text in enumerate(contents)]
    graph = parse_graph("( dog )")
    graph.source, graph.text = "d", None if whole else texts[0].ref
    return Document(f"d:{key}", {"d": None}, texts=texts, graphs=[graph])


@pytest.fixture
def stored(library):
    def put(*documents):
        with library.store.write() as work:
            work.put_source(Source("d"))
            work.put(documents)
        return library.store.snapshot()

    return put


def texts(pairs):
    return [pair.text for pair in pairs]


def test_dev_and_test_texts_are_never_trained_on(stored):
    splits = {"a": "train", "b": None, "c": "dev", "d": "test"}
    documents = [document(text, text, split=split) for text, split in splits.items()]
    snapshot = stored(*documents, document("again", "c", split="train"))
    data = gather(snapshot, ["d"], None, 2, SPECS["scene"])
    assert (texts(data.train), texts(data.dev)) == (["a", "b"], ["c"])
    assert gather_unlabelled(snapshot, ["d"], {"d:a"}, data.dev, SPECS["scene"]) == ["b"]


def test_an_images_graph_goes_with_its_paragraph_or_its_joined_phrases(stored):
    snapshot = stored(
        document(1, "a dog", "a tail.", whole=True, kind="phrase"),
        document(2, "A dog runs.", whole=True, kind="paragraph"),
    )
    data = gather(snapshot, ["d"], None, 1, SPECS["scene"])
    assert (texts(data.train), texts(data.dev)) == (["a dog. a tail."], ["A dog runs."])


@needs_data
def test_the_exclusion_list():
    excluded = excluded_documents(DATA)
    assert sum(key.startswith("vg:") for key in excluded) == 10_210
    assert "flickr:1056338697" in excluded

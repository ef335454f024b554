"""One store, server and browser for all pages. A console error or an outside request fails a test.

Tests share the store, so each writes under names of its own.
"""

import os
from urllib.parse import urlencode

import pytest
from PIL import Image
from playwright.sync_api import expect

import scenebase
from scenebase.schema import Document, Edge, Graph, LinkedBox, Node, Picture, Source, Span, Text
from tests.samples import EXAMPLES, PHOTOS
from tests.web.browser import CHROMIUM, chromium, served, settle

MARKUP = "<script>alert(1)</script><img src=x>"
_PATIENCE = 60_000


def _words(content):
    start = 0
    for word in content.split():
        yield word, Span(start, start + len(word))
        start += len(word) + 1


def _caption():
    """An English tree with a gold attachment, and a French translation aligned to it."""
    english = Text("man sees dog with hat", "en", "extra")
    french = Text("homme voit chien", "fr", "extra", language="fr", original=english.ref)
    tags = ["NN", "VBZ", "NN", "IN", "NN"]
    tokens = [
        Node([word], spans=[span], tag=tag)
        for (word, span), tag in zip(_words(english.content), tags, strict=True)
    ]
    arcs = [(0, "SBJ", 1), (2, "OBJ", 1), (3, "ADV", 1), (4, "PMOD", 3), (3, "attachment", 2)]
    aligned = [
        Node([word], spans=[span, Span(token.spans[0].start, token.spans[0].end, english.ref)])
        for (word, span), token in zip(_words(french.content), tokens, strict=False)
    ]
    graphs = [
        Graph(tokens, [Edge(*arc) for arc in arcs], "syntax", "extra", english.ref),
        Graph(aligned, [], "syntax", "extra", french.ref),
    ]
    return Document("extra:caption", {"extra": "dev"}, texts=[english, french], graphs=graphs)


def _extras(folder):
    def boxed(key, names, **parts):
        nodes = [
            Node([name], synsets=synsets, boxes=[LinkedBox(10 + 50 * at, 10, 40, 30)])
            for at, (name, synsets) in enumerate(names)
        ]
        graph = Graph(nodes, [Edge(0, names[0][0], 1)], source="extra")
        return Document(f"extra:{key}", {"extra": None}, graphs=[graph], **parts)

    orientation = Image.Exif()
    orientation[0x0112] = 6
    Image.new("RGB", (300, 200)).save(folder / "turned.jpg", exif=orientation)
    turned = [Picture(path=str(folder / "turned.jpg"))]
    yield boxed("bare", [("zebra", ["zebra.n.01"]), ("giraffe", ["giraffe.n.01"])])
    yield boxed("turned", [("poodle", ["poodle.n.01"]), ("rug", [])], pictures=turned)
    text = Text(f"🙂 {MARKUP} kite", "1", "extra")
    yield boxed(MARKUP, [(MARKUP, []), ("kite", [])], texts=[text], fields={MARKUP: MARKUP})
    yield _caption()
    for number in range(30):
        yield Document(
            f"many:{number}", {"many": None}, texts=[Text(f"kettle {number}", "1", "many")]
        )


@pytest.fixture(scope="package")
def store(tmp_path_factory):
    folder = tmp_path_factory.mktemp("web")
    with scenebase.open(folder / "store") as library:
        library.load(*PHOTOS, dataset="examples")
        library.load(EXAMPLES / "recipe", dataset="recipes")
        with library.store.write() as work:
            work.put_source(Source("extra"))
            work.put_source(Source("many"))
            work.put(_extras(folder))
        texts = {text.key: text.content for text in library.texts("examples")}
        gold = {texts[f"{g.document}#{g.text}"]: g for g in library.graphs("examples") if g.text}
        library.predict("examples", run="perfect", parser=gold.get)
        library.predict("examples", run="=1+1", parser=lambda _: "( cup , under , saucer )")
        yield library


@pytest.fixture(scope="package")
def browser():
    if not CHROMIUM and not os.environ.get("CI"):
        pytest.skip("Chromium is not on PATH")
    expect.set_options(timeout=_PATIENCE)
    with chromium() as started:
        yield started


@pytest.fixture(scope="package")
def address(browser, store):
    with served(store) as where:
        yield where


@pytest.fixture(scope="package")
def context(browser):
    context = browser.new_context(viewport={"width": 1400, "height": 1000})
    context.set_default_timeout(_PATIENCE)
    context.faults = faults = []
    context.on("console", lambda said: said.type == "error" and faults.append(said.text))
    context.on("weberror", lambda raised: faults.append(raised.error.stack))
    inside = ("http://127.0.0.1:", "blob:")
    context.on("request", lambda sent: sent.url.startswith(inside) or faults.append(sent.url))
    return context


@pytest.fixture
def page(context):
    """A new tab. A test that expects a fault takes it from `page.context.faults`."""
    context.faults.clear()
    yield context.new_page()
    for each in context.pages:
        each.evaluate("origin === 'null' || localStorage.clear()")
        each.close()
    assert context.faults == []


@pytest.fixture
def visit(page, address):
    def go(name, /, tab=page, **params):
        tab.goto(f"{address}#/{name}?{urlencode(params)}")
        settle(tab)
        return tab

    return go

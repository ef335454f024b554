"""How long each page of the web app takes in Chromium, and what a page of results weighs.

No other tool has these pages, so each figure stands beside its budget.
`python -m benchmarks.pages STORE` measures a store that holds the generated corpus.
"""

import statistics
import time
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlencode

import click
from playwright.sync_api import Browser

import scenebase
from benchmarks import measure
from benchmarks.corpus import FULL_SIZE, write_corpus
from benchmarks.table import HEADER, Row
from tests.engines import fresh_store
from tests.processes import ask, serving
from tests.web.browser import chromium, served, settle

_DATASET = "visual-genome"
_START_SECONDS = 3
"""For which the server has run when the first page is opened."""
VIEWS = {
    "first page": ("search", {}),
    "search": ("search", {"q": "a man in a red shirt riding a bike"}),
    "pattern": ("search", {"mode": "pattern", "q": "( man , wearing , ?x )"}),
    "document": ("document", {"key": "vg:77"}),
    "playground": ("playground", {"text": "a red cup on a table", "reference": "( cup )"}),
    "datasets": ("datasets", {}),
    "dataset": ("dataset", {"name": _DATASET}),
    "runs": ("evaluate", {}),
    "run": ("run", {"name": "guess"}),
    "annotate": ("annotate", {"document": "vg:77"}),
    "choice of what to annotate": ("annotate", {}),
    "agreement": ("agreement", {}),
    "console": ("console", {}),
}


def milliseconds(browser: Browser, address: str, view: str, repeats: int) -> list[float]:
    """From the address to a page with nothing left to load: the first visit, and later ones."""
    name, params = VIEWS[view]
    times = []
    with browser.new_page() as page:
        page.set_default_timeout(600_000)
        page.add_init_script(
            "origin === 'null' || localStorage.setItem('scenebase annotator', 'a')"
        )
        for _ in range(1 + repeats):
            page.goto("about:blank")
            started = time.perf_counter()
            page.goto(f"{address}#/{name}?{urlencode(params)}")
            settle(page)
            times.append(time.perf_counter() - started)
        assert not (alerts := page.get_by_role("alert").all_inner_texts()), alerts
    return [1000 * times[0], 1000 * statistics.median(times[1:])]


def _kilobytes(browser: Browser, address: str) -> float:
    """With an empty cache, in a window so tall that every photo loads."""
    with browser.new_page(viewport={"width": 1440, "height": 4000}) as page:
        page.goto(f"{address}#/search?q=a+man+in+a+shirt")
        settle(page)
        page.wait_for_function("() => [...document.images].every((image) => image.complete)")
        assert page.locator(".card img").count() == 24
        return sum(page.evaluate("performance.getEntries().map((e) => e.transferSize ?? 0)")) / 1000


def rows(data: Path, quick: bool) -> Iterator[Row]:
    size = 1000 if quick else FULL_SIZE
    with TemporaryDirectory() as name, chromium() as browser:
        folder = Path(name)
        with scenebase.open(folder / "photos") as library:
            library.load(data / "visual-genome" / "visualsense")
            with served(library) as address:
                weight = _kilobytes(browser, address)
        yield Row("Page of 24 results with photos", "kB", weight, "the budget", 2000)

        write_corpus(folder / "corpus", size)
        for engine in ("embedded", "neo4j") if measure.NEO4J else ("embedded",):
            with fresh_store(engine, folder / "store") as where:
                measure.command("load", folder / "corpus", "--store", where)
                yield from store_rows(browser, str(where), 1 if quick else 5)


def store_rows(browser: Browser, store: str, repeats: int) -> Iterator[Row]:
    """The store holds the generated corpus. It gains a run of a tenth of it, and annotations."""
    with TemporaryDirectory() as name, scenebase.open(store) as library:
        size, engine = library.info()["documents"], "Neo4j" if "://" in store else "embedded"
        write_corpus(Path(name), size // 10, seed=1)
        library.load(Path(name, "scene_graphs.json"), dataset=_DATASET, run="guess", replace=True)
        if not library.annotators():
            for graph in islice(library.graphs(_DATASET), 50):
                for annotator in ("first", "second"):
                    library.annotate(graph.document, graph, annotator=annotator)
        library.prepare_search()
        library.score("guess")
    with serving("--store", store) as server:
        ask(server, '{ search(text: "a dog") { totalCount } }')
        time.sleep(_START_SECONDS)
        for view in VIEWS:
            times = milliseconds(browser, f"{server.base_url}/", view, repeats)
            for visit, taken in zip(("first visit", "later"), times, strict=True):
                task = f"Web app, {view}, {size:,} images, {engine}"
                yield Row(task, f"ms, {visit}", taken, "the budget", 1000)


@click.command(help=__doc__)
@click.argument("store")
def main(store: str) -> None:
    print(HEADER)
    with chromium() as browser:
        for row in store_rows(browser, store, 3):
            print(row, flush=True)


if __name__ == "__main__":
    main()

"""How load, search and memory grow with the corpus: `python -m benchmarks.growth IMAGES...`."""

from pathlib import Path
from tempfile import TemporaryDirectory

import click

from benchmarks import measure
from benchmarks.corpus import write_corpus

_SEARCH = """
import os, pathlib, statistics, sys, time, scenebase
library = scenebase.open(sys.argv[1])
if sys.argv[2] == "prepared":
    library.prepare_search()
else:
    for file in filter(pathlib.Path.is_file, library.store.cache.rglob("*")):
        os.posix_fadvise(os.open(file, os.O_RDONLY), 0, 0, os.POSIX_FADV_DONTNEED)
times = []
for thing in "man dog table tree car window shirt plate horse street bench".split():
    started = time.perf_counter()
    library.search(f"a white {thing} near a building")
    times.append(time.perf_counter() - started)
print(1000 * statistics.median(times))
"""


@click.command(help=__doc__)
@click.argument("sizes", nargs=-1, type=int, required=True)
def main(sizes: tuple[int, ...]) -> None:
    print("| Images | Load s | Load MB | Index s | Index MB | Disk MB | Search ms | From disk ms |")
    print("|--:" * 8 + "|")
    for images in sizes:
        with TemporaryDirectory() as name:
            corpus, store = Path(name, "corpus"), Path(name, "store")
            write_corpus(corpus, images)
            load = measure.command("load", corpus, "--store", store)
            assert (store / "graph.lbug").exists(), "the property graph was not written"
            index = measure.command("search", "a man", "--store", store)
            searches = [measure.python("-c", _SEARCH, store, how) for how in ("prepared", "cold")]
            disk = sum(file.stat().st_size for file in store.rglob("*")) / 2**20
        figures = [images, *load[:2], *index[:2], disk, *(float(s.output) for s in searches)]
        print("| " + " | ".join(f"{figure:,.0f}" for figure in figures) + " |", flush=True)


if __name__ == "__main__":
    main()

"""The first search after a new run, as runs add up: `python -m benchmarks.many_runs`."""

import statistics
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import scenebase
from benchmarks.corpus import write_corpus

_IMAGES, _IN_A_RUN = 10_000, 200
_REPORTED = (51, 102, 204)


def main() -> None:
    print("| Runs | First search, ms | First search of that run, ms |\n|--:|--:|--:|")
    with TemporaryDirectory() as name, scenebase.open(Path(name, "store")) as library:
        write_corpus(Path(name, "corpus"), _IMAGES)
        library.load(Path(name, "corpus"))
        library.prepare_search()
        times: dict[bool, list[float]] = {False: [], True: []}
        for number in range(1, _REPORTED[-1] + 1):
            run, graph = f"run-{number}", f"( man , near , dog ) , ( dog , is , {number} )"
            graphs = [(f"vg:{image + 1}", graph) for image in range(_IN_A_RUN)]
            library.store_run(run, graphs, dataset="visual-genome")
            for of_run, taken in times.items():
                started = time.perf_counter()
                library.search("a man near a dog", run=run if of_run else None)
                taken.append(1000 * (time.perf_counter() - started))
            if number in _REPORTED:
                cells = [f"{statistics.median(taken[-5:]):.0f}" for taken in times.values()]
                print(f"| {number} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()

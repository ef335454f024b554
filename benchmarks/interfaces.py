"""Each feature through Python, the command line and GraphQL: `python -m benchmarks.interfaces`.

Python and the server have done the same task once before, so their models are loaded.
The command line's time is a whole process.
"""

import time
from collections.abc import Callable
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import click

import scenebase
from benchmarks import measure
from benchmarks.interfaces_tasks import GROUPS, Task
from benchmarks.options import data_option
from tests.processes import ask, serving

_LIMITS = ["--limit", "seconds=600", "--limit", "text_length=1000000"]


def _milliseconds(task: Callable[[int], Task], use: Callable[[Task], object], turns) -> float:
    for _ in range(2):
        given, started = task(next(turns)), time.perf_counter()
        use(given)
    return 1000 * (time.perf_counter() - started)


def _times(group: Callable, data: Path, large: bool) -> dict[str, list[float | None]]:
    times = {}
    with TemporaryDirectory() as name, scenebase.open(store := Path(name, "store")) as library:
        tasks = group(library, data, Path(name), large)
        with serving("--store", store, *_LIMITS) as server:
            server.timeout = 600
            ask(server, '{ search(text: "a dog") { totalCount } }')
            for label, task in tasks.items():
                turns = count()
                python = _milliseconds(task, lambda given: given.python(), turns)
                arguments = task(next(turns)).command
                where = [] if task(0).has_no_store else ["--store", store]
                command = arguments and 1000 * measure.command(*arguments, *where).seconds
                graphql = task(0).query and _milliseconds(
                    task, lambda given: ask(server, given.query, **given.variables), turns
                )
                times[label] = [python, command or None, graphql or None]
    return times


@click.command(help=__doc__)
@click.argument("names", nargs=-1, type=click.Choice(list(GROUPS)))
@data_option
def main(names: tuple[str, ...], data: Path) -> None:
    print("| Task | Small: Python | Command | GraphQL | Large: Python | Command | GraphQL |")
    print("|---" + "|--:" * 6 + "|")
    for name in names or GROUPS:
        small, large = (_times(GROUPS[name], data, large) for large in (False, True))
        for label in small:
            cells = ["" if each is None else f"{each:,.0f}" for each in small[label] + large[label]]
            print(f"| {label} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()

"""Time and memory over many small writes: `python -m benchmarks.small_writes [WRITES]`."""

import os
import time
from tempfile import TemporaryDirectory

import click

import scenebase
from benchmarks.measure import resident_megabytes


@click.command(help=__doc__)
@click.argument("writes", default=50_000)
def main(writes: int) -> None:
    step = writes // 5
    print("| Writes | ms each | Processor ms each | MB |\n|--:|--:|--:|--:|")
    with TemporaryDirectory() as folder, scenebase.open(folder) as library:
        for first in range(0, writes, step):
            before = time.perf_counter(), time.process_time()
            for number in range(first, first + step):
                library.store_text(f"note:{number}", f"a dog and {number} cats", dataset="notes")
            after = time.perf_counter(), time.process_time()
            wall, used = (1000 * (b - a) / step for a, b in zip(before, after, strict=True))
            held = resident_megabytes(os.getpid())
            print(f"| {first + step:,} | {wall:.2f} | {used:.2f} | {held:.0f} |", flush=True)


if __name__ == "__main__":
    main()

"""Time and peak memory of work in a process of its own."""

import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

NEO4J = os.environ.get("SCENEBASE_TEST_NEO4J")


class Cost(NamedTuple):
    seconds: float
    megabytes: float
    """At the peak, with its child processes."""
    output: str
    processor_seconds: float
    """With those of its child processes."""


def python(*arguments: object) -> Cost:
    """Run Python with these arguments, from start to exit."""
    started = time.perf_counter()
    command = [sys.executable, *map(str, arguments)]
    process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
    with ThreadPoolExecutor(1) as pool:
        reading, together = pool.submit(process.stdout.read), 0.0
        while not wait([reading], 0.5).done:
            together = max(together, _group_megabytes(process.pid))
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError(f"{command} failed")
    seconds, used = time.perf_counter() - started, usage.ru_utime + usage.ru_stime
    return Cost(seconds, max(usage.ru_maxrss / 1024, together), reading.result(), used)


def command(*arguments: object) -> Cost:
    return python("-m", "scenebase", *arguments)


def resident_megabytes(pid: int, *, mapped: bool = True) -> float:
    """`mapped` counts files' pages, such as the index's, which the system can take back."""
    resident, of_files = map(int, Path(f"/proc/{pid}/statm").read_text().split()[1:3])
    return (resident if mapped else resident - of_files) * os.sysconf("SC_PAGE_SIZE") / 2**20


def _group_megabytes(pid: int) -> float:
    total = 0.0
    for status in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):  # It has ended.
            own, parent = int(status.parent.name), status.read_text().rpartition(")")[2].split()[1]
            total += resident_megabytes(own) if pid in (own, int(parent)) else 0
    return total

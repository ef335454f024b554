"""Time and peak memory of work in a process of its own."""

import os
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

NEO4J = os.environ.get("SCENEBASE_TEST_NEO4J")


class Cost(NamedTuple):
    seconds: float
    megabytes: float
    output: str
    processor_seconds: float
    """With those of its child processes."""


def python(*arguments: object) -> Cost:
    """Run Python with these arguments, from start to exit."""
    started = time.perf_counter()
    command = [sys.executable, *map(str, arguments)]
    process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
    output = process.stdout.read()
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError(f"{command} failed")
    seconds, used = time.perf_counter() - started, usage.ru_utime + usage.ru_stime
    return Cost(seconds, usage.ru_maxrss / 1024, output, used)


def command(*arguments: object) -> Cost:
    return python("-m", "scenebase", *arguments)


def resident_megabytes(pid: int) -> float:
    pages = int(Path(f"/proc/{pid}/statm").read_text().split()[1])
    return pages * os.sysconf("SC_PAGE_SIZE") / 2**20

"""Avoids the convoy effect of the interpreter's lock while many short requests are served.

Python lets go of that lock for each call of NumPy, SQLite or a socket, hundreds of times in one
request. Each time it wakes a waiting thread on another core, which costs more than the second core
gives. On one core nothing is woken. Work that can use more cores gets them back within a tick.
"""

import asyncio
import time

from scenebase.service.jobs import Jobs
from scenebase.service.workers import Workers
from scenebase.support.affinity import pin_to_one_core, unpin

_TICK_SECONDS = 0.25
_LEAST_REQUESTS = 3
_LEAST_SHARE = 0.6
"""Of a core. A pinned server that gets less is waiting, or shares its core and should move."""


async def pin_while_crowded(workers: Workers, jobs: Jobs) -> None:
    """Runs until it is cancelled."""
    try:
        while True:
            started, used = time.monotonic(), time.process_time()
            await asyncio.sleep(_TICK_SECONDS)
            share = (time.process_time() - used) / (time.monotonic() - started)
            is_crowded = share >= _LEAST_SHARE and workers.unanswered >= _LEAST_REQUESTS
            if is_crowded and workers.only_short_since(started) and not jobs.unfinished():
                pin_to_one_core()
            else:
                unpin()
    finally:
        unpin()

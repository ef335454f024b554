"""Long work in the background, one job at a time, with progress."""

import logging
import threading
import uuid
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Literal

from scenebase.schema import ScenebaseError

_FINISHED_JOBS_KEPT = 200
_log = logging.getLogger(__name__)


class _Cancelled(Exception):
    pass


@dataclass
class Job:
    run: str
    request: object = None
    """What was asked for, by which a repeated request is known."""
    id: str = field(default_factory=lambda: uuid.uuid4().hex)
    state: Literal["queued", "running", "done", "failed", "cancelled"] = "queued"
    done: int = 0
    total: int | None = None
    error: str | None = None
    stop: threading.Event = field(default_factory=threading.Event)
    ended: threading.Event = field(default_factory=threading.Event)

    def advance(self, done: int, total: int) -> None:
        """The work calls this now and then; it is where a cancelled job stops."""
        self.done, self.total = done, total
        if self.stop.is_set():
            raise _Cancelled


class Jobs:
    def __init__(self) -> None:
        self._jobs: dict[str, Job] = {}
        self._lock = threading.RLock()
        self._worker = ThreadPoolExecutor(1, thread_name_prefix="scenebase-job")

    def all(self) -> list[Job]:
        with self._lock:
            return list(self._jobs.values())

    def unfinished(self) -> list[Job]:
        return [job for job in self.all() if not job.ended.is_set()]

    def find(self, id: str) -> Job | None:
        return self._jobs.get(id)

    def making(self, run: str) -> Job | None:
        return next((job for job in reversed(self.unfinished()) if job.run == run), None)

    def start(self, run: str, work: Callable[[Job], object], request: object = None) -> Job:
        """A run has one job at a time: the same request again gives the job that is under way."""
        job = Job(run, request)
        with self._lock:
            if (earlier := self.making(run)) and not earlier.stop.is_set():
                if earlier.request == request:
                    return earlier
                raise ScenebaseError(f"A run named {run!r} is being made. Choose another name.")
            finished = [each for each in self._jobs.values() if each.ended.is_set()]
            for old in finished[:-_FINISHED_JOBS_KEPT]:
                del self._jobs[old.id]
            self._jobs[job.id] = job
        self._worker.submit(_perform, job, work)
        return job

    def close(self) -> None:
        """Stop every job at its next step, and wait for that."""
        for job in self.unfinished():
            job.stop.set()
        self._worker.shutdown()


def _perform(job: Job, work: Callable[[Job], object]) -> None:
    try:
        if job.stop.is_set():
            raise _Cancelled
        job.state = "running"
        work(job)
        job.state = "done"
    except _Cancelled:
        job.state = "cancelled"
    except ScenebaseError as error:
        job.state, job.error = "failed", str(error)
    except Exception:
        _log.exception("The job for the run %r failed", job.run)
        job.state, job.error = "failed", "The job failed. The server's log has the cause."
    finally:
        job.ended.set()

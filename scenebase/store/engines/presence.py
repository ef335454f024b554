"""Who has a folder open: each process holds the lock of a file of its own, which ends with it."""

import re
import socket
import uuid
from contextlib import suppress
from pathlib import Path

import filelock

from scenebase.store.engines.base import StoreError


class Presence:
    def __init__(self, folder: Path) -> None:
        self._folder = folder / "processes"
        self._folder.mkdir(exist_ok=True)
        self._host = re.sub(r"[^\w.-]", "_", socket.gethostname())[:100]
        self._file = self._folder / f"{self._host}@{uuid.uuid4().hex}"
        self._own = filelock.FileLock(self._file, thread_local=False)
        # Nobody may see a file between its being made and its being locked.
        self._listing = filelock.FileLock(self._folder / "list.lock")
        with self._listing:
            # SQLite's processes share memory, which a network disk does not carry.
            for host in self._others() - {self._host}:
                raise StoreError(
                    f"The store {folder} is held by a process on {host}. An embedded store serves "
                    "one machine at a time: wait for that process, or use Neo4j."
                )
            self._own.acquire()

    def is_alone(self) -> bool:
        with suppress(OSError), self._listing:
            return not self._others()
        return False

    def close(self) -> None:
        self._own.release()
        with suppress(OSError):
            self._file.unlink(missing_ok=True)

    def _others(self) -> set[str]:
        """The hosts of the other live processes. Files that dead ones left are removed."""
        hosts = set()
        for file in set(self._folder.glob("*@*")) - {self._file}:
            try:
                with filelock.FileLock(file, blocking=False):
                    pass
                file.unlink(missing_ok=True)
            except (filelock.Timeout, PermissionError):
                hosts.add(file.name.partition("@")[0])
        return hosts

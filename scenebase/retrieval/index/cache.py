"""Where search keeps its files in a store's cache folder."""

import hashlib
from contextlib import suppress
from pathlib import Path

from filelock import FileLock

from scenebase.support.files import atomic_write


class SearchCache:
    def __init__(self, cache: Path) -> None:
        self.folder = cache / "search"
        self.parses = self.folder / "parses.sqlite"
        self.lock = FileLock(cache / "search.lock")
        self._swept = self.folder / "swept"

    def index_folder(self, run: str | None) -> Path:
        name = (
            hashlib.blake2b(run.encode(errors="replace"), digest_size=8).hexdigest() if run else ""
        )
        return self.folder / f"index{name}"

    def index_folders(self) -> list[Path]:
        return sorted(self.folder.glob("index*"))

    def preload(self) -> None:
        """Read the datasets' index once, so that the system holds it and searches need no disk."""
        chunk = bytearray(1 << 20)
        for path in self.index_folder(None).glob("*"):
            with suppress(OSError), path.open("rb", buffering=0) as file:
                while file.readinto(chunk):
                    pass

    def swept(self) -> int | None:
        """The files hold nothing that was deleted up to this commit."""
        try:
            return int(self._swept.read_text())
        except (OSError, ValueError):
            return None

    def mark_swept(self, commit: int) -> None:
        with suppress(OSError), atomic_write(self._swept) as draft:
            draft.write_text(str(commit))

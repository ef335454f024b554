"""The files of an embedded store, for the engine and the migration."""

import shutil
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from scenebase.store import state
from scenebase.store.engines import sqlite
from scenebase.store.engines.base import StoreError
from scenebase.support.files import atomic_write

RECORDS_FILE = "records.sqlite"
FORMAT_1_BODIES = "bodies.sqlite"
_NEW_FILE = "PRAGMA page_size = 8192; PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = OFF"


class LostCommits(StoreError):
    def __init__(self, folder: Path, loss: str) -> None:
        super().__init__(
            f"The log of the store {folder} is damaged or missing: {loss}. Nothing was changed. "
            f"Restore a backup, or go on with what is left: `scenebase recover --store {folder}`."
        )


@contextmanager
def new_records_file(file: Path, first: state.State) -> Iterator[sqlite.Statements]:
    """A file that appears, whole and durable, when the block ends."""
    with atomic_write(file) as draft, closing(sqlite3.connect(draft, isolation_level=None)) as new:
        new.executescript(_NEW_FILE)
        new.execute("BEGIN")
        sqlite.create_tables(new, first)
        yield sqlite.Statements(new)
        new.commit()
        new.execute("PRAGMA journal_mode = WAL")


def set_aside(folder: Path, *names: str) -> None:
    """Keep copies of damaged files, for whoever wants to look into them."""
    aside = folder / f"damaged-{time.strftime('%Y%m%d-%H%M%S')}"
    aside.mkdir(exist_ok=True)
    for name in names:
        with suppress(FileNotFoundError):
            shutil.copyfile(folder / name, aside / name)

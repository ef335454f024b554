"""From records to files."""

from collections.abc import Iterable
from pathlib import Path

from scenebase.loaders.registry import format_named
from scenebase.schema import Record, ScenebaseError


def write(format: str, records: Iterable[Record], target: str | Path) -> None:
    """Write whole documents, and for a dump also sources and lookups, to a file or folder."""
    writer = format_named(format, "write").write
    assert writer
    try:
        writer(records, Path(target))
    except OSError as error:
        raise ScenebaseError(
            f"{target} cannot be written: {error.strerror}. Choose another place."
        ) from error

"""The folder for data that every store shares."""

import os
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from scenebase.schema import ScenebaseError
from scenebase.support.files import atomic_write


def cache_folder() -> Path:
    """It can be deleted at any time."""
    chosen = os.environ.get("SCENEBASE_CACHE")
    folder = Path(chosen) if chosen else user_cache_path("scenebase")
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def cached_file(path: Path, write: Callable[[Path], object]) -> Path:
    """`path`, which `write` makes if it is missing. One process does so while the others wait."""
    if not path.exists():
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(path.with_name(f"{path.name}.lock")):
                if not path.exists():
                    with atomic_write(path) as draft:
                        write(draft)
        except OSError as error:
            raise ScenebaseError(
                f"{path} cannot be written: {error.strerror}. Make room there, or set "
                "SCENEBASE_CACHE to another folder."
            ) from error
    return path

"""Write-then-rename."""

import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


@contextmanager
def atomic_write(target: Path) -> Iterator[Path]:
    """A path to write to, which replaces `target` only if the block ends without an error.

    A symbolic link is written through, and a file that is replaced keeps its permissions.
    """
    target = target.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        with suppress(FileNotFoundError):
            draft.touch(mode=target.stat().st_mode & 0o777 | 0o600)
        yield draft
        with suppress(FileNotFoundError):
            shutil.copymode(target, draft)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)

"""Errors that a user can act on. Interfaces show their message and never a traceback."""


class ScenebaseError(Exception):
    """The message says what is wrong and what to do next."""


class InputError(ScenebaseError):
    """A file or one of its records cannot be read."""

    def __init__(self, file: object, record: object, problem: str, remedy: str) -> None:
        place = f"{file}, {record}" if record else str(file)
        super().__init__(f"{place}: {problem.rstrip('.')}. {remedy}")


class NotFound(ScenebaseError):
    """A named dataset, run, document or model does not exist."""


class Conflict(ScenebaseError):
    """Another write changed the same records first; nothing of this one was kept."""


class NotReady(ScenebaseError):
    """Something that the answer needs is still being made; the same request will work later."""

"""Which of the files that fed a dataset are earlier versions of those being loaded."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from scenebase.library.ownership.ledger import Ledger
from scenebase.loaders.files import InputFile, root_name
from scenebase.schema import ScenebaseError
from scenebase.support.lazy import cached_property

_CHANGED_PER_AGREED = 3


@dataclass
class Succession:
    """A path that is taken for a new version of another, such as one that has moved."""

    old: str
    new: str
    certain: bool
    items: Counter[str] = field(default_factory=Counter)
    """How many of the old one's items the new one has `agreed` with, and how many `changed`."""

    def check(self) -> None:
        if not self.certain and self.items["changed"] > _CHANGED_PER_AGREED * self.items["agreed"]:
            old = f"an earlier {self.old}" if self.old == self.new else self.old
            raise ScenebaseError(
                f"{self.new}: it would replace what {old} stored, and has too little in common "
                "with that to be a new version of it. If it is one, say --replace. Otherwise load "
                "it as another dataset with --dataset."
            )


class FileNames:
    """Files as ledgers name them: by their paths, with links in the given part resolved."""

    def __init__(self, paths: Iterable[Path]) -> None:
        self._real = cache(os.path.realpath)
        self.by_path: dict[str, str] = {}
        self.roots = [str(self._real(path)) for path in paths]

    def of(self, file: InputFile) -> str:
        if file.table is not None:
            return file.name
        if file.path not in self.by_path:
            self.by_path[file.path] = self.root_of(file) + file.path[len(str(file.root)) :]
        return self.by_path[file.path]

    def root_of(self, file: InputFile) -> str:
        return file.name if file.table is not None else str(self._real(file.root))


def is_below(path: str, root: str) -> bool:
    return path.startswith(root) and path[len(root) : len(root) + 1] in ("", os.sep)


def _and_parents(path: str) -> list[str]:
    return [path, *map(str, Path(path).parents)]


class Versions:
    def __init__(self, ledger: Ledger, names: FileNames, replace: bool) -> None:
        self._ledger, self.names, self._replace = ledger, names, replace
        self._earlier = dict.fromkeys(ledger.source.paths if ledger.source else ())
        self._loaded = set(names.roots)
        self._met: set[str] = set()
        self.successions: dict[str, Succession] = {}
        """By the old path."""
        self._now: dict[str, tuple[str | None, Succession | None]] = {}

    def meet(self, file: InputFile) -> None:
        """Look for the predecessor of the path that a file was given by."""
        root = self.names.root_of(file)
        if root in self._met:
            return
        self._met.add(root)
        self._now.clear()
        if file.table is not None:
            # A table in memory has no path to tell it from the next one by.
            if root in self._by_name:
                self.successions[root] = Succession(root, root, self._replace)
        elif self._earlier.keys().isdisjoint(_and_parents(root)) and (
            old := self._predecessor(file, root)
        ):
            self.successions.setdefault(old, Succession(old, root, self._replace))

    def now(self, path: str) -> tuple[str | None, Succession | None]:
        """The path in this load of a file that the ledger names; None if it is no part of it."""
        if path not in self._now:
            above = _and_parents(path)
            if moved := next(filter(None, map(self.successions.get, above)), None):
                self._now[path] = moved.new + path[len(moved.old) :], moved
            else:
                self._now[path] = (None if self._loaded.isdisjoint(above) else path), None
        return self._now[path]

    def was_unrecorded(self, path: str) -> bool:
        """Whether a file of this load fed the dataset before it had a ledger."""
        return any(is_below(path, self.now(old)[0] or old) for old in self._ledger.unrecorded)

    def _predecessor(self, file: InputFile, root: str) -> str | None:
        """An earlier path of the same name, or one that is gone and held a file of that name."""
        below = self.names.of(file)[len(root) :]
        for old, gone in reversed(self._replaceable):
            name = Path(old).name
            if (
                name.startswith(file.name)
                if file.given
                else root_name(Path(old)) == root_name(file.root)
            ):
                return old
            held = [path for path in self._by_name[file.name] if gone and is_below(path, old)]
            if file.given and held:
                return held[0]
            if gone and not file.given and (self._ledger.unrecorded or old + below in held):
                return old
        return None

    @cached_property
    def _replaceable(self) -> list[tuple[str, bool]]:
        """Earlier paths that are no part of this load, each with whether it is gone."""
        others = (path for path in self._earlier if self._loaded.isdisjoint(_and_parents(path)))
        states = ((path, not os.path.lexists(path)) for path in others)
        return [(path, gone) for path, gone in states if gone or self._replace]

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        paths = defaultdict(list)
        for path in {path: None for entry in self._ledger.entries.values() for path in entry}:
            paths[Path(path).name].append(path)
        return paths

"""Parses of stored texts, kept by content so that each is parsed once."""

import hashlib
import sqlite3
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import msgspec

from scenebase.parsers import Parser
from scenebase.retrieval.index.analyzer import MAX_CHARACTERS
from scenebase.retrieval.index.rows import PARSED
from scenebase.retrieval.index.spelling import restore_spellings
from scenebase.schema import Graph, Text
from scenebase.support.batching import batched

_WAIT_SECONDS = 60
_KEYS_AT_ONCE = 500
_SET_UP = """
PRAGMA synchronous = OFF;
PRAGMA secure_delete = ON;
CREATE TABLE IF NOT EXISTS parses (content BLOB PRIMARY KEY, parser TEXT, graph BLOB);
CREATE TABLE IF NOT EXISTS uses (
    document BLOB, content BLOB, PRIMARY KEY (document, content)
) WITHOUT ROWID;
"""
_DECODER = msgspec.msgpack.Decoder(Graph)


class ParseCache:
    def __init__(self, path: Path, parser: Parser) -> None:
        self._path, self._parser = path, parser

    def __call__(self, texts: Sequence[Text]) -> list[Graph]:
        if not texts:
            return []
        contents = [_content(text) for text in texts]
        try:
            with _opened(self._path) as cache:
                graphs = self._graphs(cache, contents)
                cache.executemany("INSERT OR IGNORE INTO uses VALUES (?, ?)", map(_use, texts))
        except (sqlite3.DatabaseError, zlib.error, OSError):
            # Damaged, or the disk is full: answer without it, and start afresh next time.
            with suppress(OSError):
                self._path.unlink()
            graphs = dict(zip(contents, self._parse(contents), strict=True))
        return [
            msgspec.structs.replace(graphs[content], source=PARSED, text=text.ref)
            for text, content in zip(texts, contents, strict=True)
        ]

    def _parse(self, contents: list[str]) -> list[Graph]:
        return list(map(restore_spellings, self._parser.parse(contents), contents))

    def _graphs(self, cache: sqlite3.Connection, contents: list[str]) -> dict[str, Graph]:
        wanted, graphs = {_digest(content): content for content in contents}, {}
        for some in batched(list(wanted), _KEYS_AT_ONCE):
            marks = ", ".join("?" * len(some))
            found = f"SELECT content, graph FROM parses WHERE content IN ({marks}) AND parser = ?"
            for key, packed in cache.execute(found, [*some, self._parser.signature]):
                # zlib checks a sum, so a damaged entry is noticed.
                graphs[wanted.pop(key)] = _DECODER.decode(zlib.decompress(packed))
        parsed = self._parse(list(wanted.values()))
        rows = [
            (key, self._parser.signature, zlib.compress(msgspec.msgpack.encode(graph), 1))
            for key, graph in zip(wanted, parsed, strict=True)
        ]
        cache.executemany("INSERT OR REPLACE INTO parses VALUES (?, ?, ?)", rows)
        return graphs | dict(zip(wanted.values(), parsed, strict=True))


def forget_parses(path: Path, documents: Iterable[str], remaining: Iterable[Text]) -> None:
    """Erase the parses that only these documents used, other than of their `remaining` texts."""
    try:
        with _opened(path) as cache:
            cache.executemany("DELETE FROM uses WHERE document = ?", zip(map(_digest, documents)))
            cache.executemany("INSERT OR IGNORE INTO uses VALUES (?, ?)", map(_use, remaining))
            cache.execute("DELETE FROM parses WHERE content NOT IN (SELECT content FROM uses)")
    except sqlite3.DatabaseError:
        path.unlink(missing_ok=True)


@contextmanager
def _opened(path: Path) -> Iterator[sqlite3.Connection]:
    path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    with closing(sqlite3.connect(path, _WAIT_SECONDS)) as cache, cache:
        cache.executescript(_SET_UP)
        yield cache


def _content(text: Text) -> str:
    """The rest of a longer text is found by its words alone."""
    return text.content[:MAX_CHARACTERS]


def _use(text: Text) -> tuple[bytes, bytes]:
    return _digest(text.document), _digest(_content(text))


def _digest(text: str) -> bytes:
    return hashlib.blake2b(text.encode(errors="replace"), digest_size=16).digest()

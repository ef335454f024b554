"""Parses of stored texts, kept by content so that each is parsed once."""

import hashlib
import sqlite3
import zlib
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

import msgspec

from scenebase.parsers import Parser
from scenebase.retrieval.index.analyzer import MAX_CHARACTERS
from scenebase.schema import Graph, Text

PARSED = "(parsed)"
"""The `source` of a graph that only the index holds."""
_WAIT_SECONDS = 60
_KEYS_AT_ONCE = 500


class ParseCache:
    def __init__(self, folder: Path, parser: Parser) -> None:
        self._path, self._parser = folder / "parses.sqlite", parser

    def __call__(self, texts: Sequence[Text]) -> list[Graph]:
        if not texts:
            return []
        # The rest of a longer text is found by its words alone.
        contents = [text.content[:MAX_CHARACTERS] for text in texts]
        self._path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        try:
            graphs = self._graphs(contents)
        except (sqlite3.DatabaseError, zlib.error):
            # Damaged, or the disk is full: answer without it, and start afresh next time.
            self._path.unlink(missing_ok=True)
            graphs = dict(zip(contents, self._parser.parse(contents), strict=True))
        return [
            msgspec.structs.replace(graphs[content], source=PARSED, text=text.ref)
            for text, content in zip(texts, contents, strict=True)
        ]

    def _graphs(self, contents: list[str]) -> dict[str, Graph]:
        wanted = {self._key(content): content for content in contents}
        keys, graphs = list(wanted), {}
        with closing(sqlite3.connect(self._path, _WAIT_SECONDS)) as cache, cache:
            cache.execute("PRAGMA synchronous = OFF")
            cache.execute("CREATE TABLE IF NOT EXISTS parses (key BLOB PRIMARY KEY, graph BLOB)")
            for start in range(0, len(keys), _KEYS_AT_ONCE):
                some = keys[start : start + _KEYS_AT_ONCE]
                found = f"SELECT * FROM parses WHERE key IN ({', '.join('?' * len(some))})"
                for key, packed in cache.execute(found, some):
                    # zlib checks a sum, so a damaged entry is noticed.
                    graph = msgspec.msgpack.decode(zlib.decompress(packed), type=Graph)
                    graphs[wanted.pop(key)] = graph
            parsed = self._parser.parse(list(wanted.values()))
            packs = (zlib.compress(msgspec.msgpack.encode(graph), 1) for graph in parsed)
            rows = zip(wanted, packs, strict=True)
            cache.executemany("INSERT OR IGNORE INTO parses VALUES (?, ?)", rows)
        return graphs | dict(zip(wanted.values(), parsed, strict=True))

    def _key(self, content: str) -> bytes:
        named = f"{self._parser.signature}\n{content}".encode(errors="replace")
        return hashlib.blake2b(named, digest_size=16).digest()

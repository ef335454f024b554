"""Users' own queries: they may read the graph, and reach nothing else.

Both databases are also told to refuse writes, but neither would refuse to read a file.
"""

import re
from collections.abc import Iterator
from typing import Any

from scenebase.schema import ScenebaseError
from scenebase.store.engines.base import PropertyGraph

_TOKEN = re.compile(
    r"""(?P<space>\s+ | //[^\r\n]* | /\*.*?\*/)
      | '(?:[^'\\]|\\.)*' | "(?:[^"\\]|\\.)*" | `[^`]*`
      | (?P<number>0x[0-9a-fA-F]+ | [0-9]+(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?)
      | \w+
      | [-+*/%^=<>!~|&$.,:;()\[\]{}]""",
    re.VERBOSE | re.DOTALL,
)
_OPENINGS = {"MATCH", "OPTIONAL", "WITH", "UNWIND", "RETURN", "CALL"}
_WRITES = "would change the graph. Use `load`, `delete` or the library for that."
_REFUSED = {
    **dict.fromkeys(["CREATE", "MERGE", "INSERT", "SET", "DELETE", "DETACH", "REMOVE"], _WRITES),
    **dict.fromkeys(["LOAD", "CALL", "USE", "SHOW", "TERMINATE"], "would reach beyond the graph."),
}
# A word before one of these is a name, since no clause goes on like that.
_AFTER_A_NAME = {":", ".", ",", ")", "]", "}", "=", ""}
# Neo4j's own functions with a dot in their name. A plug-in's could do anything.
_BUILT_IN = {
    "DATE",
    "DATETIME",
    "LOCALDATETIME",
    "TIME",
    "LOCALTIME",
    "DURATION",
    "POINT",
    "VECTOR",
}


def run(graph: PropertyGraph, query: str, parameters: dict[str, Any]) -> list[dict[str, Any]]:
    checked = _read_only(query)
    graph.catch_up()
    names, rows = graph.query(checked, parameters)
    return [dict(zip(names, row, strict=True)) for row in rows]


def _read_only(query: str) -> str:
    """The query without its comments, on which the engines differ. Raises unless it just reads."""
    # Neo4j decodes these before it reads the query, so one could end a string.
    if re.search(r"\\u+00[0-7]", query, re.IGNORECASE):
        raise _refusal("Write ASCII characters as they are, or pass the text as a parameter.")
    pieces = list(_pieces(query))
    while pieces[-1:] in ([" "], [";"]):
        pieces.pop()
    tokens = [piece.upper() for piece in pieces if piece != " "]
    if not tokens:
        raise ScenebaseError("The query is empty. Try: MATCH (d:SbDocument) RETURN d.key LIMIT 5")
    if ";" in tokens:
        raise _refusal("Give one statement at a time.")
    dotted_name: list[str] = []
    for before, token, after in zip(["", *tokens], tokens, [*tokens[1:], ""], strict=False):
        is_name = before in (".", "$") or after in _AFTER_A_NAME
        is_subquery = token == "CALL" and after in ("{", "(")
        if token in _REFUSED and not (is_name or is_subquery):
            raise _refusal(f"{token} {_REFUSED[token]}")
        if token != ".":
            dotted_name = (dotted_name if before == "." else []) + token.strip("`").split(".")
            if after == "(" and len(dotted_name) > 1 and dotted_name[0] not in _BUILT_IN:
                raise _refusal("It cannot use the functions of a plug-in.")
    opening = next((token for token in tokens if token not in ("EXPLAIN", "PROFILE")), "")
    if opening not in _OPENINGS:
        raise _refusal(f"Begin it with MATCH, and not with {opening[:40] or tokens[0]}.")
    return "".join(pieces)


def _pieces(query: str) -> Iterator[str]:
    at = 0
    while at < len(query):
        if not (found := _TOKEN.match(query, at)):
            raise ScenebaseError(
                f"The query cannot be read from {query[at : at + 20]!r} on. Check its quotes."
            )
        yield " " if found["space"] else found[0]
        at = found.end()
        if found["number"] and re.match(r"\w", query[at : at + 1]):
            yield " "


def _refusal(reason: str) -> ScenebaseError:
    return ScenebaseError(f"The query was refused, as Cypher is read-only here. {reason}")

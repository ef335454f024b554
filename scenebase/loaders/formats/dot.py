"""Graphviz DOT, with a cluster for each graph."""

import re
from collections.abc import Iterable
from pathlib import Path

from scenebase.loaders.format import Format
from scenebase.loaders.output import graphs_in, output
from scenebase.schema import Node, Record

_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "\n": "\\n", "&": "&amp;"})


def _write(records: Iterable[Record], target: Path) -> None:
    with output(target) as file:
        file.write("digraph {\n  node [shape=box, style=rounded];\n")
        for number, (document, graph) in enumerate(graphs_in(records)):
            text = document.text_of(graph)
            title = f"{document.key} ({graph.source})" + (f"\n{text.content[:200]}" if text else "")
            file.write(f"  subgraph cluster_{number} {{\n    label={_quoted(title)};\n")
            for position, node in enumerate(graph.nodes):
                file.write(f"    g{number}n{position} [label={_quoted(_label(node))}];\n")
            for edge in graph.edges:
                ends = f"g{number}n{edge.subject} -> g{number}n{edge.object}"
                file.write(f"    {ends} [label={_quoted(edge.label)}];\n")
            file.write("  }\n")
        file.write("}\n")


def _label(node: Node) -> str:
    name = ("no " if node.negated else "") + (" / ".join(node.names) or "?")
    lines = [name, node.tag, ", ".join(attribute.name for attribute in node.attributes)]
    return "\n".join(filter(None, lines))


def _quoted(text: str) -> str:
    return '"' + re.sub("[\x00-\x1f]", " ", text.translate(_ESCAPES)) + '"'


FORMAT = Format("dot", write=_write)

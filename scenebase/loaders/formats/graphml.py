"""GraphML, for Gephi, yEd and NetworkX.

Those read only a file's first graph, so all graphs go into one, and each node says whose it is.
"""

import re
from collections.abc import Iterable
from html import escape
from pathlib import Path

import msgspec

from scenebase.loaders.format import Format
from scenebase.loaders.output import graphs_in, output
from scenebase.schema import Node, Record

_KEYS = {
    "node": {
        "string": "label document graph text source_id names synsets attributes tag chain",
        "double": "x y width height score",
        "long": "count",
        "boolean": "negated",
    },
    "edge": {"string": "label source_id synsets", "double": "score"},
}
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def _write(records: Iterable[Record], target: Path) -> None:
    with output(target) as file:
        file.write('<?xml version="1.0" encoding="UTF-8"?>\n')
        file.write('<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n')
        file.writelines(
            f'<key id="{owner}_{name}" for="{owner}" attr.name="{name}" attr.type="{kind}"/>\n'
            for owner, kinds in _KEYS.items()
            for kind, names in kinds.items()
            for name in names.split()
        )
        file.write('<graph edgedefault="directed">\n')
        for number, (document, graph) in enumerate(graphs_in(records)):
            text = document.text_of(graph)
            whose = {"document": document.key, "graph": graph.ref, "text": text and text.content}
            for position, node in enumerate(graph.nodes):
                data = _data("node", whose | _node_values(node))
                file.write(f'<node id="g{number}n{position}">{data}</node>\n')
            for position, edge in enumerate(graph.edges):
                values = {"label": edge.label, "source_id": edge.id, "synsets": edge.synsets}
                file.write(
                    f'<edge id="g{number}e{position}" source="g{number}n{edge.subject}" '
                    f'target="g{number}n{edge.object}">'
                    f"{_data('edge', {**values, 'score': edge.score})}</edge>\n"
                )
        file.write("</graph>\n</graphml>\n")


def _node_values(node: Node) -> dict[str, object]:
    values: dict[str, object] = {
        "label": next(iter(node.names), None),
        "source_id": node.id,
        "names": node.names,
        "synsets": node.synsets,
        "attributes": [attribute.name for attribute in node.attributes],
        "tag": node.tag,
        "chain": node.chain,
        "score": node.score,
        "count": node.count,
        "negated": "true" if node.negated else None,
    }
    for box in node.boxes[:1]:
        values |= {"x": box.x, "y": box.y, "width": box.width, "height": box.height}
    return values


def _data(owner: str, values: dict[str, object]) -> str:
    return "".join(
        f'<data key="{owner}_{name}">{_as_text(value)}</data>'
        for name, value in values.items()
        if value is not None and value != []
    )


def _as_text(value: object) -> str:
    """GraphML has no lists, so they are written as JSON."""
    text = msgspec.json.encode(value).decode() if isinstance(value, list) else str(value)
    return escape(_NOT_IN_XML.sub("\ufffd", text), quote=False).replace("\r", "&#13;")


FORMAT = Format("graphml", write=_write)

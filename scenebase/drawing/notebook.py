"""Documents and search results as HTML for Jupyter, with their pictures embedded."""

import base64
import io
from collections.abc import Iterable, Sequence

from PIL import ImageDraw

from scenebase.drawing import graph_svg
from scenebase.schema import Box, Document, Picture, ScenebaseError
from scenebase.support.pictures import open_picture, picture_size
from scenebase.support.tabular import cell_html, rest_html, table_html

_PICTURES_SHOWN = 6
_TEXTS_SHOWN = 20
_GRAPHS_SHOWN = 6
_LARGEST_DRAWING = 300
_BOX_COLOUR = "#ff7a00"


def document_html(document: Document) -> str:
    boxes = [box for graph in document.graphs[:1] for node in graph.nodes for box in node.boxes]
    parts = [f"<h4>{cell_html(document.key)}</h4>"]
    parts += [picture_html(each, boxes, 360) for each in document.pictures[:_PICTURES_SHOWN]]
    if document.fields:
        parts.append(table_html(document.fields, [map(cell_html, document.fields.values())]))
    if texts := document.texts:
        rows = (map(cell_html, (text.ref, text.content)) for text in texts[:_TEXTS_SHOWN])
        parts += [table_html(["text", "content"], rows), rest_html(len(texts) - _TEXTS_SHOWN)]
    for at, graph in enumerate(document.graphs[:_GRAPHS_SHOWN]):
        text = document.text_of(graph)
        title = f"{graph.source}: {text.content[:100] if text else f'{graph.kind} graph'}"
        is_small = len(graph.nodes) + len(graph.edges) <= _LARGEST_DRAWING
        words = text.content if text else None
        drawing = graph_svg(graph, words) if is_small else "Too large to draw here."
        opened = "" if at else " open"
        parts.append(f"<details{opened}><summary>{cell_html(title)}</summary>{drawing}</details>")
    return "".join([*parts, rest_html(len(document.graphs) - _GRAPHS_SHOWN)])


def preview_html(document: Document | None, boxes: Sequence[Box]) -> str:
    """A small picture with these boxes, and the first text."""
    if not document:
        return ""
    pictures = [picture_html(picture, boxes, 180) for picture in document.pictures[:1]]
    texts = [f"<div>{cell_html(text.content[:160])}</div>" for text in document.texts[:1]]
    return "".join(pictures + texts)


def picture_html(picture: Picture, boxes: Iterable[Box], side: int) -> str:
    if not picture.path:
        return ""
    try:
        image, (width, _) = open_picture(picture.path, side), picture_size(picture.path)
    except ScenebaseError:
        return ""
    image.thumbnail((side, side))
    scale, pen = image.width / (picture.width or width), ImageDraw.Draw(image)
    for box in boxes:
        if box.picture == picture.id and box.width > 0 and box.height > 0:
            corners = box.x, box.y, box.x + box.width, box.y + box.height
            pen.rectangle([scale * each for each in corners], outline=_BOX_COLOUR, width=2)
    image.save(encoded := io.BytesIO(), "JPEG", quality=80, comment=b"")
    data = base64.b64encode(encoded.getvalue()).decode()
    return f'<img alt="" src="data:image/jpeg;base64,{data}">'

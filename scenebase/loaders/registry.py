"""Every format, in the order in which they are tried and read."""

from typing import Literal

from scenebase.loaders.format import Format
from scenebase.loaders.formats import (
    coco,
    discosg,
    dump,
    factual,
    graph_lines,
    pictures,
    splits,
    synsets,
    table,
    visual_genome,
    vl_checklist,
)
from scenebase.schema import ScenebaseError

# Lookups come before the documents that they label. Pictures come last, because what they belong
# to depends on the rest of the load.
FORMATS = {
    format.name: format
    for format in (
        dump.FORMAT,
        splits.FORMAT,
        synsets.FORMAT,
        coco.FORMAT,
        visual_genome.FORMAT,
        vl_checklist.FORMAT,
        factual.FORMAT,
        factual.FORMAT_WITH_IDS,
        discosg.FORMAT,
        graph_lines.FORMAT,
        table.FORMAT,
        pictures.FORMAT,
    )
}


def format_named(name: str, use: Literal["read", "write"]) -> Format:
    able = sorted(name for name, format in FORMATS.items() if getattr(format, use))
    if name not in able:
        raise ScenebaseError(
            f"There is no format {name!r} to {use}. Choose from {', '.join(able)}."
        )
    return FORMATS[name]

"""Every format, in the order in which they are tried and read."""

from typing import Literal

from scenebase.loaders.format import Format
from scenebase.loaders.formats import (
    coco,
    conllu,
    descriptions,
    detections,
    discosg,
    dot,
    dump,
    factual,
    flat,
    flickr_captions,
    flickr_entities,
    flow_conllu,
    french_entities,
    gqa,
    graph_lines,
    graphml,
    labelme,
    list_flow,
    multi30k,
    open_images,
    pascal_voc,
    pictures,
    pp_flickr,
    pp_flickr_attachments,
    r_fg_bb,
    scene_graph_benchmark,
    schema_org,
    sgbench,
    splits,
    synsets,
    table,
    visual_genome,
    vl_checklist,
    vrd,
    yolo,
)
from scenebase.schema import ScenebaseError

# Lookups come before the documents that they label. Pictures and their boxes come last, because
# what they belong to depends on the rest of the load.
FORMATS = {
    format.name: format
    for format in (
        dump.FORMAT,
        splits.FORMAT,
        synsets.FORMAT,
        sgbench.GOLD,
        sgbench.FORMAT,
        scene_graph_benchmark.FORMAT,
        detections.FORMAT,
        schema_org.FORMAT,
        r_fg_bb.FORMAT,
        flickr_captions.KARPATHY,
        coco.FORMAT,
        coco.CAPTIONS,
        gqa.FORMAT,
        vrd.FORMAT,
        visual_genome.FORMAT,
        vl_checklist.FORMAT,
        discosg.FORMAT,
        descriptions.FORMAT,
        flickr_entities.FORMAT,
        french_entities.FORMAT,
        flow_conllu.FORMAT,
        pp_flickr.FORMAT,
        pp_flickr_attachments.TSV,
        pp_flickr_attachments.JSON,
        conllu.FORMAT,
        list_flow.FORMAT,
        multi30k.FORMAT,
        factual.FORMAT,
        factual.FORMAT_WITH_IDS,
        graph_lines.FORMAT,
        flickr_captions.LINES,
        table.FORMAT,
        table.WITHOUT_IDS,
        yolo.FORMAT,
        pascal_voc.FORMAT,
        labelme.FORMAT,
        open_images.FORMAT,
        pictures.FORMAT,
        *flat.FORMATS,
        graphml.FORMAT,
        dot.FORMAT,
    )
}


def format_named(name: str, use: Literal["read", "write"]) -> Format:
    able = sorted(name for name, format in FORMATS.items() if getattr(format, use))
    if name not in able:
        raise ScenebaseError(
            f"There is no format {name!r} to {use}. Choose from {', '.join(able)}."
        )
    return FORMATS[name]

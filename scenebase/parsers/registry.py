"""One entry for each parser. Code is named as "module:name", and imported only when it is used."""

from dataclasses import dataclass, field
from pkgutil import resolve_name
from typing import Any, Literal

from scenebase.schema import NotFound
from scenebase.schema.graph import GraphKind


@dataclass(frozen=True)
class ShippedModel:
    """How `train --rebuild` makes the model that ships."""

    datasets: dict[str, list[str]]
    """The files of each dataset, within the folder of corpora."""
    rounds: list[dict[str, Any]]
    """The options of `train`. Each round goes on from the model of the one before, which is
    also its teacher if it has `unlabelled` datasets. By default it learns all `datasets`."""
    beside: tuple[str, ...] = ()
    """Files that are joined to those datasets, and loaded under their usual names."""
    labelled: dict[str, str] = field(default_factory=dict)
    """Datasets whose labels are in the package, each with a function that takes the folder of
    corpora and an empty folder, writes files there, and returns their paths."""
    dumps: tuple[str, ...] = ()
    """Like functions, whose files are dumps and so name their own datasets."""


@dataclass(frozen=True)
class ParserSpec:
    parser: str | None = None
    """The class that takes a `ModelFolder`."""
    task: str | None = None
    """The `Task` that trains it."""
    scores: str | None = None
    """The function that scores a trained parser on one dataset's dev examples."""
    kind: GraphKind = "scene"
    unit: Literal["text", "document", "picture"] = "text"
    """What it reads at a time."""
    learns_from: Literal["texts", "documents", "boxes"] = "texts"
    """Texts with their graphs, whole documents with theirs, or documents that have boxes."""
    encoder: str | None = None
    """What training starts from, if not the default text encoder."""
    takes_teacher: bool = False
    pretrained: str | None = None
    """A class that serves without a trained folder. It takes the path of a model, or None."""
    shipped: ShippedModel | None = None


IMAGE_ENCODER = "facebook/dinov2-small"
_SCENE = {"encoder": "sentence-transformers/all-MiniLM-L12-v2", "layers": 10, "hold_out": 50}


def _of_boxes(parser: str, task: str, pretrained: str | None = None) -> ParserSpec:
    return ParserSpec(
        f"parsers.grounding.parsers:{parser}",
        f"training.grounding.tasks:{task}",
        "training.scores:box_scores",
        unit="document",
        learns_from="boxes",
        encoder=IMAGE_ENCODER,
        pretrained=pretrained,
    )


SPECS = {
    "scene": ParserSpec(
        "parsers.scene.parser:SceneParser",
        "training.scene.task:SceneTask",
        "training.scores:scene_scores",
        takes_teacher=True,
        shipped=ShippedModel(
            {
                "descriptions": ["descriptions/train.jsonl.gz", "descriptions/dev.jsonl.gz"],
                "factual-id": ["factual/factual_sg_id"],
                "discosg": ["visual-genome/discosg"],
            },
            [_SCENE | {"epochs": 6}, _SCENE | {"epochs": 2, "learning_rate": 1.2e-4, "seed": 1}],
            labelled={"written": "training.scene.written:write_labelled"},
        ),
    ),
    "multiset": ParserSpec(
        "parsers.multiset:MultisetParser",
        "training.baselines.multiset:MultisetTask",
        "training.scores:synset_scores",
    ),
    "seq2graph": ParserSpec(
        "parsers.seq2graph:Seq2GraphParser",
        "training.baselines.seq2graph:Seq2GraphTask",
        "training.scores:synset_scores",
    ),
    "attachment": ParserSpec(
        "parsers.attachment.parser:AttachmentParser",
        "training.attachment.task:AttachmentTask",
        "training.scores:attachment_scores",
        kind="syntax",
        unit="document",
        shipped=ShippedModel(
            {"pp-flickr": ["attachment/pp-flickr"]},
            [{"layers": 3, "epochs": 4, "learning_rate": 5e-4}],
            beside=("attachment/flickr30k-entities",),
        ),
    ),
    "flow": ParserSpec(
        "parsers.flow.parser:FlowParser",
        "training.flow.task:FlowTask",
        "training.flow.scores:flow_scores",
        kind="flow",
        unit="document",
        learns_from="documents",
        takes_teacher=True,
        shipped=ShippedModel(
            {
                "flow-graphs": [
                    "recipes/english-flow-graphs/list-flow.tar.xz",
                    "recipes/english-flow-graphs/split.derived.tsv",
                ]
            },
            [
                {"datasets": ["web-recipes"], "epochs": 12},
                {"datasets": ["web-recipes", "flow-graphs"], "epochs": 11},
            ],
            dumps=("training.flow.web:write_dump",),
        ),
    ),
    "grounding": _of_boxes("SymbolGrounder", "GroundingTask", "vision.grounder:ZeroShotGrounder"),
    "linking": _of_boxes("BoxLinker", "LinkingTask"),
    "events": _of_boxes("EventReader", "EventTask"),
    "vision": ParserSpec(unit="picture", pretrained="vision.parser:VisionParser"),
}


def spec_of(name: str) -> ParserSpec:
    if name not in SPECS:
        raise NotFound(f"There is no parser {name!r}. Choose from {', '.join(SPECS)}.")
    return SPECS[name]


def resolve(path: str | None) -> Any:
    """The class or function that a field of an entry names, within the package."""
    return resolve_name(f"scenebase.{path}")

"""The choices that decide a score. Commands read the names here, so this module stays light."""

from msgspec import Struct

from scenebase.schema import ScenebaseError
from scenebase.scoring.vocabulary import LabelMap

# Each profile's module and class.
PROFILES = {
    "exact": ("tuples", "Exact"),
    "synonym": ("synonyms", "Synonym"),
    "caption": ("synonyms", "Caption"),
    "factual": ("factual", "Factual"),
    "soft": ("soft", "Soft"),
    "softspice": ("softspice", "SoftSpice"),
    "detail": ("detail", "Detail"),
    "chair": ("chair", "Chair"),
    "aligned": ("alignment", "Aligned"),
    "synset": ("multisets", "SynsetMultisets"),
    "nodes": ("multisets", "NodeMultisets"),
    "sgdet": ("detection", "Detection"),
    "sgcls": ("detection", "Detection"),
    "predcls": ("detection", "Detection"),
    "attachment": ("attachment", "Attachment"),
    "flow": ("flow", "Flow"),
    "grounding": ("grounding", "Grounding"),
    "linking": ("grounding", "Linking"),
    "events": ("grounding", "Events"),
}
CAPTION_PROFILES = ("chair", "detail")
"""With these a file of captions is known as such."""
AVERAGES = ("macro", "micro")
REFERENCES = ("union", "best")
CLASSES = ("coco", "gold", "all")
BREAKDOWNS = (
    *("predicate", "preposition", "object", "attribute", "synset", "frequency", "length"),
    "invented",
)
ORDERS = ("count", "f1", "errors")


class Settings(Struct, frozen=True):
    profile: str | None = None
    """By default the one that suits the predictions."""
    average: str = "macro"
    references: str = "union"
    labels: LabelMap | None = None
    classes: str | dict[str, str] | None = None
    """For `chair`, the things that are judged: one of `CLASSES`, or the class of each word."""

    def __post_init__(self) -> None:
        check_choice("profile", self.profile or "exact", tuple(PROFILES))
        check_choice("average", self.average, AVERAGES)
        check_choice("use of references", self.references, REFERENCES)
        if isinstance(self.classes, str):
            check_choice("set of classes", self.classes, CLASSES)
        if self.classes and self.profile != "chair":
            raise ScenebaseError("Classes go with the chair profile. Name it, or leave them out.")


def check_choice(what: str, choice: str, choices: tuple[str, ...]) -> None:
    if choice not in choices:
        raise ScenebaseError(f"There is no {what} {choice!r}. Choose from {', '.join(choices)}.")

"""What a flow model needs beside its network."""

from msgspec import Struct

from scenebase.parsers.network import Heads

ARCS_FILE = "arcs.onnx"
LINKS_FILE = "links.onnx"
OUTSIDE = "O"


class FlowLabels(Struct):
    tags: list[str]
    arcs: list[str]
    seen: dict[str, list[str]]
    """For a dependent's tag, a head's tag and a reach, the labels that training met there."""
    languages: list[str]
    parser: str = "flow"
    reads_lists: bool = False
    """Whether it was trained on recipes with ingredient lists."""

    @property
    def word_tags(self) -> list[str]:
        return [OUTSIDE, *(f"{place}-{tag}" for tag in self.tags for place in "BI")]

    @property
    def heads(self) -> Heads:
        return Heads({"entities": self.word_tags}, {"arcs": ["", *self.arcs]}, [])

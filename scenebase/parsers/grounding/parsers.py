"""The three grounding models. Each gives a document's graph back with its own answers in it."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Any

from msgspec.structs import replace
from numpy.typing import NDArray

from scenebase.parsers.base import Parser
from scenebase.parsers.folder import ModelFolder
from scenebase.parsers.grounding.crops import ENCODER_FILE, CropEncoder
from scenebase.parsers.grounding.inputs import (
    TASKS,
    GroundingBatch,
    GroundingLabels,
    batch_of,
    boxed_graphs,
)
from scenebase.parsers.session import Session
from scenebase.schema import Document, Graph, LinkedBox, ScenebaseError
from scenebase.schema.boxes import box_key, node_key
from scenebase.scoring.grounding import EVENTS, LINKS, WITHOUT_IMAGES, Case


class BoxParser(Parser):
    """The network scores each case three times: in full, ablated, and without the images."""

    def __init__(self, folder: ModelFolder) -> None:
        labels = folder.read_labels(GroundingLabels)
        self._task = labels.parser
        self.signature = f"{labels.parser}:{folder.digest()}"
        self._network = Session(folder.weights)
        self._crops = CropEncoder(folder.path / ENCODER_FILE, labels.encoder)

    def parse_documents(self, documents: Sequence[Document], dataset: str) -> list[list[Graph]]:
        return [
            [
                self._answered(batch_of(self._task, document, graph, self._crops))
                for graph in boxed_graphs([g for g in document.graphs if g.source == dataset])
            ]
            for document in documents
        ]

    def _parse(self, texts: list[str]) -> list[Graph]:
        raise ScenebaseError(
            f"The {self._task} model reads boxes, not text. Load a dataset that has them, and use "
            "`scenebase predict`."
        )

    def _answered(self, batch: GroundingBatch) -> Graph:
        full, ablated, blind = (
            [self._choice(case, row) for case, row in zip(batch.cases, scores, strict=True)]
            for scores in (self._network.run(batch.inputs) if batch.cases else [[], [], []])
        )
        baselines = {
            name: {
                case.key: self._label(batch.graph, choice)
                for case, choice in zip(batch.cases, choices, strict=True)
            }
            for name, choices in ((TASKS[self._task].ablation, ablated), (WITHOUT_IMAGES, blind))
        }
        graph = replace(batch.graph, id="", author=None, parts=[])
        graph.extra |= {"profile": self._task, "unseen": batch.unseen, "baselines": baselines}
        self._write(graph, list(zip(batch.cases, full, strict=True)))
        return graph

    def _choice(self, case: Case, scores: NDArray[Any]) -> int:
        return int(scores.argmax())

    @abstractmethod
    def _label(self, graph: Graph, choice: int) -> str: ...

    @abstractmethod
    def _write(self, graph: Graph, answers: list[tuple[Case, int]]) -> None: ...


class SymbolGrounder(BoxParser):
    """Links each box to a node. A box on a photo that could not be read stays unlinked."""

    def _choice(self, case: Case, scores: NDArray[Any]) -> int:
        return case.nodes[scores[case.nodes].argmax()]

    def _label(self, graph: Graph, choice: int) -> str:
        return node_key(graph.nodes[choice])

    def _write(self, graph: Graph, answers: list[tuple[Case, int]]) -> None:
        link_boxes(graph, answers)


def link_boxes(graph: Graph, answers: list[tuple[Case, int]]) -> None:
    """Move each case's box to the chosen node, and leave all other boxes unlinked."""
    drawn = [*graph.boxes, *(box for node in graph.nodes for box in node.boxes)]
    boxes = {
        box_key(b): LinkedBox(b.x, b.y, b.width, b.height, b.id, b.picture, b.author) for b in drawn
    }
    for node in graph.nodes:
        node.boxes = []
    for case, choice in answers:
        graph.nodes[choice].boxes.append(boxes.pop(case.key))
    graph.boxes = list(boxes.values())


class BoxLinker(BoxParser):
    """Says in `extra["connected"]`, for each two boxes of consecutive steps, if one leads on."""

    def _label(self, graph: Graph, choice: int) -> str:
        return LINKS[choice]

    def _write(self, graph: Graph, answers: list[tuple[Case, int]]) -> None:
        graph.extra["connected"] = {case.key: bool(choice) for case, choice in answers}


class EventReader(BoxParser):
    """Gives each link to an action its state."""

    def _label(self, graph: Graph, choice: int) -> str:
        return EVENTS[choice]

    def _write(self, graph: Graph, answers: list[tuple[Case, int]]) -> None:
        states: dict[int, Any] = {id(case.boxes[0]): EVENTS[choice] for case, choice in answers}
        for node in graph.nodes:
            node.boxes = [replace(box, state=states.get(id(box))) for box in node.boxes]

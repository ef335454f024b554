"""Which facts of a caption or a prompt a picture's own graph bears out. It needs no reference."""

from collections import Counter
from pathlib import Path
from typing import Any

from msgspec import Struct

from scenebase.library.parsing import parse
from scenebase.parsers import load_parser
from scenebase.schema import Box, Document, Graph, NotFound, Picture, ScenebaseError, Span
from scenebase.schema.boxes import box_key
from scenebase.scoring import meaning
from scenebase.scoring.classes import coco_classes
from scenebase.scoring.documents import picture_references
from scenebase.scoring.evidence import Evidence, Thing, Verdict, only_locates
from scenebase.scoring.geometry import Size
from scenebase.scoring.profile import Fact
from scenebase.scoring.words import Words
from scenebase.support.tabular import RowList, TableRow
from scenebase.vision.sight import LIKELIHOODS, PARSER, Sight, is_sight, sight_of
from scenebase.vision.vocabulary import DETECTED, colours_in, concept_of

_POSSIBLE = 0.25
"""From this probability on, what a look at a photo left out is not held against a caption."""


class CheckedFact(Struct, TableRow):
    COLUMNS = ("fact", "verdict", "words", "seen_as")

    fact: Fact
    verdict: Verdict
    spans: list[Span]
    words: list[str]
    seen_as: list[str]
    """The graph's names for the things that the verdict rests on."""
    boxes: list[Box]


class Check(Struct):
    caption: str
    facts: RowList[CheckedFact]
    source: str
    """The dataset or run whose graph was used, if it is a stored one."""

    @property
    def seen_share(self) -> float | None:
        """Of the facts that could be checked; None if there are none."""
        counts = Counter(fact.verdict for fact in self.facts)
        checked = counts["seen"] + counts["unseen"]
        return counts["seen"] / checked if checked else None


class _Counted(Evidence):
    def counts(self, name: str, said: int, boxed: int) -> Verdict:
        """A prompt for two dogs is not met by three."""
        return "seen" if said == boxed else "unseen"


class _Seen(_Counted):
    """A detector finds only its classes, and knows when it is unsure."""

    def __init__(self, graph: Graph, sight: Sight) -> None:
        super().__init__([graph], coco_classes(), True, (sight.width, sight.height))
        self._faint = sight.faint

    def fits(self, name: str, thing: Thing) -> bool:
        concept = concept_of(name)
        if not concept.classes:
            return not thing.node.boxes and super().fits(name, thing)
        likely = thing.node.extra.get(LIKELIHOODS, {})
        of_kind = not (concept.person and likely) or likely.get(concept.person, 0) >= _POSSIBLE
        return of_kind and not set(concept.classes).isdisjoint(thing.node.names)

    def looks_for(self, name: str) -> bool:
        classes = concept_of(name).classes
        return bool(classes) and all(
            each in DETECTED and self._faint.get(each, 0) < _POSSIBLE for each in classes
        )

    def rules_out(self, label: str, thing: Thing) -> bool:
        likely = thing.node.extra.get(LIKELIHOODS, {})
        possible = any(likely.get(colour, 0) >= _POSSIBLE for colour in colours_in(label))
        return not possible and super().rules_out(label, thing)

    def counts(self, name: str, said: int, boxed: int) -> Verdict:
        hidden = any(self._faint.get(each, 0) >= _POSSIBLE for each in concept_of(name).classes)
        return "unchecked" if hidden and said > boxed else super().counts(name, said, boxed)


def check_photo(caption: str, photo: str | Path | Graph) -> Check:
    if not isinstance(photo, Graph):
        if not Path(photo).is_file():
            raise NotFound(f"There is no photo at {photo}. Check the path.")
        looker: Any = load_parser(PARSER)
        photo = looker.look(Picture(path=str(photo)))
    return check_graph(caption, photo, None)


def check_document(caption: str, document: Document, source: str | None) -> Check:
    """The vision parser's graph comes first, then a whole scene graph, then boxes alone."""
    graphs = [
        graph
        for graph in picture_references(document, everything=True)
        if isinstance(graph, Graph) and graph.text is None and source in (None, graph.source)
    ]
    if not graphs:
        raise NotFound(
            f"{document.key} has no graph of its picture{f' in {source}' if source else ''}. "
            "Make a run of the vision parser on its dataset first."
        )
    graph = min(graphs, key=lambda each: (not is_sight(each), only_locates(each)))
    picture = next(iter(document.pictures), Picture())
    size = (picture.width, picture.height) if picture.width and picture.height else None
    return check_graph(caption, graph, size)


def check_graph(caption: str, graph: Graph, size: Size | None) -> Check:
    if not caption.strip():
        raise ScenebaseError("The caption is empty. Give the words to check.")
    if sight := sight_of(graph):
        evidence: Evidence = _Seen(graph, sight)
    else:
        evidence = _Counted([graph], coco_classes(), only_locates(graph), size)
    parsed = parse(caption)
    facts = RowList(CheckedFact)
    for fact, spans in Words(parsed, caption).of_facts(meaning.statements(parsed)).items():
        verdict, things = evidence.judge(fact)
        words = [caption[span.start : span.end] for span in spans]
        names = list(dict.fromkeys(thing.node.name for thing in things))
        boxes = {box_key(box): box for thing in things for box in thing.node.boxes}
        facts.append(CheckedFact(fact, verdict, spans, words, names, [*boxes.values()]))
    return Check(caption, facts, graph.source)

"""The default `grounding` model, which needs no training."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from msgspec.structs import replace

from scenebase.lexicon.senses import lineage
from scenebase.parsers import load_parser
from scenebase.parsers.grounding.crops import readable_photo
from scenebase.parsers.grounding.inputs import boxed_graphs, note_steps
from scenebase.parsers.grounding.parsers import link_boxes
from scenebase.schema import Document, Graph, Node, Picture
from scenebase.schema.labels import MENTIONS
from scenebase.scoring.grounding import Case, Grounding
from scenebase.support.pictures import picture_size
from scenebase.support.threads import thread_count, threaded_map
from scenebase.vision.features import detections
from scenebase.vision.geometry import Floats, areas, fractions, in_pixels, overlaps, shared_areas
from scenebase.vision.heads import shipped_heads, softmax
from scenebase.vision.parser import PictureParser
from scenebase.vision.photo import LONGEST_SIDE
from scenebase.vision.phrases import Phrase, PhraseScorer, phrase_of
from scenebase.vision.vocabulary import concept_of, singulars

_LEAST_CONFIDENCE = 0.15
_WORN = 0.15
"""A word is for something worn if one place on a person fits this share of its mentions."""
_FOOD_AND_TOOLS = ("F", "T")
_VISIBLE = frozenset({"physical_entity.n.01", "group.n.01"})
_PHRASES_KEPT = 10_000


class _Seen(NamedTuple):
    scorer: PhraseScorer
    size: tuple[int, int]


class ZeroShotGrounder(PictureParser):
    """Finds boxes for the nodes of a caption or recipe. Where a graph already has boxes, it links
    each to a node anew, as a trained model does."""

    name = "grounding"

    def __init__(self, folder: Path | None) -> None:
        super().__init__(folder)
        self._text = lru_cache(_PHRASES_KEPT)(lambda words: self.models.embedder.text(words))

    def parse_documents(self, documents: Sequence[Document], dataset: str) -> list[list[Graph]]:
        def grounded(document: Document) -> list[Graph]:
            return self._grounded(document, dataset)

        return list(threaded_map(grounded, documents, thread_count()))

    def _grounded(self, document: Document, dataset: str) -> list[Graph]:
        own = [graph for graph in document.graphs if graph.source == dataset]
        boxed = boxed_graphs(own)
        bare = _without_boxes(document, dataset, own, {graph.text for graph in boxed})
        if not (boxed or bare):
            return []
        pictures = document.pictures or [Picture()]
        seen = {each.id: found for each in pictures if (found := self._look(each, document.key))}
        graphs = [self._relinked(note_steps(graph, document), seen) for graph in boxed]
        if seen:
            graphs += [self._located(graph, document, seen) for graph in bare]
        return [replace(graph, id="", author=None, parts=[]) for graph in graphs]

    def _look(self, picture: Picture, document: str) -> _Seen | None:
        if (image := readable_photo(picture, document, LONGEST_SIDE)) is None:
            return None
        photo = self.models.read(image)
        found = detections(photo.queries, self.models.detector.classes)
        stated = (picture.width, picture.height) if picture.width and picture.height else None
        size = stated or picture_size(picture.path or "")
        return _Seen(PhraseScorer(self.models.embedder, photo, found), size)

    def _relinked(self, graph: Graph, seen: dict[str, _Seen]) -> Graph:
        by_picture: dict[str, list[Case]] = {}
        for case in Grounding.cases(graph):
            by_picture.setdefault(case.boxes[0].picture, []).append(case)
        answers: list[tuple[Case, int]] = []
        for picture in by_picture.keys() & seen.keys():
            (scorer, size), cases = seen[picture], by_picture[picture]
            nodes, boxes = cases[0].nodes, fractions([case.boxes[0] for case in cases], *size)
            features = self._features(scorer, [_phrase(graph.nodes[at]) for at in nodes], boxes)
            best = shipped_heads().phrase_of_box.logits(features)[..., 0].argmax(axis=0)
            answers += [(case, nodes[choice]) for case, choice in zip(cases, best, strict=True)]
        link_boxes(graph, sorted(answers, key=lambda answer: answer[0].key))
        graph.extra |= {"profile": self.name, "unseen": sorted(by_picture.keys() - seen.keys())}
        return graph

    def _located(self, graph: Graph, document: Document, seen: dict[str, _Seen]) -> Graph:
        steps = {text.ref: text.step for text in document.texts}
        for picture in (each for each in document.pictures if each.id in seen):
            nodes = [at for at, node in enumerate(graph.nodes) if _visible(node, graph)]
            if graph.kind == "flow" and picture.step is not None:
                nodes = [
                    at
                    for at in nodes
                    if any(steps.get(s.text or "") == picture.step for s in graph.nodes[at].spans)
                ]
            scorer, size = seen[picture.id]
            for at, boxes in self.locate(scorer, graph, nodes).items():
                graph.nodes[at].boxes += [in_pixels(box, *size, picture.id) for box in boxes]
        return graph

    def locate(self, scorer: PhraseScorer, graph: Graph, nodes: list[int]) -> dict[int, Floats]:
        """The boxes of those nodes that could be placed; a plural may get several."""
        if not nodes:
            return {}
        phrases = [_phrase(graph.nodes[at]) for at in nodes]
        boxes, groups = scorer.proposals(phrases)
        logits = shipped_heads().box_of_phrase.logits(self._features(scorer, phrases, boxes))
        # The answer is the box that is likeliest to overlap the true one well, whichever that is.
        nearness = ((overlaps(boxes[:, None], boxes) - 0.3) / 0.7).clip(0)
        confidences = softmax(logits[..., 0]) @ nearness
        people = {at for at, each in zip(nodes, phrases, strict=True) if _is_person(each)}
        chosen: dict[int, int] = {}
        for row in np.lexsort((-confidences.max(axis=1), [at not in people for at in nodes])):
            at, phrase, confidence = nodes[row], phrases[row], confidences[row]
            if phrase.place.on_person_share >= _WORN:
                wearers = [e.subject for e in graph.edges if e.object == at and e.subject in people]
                for wearer in (boxes[chosen[each]] for each in wearers[:1] if each in chosen):
                    confidence = confidence * (shared_areas(wearer, boxes) / areas(boxes)).clip(0.2)
            if at in people and not phrase.plural:
                # "A man and a boy" are two people.
                for other in (boxes[chosen[each]] for each in people & chosen.keys()):
                    confidence = confidence * (1 - 0.7 * (overlaps(other, boxes) > 0.7))
            if confidences[row].max() >= _LEAST_CONFIDENCE:
                chosen[at] = int(confidence.argmax())
        return {at: groups.get(box, boxes[[box]]) for at, box in chosen.items()}

    def _features(self, scorer: PhraseScorer, phrases: list[Phrase], boxes: Floats) -> Floats:
        return scorer.features(phrases, np.array([self._text(p.words) for p in phrases]), boxes)


def _without_boxes(
    document: Document, dataset: str, own: list[Graph], done: set[str | None]
) -> list[Graph]:
    """A recipe's flow graph, or each caption's scene graph: the dataset's own, or else a parse."""
    if not any(picture.path for picture in document.pictures):
        return []
    if document.kind == "recipe":
        if done:
            return []
        flows = [graph for graph in own if graph.kind == "flow"][:1]
        if flows:
            return flows
        reader: Any = load_parser("flow")
        return list(reader.parse_documents([document], dataset)[0])
    given = {g.text: g for g in own if g.kind == "scene" and g.nodes and g.id != MENTIONS}
    texts = [t for t in document.texts if t.dataset == dataset and not (t.ref in done or t.box)]
    unparsed = [text for text in texts if text.ref not in given]
    parses = load_parser("scene").parse([text.content for text in unparsed]) if unparsed else []
    given |= {t.ref: replace(g, text=t.ref) for t, g in zip(unparsed, parses, strict=True)}
    graphs = [given[text.ref] for text in texts]
    return [*graphs, given[None]] if None in given and None not in done else graphs


def _phrase(node: Node) -> Phrase:
    """A node's name may be a whole mention, as in "two red cars"."""
    phrase = phrase_of(node.name)
    words = " ".join([*(attribute.name.lower() for attribute in node.attributes), phrase.words])
    return Phrase(phrase.name, words, node.count or phrase.number)


def _is_person(phrase: Phrase) -> bool:
    return concept_of(phrase.name).classes == ("person",)


def _visible(node: Node, graph: Graph) -> bool:
    if node.negated or not node.name:
        return False
    if graph.kind == "flow":
        return node.tag in _FOOD_AND_TOOLS
    senses = lineage(singulars(node.name.rpartition(" ")[2])[0])
    return not senses or not _VISIBLE.isdisjoint(senses)

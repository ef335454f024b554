"""The attachment parser: a tree for each sentence, and the candidates of each preposition."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from scenebase.parsers.attachment import candidates
from scenebase.parsers.attachment.evidence import Choice, Weigher
from scenebase.parsers.attachment.labels import AttachmentLabels
from scenebase.parsers.attachment.reading import Reader, Reading
from scenebase.parsers.attachment.tokens import Tokens, stored_tokens, tokens_of
from scenebase.parsers.attachment.trees import ROOT, best_tree, find_cycle
from scenebase.parsers.attachment.words import Splitter
from scenebase.parsers.base import Parser
from scenebase.parsers.folder import ModelFolder
from scenebase.schema import Document, Edge, Graph, ScenebaseError
from scenebase.schema.labels import ATTACHMENT

_LIKELY = math.log(0.005)
"""A word at least so likely to be the governor is a candidate, even if its arc would cross."""
_NO_CANDIDATE = -1e3
_UNDER_NOUNS = ("NMOD", "LOC", "TMP")


class _Sentence(NamedTuple):
    """A first parse. Positions count from the sentence's `start` in its text."""

    text: int
    start: int
    reading: Reading
    heads: list[int]
    fixed: dict[int, int]
    choices: list[Choice]
    projective: list[list[int]]


class AttachmentParser(Parser):
    def __init__(self, folder: ModelFolder) -> None:
        model = folder.read_labels(AttachmentLabels)
        self.signature = f"attachment:{folder.digest()}"
        self.splitter = Splitter(model.compounds)
        self.weighers = {
            frozenset(each.groups): Weigher(each, model.prepositions) for each in model.rerankers
        }
        self._reader = Reader(folder, model.heads)
        self._labels = model.heads.tags["label"]
        self._fits_under = {
            True: np.isin(self._labels, _UNDER_NOUNS),
            False: np.isin(self._labels, ["NMOD"], invert=True),
        }

    def parse_fixed(self, text: str, arcs: Mapping[int, int | None]) -> Graph:
        """The best tree that holds `arcs`, from a token's position to its head's (None: root)."""
        tokens = tokens_of(text, self.splitter)
        tokens.fixed = _checked(arcs, tokens)
        return self.parse_tokens([tokens])[0]

    def parse_documents(self, documents: Sequence[Document], dataset: str) -> list[list[Graph]]:
        """The dataset's English texts, with the tokens, mentions and boxes that are stored."""
        texts = [
            [t for t in d.texts if (t.dataset, t.language) == (dataset, "en")] for d in documents
        ]
        tokens = [
            stored_tokens(document, text, self.splitter)
            for document, own in zip(documents, texts, strict=True)
            for text in own
        ]
        graphs = iter(self.parse_tokens(tokens))
        return [[next(graphs) for _ in own] for own in texts]

    def parse_tokens(self, texts: Sequence[Tokens]) -> list[Graph]:
        graphs = [Graph(text.nodes, kind="syntax", text=text.ref) for text in texts]
        for sentence in self._first_parses(texts):
            graphs[sentence.text].edges += self._edges(sentence)
        for graph in graphs:
            graph.edges.sort(key=lambda edge: (edge.label == ATTACHMENT, edge.subject))
        return graphs

    def choices(self, texts: Sequence[Tokens]) -> Iterator[tuple[int, Choice]]:
        """What the rerankers choose from in each text's first sentence, by the text's place."""
        for sentence in self._first_parses(texts):
            if sentence.start == 0:
                yield from ((sentence.text, choice) for choice in sentence.choices)

    def _parse(self, texts: list[str]) -> list[Graph]:
        return self.parse_tokens([tokens_of(text, self.splitter) for text in texts])

    def _first_parses(self, texts: Sequence[Tokens]) -> Iterator[_Sentence]:
        parts = [(number, part) for number, text in enumerate(texts) for part in text.sentences]
        words = [[texts[number].nodes[at].name or "_" for at in part] for number, part in parts]
        for position, reading in self._reader.read(words):
            number, part = parts[position]
            text, (tags, labels, _, arcs) = texts[number], reading
            nodes = text.nodes[part.start : part.stop]
            for at, node in enumerate(nodes):
                tags[at] = node.tag = node.tag or tags[at]
            fixed, given = _within(text.fixed, part), _within(text.given, part)
            heads = best_tree(arcs, fixed)
            sentence = _Sentence(number, part.start, reading, heads, fixed, [], [])
            for word, noun in candidates.prepositions(tags, labels, heads).items():
                if heads[word] != ROOT:
                    scores = arcs[word, :ROOT].tolist()
                    projective = candidates.projective_governors(word, tags, labels, heads)
                    likely = (at for at, score in enumerate(scores) if score > _LIKELY)
                    listed = sorted({heads[word], *projective, *likely})
                    probabilities = [scores[at] for at in listed]
                    sentence.choices.append(
                        Choice(nodes, word, noun, listed, probabilities, given.get(word))
                    )
                    sentence.projective.append(projective)
            yield sentence

    def _edges(self, sentence: _Sentence) -> list[Edge]:
        _, start, (tags, labels, label_scores, arcs), heads, fixed, choices, _ = sentence
        weighers = [self.weighers.get(frozenset(choice.groups())) for choice in choices]
        probabilities = [
            _softmax(weigher(choice) if weigher else choice.scores)
            for weigher, choice in zip(weighers, choices, strict=True)
        ]
        if any(weighers):
            for choice, its_probabilities in zip(choices, probabilities, strict=True):
                arcs[choice.preposition] = _NO_CANDIDATE
                arcs[choice.preposition, choice.candidates] = np.log(
                    np.add(its_probabilities, 1e-12)
                )
            heads = best_tree(arcs, fixed)
        attachments = []
        for choice, its_probabilities, projective in zip(
            choices, probabilities, sentence.projective, strict=True
        ):
            word, head = choice.preposition, heads[choice.preposition]
            if head == ROOT:
                continue
            fits = self._fits_under[candidates.kind_of(tags[head]) == "noun"]
            labels[word] = self._labels[np.where(fits, label_scores[word], -np.inf).argmax()]
            by_word = dict(zip(choice.candidates, its_probabilities, strict=True))
            listed = [
                [start + at, round(by_word[at], 4), at in projective]
                for at in sorted(by_word, key=by_word.__getitem__, reverse=True)
            ]
            score, extra = round(by_word.get(head, 0), 4), {"candidates": listed}
            attachments.append(
                Edge(start + word, ATTACHMENT, start + head, score=score, extra=extra)
            )
        tree = [Edge(start + w, labels[w], start + h) for w, h in enumerate(heads) if h != ROOT]
        return tree + attachments


def _softmax(scores: list[float]) -> list[float]:
    best = max(scores)
    weights = [math.exp(score - best) for score in scores]
    total = sum(weights)
    return [weight / total for weight in weights]


def _within(arcs: Mapping[int, int], part: range) -> dict[int, int]:
    return {
        word - part.start: ROOT if head == ROOT else head - part.start
        for word in (part if arcs else ())
        if (head := arcs.get(word)) is not None and (head == ROOT or head in part)
    }


def _checked(arcs: Mapping[int, int | None], tokens: Tokens) -> dict[int, int]:
    sentence_of = [part for part in tokens.sentences for _ in part]
    size, rooted = len(sentence_of), set()
    for word, head in arcs.items():
        arc = f"The fixed arc from {word} to {'the root' if head is None else head}"
        if not (0 <= word < size and 0 <= (head or 0) < size):
            raise ScenebaseError(
                f"{arc} is out of range: the text has {size} tokens. Count from 0."
            )
        if head is None and sentence_of[word] in rooted:
            raise ScenebaseError(f"{arc} gives its sentence a second root. Leave one out.")
        if head is None:
            rooted.add(sentence_of[word])
        elif head not in sentence_of[word]:
            raise ScenebaseError(f"{arc} joins two sentences. Choose a head in the same one.")
    fixed = {word: ROOT if head is None else head for word, head in arcs.items()}
    if cycle := find_cycle([fixed.get(word, ROOT) for word in range(size)]):
        raise ScenebaseError(f"The fixed arcs of tokens {cycle} form a cycle. Leave one out.")
    return fixed

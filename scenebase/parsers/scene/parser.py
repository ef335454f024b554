"""The scene parser: windows of sentences are read one by one, and joined by coreference."""

from copy import copy

from msgspec import Struct

from scenebase.lexicon.decoder_tokens import blank_decoder_tokens
from scenebase.lexicon.english import is_english
from scenebase.lexicon.sense_priors import SensePriors, Senses
from scenebase.lexicon.senses import default_senses
from scenebase.parsers.base import UNREAD, Parser
from scenebase.parsers.folder import ModelFolder
from scenebase.parsers.network import Network
from scenebase.parsers.scene.decoding import THRESHOLDS, Decoder
from scenebase.parsers.scene.discourse import build_graph
from scenebase.parsers.scene.labels import CONVENTIONS, SceneLabels
from scenebase.parsers.scene.reading import read
from scenebase.parsers.scene.sentences import split_sentences, windows
from scenebase.parsers.scene.spelling import speller
from scenebase.schema import Graph, InputError, NotFound
from scenebase.support.deadline import check_deadline


class _Version(Struct):
    conventions: dict[str, object] | None = None


class SceneParser(Parser):
    def __init__(self, folder: ModelFolder) -> None:
        if folder.read_labels(_Version).conventions is None:
            remedy = "Run its `scenebase train` command again, with --replace."
            raise InputError(folder.path, None, "was trained for an earlier scene network", remedy)
        self._model = model = folder.read_labels(SceneLabels)
        self.learnt = list(model.conventions)
        self._name = f"scene:{folder.digest()}"
        self.network = Network(folder)
        self._correct = speller(model.common, self.network.pieces.is_word)
        self.senses = default_senses() if model.priors == SensePriors() else Senses(model.priors)
        self._follow(self.learnt[0])
        self._variants = {self.conventions: self}

    def following(self, conventions: str) -> "SceneParser":
        if conventions not in self.learnt:
            raise NotFound(
                f"This model has not learnt the conventions {conventions!r}. "
                f"Choose from {', '.join(self.learnt)}."
            )
        if conventions not in self._variants:
            variant = copy(self)
            variant._follow(conventions)
            self._variants[conventions] = variant
        return self._variants[conventions]

    def _follow(self, conventions: str) -> None:
        model = self._model
        self.conventions = conventions
        by_default = conventions == self.learnt[0]
        self.signature = self._name if by_default else f"{self._name}+{conventions}"
        self._decoder = Decoder(
            model.heads, model.conventions[conventions], THRESHOLDS[conventions]
        )

    def _parse(self, texts: list[str]) -> list[Graph]:
        texts = list(map(blank_decoder_tokens, texts))
        by_text = [
            list(windows(split_sentences(text, self._correct))) if self._reads(text) else None
            for text in texts
        ]
        flat = [window for each in by_text for window in each or ()]
        number, decoder = CONVENTIONS.index(self.conventions), self._decoder
        readings = read(self.network, [each.words for each in flat], number, decoder.least.rescue)
        facts = {at: decoder.decode(flat[at], reading) for at, reading in readings}
        graphs, start = [], 0
        for text, each in zip(texts, by_text, strict=True):
            check_deadline()
            if each is None:
                graphs.append(Graph(extra={UNREAD: "language"}))
                continue
            own = [facts.pop(at) for at in range(start, start + len(each))]
            start += len(each)
            graphs.append(build_graph(text, own, as_written=not number))
            self.senses.label(graphs[-1])
        return graphs

    def _reads(self, text: str) -> bool:
        return not self._model.english or is_english(text)

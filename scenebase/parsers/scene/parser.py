"""The scene parser: sentences are read one by one, and joined by coreference."""

from scenebase.lexicon.senses import default_senses
from scenebase.parsers.base import Parser
from scenebase.parsers.folder import ModelFolder
from scenebase.parsers.network import Network
from scenebase.parsers.scene.decoding import RESCUE, Decoder
from scenebase.parsers.scene.discourse import Discourse
from scenebase.parsers.scene.labels import SceneLabels
from scenebase.parsers.scene.sentences import split_sentences
from scenebase.parsers.scene.spelling import speller
from scenebase.schema import Graph


class SceneParser(Parser):
    def __init__(self, folder: ModelFolder) -> None:
        model = folder.read_labels(SceneLabels)
        self.signature = f"scene:{folder.digest()}"
        self.senses = default_senses()
        self._network = Network(folder)
        self._decoder = Decoder(model)
        self._correct = speller(model.vocabulary.common, self._network.pieces.is_word)

    def following(self, conventions: str) -> Parser:
        """This model has learnt one way of writing, which is FACTUAL's and DiscoSG's."""
        return self

    def _parse(self, texts: list[str]) -> list[Graph]:
        by_text = [split_sentences(text, self._correct) for text in texts]
        sentences = [sentence for each in by_text for sentence in each]
        facts = {
            position: self._decoder.decode(sentences[position], reading)
            for position, reading in self._network.read([s.words for s in sentences], RESCUE)
        }
        graphs, start = [], 0
        for each in by_text:
            discourse = Discourse(self.senses)
            for position in range(start, start + len(each)):
                discourse.add(facts.pop(position))
            start += len(each)
            self.senses.label(discourse.graph)
            graphs.append(discourse.graph)
        return graphs

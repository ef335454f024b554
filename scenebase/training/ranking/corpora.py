"""Descriptions of pictures to learn from. No picture of the exclusion list is among them."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from scenebase.loaders import read
from scenebase.retrieval.index.analyzer import terms
from scenebase.schema import Document, Graph
from scenebase.training.exclusions import excluded_documents

_REGIONS = ("context-eval", "emma", "gqa", "layout-samples", "v1.4-subset", "visualsense")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s*(?=[A-Z])")

ByPicture = dict[str, list[str]]


class Corpora(NamedTuple):
    captions: ByPicture
    """Flickr30k's five captions."""
    sentences: ByPicture
    """The sentences of a Visual Genome paragraph."""
    phrases: ByPicture
    """Visual Genome's region phrases, FACTUAL's among them."""
    facts: ByPicture
    """The attributes and relations of Visual Genome's and GQA's graphs, as phrases."""
    graphs: list[Graph]
    """FACTUAL's training graphs."""

    def word_uses(self) -> Counter[str]:
        kinds = self.captions, self.sentences, self.phrases, self.facts
        texts = (text for kind in kinds for each in kind.values() for text in each)
        return Counter(word for text in texts for word in terms(text))


def read_corpora(data: Path) -> Corpora:
    excluded = excluded_documents(data)
    vg = data / "visual-genome"
    paths = [
        data / "attachment/flickr30k-entities/train.tar.xz",
        data / "factual/factual_sg/train.csv.gz",
    ]
    paths += [vg / name for name in ("paragraphs", *_REGIONS)]
    corpora = Corpora(
        defaultdict(list), defaultdict(list), defaultdict(list), defaultdict(list), []
    )
    for part in (record for path in paths for record in read([path])):
        if isinstance(part, Document) and part.key not in excluded:
            _add(corpora, part)
    return corpora


def _add(corpora: Corpora, part: Document) -> None:
    for text in part.texts:
        if part.key.startswith("flickr:"):
            corpora.captions[part.key].append(text.content)
        elif text.kind == "paragraph":
            corpora.sentences[part.key] = _SENTENCE_END.split(text.content.strip())
        elif text.content not in corpora.phrases[part.key]:
            corpora.phrases[part.key].append(text.content)
    for graph in part.graphs:
        if graph.source == "factual":
            corpora.graphs.append(graph)
        elif graph.text is None and (facts := list(_facts(graph))):
            corpora.facts[part.key] = list(dict.fromkeys(corpora.facts[part.key] + facts))


def _facts(graph: Graph) -> Iterator[str]:
    for node in graph.nodes:
        yield from (f"{attribute.name.lower()} {node.name}" for attribute in node.attributes)
    for edge in graph.edges:
        # GQA says which of every two things is on the left.
        if not edge.label.startswith("to the"):
            names = graph.nodes[edge.subject].name, graph.nodes[edge.object].name
            yield f" {edge.label.lower()} ".join(names)

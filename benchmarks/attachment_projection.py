"""Word alignment against gold links, and projection against French spans and parallel trees."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path

from scenebase import loaders
from scenebase.parsers import load_parser
from scenebase.parsers.attachment.candidates import OBJECT
from scenebase.parsers.projection.alignment import load_aligner
from scenebase.parsers.projection.carrying import Carrier
from scenebase.parsers.projection.languages import words_of
from scenebase.parsers.projection.originals import Original
from scenebase.parsers.projection.projector import project
from scenebase.schema import Document, Edge, Graph, Node
from scenebase.schema.labels import ATTACHMENT, MENTIONS

GOLD_LINKS = {
    "fr": ("alignment-en-fr/enfr.src-tgt", "alignment-en-fr/enfr.gold"),
    "de": ("alignment-de-en/test.de-en", "alignment-de-en/deen.talp"),
}


def documents(*paths: Path) -> dict[str, Document]:
    whole: dict[str, Document] = {}
    for part in loaders.read(list(paths)):
        if isinstance(part, Document):
            document = whole.setdefault(part.key, Document(part.key))
            document.texts += part.texts
            document.graphs += part.graphs
    return whole


def alignment_error(folder: Path, language: str, lines: slice) -> float:
    sentences, gold = (
        (folder / name).read_text().splitlines()[lines] for name in GOLD_LINKS[language]
    )
    pairs = [tuple(side.split() for side in line.split("|||")) for line in sentences]
    right = total = 0
    for found, line in zip(load_aligner().align(pairs), gold, strict=True):
        marks = {
            (int(i) - 1, int(j) - 1): mark for i, mark, j in re.findall(r"(\d+)([-p])(\d+)", line)
        }
        right += sum((link in marks) + (marks.get(link) == "-") for link in found)
        total += len(found) + list(marks.values()).count("-")
    return 1 - right / total


def translations(stored: Iterable[Document], language: str) -> list:
    found = []
    for document in stored:
        texts = {text.ref: text for text in document.texts}
        if text := texts.get(f"multi30k/{language}"):
            found.append((document, texts[text.original], text))
    return found


def span_scores(stored: Iterable[Document]) -> dict[str, float]:
    """F1 of the French mentions. One is right if a gold span of its chain holds its head word."""
    some = translations(stored, "fr")
    counts: Counter[str] = Counter()
    projected = project(some, load_parser("attachment"), load_aligner())
    for (document, _, text), (words, *mentions) in zip(some, projected, strict=True):
        gold = next(
            (g for g in document.graphs if (g.source, g.id) == ("flickr30k-french", MENTIONS)), None
        )
        theirs = document.text_of(gold).content if gold else ""
        if not mentions or _letters(theirs) != _letters(text.content):
            continue
        wanted = [(node.chain, _place(theirs, node)) for node in gold.nodes]
        ours = [node for node in mentions[0].nodes if node.spans]
        counts.update(captions=1, all=len(ours) + len(wanted))
        counts["exact span"] += 2 * len(
            {(n.chain, _place(text.content, n)) for n in ours} & set(wanted)
        )
        for node in ours:
            head = _place(text.content, words.nodes[node.extra["head"]]).start
            if match := next((w for w in wanted if w[0] == node.chain and head in w[1]), None):
                wanted.remove(match)
                counts["head word"] += 2
    scores = {name: counts[name] / counts["all"] for name in ("head word", "exact span")}
    return scores | {"captions": counts["captions"]}


def treebank_arcs(tree: Graph) -> dict[int, tuple[int, int]]:
    """Universal Dependencies hang a preposition on its object: each one's object and governor."""
    edges = {edge.subject: edge for edge in tree.edges}
    return {
        word: (edge.object, edges[edge.object].object)
        for word, edge in edges.items()
        if edge.label == "case" and tree.nodes[word].tag == "ADP" and edge.object in edges
        if edges[edge.object].label.startswith(("obl", "nmod"))
    }


def treebank_scores(parallel: Iterable[Document], language: str) -> dict[str, float]:
    """English gold attachments, carried over and looked up in the translation's own tree."""
    cases = []
    for document in parallel:
        trees = {document.text_of(graph).language: graph for graph in document.graphs}
        english, text = (document.text_of(trees[each]) for each in ("en", language))
        arcs = treebank_arcs(trees["en"])
        edges = [Edge(noun, OBJECT, word) for word, (noun, _) in arcs.items()]
        gold = {word: governor for word, (_, governor) in arcs.items()}
        original = Original(english, Graph(trees["en"].nodes, edges), gold=gold)
        cases.append((original, text, words_of(text.content), trees[language]))
    tables = load_aligner().confidences(
        [(_words(original.tree.nodes), _words(words)) for original, _, words, _ in cases]
    )
    counts: Counter[str] = Counter()
    for (original, text, words, tree), table in zip(cases, tables, strict=True):
        governors = defaultdict(list)
        for word, (_, governor) in treebank_arcs(tree).items():
            governors[tree.nodes[word].spans[0].start].append(tree.nodes[governor].spans[0])
        counts["english"] += len(original.gold)
        for edge in Carrier(original, text, words, table).graphs()[0].edges:
            if edge.label == ATTACHMENT:
                wanted, ours = (
                    governors[words[edge.subject].spans[0].start],
                    words[edge.object].spans[0],
                )
                is_right = any(ours.start < span.end and span.start < ours.end for span in wanted)
                is_sure = edge.score >= 0.5
                counts.update(
                    carried=1, right=is_right, sure=is_sure, sure_right=is_sure and is_right
                )
    return {
        "carried over": counts["carried"] / counts["english"],
        "right": counts["right"] / counts["carried"],
        "confident": counts["sure"] / counts["carried"],
        "right if confident": counts["sure_right"] / counts["sure"],
    }


def _words(nodes: list[Node]) -> list[str]:
    return [node.names[0] for node in nodes]


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text)).lower()


def _place(text: str, node: Node) -> range:
    return range(*(len(_letters(text[:at])) for at in (node.spans[0].start, node.spans[0].end)))

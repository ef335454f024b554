"""Attachment beside spaCy, and alignment beside published figures.

`SPACY_PYTHON` names an interpreter that has spaCy and `en_core_web_sm`; without it, spaCy's rows
are left out. `python -m benchmarks.attachment DATA` prints the figures that have no rival.
"""

import json
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks import attachment_projection as projection
from benchmarks.table import Row
from scenebase.parsers import load_parser
from scenebase.parsers.attachment.ablation import gold_of
from scenebase.schema import Graph, Span

Token = tuple[int, int, str, int]
"""Start, end, tag, and where its head starts."""
Case = tuple[str, Graph, dict[int, int]]
"""A text, its gold tree, and the governors of its prepositions."""

_FAST_ALIGN = {"fr": 10.5, "de": 27.0}


def rows(data: Path, quick: bool) -> Iterator[Row]:
    folder = data / "attachment"
    if spacy := os.environ.get("SPACY_PYTHON"):
        yield from _beside_spacy(spacy, "PP-Flickr valid", _captions(folder), timed=True)
        if not quick:
            yield from _beside_spacy(spacy, "EWT dev", _web_text(folder), timed=False)
    else:
        print("Set SPACY_PYTHON to compare with spaCy.", file=sys.stderr)
    for language, theirs in _FAST_ALIGN.items():
        # The aligner's settings were chosen on the odd lines.
        error = projection.alignment_error(
            folder, language, slice(1, None, 2) if quick else slice(None)
        )
        task = (
            f"Align English with {language}, {'even lines of the' if quick else 'whole'} gold set"
        )
        yield Row(task, "alignment error %", 100 * error, "fast_align (published)", theirs)


def _beside_spacy(spacy: str, name: str, cases: list[Case], timed: bool) -> Iterator[Row]:
    texts, rival = [text for text, _, _ in cases], "spaCy en_core_web_sm, tagger and parser"
    their_seconds, theirs = _spacy(spacy, texts, "ner", "lemmatizer", "attribute_ruler")
    parser = load_parser("attachment")
    parser.parse(texts[:20])
    start = time.process_time()
    graphs = parser.parse(texts)
    seconds = time.process_time() - start
    ours, task = list(map(_tokens, graphs)), f"Raw text to attachments, {name}"
    if timed:
        whole = "spaCy en_core_web_sm, whole"
        for which, taken in ((rival, their_seconds), (whole, _spacy(spacy, texts)[0])):
            yield Row(
                task,
                "texts a CPU second",
                len(texts) / seconds,
                which,
                len(texts) / taken,
                higher_is_better=True,
            )
    else:
        yield Row(task, "tags wrong %", _tag_errors(cases, ours), rival, _tag_errors(cases, theirs))
    yield Row(task, "attachments wrong %", _errors(cases, ours), rival, _errors(cases, theirs))


def _spacy(python: str, texts: list[str], *left_out: str) -> tuple[float, list[list[Token]]]:
    command = [python, "-I", Path(__file__).with_name("attachment_spacy.py"), *left_out]
    environment = os.environ | {"OMP_NUM_THREADS": "1"}
    return json.loads(
        subprocess.check_output(command, input=json.dumps(texts).encode(), env=environment)
    )


def _captions(folder: Path) -> list[Case]:
    stored = projection.documents(folder / "pp-flickr/conll-valid.tar.xz").values()
    return [(d.text_of(tree).content, tree, gold_of(tree)) for d in stored for tree in d.graphs]


def _web_text(folder: Path) -> list[Case]:
    stored = projection.documents(folder / "ud-english-ewt/en_ewt-ud-dev.conllu.gz").values()
    return [
        (d.texts[0].content, tree, {w: h for w, (_, h) in projection.treebank_arcs(tree).items()})
        for d in stored
        for tree in d.graphs
    ]


def _tokens(graph: Graph) -> list[Token]:
    heads = {edge.subject: graph.nodes[edge.object].spans[0].start for edge in graph.edges}
    return [
        (node.spans[0].start, node.spans[0].end, node.tag, heads.get(at, -1))
        for at, node in enumerate(graph.nodes)
    ]


def _errors(cases: list[Case], parses: list[list[Token]]) -> float:
    right = [
        _attaches(tokens, tree.nodes[word].spans[0], tree.nodes[governor].spans[0])
        for (_, tree, gold), tokens in zip(cases, parses, strict=True)
        for word, governor in gold.items()
    ]
    return 100 - 100 * sum(right) / len(right)


def _attaches(tokens: list[Token], preposition: Span, governor: Span) -> bool:
    """Tokens differ, so any word of a compound preposition may be the one that attaches."""
    return any(
        start < preposition.end
        and preposition.start < end
        and governor.start <= head < governor.end
        for start, end, _, head in tokens
    )


def _tag_errors(cases: list[Case], parses: list[list[Token]]) -> float:
    """Over the words that both sides cut alike."""
    wrong = []
    for (_, tree, _), tokens in zip(cases, parses, strict=True):
        gold = {(n.spans[0].start, n.spans[0].end): n.extra.get("xpos") for n in tree.nodes}
        wrong += [gold[start, end] != tag for start, end, tag, _ in tokens if (start, end) in gold]
    return 100 * sum(wrong) / len(wrong)


def _print_projection(folder: Path) -> None:
    captions = [*folder.glob("multi30k/*/val.*"), folder / "flickr30k-french/public_val.fr"]
    stored = projection.documents(*captions, folder / "flickr30k-entities").values()
    print("French spans, Multi30k val:", projection.span_scores(stored))
    parallel = projection.documents(folder / "ud-pud").values()
    for language in _FAST_ALIGN:
        print(f"Attachments, PUD {language}:", projection.treebank_scores(parallel, language))


if __name__ == "__main__":
    _print_projection(Path(sys.argv[1], "attachment"))

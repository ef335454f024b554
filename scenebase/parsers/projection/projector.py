"""Parse an original, align its translation, and carry over what is known."""

from collections.abc import Sequence

from scenebase.parsers.attachment.parser import AttachmentParser
from scenebase.parsers.attachment.tokens import stored_tokens
from scenebase.parsers.projection.alignment import Aligner
from scenebase.parsers.projection.carrying import Carrier
from scenebase.parsers.projection.languages import words_of
from scenebase.parsers.projection.originals import original_of
from scenebase.schema import Document, Graph, Text

Translation = tuple[Document, Text, Text]
"""A whole document, one of its English texts, and a translation of that."""


def project(
    translations: Sequence[Translation], parser: AttachmentParser, aligner: Aligner
) -> list[list[Graph]]:
    """The graphs of each translation. Nothing that is stored of a translation is read."""
    trees = parser.parse_tokens(
        [stored_tokens(document, english, parser.splitter) for document, english, _ in translations]
    )
    words = [words_of(text.content) for _, _, text in translations]
    tables = aligner.confidences(
        [
            ([node.names[0] for node in tree.nodes], [node.names[0] for node in theirs])
            for tree, theirs in zip(trees, words, strict=True)
        ]
    )
    return [
        Carrier(original_of(document, english, tree), text, theirs, table).graphs()
        for (document, english, text), tree, theirs, table in zip(
            translations, trees, words, tables, strict=True
        )
    ]

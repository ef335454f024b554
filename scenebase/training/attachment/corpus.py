"""Stored trees as examples, with the gold attachments put in."""

from collections import Counter

from scenebase.parsers.attachment.candidates import PREPOSITION_TAGS
from scenebase.parsers.attachment.trees import ROOT
from scenebase.parsers.attachment.words import MAX_WORDS, as_read
from scenebase.parsers.network import Heads
from scenebase.schema import Graph
from scenebase.schema.labels import ATTACHMENT
from scenebase.training.examples import Example


def example_of(tree: Graph) -> Example:
    words = as_read([node.name or "_" for node in tree.nodes])[:MAX_WORDS]
    inside = [edge for edge in tree.edges if max(edge.subject, edge.object) < len(words)]
    heads = {edge.subject: edge.object for edge in inside if edge.label != ATTACHMENT}
    gold = {edge.subject: edge.object for edge in inside if edge.label == ATTACHMENT}
    labels = {edge.subject: edge.label for edge in inside if edge.label != ATTACHMENT}
    # Where the corpus's parser left several roots, none of them is to be trusted.
    roots = [at for at, word in enumerate(words) if at not in heads and word[0].isalnum()]
    if len(roots) == 1:
        heads[roots[0]] = ROOT
    return Example(
        words,
        tags={"tag": {at: tree.nodes[at].tag or "" for at in range(len(words))}, "label": labels},
        pairs={pair: {ATTACHMENT: ATTACHMENT} for pair in gold.items()},
        pointers={(word, word): head for word, head in (heads | gold).items()},
    )


def heads_of(examples: list[Example]) -> Heads:
    """Each head's labels, commonest first."""
    counts = {
        head: Counter(label for each in examples for label in each.tags[head].values())
        for head in ("tag", "label")
    }
    tags = {head: [label for label, _ in found.most_common()] for head, found in counts.items()}
    return Heads(tags, {ATTACHMENT: [ATTACHMENT]}, linkable=list(PREPOSITION_TAGS))

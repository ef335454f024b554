"""What each kind of evidence is worth, on trees with gold attachments."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from scenebase.parsers.attachment.evidence import GROUPS, Choice
from scenebase.parsers.attachment.parser import AttachmentParser
from scenebase.parsers.attachment.tokens import tree_tokens
from scenebase.schema import Graph
from scenebase.schema.labels import ATTACHMENT
from scenebase.support.batching import batched
from scenebase.support.progress import progress

_TREES_AT_ONCE = 2048


@dataclass
class Ablation:
    attachments: int
    with_mentions: int
    """Attachments whose caption has entity mentions."""
    accuracy: dict[str, float]
    """By the evidence that is used beside the preposition. All count every attachment."""
    candidate_recall: float
    mean_candidates: float


def gold_of(tree: Graph) -> dict[int, int]:
    return {edge.subject: edge.object for edge in tree.edges if edge.label == ATTACHMENT}


def solved_choices(
    parser: AttachmentParser, trees: Iterable[Graph]
) -> Iterator[tuple[Choice, int]]:
    """The choices that have a gold governor, with it."""
    for some in batched(progress(trees, label="Parsing", unit="texts"), _TREES_AT_ONCE):
        gold = [gold_of(tree) for tree in some]
        for number, choice in parser.choices([tree_tokens(tree) for tree in some]):
            if choice.preposition in gold[number]:
                yield choice, gold[number][choice.preposition]


def ablate(parser: AttachmentParser, trees: list[Graph]) -> Ablation:
    weighers = {"text": lambda choice: choice.scores} | {
        " + ".join(sorted(groups, key=GROUPS.index)): weigher
        for groups, weigher in parser.weighers.items()
    }
    right = dict.fromkeys(weighers, 0)
    counts: Counter[str] = Counter()
    for choice, gold in solved_choices(parser, trees):
        counts.update(choices=1, held=gold in choice.candidates, listed=len(choice.candidates))
        counts.update(choice.groups())
        for name, weigher in weighers.items():
            right[name] += max(zip(weigher(choice), choice.candidates, strict=True))[1] == gold
    total = sum(len(gold_of(tree)) for tree in trees)
    return Ablation(
        total,
        counts["types"],
        {name: count / total for name, count in right.items()},
        counts["held"] / total,
        counts["listed"] / max(counts["choices"], 1),
    )

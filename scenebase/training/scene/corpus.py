"""From texts with graphs to examples, label sets and the parser's vocabulary."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence

from scenebase.lexicon.wordnet import synsets_of
from scenebase.parsers.network import Heads
from scenebase.parsers.pieces import Pieces
from scenebase.parsers.scene import labels
from scenebase.parsers.scene.labels import CONVENTIONS, COPIED, Spellings
from scenebase.parsers.scene.sentences import split_sentences, split_words
from scenebase.parsers.scene.spelling import speller, verb_lemma
from scenebase.schema import Graph
from scenebase.schema.wording import PRONOUNS
from scenebase.support.progress import progress
from scenebase.training.data import Pair
from scenebase.training.scene.alignment import Aligner, names_of
from scenebase.training.scene.labelling import Labeller, SpanLabeller, has_spans
from scenebase.training.scene.listed import listed_labels
from scenebase.training.scene.mentions import Paraphrases, Phrases, squash
from scenebase.training.scene.passages import Passage

Spelt = Counter[tuple[str, str, str]]


def convention_of(dataset: str) -> str:
    """A dataset follows the convention that its name begins with, or else the default."""
    return next((each for each in CONVENTIONS if dataset.startswith(each)), CONVENTIONS[0])


class Corpus:
    def __init__(self, pairs: Sequence[Pair], pieces: Pieces) -> None:
        self.common = _common_words(pairs, pieces)
        self.correct = speller(self.common, pieces.is_word)
        texts = [split_sentences(pair.text, self.correct) for pair in pairs]
        paraphrases = Paraphrases()
        for sentences, pair in zip(texts, pairs, strict=True):
            if not has_spans(pair.graph):
                paraphrases.observe(Phrases(sentences), names_of(pair.graph))
        spelt: defaultdict[str, Spelt] = defaultdict(Counter)
        self.passages: list[Passage] = []
        labelling = progress(pairs, label="Labelling", unit="texts")
        for pair, sentences in zip(labelling, texts, strict=True):
            convention = convention_of(pair.dataset)
            if has_spans(pair.graph):
                labeller: Labeller = SpanLabeller(sentences, pair.graph)
                # A mention's words may differ from its node's name without being respelt.
                own = {key: n for key, n in labeller.spellings.items() if key[0] == labels.VERB}
                spelt[convention].update(own)
            else:
                labeller = Aligner(sentences, pair.graph, paraphrases)
                spelt[convention].update(labeller.spellings)
            if sentences:
                self.passages.append(Passage(labeller.examples, CONVENTIONS.index(convention)))
        self.conventions = {
            name: Spellings(
                _rewrites(spelt[name], labels.OBJECT, 4),
                _rewrites(spelt[name], labels.ATTRIBUTE, 4),
                _rewrites(spelt[name], labels.VERB, 1, verb_lemma),
                listed_labels([each for each in self.passages if each.convention == number]),
            )
            for number, name in enumerate(CONVENTIONS)
            if name in spelt
        }

    def passage_of(self, text: str, graph: Graph, convention: str) -> Passage:
        """For a graph with spans that is no part of the corpus."""
        examples = SpanLabeller(split_sentences(text, self.correct), graph).examples
        return Passage(examples, CONVENTIONS.index(convention))

    def heads(self) -> Heads:
        examples = [each for passage in self.passages for each in passage.parts]
        links = [link for example in examples for link in example.pairs.values()]
        implied = (name for example in examples for name in example.tags[labels.IMPLIED].values())
        # A small corpus cannot spare its rare labels.
        scale = min(1, len(examples) / 20_000)
        verbs = _frequent((link.get(labels.VERB, "") for link in links), 5 * scale)
        particles = _frequent((link.get(labels.PARTICLE, "") for link in links), 3 * scale)
        return Heads(
            {
                labels.SPAN: labels.SPAN_TAGS,
                labels.IMPLIED: ["", *_frequent(implied, 15)],
                labels.STATUS: labels.STATUSES,
            },
            {
                labels.LINK: labels.LINKS,
                labels.VERB: ["", COPIED[0], *verbs],
                labels.PARTICLE: ["", *COPIED, *particles],
                labels.VOICE: labels.VOICES,
                labels.POLARITY: labels.POLARITIES,
            },
            labels.SPAN_TAGS[2:],
        )


def _frequent(seen: Iterable[str], least: float) -> list[str]:
    counts = Counter(label for label in seen if label and label not in COPIED)
    return sorted(label for label, count in counts.items() if count >= least)


def _common_words(pairs: Sequence[Pair], pieces: Pieces) -> list[str]:
    counts = Counter(word for pair in pairs for word in split_words(pair.text) if word.isalpha())
    named = Counter(
        word
        for pair in pairs
        if not has_spans(pair.graph)
        for name in names_of(pair.graph)
        for word in {*split_words(name), name.replace("-", "").replace(" ", "")}
    )
    return [
        word
        for word, count in counts.most_common()
        if count >= 2 and (pieces.is_word(word) or synsets_of(word) or named[word] > count / 2)
    ]


def _rewrites(
    spellings: Spelt,
    role: str,
    least: int,
    default: Callable[[str], str] = str,
) -> dict[str, str]:
    """The name that some words were most often given, where that is not the default."""
    names: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for (seen_role, words, name), count in spellings.items():
        if seen_role == role and words not in PRONOUNS:
            names[words][name] += count
    table = {}
    for words, counts in sorted(names.items()):
        count, name = max((count, name) for name, count in counts.items())
        respaced = squash(name.split()) == squash(words.split())
        if (
            (count >= least or respaced)
            and count > counts[default(words)]
            and count > counts.total() / 2
        ):
            table[words] = name
    return table

"""From texts with graphs to examples, label sets and the parser's vocabulary."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence

from scenebase.lexicon.wordnet import lemma, synsets_of
from scenebase.parsers.network import Heads
from scenebase.parsers.pieces import Pieces
from scenebase.parsers.scene import labels
from scenebase.parsers.scene.labels import PRONOUNS, Vocabulary
from scenebase.parsers.scene.sentences import split_sentences, split_words
from scenebase.parsers.scene.spelling import speller
from scenebase.schema import Graph
from scenebase.support.progress import progress
from scenebase.training.examples import Example
from scenebase.training.scene.alignment import Aligner, names_of
from scenebase.training.scene.mentions import Paraphrases, Phrases, squash


class Corpus:
    def __init__(self, pairs: Sequence[tuple[str, Graph]], pieces: Pieces) -> None:
        common = _common_words(pairs, pieces)
        self.correct = speller(common, pieces.is_word)
        texts = [split_sentences(text, self.correct) for text, _ in pairs]
        paraphrases = Paraphrases()
        for sentences, (_, graph) in zip(texts, pairs, strict=True):
            paraphrases.observe(Phrases(sentences), names_of(graph))
        spellings: Counter[tuple[str, str, str]] = Counter()
        self.examples: list[Example] = []
        aligning = progress(pairs, label="Aligning", unit="texts")
        for (_, graph), sentences in zip(aligning, texts, strict=True):
            aligner = Aligner(sentences, graph, paraphrases)
            spellings.update(aligner.spellings)
            affirmed = zip(aligner.examples, sentences, strict=True)
            self.examples += [each for each, sentence in affirmed if not sentence.negators]
        self.vocabulary = Vocabulary(
            common,
            _rewrites(spellings, labels.OBJECT, 4),
            _rewrites(spellings, labels.ATTRIBUTE, 4),
            _rewrites(spellings, labels.VERB, 1, lambda word: lemma(word, "v")),
        )

    def heads(self) -> Heads:
        examples = self.examples
        links = [link for example in examples for link in example.pairs.values()]
        implied = (name for example in examples for name in example.tags[labels.IMPLIED].values())
        # A small corpus cannot spare its rare labels.
        scale = min(1, len(examples) / 20_000)
        verbs = _frequent((link.get(labels.VERB, "") for link in links), 5 * scale)
        particles = _frequent((link.get(labels.PARTICLE, "") for link in links), 2 * scale)
        return Heads(
            {labels.SPAN: labels.SPAN_TAGS, labels.IMPLIED: _frequent(implied, 15)},
            {
                labels.LINK: labels.LINKS,
                labels.VERB: verbs,
                labels.PARTICLE: particles,
                labels.VOICE: labels.VOICES,
            },
            labels.SPAN_TAGS[2:],
        )


def _frequent(seen: Iterable[str], least: float) -> list[str]:
    return [
        "",
        *sorted(label for label, count in Counter(seen).items() if label and count >= least),
    ]


def _common_words(pairs: Sequence[tuple[str, Graph]], pieces: Pieces) -> list[str]:
    counts = Counter(word for text, _ in pairs for word in split_words(text) if word.isalpha())
    named = Counter(
        word
        for _, graph in pairs
        for name in names_of(graph)
        for word in {*split_words(name), name.replace("-", "").replace(" ", "")}
    )
    return [
        word
        for word, count in counts.most_common()
        if count >= 2 and (pieces.is_word(word) or synsets_of(word) or named[word] > count / 2)
    ]


def _rewrites(
    spellings: Counter[tuple[str, str, str]],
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

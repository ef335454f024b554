"""`python -m scenebase.training.ranking DATA` rewrites the files that search ships with."""

import random
from pathlib import Path

import click

from scenebase.lexicon import word_vectors
from scenebase.lexicon.word_vectors import WordVectors
from scenebase.parsers import load_parser
from scenebase.retrieval.index import related
from scenebase.retrieval.index.parse_cache import ParseCache
from scenebase.retrieval.ranking import model
from scenebase.support.cache import cache_folder
from scenebase.training.ranking.corpora import Corpora, read_corpora
from scenebase.training.ranking.ranker import Fitting, examples_of, fit_ranker
from scenebase.training.ranking.related_words import related_words
from scenebase.training.ranking.tasks import ranking_tasks
from scenebase.training.ranking.word_vectors import Settings, Start, starting_vectors, train_vectors

_HELD_CAPTIONS = 4000
_HELD_PARAGRAPHS = 600


@click.command()
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    help="A folder for the three files.  [default: their places in the package]",
)
def main(data: Path, out: Path | None) -> None:
    """Train search's word vectors and ranker on the corpora in DATA."""
    corpora = read_corpora(data)
    uses = corpora.word_uses()
    start = starting_vectors(uses)

    def place(shipped: Path) -> Path:
        return out / shipped.name if out else shipped

    if out:
        out.mkdir(parents=True, exist_ok=True)
    vectors = vectors_without(set(), start, corpora)
    vectors.save(place(word_vectors.SHIPPED_FILE))
    related_words(vectors, uses).save(place(related.SHIPPED_FILE))
    # The ranker must see how the vectors do on new pictures, or it would trust them too much.
    held = held_out(corpora)
    vectors = vectors_without(held, start, corpora)
    parse = ParseCache(cache_folder() / "parses.sqlite", load_parser())
    examples = [examples_of(task, vectors, parse) for task in ranking_tasks(corpora, held).values()]
    fit_ranker(examples, Fitting()).save(place(model.SHIPPED_FILE))


def held_out(corpora: Corpora) -> set[str]:
    chance = random.Random(0)
    held = {*chance.sample(sorted(corpora.captions), _HELD_CAPTIONS), *corpora.facts}
    held.update(chance.sample(sorted(corpora.sentences), _HELD_PARAGRAPHS))
    return held | {key for key, phrases in corpora.phrases.items() if len(phrases) > 20}


def vectors_without(held: set[str], start: Start, corpora: Corpora) -> WordVectors:
    flickr = [texts for key, texts in corpora.captions.items() if key not in held]
    kinds = corpora.sentences, corpora.phrases, corpora.facts
    keys = sorted({key for each in kinds for key in each} - held)
    genome = [[text for each in kinds for text in each.get(key, [])] for key in keys]
    # Most of Visual Genome's pictures have only two phrases here, so the fuller ones come twice.
    fuller = [texts for texts in genome if len(texts) > 3]
    return train_vectors(start, [flickr, genome, fuller], Settings())


if __name__ == "__main__":
    main()

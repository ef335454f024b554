"""`python -m scenebase.training.ranking DATA` rewrites the files in scenebase/retrieval/model."""

import random
from pathlib import Path

import click
import msgspec

from scenebase.lexicon import cache_folder
from scenebase.lexicon.word_vectors import SHIPPED_FILE, WordVectors
from scenebase.parsers import load_parser
from scenebase.retrieval.index.parse_cache import ParseCache
from scenebase.retrieval.index.vectors import MODEL_FOLDER
from scenebase.training.ranking.corpora import Corpora, read_corpora
from scenebase.training.ranking.ranker import examples_of, fit_ranker
from scenebase.training.ranking.tasks import ranking_tasks
from scenebase.training.ranking.word_vectors import Settings, Start, starting_vectors, train_vectors

_HELD_CAPTIONS = 2000
_HELD_PARAGRAPHS = 600


@click.command()
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--out", type=click.Path(file_okay=False, path_type=Path), default=MODEL_FOLDER)
def main(data: Path, out: Path) -> None:
    """Train search's word vectors and ranker on the corpora in DATA."""
    corpora, chance = read_corpora(data), random.Random(0)
    by_picture = corpora.captions, corpora.sentences, corpora.phrases, corpora.facts
    start = starting_vectors(
        text for each in by_picture for texts in each.values() for text in texts
    )
    # The ranker must see how the vectors do on new pictures, or it would trust them too much.
    held = {*chance.sample(sorted(corpora.captions), _HELD_CAPTIONS), *corpora.facts}
    held.update(chance.sample(sorted(corpora.sentences), _HELD_PARAGRAPHS))
    vectors, parse = _vectors(start, corpora, held), ParseCache(cache_folder(), load_parser())
    tasks = ranking_tasks(corpora, held)
    weights = fit_ranker([examples_of(task, vectors, parse) for task in tasks.values()])
    out.mkdir(parents=True, exist_ok=True)
    _vectors(start, corpora, set()).save(SHIPPED_FILE)
    (out / "ranker.json").write_bytes(msgspec.json.format(msgspec.json.encode(weights)) + b"\n")


def _vectors(start: Start, corpora: Corpora, held: set[str]) -> WordVectors:
    flickr = [texts for key, texts in corpora.captions.items() if key not in held]
    kinds = corpora.sentences, corpora.phrases, corpora.facts
    keys = sorted({key for each in kinds for key in each} - held)
    genome = [[text for each in kinds for text in each.get(key, [])] for key in keys]
    # Most of Visual Genome's pictures have only two phrases here, so the fuller ones come twice.
    fuller = [texts for texts in genome if len(texts) > 3]
    return train_vectors(start, [flickr, genome, fuller], Settings())


if __name__ == "__main__":
    main()

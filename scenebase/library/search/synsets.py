"""Synset search, with or without a store."""

from scenebase.lexicon import wordnet
from scenebase.library.search.searcher import Searcher, check_counts
from scenebase.retrieval import synsets
from scenebase.retrieval.index.analyzer import check_readable
from scenebase.retrieval.results import FoundSynset
from scenebase.schema import NotFound, ScenebaseError


def ranked_synsets(
    text: str | None, finder: Searcher | None, pos: str | None, in_use: bool
) -> list[tuple[str, float | None]]:
    """Ids with scores. Without a text they have none, and the most used come first."""
    if pos and pos not in wordnet.PARTS_OF_SPEECH:
        raise NotFound(f"There is no part of speech {pos!r}. Choose n, v, a or r.")
    if text is not None:
        check_readable(text)
        if not text.strip():
            raise ScenebaseError('The query is empty. Give a word or a description, as in "puppy".')
    counts = finder.usage.counts if finder and (in_use or text is None) else {}
    if text is not None:
        return [*synsets.find_synsets(text, pos, counts if in_use else None)]
    ids = wordnet.synset_ids(pos, counts if in_use else None)
    return [(id, None) for id in sorted(ids, key=lambda id: -counts.get(id, 0))]


def find_synsets(
    text: str | None,
    k: int = 10,
    finder: Searcher | None = None,
    *,
    pos: str | None = None,
    in_use: bool = False,
    offset: int = 0,
    examples: int = 3,
) -> list[FoundSynset]:
    check_counts(k=k, offset=offset, examples=examples)
    page = dict(ranked_synsets(text, finder, pos, in_use)[offset : offset + k])
    counts = finder.usage.counts if finder else {}
    keys = finder.usage.examples(list(page), examples) if finder else {}
    return [
        FoundSynset(
            each.id,
            each.pos,
            each.lemmas,
            each.gloss,
            each.hypernyms,
            page[each.id],
            counts.get(each.id, 0),
            keys.get(each.id, []),
        )
        for each in map(wordnet.describe, page)
    ]

"""WordNet 3.0, the version that Visual Genome's synset ids refer to.

A part of speech is `n`, `v`, `a` or `r`; `a` includes the satellite adjectives, whose ids have `s`.
"""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from pathlib import Path
from threading import Lock
from typing import Any

from msgspec import Struct

from scenebase.schema import NotFound, ScenebaseError
from scenebase.support.cache import cache_folder, cached_file

PARTS_OF_SPEECH = ("n", "v", "a", "r")
_REMEMBERED = 1 << 16
_one_query_at_a_time = Lock()


class Synset(Struct, frozen=True):
    id: str
    pos: str
    lemmas: tuple[str, ...]
    """With spaces, not underscores."""
    gloss: str
    hypernyms: tuple[str, ...]
    """Ids of the synsets directly above, including those that it is an instance of."""


def synsets_of(word: str, pos: str | None = None) -> list[str]:
    """Ids of the senses of a word or compound, which may be inflected; commonest first."""
    parts = (pos,) if pos else PARTS_OF_SPEECH
    found = (id for part in parts for ids, _ in _base_forms(word, part).values() for id in ids)
    return list(dict.fromkeys(found))


def base_forms(word: str, pos: str) -> dict[str, int]:
    """The dictionary words that this may be a form of, each with how common it is."""
    return {form.replace("_", " "): uses for form, (_, uses) in _base_forms(word, pos).items()}


def lemma(word: str, pos: str) -> str:
    """The commonest base form ("riding" gives "ride", not "rid"); an unknown word stays as is."""
    forms = base_forms(word, pos)
    return max(forms, key=forms.__getitem__, default=word)


def listed_senses(word: str) -> list[str]:
    """The senses of exactly this spelling, in any part of speech."""
    rows = _select("SELECT synsets FROM senses WHERE word = ?", word.replace(" ", "_"))
    return [id for (listed,) in rows for id in listed.split()]


def irregular_bases(word: str) -> list[str]:
    """What WordNet's lists of irregular forms give for a word, in any part of speech."""
    rows = _select("SELECT lemmas FROM irregular WHERE word = ?", word.replace(" ", "_"))
    return [base for (bases,) in rows for base in bases.split()]


@lru_cache(_REMEMBERED)
def find(id: str) -> Synset | None:
    rows = _select("SELECT * FROM synsets WHERE id = ?", id)
    return _synset(*rows[0]) if rows else None


def describe(id: str) -> Synset:
    if synset := find(id):
        return synset
    raise NotFound(f"{id!r} is not a WordNet 3.0 synset. Find ids with `scenebase synsets WORD`.")


@lru_cache(_REMEMBERED)
def ancestors(id: str) -> tuple[str, ...]:
    """All synsets above this one, nearest first; none for an id that WordNet lacks."""
    found = list(synset.hypernyms) if (synset := find(id)) else []
    for above in found:
        found.extend(higher for higher in describe(above).hypernyms if higher not in found)
    return tuple(found)


def hyponyms(id: str) -> list[str]:
    """The synsets directly below this one."""
    return [below for (below,) in _select("SELECT hyponym FROM hyponyms WHERE id = ?", id)]


@lru_cache(64)
def descendants(id: str) -> frozenset[str]:
    """This synset and all below it."""
    below = "SELECT ? UNION SELECT hyponym FROM hyponyms JOIN below USING (id)"
    return frozenset(_column(f"WITH RECURSIVE below (id) AS ({below}) SELECT id FROM below", id))


def synset_ids(pos: str | None = None, among: Iterable[str] | None = None) -> list[str]:
    """Those of one part of speech, or of all, in WordNet's order."""
    query = "SELECT id FROM synsets WHERE ? IN ('', replace(pos, 's', 'a'))"
    values = [pos or ""]
    if among is not None:
        query += " AND id IN (SELECT value FROM json_each(?))"
        values.append(json.dumps(list(among)))
    return _column(f"{query} ORDER BY rowid", *values)


def all_synsets() -> Iterator[Synset]:
    return (_synset(*row) for row in _select("SELECT * FROM synsets ORDER BY rowid"))


def _synset(id: str, pos: str, lemmas: str, gloss: str, hypernyms: str) -> Synset:
    names = tuple(name.replace("_", " ") for name in lemmas.split())
    return Synset(id, pos, names, gloss, tuple(hypernyms.split()))


@lru_cache(_REMEMBERED)
def _base_forms(word: str, pos: str) -> dict[str, tuple[list[str], int]]:
    """WordNet's own morphology: listed irregular forms, or else one change of ending."""
    word = "_".join(word.lower().split())
    pos = "a" if pos == "s" else pos
    if listed := _select("SELECT lemmas FROM irregular WHERE word = ? AND pos = ?", word, pos):
        guesses = listed[0][0].split()
    else:
        guesses = [word[: -len(old)] + new for old, new in _endings(pos) if word.endswith(old)]
    query = "SELECT synsets, uses FROM senses WHERE word = ? AND pos = ?"
    return {
        form: (ids.split(), uses)
        for form in (word, *guesses)
        for ids, uses in _select(query, form, pos)
    }


@cache
def _endings(pos: str) -> list[tuple[str, str]]:
    return _select("SELECT inflected, plain FROM endings WHERE pos = ? ORDER BY rowid", pos)


def _column(query: str, *values: str) -> list[str]:
    """Many ids in one row: beside a busy thread, Python waits for its lock at each row."""
    [[listed]] = _select(f"SELECT json_group_array(id) FROM ({query})", *values)
    found: list[str] = json.loads(listed)
    return found


def _select(query: str, *values: str) -> list[Any]:
    with _one_query_at_a_time:
        try:
            return _database().execute(query, values).fetchall()
        except sqlite3.DatabaseError as error:
            raise ScenebaseError(
                f"The WordNet tables are damaged ({error}). Delete {cache_folder()} and try again."
            ) from error


@cache
def _database() -> sqlite3.Connection:
    def write(draft: Path) -> None:
        from scenebase.lexicon.wordnet_tables import write_tables

        write_tables(draft)

    path = cached_file(cache_folder().resolve() / "wordnet-3.0-1.sqlite", write)
    return sqlite3.connect(f"{path.as_uri()}?immutable=1", uri=True, check_same_thread=False)

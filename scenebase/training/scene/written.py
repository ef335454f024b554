"""Labelled texts that were written for this project, on what the corpora seldom show.

Each line of `texts/*.tsv` is a text, a tab, and facts separated by `;`. A thing or attribute is
copied from the text; `man#2` is the second "man", counting every occurrence of those exact words.

    shirt|red,long-sleeved    attributes           cup|on|table         a preposition
    man|v:sit on|bench        a verb's lemma       boat|pv:tie to|pole  a passive
    man=He=his                one thing            table                a thing in no other fact
    !cars                     absent               water|!calm          denied, like dog|!on|sofa
    "Open Late"               written text         -                    nothing visible
"""

import re
from collections.abc import Iterator
from pathlib import Path

import msgspec
from msgspec.structs import replace

from scenebase.loaders.formats.descriptions import Description, Mention, Quality, Relation
from scenebase.schema import InputError

_FOLDER = Path(__file__).with_name("texts")
_COPIES = 2
"""They are few beside the corpora, and each reading swaps other words."""


def written_descriptions() -> Iterator[Description]:
    for path in sorted(_FOLDER.glob("*.tsv")):
        for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
            text, _, facts = line.replace("\\n", "\n").partition("\t")
            try:
                yield _Facts(text, f"{path.stem}-{number}").read(facts)
            except LookupError as error:
                raise InputError(path, f"line {number}", str(error), "Mend its facts.") from error


def write_labelled(corpora: Path, folder: Path) -> list[Path]:
    """Files in the `descriptions` format. The texts of `dev.tsv` are not trained on."""
    train, dev = [], []
    for each in written_descriptions():
        if str(each.id).startswith("dev-"):
            dev.append(each)
        else:
            train += [replace(each, id=f"{each.id}-{copy}") for copy in range(_COPIES)]
    files = {folder / "train.jsonl": train, folder / "dev.jsonl": dev}
    for path, descriptions in files.items():
        path.write_bytes(msgspec.json.Encoder().encode_lines(descriptions))
    return list(files)


class _Facts:
    def __init__(self, text: str, identifier: str) -> None:
        self._description = Description(text, [], id=identifier)
        self._numbers: dict[tuple[int, int], int] = {}

    def read(self, facts: str) -> Description:
        for fact in facts.split("; ") if facts != "-" else ():
            self._add(fact)
        return self._description

    def _add(self, fact: str) -> None:
        description = self._description
        match fact.split("|"):
            case [things]:
                if len(chain := [self._mention(each) for each in things.split("=")]) > 1:
                    description.chains.append(chain)
            case [thing, attributes]:
                description.attributes += [
                    Quality(self._mention(thing), *self._find(each.lstrip("!")), each[0] == "!")
                    for each in attributes.split(",")
                ]
            case [subject, predicate, target]:
                first, second = self._mention(subject), self._mention(target)
                denied = predicate[0] == "!"
                description.relations.append(Relation(first, predicate.lstrip("!"), second, denied))
            case _:
                raise LookupError(f"{fact!r} is not a fact")

    def _mention(self, thing: str) -> int:
        mentions = self._description.mentions
        span = self._find(thing.lstrip("!").replace('"', ""))
        if span not in self._numbers:
            self._numbers[span] = len(mentions)
            mentions.append(Mention(*span, written=thing[0] == '"'))
        mentions[self._numbers[span]].absent |= thing[0] == "!"
        return self._numbers[span]

    def _find(self, marked: str) -> tuple[int, int]:
        words, _, rank = marked.partition("#")
        whole = rf"(?<![A-Za-z0-9-]){re.escape(words)}(?![A-Za-z0-9-])"
        for number, match in enumerate(re.finditer(whole, self._description.text), 1):
            if number == int(rank or 1):
                return match.span()
        raise LookupError(f"the text has no {marked!r}")

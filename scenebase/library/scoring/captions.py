"""Captions against reference captions or graphs. Until they are parsed, pairs hold captions."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

from msgspec.structs import replace

from scenebase.library.base import select
from scenebase.parsers import Parser, load_parser
from scenebase.schema import Document, Graph, InputError, ScenebaseError
from scenebase.schema.notation import NotationError, parse_graph
from scenebase.scoring.caption_files import Entry, gold_ids, json_captions
from scenebase.scoring.documents import picture_references
from scenebase.scoring.evaluation import profile_class
from scenebase.scoring.files import File, check_equally_long, gold_paths
from scenebase.scoring.pairing import pair_up, score_pairs
from scenebase.scoring.profile import Pair, Scorable
from scenebase.scoring.result import Score
from scenebase.scoring.settings import Settings
from scenebase.store import Filter, Snapshot
from scenebase.support.batching import batched
from scenebase.support.progress import progress

Paired = tuple[list[Pair], list[str]]
"""Pairs, and notes on what was left out."""

LONG_REFERENCE = 25
"""From this mean number of words on, the default profile is `soft`."""
_CHARACTERS_AT_ONCE = 40_000
_DOCUMENTS_AT_ONCE = 1000


def parse_and_score(
    pairs: list[Pair], notes: list[str], settings: Settings, model: str | Path | None
) -> Score:
    pairs = [replace(pair, gold=list(map(_graph_if_notation, pair.gold))) for pair in pairs]
    references = (side for pair in pairs for side in pair.gold)
    name = settings.profile or default_caption_profile(references)
    if skips := profile_class(name).skips_missing:
        pairs = [replace(pair, gold=()) if pair.predicted is None else pair for pair in pairs]
    parser = load_parser("scene", model, "factual" if name == "factual" else None)
    graphs = parse_all(parser, (side for pair in pairs for side in (pair.predicted, *pair.gold)))

    def parsed(side: Any) -> Any:
        return graphs[side] if isinstance(side, str) else side

    scored, blank = [], 0
    for pair in pairs:
        text = pair.predicted if isinstance(pair.predicted, str) else None
        item = Pair(pair.id, parsed(pair.predicted), list(map(parsed, pair.gold)), text)
        # Two empty graphs agree, but two different texts in which nothing was found do not.
        empty = not any(map(_has_nodes, (item.predicted, *item.gold)))
        if empty and not skips and text is not None and not (text and text in pair.gold):
            item.predicted, blank = None, blank + 1
        scored.append(item)
    counts = {
        "Items in which nothing was found on either side, counted as misses": blank,
        "Texts that are not English, and so have no facts": sum(
            bool(graph.extra.get("unread")) for graph in graphs.values()
        ),
    }
    notes = notes + [f"{what}: {count:,}." for what, count in counts.items() if count]
    return score_pairs(scored, notes, replace(settings, profile=name), parser.signature)


def default_caption_profile(references: Iterable[Scorable]) -> str:
    """Two long descriptions share few whole tuples, so most changes would leave `caption` alone.

    Only the references decide, so that all systems are scored alike.
    """
    lengths = [len(each.split()) for each in references if isinstance(each, str)]
    return "soft" if lengths and fmean(lengths) >= LONG_REFERENCE else "caption"


def parse_all(parser: Parser, sides: Iterable[Scorable | None]) -> dict[str, Graph]:
    """The graph of each distinct text among them."""
    texts = list(dict.fromkeys(side for side in sides if isinstance(side, str)))
    at_once = max(1, _CHARACTERS_AT_ONCE * len(texts) // (1 + sum(map(len, texts))))
    graphs: dict[str, Graph] = {}
    with progress(label="Parsing", unit="texts", total=len(texts)) as bar:
        for batch in batched(texts, at_once):
            graphs.update(zip(batch, parser.parse(batch), strict=True))
            bar.update(len(batch))
    return graphs


def from_files(path: Path, gold: Any, split: str | None, settings: Settings) -> Paired:
    captions = _entries(path)
    references: dict[str, list[Scorable]] = defaultdict(list)
    by_id = all(entry.id is not None for entry in captions)
    files = [(each, _references_in(each, split, settings)) for each in gold_paths(gold)]
    if by_id and all(id is not None for _, entries in files for id, _ in entries):
        for _, entries in files:
            known = gold_ids((id or "" for id, _ in entries), references)
            for id, sides in entries:
                references[known.get(id or "", id or "")] += sides
        return _by_id(_one_each(path, captions), references)
    for gold_path, entries in files:
        ours, theirs = (
            [any(map(_says_something, each)) for _, each in side] for side in (captions, entries)
        )
        check_equally_long((path, ours), (gold_path, theirs))
        for number, (_, each) in enumerate(entries[: len(captions)], 1):
            references[str(number)] += each
    numbered = [Entry(id, entry.texts) for id, entry in zip(references, captions, strict=False)]
    said = _one_each(path, numbered)
    # A line that is blank in every file is no item.
    kept = {id: each for id, each in references.items() if any(map(_says_something, each))}
    kept |= {id: references[id] or [""] for id, caption in said.items() if caption}
    return pair_up(
        {id: caption for id, caption in said.items() if id in kept},
        {id: kept[id] for id in references if id in kept},
    )


def from_store(
    snapshot: Snapshot,
    captions: Mapping[Any, str] | str | Path,
    gold: str,
    split: str | None,
    settings: Settings,
) -> Paired:
    if not isinstance(captions, Mapping):
        entries = _entries(Path(captions))
        if any(entry.id is None for entry in entries):
            raise InputError(captions, None, "it has no ids", "Use the columns id and text.")
        captions = _one_each(Path(captions), entries)
    selection = select(snapshot, **{snapshot.source(gold).role: gold}, split=split)
    keys = snapshot.document_keys(selection)
    own = {key.partition(":")[2]: key for key in keys}
    said = {own.get(str(id), str(id)): caption for id, caption in captions.items()}
    references: dict[str, list[Scorable]] = {}
    if _takes_everything(settings):
        # The others are only counted, so they need not be read.
        wanted = {*said, *gold_ids(said, set(keys)).values()}
        references = {key: [Graph()] for key in keys}
        keys = [key for key in keys if key in wanted]
    for batch in batched(keys, _DOCUMENTS_AT_ONCE):
        documents = {key: Document(key) for key in batch}
        within = Filter(documents=batch, source=gold)
        for graph in snapshot.graphs(within):
            if not graph.earlier_texts and graph.split in (None, split or graph.split):
                documents[graph.document].graphs.append(graph)
        for text in snapshot.texts(within):
            if text.split in (None, split or text.split):
                documents[text.document].texts.append(text)
        for key, document in documents.items():
            references[key] = picture_references(document, _takes_everything(settings))
    return _by_id(said, references)


def _by_id(captions: Mapping[str, str], references: Mapping[str, Sequence[Scorable]]) -> Paired:
    references = {id: each for id, each in references.items() if each}
    known = gold_ids(captions, references)
    by_gold_id = {known.get(id, id): caption for id, caption in captions.items()}
    if len(by_gold_id) < len(captions):
        raise ScenebaseError("Two captions name one image by different ids. Keep one of them.")
    return pair_up(by_gold_id, references)


def _entries(path: Path) -> list[Entry]:
    if (entries := json_captions(path, references=False)) is not None:
        return entries
    file = File(path, captions=True)
    documents = file.documents().values() if file.has_ids else file.parts
    return [
        Entry(each.id if file.has_ids else None, [text.content for text in each.texts])
        for each in documents
    ]


def _references_in(
    path: str | Path, split: str | None, settings: Settings
) -> Sequence[tuple[str | None, Sequence[Scorable]]]:
    if not split and (entries := json_captions(path, references=True)) is not None:
        return entries
    file = File(path, split, captions=True)
    documents = file.documents().values() if file.has_ids else file.parts
    everything = _takes_everything(settings)
    return [(d.id if file.has_ids else None, picture_references(d, everything)) for d in documents]


def _one_each(path: Path, entries: Iterable[Entry]) -> dict[str, str]:
    texts: dict[str, list[str]] = defaultdict(list)
    for entry in entries:
        texts[entry.id or ""] += entry.texts
    for id, found in texts.items():
        if len(found) > 1:
            problem = f"it has {len(found)} captions"
            raise InputError(path, f"id {id}", problem, "Give one caption for each image.")
    return {id: found[0] for id, found in texts.items() if found}


def _takes_everything(settings: Settings) -> bool:
    return settings.profile == "chair"


def _graph_if_notation(reference: Scorable) -> Scorable:
    """A caption may open with a bracket too, but has no comma with a space before it."""
    if isinstance(reference, str) and (bare := reference.strip().strip('"')).startswith("("):
        try:
            return parse_graph(bare)
        except NotationError:
            if bare.startswith("( ") or " , " in bare:
                raise
    return reference


def _has_nodes(graph: Scorable | None) -> bool:
    return isinstance(graph, Graph) and bool(graph.nodes)


def _says_something(side: Scorable) -> bool:
    return bool(side.strip()) if isinstance(side, str) else _has_nodes(side)

"""Hits, matches and synsets, for a terminal and as JSON."""

from collections.abc import Iterable, Sequence

import click

from scenebase.cli.options import note, print_json, print_table, printable
from scenebase.retrieval.ranking.evaluation import SearchScores
from scenebase.retrieval.results import FoundNode, FoundSynset, Hit, Matches, Results
from scenebase.schema.notation import format_graph

_BOXES_SHOWN = 2


def print_results(query: str, results: Results, offset: int, as_json: bool, titled: bool) -> None:
    parsed = format_graph(results.graph, identifiers=True)
    if as_json:
        hits = [_hit_json(hit) for hit in results]
        print_json({"query": query, "hits": hits, "total": results.total, "parsed": parsed})
        return
    if titled:
        click.echo(printable(f"# {query}"))
    else:
        note(f"{results.total:,} found for {parsed[:300] or query}")
    for place, hit in enumerate(results, offset + 1):
        paths = _picture_paths(hit)
        click.echo(
            printable(f"{place:>2}. {hit.key}  {hit.score:.2f}  {' '.join(paths[:1])}").rstrip()
        )
        for match in hit.matches:
            line = _fact(match.tuple)
            line += f" ~ {_fact(match.found)}" if match.found not in ([], match.tuple) else ""
            if len(match.tuple) == 1:
                line += f"  {_where(match.nodes)}"
            click.echo(printable(f"      + {line}").rstrip())
        if hit.missed:
            click.echo(printable(f"      - {' '.join(map(_fact, hit.missed))}"))


def print_scores(scores: SearchScores) -> None:
    note(f"{len(scores.ranks):,} queries over {scores.documents:,} documents")
    rows = [("", "value", "95% interval")]
    for name, figure in scores.figures.items():
        style = ",.0f" if name == "median_rank" else ".3f"
        label = name.replace("_at_", "@").replace("_", " ")
        rows.append(
            (label, f"{figure.value:{style}}", f"{figure.low:{style}} to {figure.high:{style}}")
        )
    print_table(rows)


def print_matches(found: Matches) -> None:
    click.echo(f"{found.total:,} matches in {found.documents:,} documents")
    if found.matches:
        first = found.matches[0]
        rows = [
            [
                each.key,
                *(f"{n.name} {_where([n])}" for n in each.nodes.values()),
                *each.labels.values(),
            ]
            for each in found.matches
        ]
        print_table([["document", *first.nodes, *first.labels], *rows])
    for name, values in found.facets.items():
        if values and (name.startswith("?") or values[0][0] != name):
            click.echo(printable(f"\n{name}"))
            print_table([(count, value) for value, count in values])


def print_synsets(found: Sequence[FoundSynset]) -> None:
    if not found:
        note("No synset was found.")
    for each in found:
        score = "" if each.score is None else f"  {each.score:.2f}"
        click.echo(f"{each.id}{score}  {', '.join(each.lemmas)}: {each.gloss}")
        details = [f"a kind of {', '.join(each.hypernyms)}"] if each.hypernyms else []
        times = "once" if each.count == 1 else f"{each.count:,} times"
        details += [f"used {times}, in {', '.join(each.examples)}"] if each.count else []
        if details:
            click.echo(printable(f"    {'; '.join(details)}"))


def _hit_json(hit: Hit) -> dict[str, object]:
    shown: dict[str, object] = {"id": hit.id, "key": hit.key, "score": hit.score}
    if hit.document:
        shown |= {"pictures": _picture_paths(hit), "matches": hit.matches, "missed": hit.missed}
    return shown


def _picture_paths(hit: Hit) -> list[str]:
    pictures = hit.document.pictures if hit.document else []
    return [place for picture in pictures if (place := picture.path or picture.url)]


def _fact(parts: Iterable[str]) -> str:
    return f"({', '.join(parts)})"


def _where(nodes: Sequence[FoundNode]) -> str:
    """A node's boxes, or else its words."""
    boxes = [f"[{b.x:g},{b.y:g} {b.width:g}x{b.height:g}]" for node in nodes for b in node.boxes]
    words = [f'"{w.content}" in {w.text}' for node in nodes for w in node.words]
    places = list(dict.fromkeys(boxes))[:_BOXES_SHOWN] or words[:1]
    return " ".join([*(f"node {node.index}" for node in nodes[:1]), *places])

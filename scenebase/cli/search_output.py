"""Hits, matches and synsets, for a terminal and as JSON."""

from collections.abc import Iterable, Iterator, Sequence

import click

from scenebase.cli.options import note, print_json, print_table, printable
from scenebase.retrieval.ranking.evaluation import SearchScores
from scenebase.retrieval.results import FoundNode, FoundSynset, Hit, Matches, Results, TupleMatch
from scenebase.schema.notation import format_graph

_BOXES_SHOWN = 2
_TUPLES_SHOWN = 24


def print_results(
    query: str,
    results: Results,
    offset: int,
    as_json: bool,
    *,
    titled: bool = False,
    graded: bool = True,
) -> None:
    """If not `graded`, as when searching by example, the hits are not told from the nearest."""
    if as_json:
        print_json(_results_json(query, results))
        return
    if titled:
        click.echo(printable(f"# {query}"))
    else:
        note(_summary(results) if graded else f"{results.total:,} found like {query}")
    nearest = next((hit for hit in results if graded and not hit.is_match), None)
    for place, hit in enumerate(results, offset + 1):
        if hit is nearest:
            click.echo("Nearest:" if results.match_count else "Nothing matches; nearest:")
        paths = _picture_paths(hit)
        click.echo(
            printable(f"{place:>2}. {hit.key}  {hit.score:.2f}  {' '.join(paths[:1])}").rstrip()
        )
        for line in _reasons(hit):
            click.echo(printable(f"      {line}").rstrip())


def _summary(results: Results) -> str:
    count = f"{'' if results.match_count_exact else 'About '}{results.match_count:,}"
    respelt = [f'"{slip}" was read as "{word}".' for slip, word in results.respelt.items()]
    matches = "match" if results.match_count == 1 else "matches"
    return "\n".join([*respelt, f"{count} {matches} for {_facts(results.tuples)}"])


def _reasons(hit: Hit) -> Iterator[str]:
    for match in hit.matches[:_TUPLES_SHOWN]:
        found = f" ~ {_fact(match.found)}" if match.found not in ([], match.tuple) else ""
        yield f"+ {_fact(match.tuple)}{found}  {_where(match) if len(match.tuple) == 1 else ''}"
    if hit.related:
        pairs = (dict.fromkeys([*each.tuple, *each.found]) for each in hit.related)
        yield f"~ {', '.join(' ~ '.join(pair) for pair in pairs)}"
    if hit.missed:
        yield f"- {_facts(hit.missed)}"


def _results_json(query: str, results: Results) -> dict[str, object]:
    hits = [_hit_json(hit) for hit in results]
    parsed = format_graph(results.graph, identifiers=True)
    others = ("match_count", "match_count_exact", "tuples", "pattern", "respelt")
    shown = {"query": query, "hits": hits, "total": results.total, "parsed": parsed}
    return shown | {name: getattr(results, name) for name in others}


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
                *(f"{n.name} {_where(n)}" for n in each.nodes.values()),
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
    shown["is_match"] = hit.is_match
    if hit.document:
        shown |= {"pictures": _picture_paths(hit), "matches": hit.matches, "missed": hit.missed}
        shown["related"] = hit.related
    return shown


def _picture_paths(hit: Hit) -> list[str]:
    pictures = hit.document.pictures if hit.document else []
    return [place for picture in pictures if (place := picture.path or picture.url)]


def _fact(parts: Iterable[str]) -> str:
    return f"({', '.join(parts)})"


def _facts(tuples: list[list[str]]) -> str:
    more = f" and {len(tuples) - _TUPLES_SHOWN} more" if len(tuples) > _TUPLES_SHOWN else ""
    return " ".join(map(_fact, tuples[:_TUPLES_SHOWN])) + more


def _where(found: TupleMatch | FoundNode) -> str:
    """A node's boxes, or else its words."""
    nodes = found.nodes if isinstance(found, TupleMatch) else [found]
    boxes = [f"[{b.x:g},{b.y:g} {b.width:g}x{b.height:g}]" for node in nodes for b in node.boxes]
    words = [f'"{w.content}" in {w.text}' for w in found.words]
    places = list(dict.fromkeys(boxes))[:_BOXES_SHOWN] or words[:1]
    return " ".join([*(f"node {node.index}" for node in nodes[:1]), *places])

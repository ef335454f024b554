"""A score as a table, as JSON or as CSV."""

import csv
import sys
from typing import Any

import click
from msgspec.structs import asdict

from scenebase.cli.options import note, print_json, print_table, printable
from scenebase.scoring.profile import MEASURES, Fact
from scenebase.scoring.result import Score
from scenebase.scoring.statistics import figure_name

Record = dict[str, Any]

_TABLE_ROWS = 20
_FACT_LISTS = ("matched", "missed", "invented")


class _Percent(float):
    def __str__(self) -> str:
        return f"{100 * self:.2f}"


def report(
    score: Score, baseline: Score | None, by: str | None, limit: int | None, form: str
) -> None:
    records = []
    if baseline:
        records = [asdict(test) for test in score.compare(baseline).values()]
    elif by:
        records = _details(score, by, limit or (_TABLE_ROWS if form == "table" else None))
    for line in score.summary.notes:
        note(line)
    if form == "json":
        more = {"comparison" if baseline else "rows": records} if baseline or by else {}
        print_json(score.to_dict() | more)
        return
    if form == "csv":
        _print_csv(records if baseline or by else _figures(score), score.signature)
        return
    if by == "item":
        _print_items(records)
    elif baseline or by:
        _print_records(records)
    else:
        _print_figures(score)
    click.echo(printable(f"\nItems: {score.summary.items:,}. Signature: {score.signature}"))


def _details(score: Score, by: str, limit: int | None) -> list[Record]:
    if by == "item":
        return [asdict(item) for item in score.items(0, limit, worst_first=True)]
    if by == "confusion":
        return [asdict(confusion) for confusion in score.confusions()[:limit]]
    return [
        asdict(row) | {measure: getattr(row, measure) for measure in MEASURES}
        for row in score.breakdown(by)[:limit]
    ]


def _figures(score: Score) -> list[Record]:
    return [
        {"figure": name, "value": value, "interval": score.intervals[name]}
        for name, value in score.figures.items()
    ]


def _print_figures(score: Score) -> None:
    """Precision, recall and F1 side by side for each group, and then the other figures."""
    left = dict(score.figures)
    for measure in MEASURES:
        del left[figure_name(score.scorer.settings.average, measure)]
    rows: list[list[object]] = [["%", "precision", "recall", "F1", "95% interval"]]
    for group in (*score.scorer.profile.groups, "", "micro", "macro"):
        names = [figure_name(group, measure) for measure in MEASURES]
        if names[2] in left:
            label = group if group in score.scorer.profile.groups else f"all {group}".strip()
            values = [_Percent(left.pop(name)) for name in names]
            rows.append([label, *values, _shown("interval", score.intervals[names[2]])])
    print_table(rows)
    if left:
        click.echo()
        _print_records([record for record in _figures(score) if record["figure"] in left])


def _print_records(records: list[Record]) -> None:
    if not records:
        click.echo("No item has anything of this kind.")
        return
    rows = [[_shown(name, value) for name, value in record.items()] for record in records]
    print_table([list(records[0]), *rows])


def _print_items(records: list[Record]) -> None:
    for item in records:
        said = "(no prediction)" if item["missing"] else item["text"] or ""
        click.echo(printable(f"{item['id']}  F1 {_Percent(item['f1'])}  {said}".rstrip()))
        for name in filter(item.get, _FACT_LISTS):
            click.echo(printable(f"  {name:<8}  {_written(item[name])}"))


def _print_csv(records: list[Record], signature: str) -> None:
    writer = csv.writer(sys.stdout, lineterminator="\n")
    for position, record in enumerate(records):
        if interval := record.pop("interval", None):
            record["low"], record["high"] = interval
        record["signature"] = signature
        if position == 0:
            writer.writerow(record)
        writer.writerow(map(_cell, record.values()))


def _shown(name: str, value: Any) -> object:
    if name == "interval":
        return " to ".join(str(_Percent(bound)) for bound in value)
    if name == "p_value":
        return round(value, 3)
    return _Percent(value) if isinstance(value, float) else value


def _cell(value: Any) -> Any:
    """A spreadsheet must not take a label for a formula."""
    if isinstance(value, list):
        return _written(value)
    if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")):
        return f"'{value}"
    return value


def _written(facts: list[Fact]) -> str:
    return " , ".join(f"( {' , '.join(fact)} )" for fact in facts)

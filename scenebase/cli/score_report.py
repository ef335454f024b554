"""A score as a table, as JSON or as CSV."""

import sys
from typing import Any, NamedTuple

import click
from msgspec.structs import asdict

from scenebase.cli.options import note, print_json, print_table, printable
from scenebase.scoring.profile import MEASURES
from scenebase.scoring.result import Score
from scenebase.scoring.statistics import figure_name
from scenebase.support.spreadsheets import CsvWriter

Record = dict[str, Any]

_TABLE_ROWS = 20
_FACT_LISTS = ("matched", "missed", "invented")


class _Percent(float):
    def __str__(self) -> str:
        return f"{100 * self:.2f}"


class View(NamedTuple):
    form: str
    by: str | None
    order: str
    limit: int | None


def report(score: Score, baseline: Score | None, view: View) -> None:
    form, by = view.form, view.by
    records = _records(score, baseline, view)
    for line in score.summary.notes:
        note(line)
    for line in baseline.summary.notes if baseline else ():
        note(f"Baseline: {line}")
    counts = {"items": score.summary.items, "missing": score.summary.missing}
    counts |= {"baseline_missing": baseline.summary.missing} if baseline else {}
    if form == "json":
        more = {"rows" if by else "comparison": records} if baseline or by else {}
        print_json(score.to_dict() | counts | more)
        return
    if form == "csv":
        columns: Record = {"against": score.gold, "split": score.split} if score.gold else {}
        columns |= {} if by == "item" else counts
        _print_csv(records, {"signature": score.signature, **columns, "scale": "0 to 1"})
        return
    if by == "item":
        _print_items(records)
    elif baseline or by:
        _print_records(records)
    else:
        _print_figures(score)
    click.echo(printable(f"\nItems: {score.summary.items:,}. Signature: {score.signature}"))


def _records(score: Score, baseline: Score | None, view: View) -> list[Record]:
    by, limit = view.by, view.limit or (_TABLE_ROWS if view.form == "table" else None)
    if not by:
        tests = score.compare(baseline).values() if baseline else ()
        return [asdict(test) for test in tests] if baseline else _figures(score)
    if baseline:
        return [row.as_row() for row in score.compare_breakdown(baseline, by, view.order)[:limit]]
    if by == "item":
        items = score.items(0, limit, worst_first=True)
        return [asdict(item) if view.form == "json" else item.as_row() for item in items]
    if by == "confusion":
        return [confusion.as_row() for confusion in score.confusions()[:limit]]
    rows = score.breakdown(by, view.order)[:limit]
    if by == "invented":
        return [{"label": r.label, "invented": r.invented, "predicted": r.predicted} for r in rows]
    return [row.as_row() for row in rows]


def _figures(score: Score) -> list[Record]:
    return [
        {"figure": name, "value": value, "interval": score.intervals[name]}
        for name, value in score.figures.items()
    ]


def _print_figures(score: Score) -> None:
    """Precision, recall and F1 side by side for each group, and then the other figures."""
    left = dict(score.figures)
    if "f1" not in (score.scorer.profile.leading or MEASURES):
        _print_records(
            [r for name in score.leading for r in _figures(score) if r["figure"] == name]
        )
        return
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
            click.echo(printable(f"  {name:<8}  {_cell(item[name])}"))
        if words := item["invented_words"]:
            click.echo(printable(f"  in words  {_cell(words)}"))


def _print_csv(records: list[Record], about: Record) -> None:
    writer = CsvWriter(sys.stdout)
    for position, record in enumerate(records):
        if interval := record.pop("interval", None):
            record["low"], record["high"] = interval
        record |= about
        if position == 0:
            writer.writerow(record)
        writer.writerow(map(_cell, record.values()))


def _shown(name: str, value: Any) -> object:
    if name == "interval":
        return " to ".join(str(_Percent(bound)) for bound in value)
    if name == "p_value":
        return round(value, 3)
    return _Percent(value) if isinstance(value, float) else value


def _cell(value: object) -> object:
    """A list holds facts or words."""
    if not isinstance(value, list):
        return value
    return " , ".join(
        each if isinstance(each, str) else f"( {' , '.join(each)} )" for each in value
    )

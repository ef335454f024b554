"""The `recipe` command."""

from collections.abc import Callable
from typing import Any

import click

from scenebase.cli.options import (
    json_option,
    note,
    opened,
    print_json,
    print_table,
    printable,
    store_option,
)

_source_option = click.option(
    "--source", "--dataset", "--run", "source", help="The dataset or run whose graphs are meant."
)
_split_option = click.option("--split", help="Only this split.")


def _of_one_graph(command: Callable[..., None]) -> Callable[..., None]:
    annotator = click.option("--annotator", help="Whose graph is meant, if there are several.")
    parse = click.option("--parse", is_flag=True, help="Read the recipe now, and store nothing.")
    return _source_option(annotator(parse(store_option(json_option(command)))))


@click.group()
def recipe() -> None:
    """Ask about flow graphs, gold or predicted. KEY is a document's, as in recipe:pancakes."""


@click.argument("key")
@click.option("--node", help='A node\'s words ("large bowl") or id, or its position as a number.')
@click.option("--box", help="A box's id.")
@click.option("--step", type=int, help="Answer with the state after this step.")
@_of_one_graph
def _contents(
    key: str,
    node: str | None,
    box: str | None,
    step: int | None,
    store: str | None,
    as_json: bool,
    **which: Any,
) -> None:
    """The ingredients and tools that went into a node, a box or the dish."""
    if node and box:
        raise click.UsageError("Give either --node or --box.")
    with opened(store) as library:
        found = library.recipe(key, **which).contents(node and _node(node), box=box, step=step)
    if as_json:
        print_json(found)
        return
    for label in ("ingredients", "tools", "actions"):
        things = {(thing.label, thing.line): thing for thing in getattr(found, label)}
        names = (thing.label for thing in things.values())
        click.echo(printable(f"{label + ':':<12} {', '.join(names) or 'none'}"))


@click.argument("key")
@_of_one_graph
def _ingredients(key: str, store: str | None, as_json: bool, **which: Any) -> None:
    """The lines of the ingredient list, read into their parts, and the steps that take them."""
    with opened(store) as library:
        lines = library.recipe(key, **which).ingredients()
    if as_json:
        print_json(lines)
        return
    rows: list[list[object]] = [["line", "amount", "unit", "food", "preparation", "steps"]]
    for line in lines:
        amount = "-".join(f"{end:g}" for end in (line.amount, line.most) if end is not None)
        food = " or ".join([line.food or line.text, *line.alternatives])
        food += " (optional)" * line.optional
        row = [line.number, amount, line.unit or "", food, line.preparation or ""]
        rows.append([*row, _joined(line.steps)])
    print_table(rows)


@click.argument("key")
@_of_one_graph
def _containers(key: str, store: str | None, as_json: bool, **which: Any) -> None:
    """What each bowl and pan holds after each step that changes it."""
    with opened(store) as library:
        vessels = library.recipe(key, **which).containers()
    if as_json:
        print_json(vessels)
        return
    rows: list[list[object]] = [["container", "step", "holds"]]
    for vessel in vessels:
        for filling in vessel.fillings:
            held = ", ".join(thing.name for thing in filling.ingredients) or "nothing"
            rows.append([f"{vessel.tool.label}[{vessel.tool.index}]", filling.step, held])
    print_table(rows)


@click.argument("key")
@click.argument("ingredient")
@_of_one_graph
def _history(key: str, ingredient: str, store: str | None, as_json: bool, **which: Any) -> None:
    """An ingredient's actions, states and photos, in order."""
    with opened(store) as library:
        events = library.recipe(key, **which).history(_node(ingredient))
    if as_json:
        print_json(events)
        return
    rows: list[list[object]] = [["step", "kind", "node", "boxes", "photo"]]
    for event in events:
        boxes = ", ".join(f"{box.id} {box.state or ''}".strip() for box in event.boxes)
        photo = event.picture and (event.picture.path or event.picture.url)
        name = f"{event.node.name}[{event.node.index}]"
        rows.append([event.node.step or "", event.kind, name, boxes, photo or ""])
    print_table(rows)


@click.argument("key")
@_of_one_graph
def _steps(key: str, store: str | None, as_json: bool, **which: Any) -> None:
    """Each step's ingredient lines and time, the steps it needs, and those it can go beside."""
    from msgspec import to_builtins

    with opened(store) as library:
        asked = library.recipe(key, **which)
    steps, total = asked.steps(), asked.total_time()
    if as_json:
        print_json([to_builtins(step) | {"total_time": total} for step in steps])
        return
    rows: list[list[object]] = [["step", "stage", "needs", "alongside", "lines", "time", "text"]]
    for step in steps:
        numbers = map(_joined, (step.needs, step.alongside, step.lines))
        time = " to ".join(dict.fromkeys(map(_time, filter(None, (step.duration, step.longest)))))
        rows.append([step.number, step.stage, *numbers, time or "-", step.text])
    print_table(rows)
    if total:
        note(f"Least total time: {_time(total)}.")


@click.argument("key", required=False)
@_source_option
@_split_option
@store_option
@json_option
def _check(key: str | None, store: str | None, as_json: bool, **which: Any) -> None:
    """List each fault against the scheme, in one recipe's graphs or in a collection's."""
    with opened(store) as library:
        faults = library.faults(key, **which)
    if as_json:
        print_json(faults)
        return
    for graph, own in faults.items():
        if own:
            click.echo(printable("\n  ".join([graph, *(f"{f.kind}: {f.message}" for f in own)])))
    total, faulty = sum(map(len, faults.values())), sum(map(bool, faults.values()))
    note(f"Faults: {total:,}, in {faulty:,} of {len(faults):,} graphs.")


@_source_option
@_split_option
@click.option("-k", type=click.IntRange(0), default=20, show_default=True, help="Pairs to show.")
@store_option
@json_option
def _frequencies(store: str | None, as_json: bool, k: int, **which: Any) -> None:
    """How often each tag, arc and action-ingredient pair occurs."""
    with opened(store) as library:
        counts = library.frequencies(**which)
    del counts.pairs[k:]
    if as_json:
        print_json(counts)
        return
    print_table([["tag", "count"], *counts.tags])
    for table in ([["arc", "count"], *counts.arcs], [["action", "food", "count"], *counts.pairs]):
        click.echo()
        print_table(table)  # type: ignore[arg-type]
    note(f"Graphs: {counts.graphs:,}.")


# Added here, since a command that is a name of this module would be a top-level one.
for _function in (_ingredients, _contents, _containers, _history, _steps, _check, _frequencies):
    recipe.command(_function.__name__.removeprefix("_"))(_function)


def _node(given: str) -> int | str:
    return int(given) if given.isdecimal() and len(given) < 10 else given


def _time(seconds: int) -> str:
    parts = {"h": seconds // 3600, "min": seconds // 60 % 60, "s": seconds % 60}
    return " ".join(f"{count} {unit}" for unit, count in parts.items() if count)


def _joined(numbers: list[int]) -> str:
    return ", ".join(map(str, numbers)) or "-"

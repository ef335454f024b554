"""The parts of the docs that are made from the code. `make docs` rewrites them."""

import re
from pathlib import Path

import click

from scenebase.cli import main
from scenebase.service.graphql.schema import build_schema
from scenebase.service.limits import Limits

ROOT = Path(__file__).parents[2]
DOCS = ROOT / "docs"


def commands(group=main, parent=None):
    parent = parent or click.Context(
        main, info_name="scenebase", terminal_width=100, **main.context_settings
    )
    sections = []
    for name, command in sorted(group.commands.items()):
        context = click.Context(command, parent, name)
        title = context.command_path.removeprefix("scenebase ")
        sections.append(f"### {title}\n\n```text\n{command.get_help(context)}\n```\n")
        if isinstance(command, click.Group):
            sections.append(commands(command, context))
    return "\n".join(sections)


def limits():
    rows = [
        f"| `{name}` | {getattr(Limits(), name):,} | {meaning} |\n"
        for name, meaning in Limits.meanings().items()
    ]
    return "| Limit | Default | Counts |\n|---|--:|---|\n" + "".join(rows)


def _with_section(page, content):
    section = re.compile(r"(?<=<!-- generated -->\n).*(?=<!-- /generated -->)", re.DOTALL)
    return section.sub(lambda _: content, (DOCS / page).read_text())


def pages():
    return {
        DOCS / "cli.md": _with_section("cli.md", commands()),
        DOCS / "deployment.md": _with_section("deployment.md", limits()),
        DOCS / "schema.graphql": f"{build_schema(Limits())}\n",
    }


if __name__ == "__main__":
    for path, content in pages().items():
        path.write_text(content)

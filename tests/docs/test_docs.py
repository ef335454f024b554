"""The docs say what the code does."""

import re

import pytest
from fastapi.testclient import TestClient

import scenebase
from scenebase.service.app import create_app
from tests.docs.generated import DOCS, ROOT, pages
from tests.samples import EXAMPLES

PAGES = [ROOT / "README.md", *sorted(DOCS.glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


def test_generated_parts_are_current():
    assert not [path.name for path, new in pages().items() if path.read_text() != new], "make docs"


def test_every_setting_is_documented():
    source = "".join(file.read_text() for file in (ROOT / "scenebase").rglob("*.py"))
    settings = set(re.findall(r"\b(?:SCENEBASE|NEO4J)_[A-Z_]+[A-Z]\b", source))
    assert settings and not {name for name in settings if name not in (DOCS / "cli.md").read_text()}


def test_links_lead_somewhere_and_the_readme_lists_every_page():
    for page in PAGES:
        for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text()):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"
    assert not [page.name for page in PAGES[1:] if f"docs/{page.name}" not in PAGES[0].read_text()]


def run_queries(library, pages):
    library.load(EXAMPLES)
    library.predict("examples", run="parsed")
    with TestClient(create_app(library), base_url="http://localhost") as client:
        for page in pages:
            for query in blocks(page, "graphql"):
                answer = client.post("/graphql", json={"query": query}).json()
                assert "errors" not in answer, f"{page.name}: {query} {answer['errors']}"
                assert None not in answer["data"].values(), f"{page.name}: {query}"


def test_the_graphql_cookbook_runs(library):
    run_queries(library, [DOCS / "graphql.md"])


def test_the_other_pages_queries_run(tmp_path):
    with scenebase.open(tmp_path / "store") as library:
        run_queries(library, [page for page in PAGES if page.name != "graphql.md"])


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", DOCS / "python.md", DOCS / "tables.md"], ids=lambda p: p.name
)
def test_the_python_examples_run(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "examples").symlink_to(EXAMPLES)
    exec("\n".join(blocks(page, "python")), {})
    assert "examples:coffee" in capsys.readouterr().out

"""Stores on both engines, and the three interfaces to them."""

import os

import pytest
from click.testing import CliRunner
from fastapi.testclient import TestClient

import scenebase
from scenebase.cli import main
from scenebase.service.app import create_app
from tests.engines import ENGINES, fresh_store


@pytest.fixture(autouse=True)
def _no_ambient_store(monkeypatch):
    monkeypatch.delenv("SCENEBASE_STORE", raising=False)


@pytest.fixture(params=ENGINES)
def location(request, tmp_path):
    """Where an empty store is: a folder, or a Neo4j URL."""
    with fresh_store(request.param, tmp_path / "store") as where:
        yield where


@pytest.fixture
def library(location):
    with scenebase.open(location) as opened:
        yield opened


@pytest.fixture
def client(library):
    with TestClient(create_app(library), base_url="http://127.0.0.1") as started:
        yield started


@pytest.fixture
def graphql(client):
    """Runs a query and returns its data; with `errors=True`, its error messages."""

    def ask(query, variables=None, *, errors=False):
        answer = client.post("/graphql", json={"query": query, "variables": variables}).json()
        if errors:
            return [error["message"] for error in answer["errors"]]
        assert "errors" not in answer, answer["errors"]
        return answer["data"]

    return ask


@pytest.fixture
def cli(location):
    """Runs the command line on the store, which must not be open, and returns click's result."""

    def run(*arguments, fails=False, input=None):
        result = CliRunner().invoke(
            main,
            [str(argument) for argument in arguments],
            input=input,
            env={**os.environ, "SCENEBASE_STORE": location},
            catch_exceptions=False,
        )
        assert (result.exit_code != 0) == fails, result.output
        return result

    return run

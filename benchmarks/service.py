"""A page of images with their graphs, beside a Strawberry service with a query for each field."""

import statistics
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import neo4j
import strawberry
from fastapi import FastAPI
from fastapi.testclient import TestClient
from strawberry.fastapi import GraphQLRouter

import scenebase
from benchmarks import measure, plain
from benchmarks.corpus import write_corpus
from benchmarks.table import Row
from scenebase.service.app import create_app
from tests.engines import fresh_store

_GRAPH = "nodes { name synsets } edges { label subject { name } object { name } }"
_OURS = f"{{ documents(first: 50) {{ nodes {{ id graphs {{ {_GRAPH} }} }} }} }}"
_THEIRS = f"{{ images(first: 50) {{ id {_GRAPH} }} }}"


def plain_service(driver: neo4j.Driver) -> FastAPI:
    """Each field that is an object or a list has its own indexed query; scalars need none."""

    def objects(match: str, **parameters: int) -> list["Object"]:
        found = driver.execute_query(f"{match} RETURN n.names[0], n.synsets", **parameters)
        return [Object(name=name, synsets=synsets) for name, synsets in found.records]

    @strawberry.type
    class Object:
        name: str
        synsets: list[str]

    @strawberry.type
    class Relationship:
        label: str
        ends: strawberry.Private[list[int]]

        @strawberry.field
        def subject(self) -> Object:
            return objects("MATCH (n:PlainObject {id: $id})", id=self.ends[0])[0]

        @strawberry.field
        def object(self) -> Object:
            return objects("MATCH (n:PlainObject {id: $id})", id=self.ends[1])[0]

    @strawberry.type
    class Image:
        id: int

        @strawberry.field
        def nodes(self) -> list[Object]:
            return objects("MATCH (n:PlainObject {image: $id})", id=self.id)

        @strawberry.field
        def edges(self) -> list[Relationship]:
            query = "MATCH (s:PlainObject {image: $id})-[e]->(o) RETURN e.predicate, [s.id, o.id]"
            found = driver.execute_query(query, id=self.id).records
            return [Relationship(label=label, ends=ends) for label, ends in found]

    @strawberry.type
    class Query:
        @strawberry.field
        def images(self, first: int) -> list[Image]:
            query = "MATCH (i:PlainImage) WHERE i.id > 0 RETURN i.id ORDER BY i.id LIMIT $first"
            return [Image(id=id) for (id,) in driver.execute_query(query, first=first).records]

    app = FastAPI()
    app.include_router(GraphQLRouter(strawberry.Schema(Query)), prefix="/graphql")
    return app


def _milliseconds(work: Callable[[], object]) -> float:
    times = []
    for _ in range(7):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return 1000 * statistics.median(times[2:])


def _page_time(app: FastAPI, query: str) -> float:
    client = TestClient(app, base_url="http://localhost")

    def ask() -> None:
        answer = client.post("/graphql", json={"query": query}).json()
        assert "errors" not in answer, answer["errors"]

    return _milliseconds(ask)


def rows(data: Path, quick: bool) -> Iterator[Row]:
    if not measure.NEO4J:
        return
    with TemporaryDirectory() as name, plain.plain_driver(measure.NEO4J) as driver:
        corpus = Path(name, "corpus")
        write_corpus(corpus, 500 if quick else 5000)
        plain.into_neo4j(corpus, driver)
        theirs = _page_time(plain_service(driver), _THEIRS)
        for engine in ("neo4j", "embedded"):
            with (
                fresh_store(engine, Path(name, "store")) as where,
                scenebase.open(where) as library,
            ):
                library.load(corpus)
                ours = _page_time(create_app(library), _OURS)
            task = f"GraphQL page of 50 graphs, {engine}"
            yield Row(task, "ms", ours, "Strawberry, a Cypher query a field", theirs)

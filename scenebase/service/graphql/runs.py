"""Parsing, and runs as background jobs."""

from typing import Any

import strawberry

from scenebase.library.base import select
from scenebase.library.parsing import parse
from scenebase.parsers import load_parser
from scenebase.schema import NotFound
from scenebase.schema.checks import check_name
from scenebase.service import jobs
from scenebase.service.graphql.context import Info
from scenebase.service.graphql.types import Graph, returns


@strawberry.type(description="A run in the making. The run appears when its job is done.")
class Job:
    id: str
    run: str
    state: str = strawberry.field(description="queued, running, done, failed or cancelled")
    done: int = strawberry.field(description="Texts parsed so far.")
    total: int | None
    error: str | None


@strawberry.type
class UnfinishedRun:
    name: str
    dataset: str
    parser: str
    split: str | None


def _job(info: Info, id: str) -> jobs.Job:
    if job := info.context.jobs.find(id):
        return job
    raise NotFound("This server has no such job. Start the run again: it resumes where it stopped.")


@strawberry.type
class RunsQuery:
    @returns(Graph, "A text's graph. Nothing is stored.")
    def parse(self, info: Info, text: str, parser: str = "scene") -> Any:
        info.context.limits.check("text_length", len(text))
        return parse(text, parser=parser)

    @returns(Job)
    def job(self, info: Info, id: str) -> Any:
        return _job(info, id)

    @returns(list[Job], "This server's recent jobs, oldest first.")
    def jobs(self, info: Info) -> Any:
        return info.context.spend(info.context.jobs.all())

    @returns(list[UnfinishedRun], "Runs being made or interrupted. `startRun` resumes the latter.")
    def unfinished_runs(self, info: Info) -> Any:
        return info.context.spend(info.context.library.unfinished_runs())


@strawberry.type
class RunsMutation:
    @returns(Job, "Parse a dataset's texts into a run. `wait` answers when the job has ended.")
    def start_run(
        self,
        info: Info,
        name: str,
        dataset: str,
        parser: str = "scene",
        split: str | None = None,
        replace: bool = False,
        wait: bool = False,
    ) -> Any:
        context, library = info.context, info.context.library
        check_name(name)
        select(context.snapshot, dataset, split=split)
        load_parser(parser)
        context.limits.check("queued_jobs", len(context.jobs.unfinished()) + 1)
        job = context.jobs.start(
            name,
            lambda job: library.predict(
                dataset,
                run=name,
                parser=parser,
                split=split,
                replace=replace,
                on_progress=job.advance,
            ),
        )
        if wait:
            job.ended.wait(context.limits.seconds)
            context.refresh()
        return job

    @returns(Job, "Stop a job. Starting its run again resumes it.")
    def cancel_job(self, info: Info, id: str) -> Any:
        job = _job(info, id)
        job.stop.set()
        return job

    @strawberry.mutation(description="Delete a run. Returns the number of its graphs.")
    def delete_run(self, info: Info, name: str) -> int:
        counts = info.context.library.delete_run(name)
        info.context.refresh()
        return counts.get("graphs removed", 0)

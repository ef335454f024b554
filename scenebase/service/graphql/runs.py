"""Parsing, and runs as background jobs."""

from collections.abc import Callable

import strawberry

from scenebase import schema
from scenebase.library.parsing import parse
from scenebase.library.runs import NameTaken
from scenebase.parsers import load_parser, spec_of
from scenebase.schema import NotFound, ScenebaseError
from scenebase.schema.checks import check_name
from scenebase.service.graphql.context import Info
from scenebase.service.graphql.types import Graph, returns
from scenebase.service.jobs import Job as RunJob
from scenebase.support.deadline import seconds_left

_SECONDS_TO_ANSWER = 0.5


@strawberry.type(description="A run in the making. The run appears when its job is done.")
class Job:
    id: str
    run: str
    state: str = strawberry.field(description="queued, running, done, failed or cancelled")
    done: int = strawberry.field(description="Texts or pictures done so far.")
    total: int | None
    error: str | None


@strawberry.type
class UnfinishedRun:
    name: str
    dataset: str
    parser: str
    split: str | None


def _job(info: Info, id: str) -> RunJob:
    if job := info.context.jobs.find(id):
        return job
    raise NotFound("This server has no such job. Start the run again: it resumes where it stopped.")


def _started(
    info: Info, name: str, work: Callable[[RunJob], object], request: object, wait: bool
) -> RunJob:
    context = info.context
    context.limits.check("queued_jobs", len(context.jobs.unfinished()) + 1)
    job = context.jobs.start(name, work, request)
    if wait:
        job.ended.wait((seconds_left() or context.limits.seconds) - _SECONDS_TO_ANSWER)
        context.refresh()
    return job


@strawberry.type
class RunsQuery:
    @returns(Graph, "A text's graph. Nothing is stored.")
    def parse(
        self, info: Info, text: str, parser: str = "scene", conventions: str | None = None
    ) -> schema.Graph:
        info.context.limits.check("text_length", len(text))
        return parse(text, parser=parser, conventions=conventions)

    @returns(Job)
    def job(self, info: Info, id: str) -> RunJob:
        return _job(info, id)

    @returns(list[Job], "This server's recent jobs, oldest first.")
    def jobs(self, info: Info) -> list[RunJob]:
        return info.context.spend(info.context.jobs.all())

    @returns(list[UnfinishedRun], "Runs being made or interrupted.")
    def unfinished_runs(self, info: Info) -> list[schema.Source]:
        return info.context.spend(info.context.reader.unfinished_runs())


@strawberry.type
class RunsMutation:
    @returns(
        Job,
        "Parse a dataset into a run. With `gold`, a run that could not be scored against that "
        "dataset is refused. `wait` answers when the job has ended.",
    )
    def start_run(
        self,
        info: Info,
        name: str,
        dataset: str,
        parser: str = "scene",
        split: str | None = None,
        conventions: str | None = None,
        gold: str | None = None,
        replace: bool = False,
        wait: bool = False,
    ) -> RunJob:
        library = info.context.library
        if not name.strip():
            raise ScenebaseError("The name is blank. Give the run a name.")
        check_name(name)
        info.context.reader.check_run(dataset, parser, split, gold)
        # A pretrained model may take minutes to fetch, which is work for the job.
        if not spec_of(parser).pretrained:
            load_parser(parser, conventions=conventions)

        def work(job: RunJob) -> None:
            try:
                library.predict(
                    dataset,
                    run=name,
                    parser=parser,
                    split=split,
                    conventions=conventions,
                    replace=replace,
                    on_progress=job.advance,
                )
            except NameTaken:
                raise ScenebaseError(
                    f"There is already a run named {name!r}, with other predictions. Choose "
                    "another name, or delete that run."
                ) from None

        return _started(info, name, work, (dataset, parser, split, conventions, replace), wait)

    @returns(Job, "Go on with an interrupted run.")
    def resume_run(self, info: Info, name: str, wait: bool = False) -> RunJob:
        library = info.context.library
        return _started(info, name, lambda job: library.resume_run(name, job.advance), None, wait)

    @returns(Job, "Stop a job. Its run is then interrupted, and can be resumed.")
    def cancel_job(self, info: Info, id: str) -> RunJob:
        job = _job(info, id)
        job.stop.set()
        return job

    @strawberry.mutation(description="Drop what an interrupted run had made.")
    def discard_run(self, info: Info, name: str) -> bool:
        if info.context.jobs.making(name):
            raise ScenebaseError(f"The run {name} is being made. Cancel its job first.")
        info.context.library.discard_run(name)
        return True

    @strawberry.mutation(description="Delete a run. Returns the number of its graphs.")
    def delete_run(self, info: Info, name: str) -> int:
        counts = info.context.library.delete_run(name)
        info.context.refresh()
        return counts.get("graphs removed", 0)

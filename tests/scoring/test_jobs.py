"""Interrupted runs and the jobs that make runs."""

import threading

import pytest

from scenebase.library import runs
from scenebase.schema import NotFound, ScenebaseError
from scenebase.service.jobs import Jobs


def stop(done, total):
    raise KeyboardInterrupt


@pytest.fixture
def interrupted(library, tmp_path, monkeypatch):
    monkeypatch.setattr(runs, "_TEXTS_AT_ONCE", 2)
    rows = "".join(f"{n},{n + 2} dogs,( dogs )\n" for n in range(5))
    (tmp_path / "gold.csv").write_text(f"id,text,graph\n{rows}")
    library.load(tmp_path / "gold.csv")
    with pytest.raises(KeyboardInterrupt):
        library.predict("gold", run="half", on_progress=stop)
    return library


def test_a_resumed_run_ends_at_its_total(interrupted, graphql):
    assert graphql("{ unfinishedRuns { name } }") == {"unfinishedRuns": [{"name": "half"}]}
    job = graphql('mutation { resumeRun(name: "half", wait: true) { state done total } }')
    assert job["resumeRun"] == {"state": "done", "done": 5, "total": 5}
    assert (interrupted.unfinished_runs(), len(list(interrupted.graphs(run="half")))) == ([], 5)


def test_a_discarded_run_starts_afresh(interrupted, graphql):
    graphql('mutation { discardRun(name: "half") }')
    with pytest.raises(NotFound, match="no interrupted run"):
        interrupted.resume_run("half")
    assert interrupted.predict("gold", run="half").parsed == 5


def test_what_cannot_be_named_or_scored_is_refused_before_it_runs(interrupted, graphql):
    for arguments, message in {
        'name: " "': "blank",
        'name: "a", parser: "flow", gold: "gold"': "no flow graphs",
    }.items():
        query = f'mutation {{ startRun(dataset: "gold", {arguments}) {{ id }} }}'
        assert message in graphql(query, errors=True)[0]
    assert graphql("{ jobs { id } }") == {"jobs": []}


def test_a_run_has_one_job_at_a_time():
    jobs, release = Jobs(), threading.Event()
    first = jobs.start("run", lambda job: release.wait(), "request")
    try:
        assert jobs.start("run", lambda job: None, "request") is first
        with pytest.raises(ScenebaseError, match="is being made"):
            jobs.start("run", lambda job: None, "another")
    finally:
        release.set()
        jobs.close()

// Starting a run, watching the jobs that make runs, and resuming those that were interrupted.

import { ApiError, ask } from "../../core/api.js";
import { button, field, form, h, panel, put, select } from "../../core/dom.js";
import { number } from "../../core/format.js";
import { session } from "../../core/session.js";
import { fill, problem } from "../../core/states.js";

const START = `mutation ($name: String!, $dataset: String!, $parser: String!, $split: String,
  $gold: String) {
  job: startRun(name: $name, dataset: $dataset, parser: $parser, split: $split, gold: $gold) { id }
}`;
const RESUME = "mutation ($name: String!) { job: resumeRun(name: $name) { id } }";
const DISCARD = "mutation ($name: String!) { discardRun(name: $name) }";
const CANCEL = "mutation ($id: String!) { job: cancelJob(id: $id) { id } }";
const STATE =
  "{ jobs { id run state done total error } unfinishedRuns { name dataset split parser } }";
const JOBS_SHOWN = 5;
const POLL_MILLISECONDS = 500;
const RETRY_MILLISECONDS = 2000;

const isActive = ({ state }) => state === "queued" || state === "running";

/** `finished` is called when a job has made its run. */
export async function jobsPanel(params, finished, signal) {
  const { datasets, parsers } = await ask(`{
    parsers datasets(first: 1000) { nodes { name counts { splits { name } } } }
  }`);
  const [list, outcome, trouble] = [h("div.jobs", { role: "status" }), h("div"), h("div")];
  const writes = session.access === "write";
  const watched = new Set();
  let timer, busy;

  function watchIn(milliseconds) {
    clearTimeout(timer);
    timer = setTimeout(watch, milliseconds);
  }

  async function watch() {
    if (signal.aborted) return;
    const state = await ask(STATE).catch((error) => put(trouble, problem(error)));
    if (!state) return watchIn(RETRY_MILLISECONDS);
    const { jobs, unfinishedRuns } = state;
    if (jobs.filter((job) => job.state === "done" && watched.delete(job.id)).length) finished();
    const active = jobs.filter(isActive);
    active.forEach(({ id }) => watched.add(id));
    const interrupted = unfinishedRuns.filter(
      ({ name }) => !active.some(({ run }) => run === name),
    );
    const recent = jobs.filter((job, at) => isActive(job) || at >= jobs.length - JOBS_SHOWN);
    put(trouble);
    put(list, interrupted.map(interruptedRow), recent.reverse().map(jobRow));
    if (active.length) watchIn(POLL_MILLISECONDS);
  }

  /** A click while an earlier one is still being answered does nothing. */
  async function send(mutation, variables, otherwise = problem) {
    if (busy) return;
    busy = true;
    await fill(outcome, () =>
      ask(mutation, variables).then(({ job }) => {
        if (job) watched.add(job.id);
        return watch();
      }, otherwise),
    );
    busy = false;
  }

  const jobRow = (job) =>
    h(
      "p",
      h("strong", job.run),
      isActive(job) &&
        h("progress", { max: job.total, value: job.total && job.done, "aria-label": job.run }),
      h(
        "span.muted",
        job.state,
        job.total > 0 && `, ${number(job.done)} of ${number(job.total)}`,
        job.error && `: ${job.error}`,
      ),
      isActive(job) && writes && button("Cancel", () => send(CANCEL, { id: job.id })),
    );

  const interruptedRow = ({ name, dataset, split, parser }) =>
    h(
      "p",
      h("strong", name),
      h("span.muted", `interrupted: ${parser} on ${dataset}`, split && ` (${split})`),
      writes && [
        button("Resume", () => send(RESUME, { name }), { "aria-label": `Resume ${name}` }),
        button(
          "Discard",
          () => confirm(`Discard what the run ${name} had made?`) && send(DISCARD, { name }),
          { "aria-label": `Discard ${name}` },
        ),
      ],
    );

  function start(values) {
    const run = { ...values, name: values.name.trim() };
    if (!run.name) return put(outcome, problem(new ApiError("Give the run a name.")));
    const refused = (error) => [
      problem(error),
      error.message.includes("could not be scored") &&
        button("Start it without scoring", () => send(START, run)),
    ];
    send(START, { ...run, gold: params.gold || run.dataset }, refused);
  }

  await watch();
  const hindrance = !writes
    ? "Starting a run needs the write token."
    : !datasets.nodes.length && "There is no dataset to parse.";
  return panel(
    "Start a run",
    null,
    hindrance ? h("p.muted", hindrance) : startForm(datasets.nodes, parsers, params, start),
    outcome,
    trouble,
    list,
  );
}

function startForm(datasets, parsers, params, start) {
  const split = h("div");
  const offerSplits = (chosen) => {
    const splits = datasets
      .find(({ name }) => name === chosen)
      .counts.splits.map(({ name }) => name);
    const choice = select([["", "All"], ...splits], { name: "split", value: params.split });
    put(split, field("Of the split", choice));
  };
  offerSplits(datasets[0].name);
  // The second click of a double click may come after a short job has ended.
  const onclick = (event) => event.detail > 1 && event.preventDefault();
  return form(
    "form.row",
    start,
    field(
      "Name",
      h("input", { name: "name", required: true, maxlength: 100, autocomplete: "off" }),
    ),
    field(
      "Dataset",
      select(
        datasets.map(({ name }) => name),
        { name: "dataset", onchange: ({ target }) => offerSplits(target.value) },
      ),
    ),
    split,
    field("Parser", select(parsers, { name: "parser" })),
    h("button.primary", { onclick }, "Start"),
  );
}

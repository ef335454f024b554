// Starting a run, and watching the jobs that make runs.

import { ask } from "../../core/api.js";
import { button, field, form, h, panel, put, select } from "../../core/dom.js";
import { number } from "../../core/format.js";
import { session } from "../../core/session.js";
import { fill, problem } from "../../core/states.js";

const START = `mutation ($name: String!, $dataset: String!, $parser: String!, $split: String) {
  startRun(name: $name, dataset: $dataset, parser: $parser, split: $split) { id }
}`;
const JOBS_SHOWN = 5;
const POLL_MILLISECONDS = 500;

const isActive = ({ state }) => state === "queued" || state === "running";

/** `finished` is called when a job has made its run. */
export async function jobsPanel(finished, signal) {
  const { datasets, parsers } = await ask(`{
    parsers datasets(first: 1000) { nodes { name counts { texts splits { name } } } }
  }`);
  const [list, outcome] = [h("div.jobs", { role: "status" }), h("div")];
  const watched = new Set();
  let timer;

  async function watch() {
    const { jobs } = await ask("{ jobs { id run state done total error } }");
    if (signal.aborted) return;
    if (jobs.filter((job) => job.state === "done" && watched.delete(job.id)).length) finished();
    jobs.filter(isActive).forEach(({ id }) => watched.add(id));
    put(list, jobs.slice(-JOBS_SHOWN).reverse().map(jobRow));
    clearTimeout(timer);
    if (jobs.some(isActive)) {
      timer = setTimeout(
        () => watch().catch((error) => put(outcome, problem(error))),
        POLL_MILLISECONDS,
      );
    }
  }

  function jobRow(job) {
    const cancel = () =>
      fill(outcome, async () => {
        await ask("mutation ($id: String!) { cancelJob(id: $id) { id } }", { id: job.id });
      });
    return h(
      "p",
      h("strong", job.run),
      isActive(job) &&
        h("progress", { max: job.total, value: job.total && job.done, "aria-label": job.run }),
      h(
        "span.muted",
        job.state,
        job.total > 0 && `, ${number(job.done)} of ${number(job.total)} texts`,
        job.error && `: ${job.error}`,
      ),
      isActive(job) && session.access === "write" && button("Cancel", cancel),
    );
  }

  const start = (values) =>
    fill(outcome, async () => {
      watched.add((await ask(START, { ...values, name: values.name.trim() || " " })).startRun.id);
      await watch();
    });
  await watch();
  const parsable = datasets.nodes.filter(({ counts }) => counts.texts);
  const hindrance =
    session.access !== "write"
      ? "Starting a run needs the write token."
      : !parsable.length && "No dataset has texts to parse.";
  return panel(
    "Start a run",
    null,
    hindrance ? h("p.muted", hindrance) : startForm(parsable, parsers, start),
    outcome,
    list,
  );
}

function startForm(datasets, parsers, start) {
  const split = h("div");
  const offerSplits = (chosen) => {
    const splits = datasets
      .find(({ name }) => name === chosen)
      .counts.splits.map(({ name }) => name);
    put(split, field("Split", select([["", "All"], ...splits], { name: "split" })));
  };
  offerSplits(datasets[0].name);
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
    h("button.primary", "Start"),
  );
}

// All runs with their scores.

import { ask } from "../../core/api.js";
import { button, h, heading, panel, put } from "../../core/dom.js";
import { csvButton } from "../../core/files.js";
import { number, percent } from "../../core/format.js";
import { currentRoute, go, href, remember } from "../../core/route.js";
import { empty, fill, later } from "../../core/states.js";
import { signature, whisker } from "../../parts/charts.js";
import { numbers, table } from "../../parts/table.js";
import { jobsPanel } from "./jobs.js";
import { HEADLINE, range, scoreOf, settingsControls, settingsOf } from "./scores.js";

export function render(params, signal) {
  const runs = h("div");
  const refresh = () => fill(runs, () => runsPanel(params, signal));
  refresh();
  return [
    heading(
      "Evaluate",
      "Scores run from 0 to 100, with 95% bootstrap intervals.",
      later(() => settingsControls(params), "div.tools"),
    ),
    runs,
    later(() => jobsPanel(refresh, signal)),
  ];
}

async function runsPanel(params, signal) {
  const runs = (await ask("{ runs(first: 1000) { nodes { name dataset split parser } } }")).runs
    .nodes;
  if (!runs.length) {
    return h(
      "div.panel",
      empty(
        "There are no runs yet",
        "Start one below, or load predictions with `scenebase load FILE --dataset D --run R`.",
      ),
    );
  }
  const ticked = new Set();
  const compare = button(
    "Compare two",
    () => {
      const [baseline, run] = ticked;
      go(href("compare", { run, baseline, ...settingsOf(params) }));
    },
    { disabled: true, title: "Tick two runs, the baseline first" },
  );
  const tick = ({ name }) => {
    const onchange = () => {
      if (!ticked.delete(name)) ticked.add(name);
      compare.disabled = ticked.size !== 2;
    };
    return h("input", {
      type: "checkbox",
      checked: ticked.has(name),
      "aria-label": `Compare ${name}`,
      onchange,
    });
  };
  const holder = h("div");
  const draw = () =>
    put(
      holder,
      table(columns(runs, tick, params), runs, {
        order: currentRoute().params.order,
        onsort: (order) => remember({ order }),
      }),
    );
  draw();
  // A first score reads the whole run, so they come one by one and the table shows meanwhile.
  const scoring = later(async () => {
    for (const run of runs) {
      if (signal.aborted) return;
      await scoreOf(run.name, params, HEADLINE).then(
        (score) => (run.score = score),
        (error) => (run.error = error.message),
      );
      draw();
    }
  });
  return panel("Runs", [compare, csvButton("runs", () => runs.map(record))], holder, scoring);
}

function columns(runs, tick, params) {
  const intervals = runs.flatMap(({ score }) => score?.interval ?? []);
  const [from, to] = [
    Math.min(...intervals.map((i) => i.low)),
    Math.max(...intervals.map((i) => i.high)),
  ];
  const named = (run) => [
    h("a", { href: href("run", { name: run.name, ...settingsOf(params) }) }, run.name),
    run.score ? signature(run.score.signature) : h("small", run.error ?? "scoring…"),
  ];
  const interval = ({ score }) =>
    score && h("span.interval", whisker(score.f1, score.interval, from, to), range(score.interval));
  return [
    { name: "compare", cell: tick },
    { name: "run", value: (run) => run.name, cell: named },
    {
      name: "dataset",
      value: (run) => run.dataset,
      cell: (run) => [run.dataset, run.split && ` (${run.split})`],
    },
    { name: "parser", value: (run) => run.parser, cell: (run) => run.parser ?? "–" },
    numbers(
      "items",
      (run) => run.score?.itemCount,
      (count) => (count ? number(count) : "–"),
    ),
    numbers("precision", (run) => run.score?.precision, percent),
    numbers("recall", (run) => run.score?.recall, percent),
    numbers(
      "F1",
      (run) => run.score?.f1,
      (f1) => h("strong", percent(f1)),
    ),
    { name: "interval of F1", cell: interval },
  ];
}

function record({ name, dataset, split, parser, score }) {
  const { itemCount: items, precision, recall, f1, interval, signature } = score ?? {};
  return {
    run: name,
    dataset,
    split,
    parser,
    items,
    precision,
    recall,
    f1,
    low: interval?.low,
    high: interval?.high,
    signature,
  };
}

// All runs with their scores.

import { ask } from "../../core/api.js";
import { button, h, heading, panel, put } from "../../core/dom.js";
import { csvButton } from "../../core/files.js";
import { figureName, number, percent } from "../../core/format.js";
import { currentRoute, go, href, remember } from "../../core/route.js";
import { empty, fill, later } from "../../core/states.js";
import { signature, whisker } from "../../parts/charts.js";
import { numbers, sorted, table } from "../../parts/table.js";
import { jobsPanel } from "./jobs.js";
import { ABOUT, FIGURES, aboutColumns, missingBadge, range } from "./scores.js";
import { scoreOf, settingsControls, settingsOf } from "./scores.js";

const USUAL_FIGURES = ["precision", "recall", "f1"];
const SCORED_AT_ONCE = 2;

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
    later(() => jobsPanel(params, refresh, signal)),
  ];
}

async function runsPanel(params, signal) {
  const runs = (await ask("{ runs(first: 1000) { nodes { name dataset split parser } } }")).runs
    .nodes;
  if (!runs.length) return h("div.panel", empty("There are no runs yet", "Start one below."));
  const { compare, tick } = ticks(runs, params);
  const order = () => currentRoute().params.order;
  // Runs of different kinds share only the usual figures, unless one profile is chosen for all.
  const figures = () =>
    (params.profile && runs.find(({ score }) => score?.leading.length)?.score.leading) ||
    USUAL_FIGURES;
  const shown = () => columns(runs, figures(), tick, params);
  const holder = h("div.runs");
  const draw = () =>
    put(holder, table(shown(), runs, { order: order(), onsort: (order) => remember({ order }) }));
  draw();

  // A first score reads the whole run, so they come a few at a time and the table shows meanwhile.
  const waiting = runs.values();
  async function scoreWaiting() {
    for (const run of waiting) {
      if (signal.aborted) return;
      const onwait = (progress) => draw((run.status = progress));
      await scoreOf(run.name, params, `${ABOUT} ${FIGURES}`, { onwait }).then(
        (score) => (run.score = score),
        (error) => (run.status = error.message),
      );
      draw();
    }
  }
  const scored = Promise.all(Array.from({ length: SCORED_AT_ONCE }, scoreWaiting));
  const exported = async () => {
    await scored;
    return {
      name: ["runs", ...Object.values(settingsOf(params))],
      rows: sorted(shown(), runs, order()).map((run) => record(run, figures())),
    };
  };
  return panel(
    "Runs",
    [compare, csvButton(exported)],
    holder,
    later(() => scored),
  );
}

/** A box to tick for each run, and the button that compares two. */
function ticks(runs, params) {
  const asked = new URLSearchParams(params.ticked).getAll("run");
  const ticked = new Set(asked.filter((name) => runs.some((run) => run.name === name)));
  const compare = button(
    "Compare two",
    () => {
      const [baseline, run] = ticked;
      go(href("compare", { run, baseline, ...settingsOf(params) }));
    },
    { disabled: ticked.size !== 2, title: "Tick two runs, the baseline first" },
  );
  const tick = ({ name }) => {
    const onchange = () => {
      if (!ticked.delete(name)) ticked.add(name);
      compare.disabled = ticked.size !== 2;
      remember({ ticked: String(new URLSearchParams([...ticked].map((run) => ["run", run]))) });
    };
    const label = `Compare ${name}`;
    return h("input", {
      type: "checkbox",
      checked: ticked.has(name),
      "aria-label": label,
      onchange,
    });
  };
  return { compare, tick };
}

const figureOf = (run, name) => run.score?.figures.find((figure) => figure.name === name);
const mainOf = (figures) => (figures.includes("f1") ? "f1" : figures[0]);

function columns(runs, figures, tick, params) {
  const main = mainOf(figures);
  const intervals = runs.flatMap((run) => figureOf(run, main)?.interval ?? []);
  const [from, to] = [
    Math.min(...intervals.map((i) => i.low)),
    Math.max(...intervals.map((i) => i.high)),
  ];
  const named = (run) => [
    h("a", { href: href("run", { name: run.name, ...settingsOf(params) }) }, run.name),
    run.score
      ? [missingBadge(run.score), trainingBadge(run.score), signature(run.score.signature)]
      : h("small", run.status ?? "scoring…"),
  ];
  const interval = (run) => {
    const { value, interval } = figureOf(run, main) ?? {};
    return interval && h("span.interval", whisker(value, interval, from, to), range(interval));
  };
  const figure = (name) => ({
    ...numbers(
      figureName(name),
      (run) => figureOf(run, name)?.value,
      (value) => (name === main ? h("strong", percent(value)) : percent(value)),
    ),
    minor: name !== main,
  });
  const split = (run) => (run.score ?? run).split;
  const items = numbers(
    "items",
    (run) => run.score?.itemCount,
    (count) => (count ? number(count) : "–"),
  );
  return [
    { name: "compare", cell: tick },
    { name: "run", value: (run) => run.name, cell: named },
    {
      name: "dataset",
      minor: true,
      value: (run) => run.dataset,
      cell: (run) => [run.dataset, split(run) && ` (${split(run)})`],
    },
    { name: "parser", minor: true, value: (run) => run.parser, cell: (run) => run.parser ?? "–" },
    { ...items, minor: true },
    ...figures.map(figure),
    { name: `interval of ${figureName(main)}`, minor: true, cell: interval },
  ];
}

function trainingBadge({ notes }) {
  const title = notes.find((note) => note.includes("training data"));
  return title && h("span.badge.warning", { title }, "with training data");
}

function record(run, figures) {
  const { name, dataset, parser, score, status } = run;
  if (!score) return { run: name, dataset, parser, notes: status };
  return {
    run: name,
    dataset,
    parser,
    ...Object.fromEntries(figures.map((each) => [each, figureOf(run, each)?.value])),
    ...figureOf(run, mainOf(figures))?.interval,
    ...aboutColumns(score),
    notes: score.notes.join(" "),
  };
}

// Two runs on the same items: the paired test, and the difference for each label.

import { ask } from "../../core/api.js";
import { button, field, h, heading, panel, put, select } from "../../core/dom.js";
import { csvButton } from "../../core/files.js";
import { counted, figureName, number, percent, signed } from "../../core/format.js";
import { changed, go, href } from "../../core/route.js";
import { empty, fill, later } from "../../core/states.js";
import { signature, whisker } from "../../parts/charts.js";
import { numbers, table } from "../../parts/table.js";
import { dimensionsOf, readRows, rowChoices } from "./rows.js";
import { ABOUT, FIGURES, aboutColumns, nameParts, range } from "./scores.js";
import { scoreOf, settingsControls, settingsOf } from "./scores.js";

const SIGNIFICANCE = 0.05;
const COMPARE = `${ABOUT} ${FIGURES}
  compare(run: $baseline) { figure value baseline difference pValue interval { low high } }`;
const ROW = "label gold f1 baseline difference errors baselineErrors";
const ORDERS = {
  count: "Commonest first",
  f1: "Largest change in F1",
  errors: "Largest change in errors",
};

export async function render(params) {
  const runs = (await ask("{ runs(first: 1000) { nodes { name split } } }")).runs.nodes;
  const names = runs.map(({ name }) => name);
  const onchange = ({ target }) => go(changed({ [target.name]: target.value }));
  const choice = (label, name) =>
    field(label, select(["", ...names], { name, value: params[name], onchange }));
  // A run over a whole dataset meets a run over one split on that split.
  const own = runs.find(({ name, split }) => split && [params.run, params.baseline].includes(name));
  const settled = { ...params, split: params.split || own?.split };
  const status = h("p.muted", { role: "status" });
  return [
    heading(
      "Compare two runs",
      h("a", { href: href("evaluate", settingsOf(params)) }, "All runs"),
      choice("Run", "run"),
      choice("Baseline", "baseline"),
      await settingsControls(settled),
    ),
    status,
    params.run && params.baseline
      ? later(() => comparison(settled, status).finally(() => put(status)), "div.stack")
      : empty("Choose a run and a baseline"),
  ];
}

async function comparison(params, status) {
  const { run, baseline } = params;
  const onwait = (progress) => put(status, progress);
  const [other, { graphs }] = await Promise.all([
    scoreOf(baseline, params, ABOUT, { onwait }),
    ask("query ($run: String) { graphs(filter: {run: $run}, first: 1) { nodes { kind } } }", {
      run,
    }),
  ]);
  const asked = { declared: "$baseline: String!", variables: { baseline }, onwait };
  const score = await scoreOf(run, params, COMPARE, asked);
  const exported = (part, rows) => ({
    name: [run, "against", baseline, ...nameParts(score), ...part],
    rows: rows.map((row) => ({
      run,
      baseline_run: baseline,
      ...row,
      ...aboutColumns(score),
      baseline_missing: other.missing,
      baseline_signature: other.signature,
    })),
  });
  const link = (name) => h("a", { href: href("run", { name, ...settingsOf(params) }) }, name);
  const notes = (name, { notes }) => notes.map((note) => h("p.notice", `${name}: ${note}`));
  const rank = ({ figure }) => score.leading.indexOf(figure) + 1 || Infinity;
  const repeated = ({ figure }) => figure.startsWith(`${params.average ?? "macro"}_`);
  const tests = score.compare
    .filter((test) => !repeated(test))
    .sort((a, b) => rank(a) - rank(b) || 0);
  const record = ({ interval, pValue, ...row }) => ({ ...row, ...interval, p_value: pValue });
  return [
    panel(
      [link(run), " against ", link(baseline)],
      csvButton(() => exported([], tests.map(record))),
      notes(run, score),
      notes(baseline, other),
      table(testColumns(score), tests),
      h(
        "p.muted",
        `A paired bootstrap test over ${counted(score.itemCount, "item")}`,
        `${score.split ? ` of the split ${score.split}` : ""}, against ${score.gold}. `,
        signature(score.signature),
      ),
    ),
    labelsPanel(params, graphs.nodes[0]?.kind, exported),
  ];
}

const difference = numbers(
  "difference",
  (row) => row.difference,
  (value) => h("strong", signed(value)),
);

function testColumns({ compare, figures }) {
  const reach = Math.max(
    0.001,
    ...compare.flatMap(({ interval }) => [-interval.low, interval.high]),
  );
  const verdict = ({ figure, pValue, difference }) => {
    if (pValue >= SIGNIFICANCE) return "not told apart";
    const { lowerIsBetter } = figures.find(({ name }) => name === figure);
    return difference < 0 === lowerIsBetter ? "better" : "worse";
  };
  const interval = (row) =>
    h(
      "span.interval",
      whisker(row.difference, row.interval, -reach, reach),
      range(row.interval, signed),
    );
  const pText = (p) => (p < 0.001 ? "< 0.001" : p.toFixed(3));
  return [
    { name: "figure", cell: ({ figure }) => figureName(figure) },
    ...[
      numbers("run", (row) => row.value, percent),
      numbers("baseline", (row) => row.baseline, percent),
      difference,
      { name: "95% interval", minor: true, cell: interval },
      { ...numbers("p", (row) => row.pValue, pText), minor: true },
    ].map(unsortable),
    { name: `at p < ${SIGNIFICANCE}`, cell: verdict },
  ];
}

const unsortable = (column) => ({ ...column, value: null });

function labelsPanel(params, kind, exported) {
  const holder = h("div");
  const { view, tabs, order, more } = rowChoices(params, dimensionsOf(kind), ORDERS, draw);
  const rows = ({ by, sort }, most) => {
    const given = { run: params.baseline, by, order: sort };
    return readRows(params.run, params, "compareBreakdown", ROW, most, given);
  };

  function draw() {
    const { by, rows: most } = view;
    const examples = ({ label }) => {
      const pick = new URLSearchParams({ by, label });
      const address = href("run", { name: params.run, ...settingsOf(params), by, pick });
      return h("a", { href: address }, label);
    };
    const columns = [
      { name: by, cell: examples },
      { ...numbers("gold", (row) => row.gold, number), minor: true },
      numbers("run's F1", (row) => row.f1, percent),
      numbers("baseline's F1", (row) => row.baseline, percent),
      difference,
      { ...numbers("run's errors", (row) => row.errors, number), minor: true },
      { ...numbers("baseline's errors", (row) => row.baselineErrors, number), minor: true },
    ];
    fill(holder, async () => {
      const found = await rows(view, most + 1);
      if (!found.length) return empty("Neither run has anything of this kind");
      return [
        table(columns.map(unsortable), found.slice(0, most)),
        found.length > most && button("Show more", more, { class: "link" }),
      ];
    });
  }

  draw();
  const record = ({ baselineErrors, ...row }) => ({ ...row, baseline_errors: baselineErrors });
  const file = async ({ by, sort } = view) =>
    exported(["by", by, sort !== "count" && sort], (await rows(view, Infinity)).map(record));
  return panel("Where they differ", csvButton(file), h("div.choices", tabs, order), holder);
}

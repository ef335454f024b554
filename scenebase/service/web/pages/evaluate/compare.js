// Two runs on the same items, with the paired test.

import { ask } from "../../core/api.js";
import { field, h, heading, panel, select } from "../../core/dom.js";
import { csvButton } from "../../core/files.js";
import { counted, figureName, percent, signed } from "../../core/format.js";
import { changed, go, href } from "../../core/route.js";
import { empty, later } from "../../core/states.js";
import { signature, whisker } from "../../parts/charts.js";
import { numbers, table } from "../../parts/table.js";
import { range, scoreOf, settingsControls, settingsOf } from "./scores.js";

const SIGNIFICANCE = 0.05;
const COMPARE = `signature itemCount
  compare(run: $baseline) { figure value baseline difference pValue interval { low high } }`;

export async function render(params) {
  const names = (await ask("{ runs(first: 1000) { nodes { name } } }")).runs.nodes.map(
    ({ name }) => name,
  );
  const onchange = ({ target }) => go(changed({ [target.name]: target.value }));
  const choice = (label, name) =>
    field(label, select(["", ...names], { name, value: params[name], onchange }));
  return [
    heading(
      "Compare two runs",
      h("a", { href: href("evaluate") }, "All runs"),
      choice("Run", "run"),
      choice("Baseline", "baseline"),
      await settingsControls(params),
    ),
    params.run && params.baseline
      ? later(() => comparison(params))
      : empty("Choose a run and a baseline"),
  ];
}

async function comparison(params) {
  const { run, baseline } = params;
  const score = await scoreOf(run, params, COMPARE, "$baseline: String!", { baseline });
  const reach = Math.max(
    0.001,
    ...score.compare.flatMap(({ interval }) => [-interval.low, interval.high]),
  );
  const verdict = ({ pValue, difference }) =>
    pValue >= SIGNIFICANCE ? "not told apart" : difference > 0 ? "better" : "worse";
  const pText = (p) => (p < 0.001 ? "< 0.001" : p.toFixed(3));
  const columns = [
    { name: "figure", cell: ({ figure }) => figureName(figure) },
    numbers("run", (row) => row.value, percent),
    numbers("baseline", (row) => row.baseline, percent),
    numbers(
      "difference",
      (row) => row.difference,
      (difference) => h("strong", signed(difference)),
    ),
    {
      name: "95% interval",
      cell: (row) =>
        h(
          "span.interval",
          whisker(row.difference, row.interval, -reach, reach),
          range(row.interval, signed),
        ),
    },
    numbers("p", (row) => row.pValue, pText),
    { name: `at p < ${SIGNIFICANCE}`, cell: verdict },
  ];
  const link = (name) => h("a", { href: href("run", { name, ...settingsOf(params) }) }, name);
  const record = ({ interval, ...row }) => ({ run, baseline_run: baseline, ...row, ...interval });
  return panel(
    [link(run), " against ", link(baseline)],
    csvButton(`${run}-against-${baseline}`, () => score.compare.map(record)),
    table(columns, score.compare),
    h(
      "p.muted",
      `A paired bootstrap test over ${counted(score.itemCount, "item")}. `,
      signature(score.signature),
    ),
  );
}

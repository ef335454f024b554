// What a flow graph says of its recipe: the plan of its steps, and its ingredient lines.

import { ask } from "../../core/api.js";
import { h, panel } from "../../core/dom.js";
import { table } from "../../parts/table.js";
import { tuple } from "../../parts/tuples.js";

const RECIPE = `query ($key: String!, $parse: Boolean!) {
  recipe(key: $key, parse: $parse) {
    totalTime
    steps { number needs lines start duration longest }
    ingredients { number amount most unit food preparation alternatives optional steps index }
    containers { tool { index label } fillings { step ingredients { index label } } }
  }
}`;

/** `key` is a stored flow graph's or, to `parse` it now, a document's. */
export async function recipePanels(key, parse = false) {
  const { recipe } = await ask(RECIPE, { key, parse });
  const lines = recipe.ingredients.filter(({ food }) => food);
  const total = recipe.totalTime > 0 && h("span.muted", `at least ${time(recipe.totalTime)}`);
  const rows = recipe.steps.map((step) => stepRow(step, recipe));
  return [
    rows.length > 0 && panel("Plan", total, h("ol.plan", rows)),
    lines.length > 0 && panel("Ingredients", null, table(COLUMNS, lines)),
  ];
}

function stepRow(step, { totalTime, ingredients, containers }) {
  const times = new Set([step.duration, step.longest].filter(Boolean).map(time));
  const facts = [
    step.needs.length > 0 ? `after ${step.needs.join(", ")}` : "needs no other step",
    [...times].join(" to "),
  ];
  const taken = step.lines.map((number) => ingredients[number - 1]);
  const changed = containers.flatMap(({ tool, fillings }) =>
    fillings
      .filter((each) => each.step === step.number && each.ingredients.length > 0)
      .map((each) => [tool, each.ingredients]),
  );
  const share = (seconds) => `${(100 * seconds) / totalTime}%`;
  const bar = { marginLeft: share(step.start), width: share(step.duration) };
  return h(
    "li",
    h("span.gutter", String(step.number)),
    h("p.muted", facts.filter(Boolean).join(" · ")),
    h("div.timeline", { "aria-hidden": "true" }, step.duration > 0 && h("i", { style: bar })),
    h(
      "dl.judged",
      taken.length > 0 && [
        h("dt", "takes"),
        h("dd.chips", taken.map(({ food, index }) => chip({ label: food, index }))),
      ],
      changed.map(([tool, held]) => [
        h("dt", { "data-node": tool.index }, tool.label),
        h("dd.chips", held.map(chip)),
      ]),
    ),
  );
}

const COLUMNS = [
  {
    name: "Amount",
    cell: ({ amount, most, unit }) =>
      [[amount, most].filter(Boolean).join("–"), (most ?? amount) > 1 ? plural(unit) : unit]
        .filter(Boolean)
        .join(" "),
  },
  {
    name: "Food",
    cell: ({ food, index, alternatives, optional }) => [
      chip({ label: food, index }),
      alternatives.map((other) => ` or ${other}`),
      optional && h("span.muted", " (optional)"),
    ],
  },
  { name: "Preparation", cell: ({ preparation }) => preparation ?? "" },
  { name: "Steps", cell: ({ steps }) => steps.join(", ") || h("span.muted", "none") },
];

const plural = (unit) => unit?.replace(/(?<=ch|sh|ss|x)$/, "e").replace(/f$/, "ve").concat("s");
const chip = ({ label, index }) => tuple([label], null, { "data-node": index });

function time(seconds) {
  const parts = { h: seconds / 3600, min: (seconds / 60) % 60, s: seconds % 60 };
  return Object.entries(parts)
    .filter(([, count]) => count >= 1)
    .map(([unit, count]) => `${Math.floor(count)} ${unit}`)
    .join(" ");
}

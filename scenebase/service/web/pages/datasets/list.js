// All datasets, with what each holds.

import { ask } from "../../core/api.js";
import { h, heading } from "../../core/dom.js";
import { number } from "../../core/format.js";
import { href, remember } from "../../core/route.js";
import { empty } from "../../core/states.js";
import { stats } from "../../parts/charts.js";
import { numbers, table } from "../../parts/table.js";

const HELD = ["texts", "graphs", "nodes", "edges"];

export async function render(params) {
  const { info, datasets } = await ask(`{
    info { documents ${HELD} }
    datasets(first: 1000) { nodes { name counts { ${HELD} splits { name count } } } }
  }`);
  const columns = [
    {
      name: "dataset",
      value: ({ name }) => name,
      cell: ({ name }) => h("a", { href: href("dataset", { name }) }, name),
    },
    ...HELD.map((name, at) => ({
      ...numbers(name, ({ counts }) => counts[name], number),
      minor: at > 1,
    })),
    {
      name: "splits",
      cell: ({ counts }) => counts.splits.map(({ name }) => name).join(", ") || "–",
    },
  ];
  return [
    heading("Datasets", "The totals take in the graphs of runs."),
    h("div.panel", stats(Object.entries(info).map(([name, count]) => [name, number(count)]))),
    h(
      "div.panel",
      datasets.nodes.length
        ? table(columns, datasets.nodes, {
            order: params.order,
            onsort: (order) => remember({ order }),
          })
        : empty("There are no datasets", "Whoever runs this server can load one."),
    ),
  ];
}

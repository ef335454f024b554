// Narrowing a search to a dataset, run, split, kind or field.

import { ask } from "../../core/api.js";
import { field, h, select } from "../../core/dom.js";

/** The parameters of the address that narrow a search, and outlast a change of query. */
export const narrowing = ({ dataset, run, split, kind, where, parsed }) => ({
  dataset,
  run,
  split,
  kind,
  where,
  parsed,
});

/** The address has a line for each condition on a field, since a value may hold anything else. */
export const conditionsOf = ({ where }) => where?.split("\n").filter(Boolean) ?? [];

export function filterOf(params) {
  const { dataset, run, split, kind, where } = params;
  return { dataset, run, split, kind, where: where && conditionsOf(params) };
}

export const searchFilterOf = (params) => ({ ...filterOf(params), parsed: params.parsed !== "no" });

export const withCondition = (params, condition) => ({
  where: [...new Set([...conditionsOf(params), condition])].join("\n"),
});

/** `narrow` takes changes of the address. */
export async function filters(params, narrow) {
  const { datasets, runs } = await ask(`{
    datasets(first: 1000) { nodes { name counts { splits { name } } } }
    runs(first: 1000) { nodes { name dataset } }
  }`);
  const names = (list) => list.map(({ name }) => name);
  const chosen = (dataset) => !params.dataset || !dataset || dataset === params.dataset;
  const within = datasets.nodes.filter(({ name }) => chosen(name));
  const splits = [...new Set(within.flatMap(({ counts }) => names(counts.splits)))];
  const onchange = ({ target: { name, value } }) => {
    const own = runs.nodes.some((run) => run.name === params.run && run.dataset === value);
    const cleared = name === "dataset" && value ? { split: null, run: own ? params.run : null } : {};
    narrow({ [name]: value, ...cleared });
  };
  const choice = (label, name, options, any = "All") => {
    const value = params[name];
    const listed = options.some((option) => [option].flat()[0] === value);
    const all = [["", any], ...options, ...(value && !listed ? [[value, `${value} (?)`]] : [])];
    return all.length > 1 && field(label, select(all, { name, value, onchange }));
  };
  const condition = h("input", {
    placeholder: "name=value",
    title: "Also name=low..high, name>=low and name<=high. Repeat a name for alternatives.",
    onchange: ({ target }) => target.value.trim() && narrow(withCondition(params, target.value.trim())),
  });
  return [
    choice("Dataset", "dataset", names(datasets.nodes)),
    choice("Split", "split", splits),
    choice("Run", "run", names(runs.nodes.filter(({ dataset }) => chosen(dataset))), "None"),
    choice("Kind", "kind", [
      ["image", "Images"],
      ["recipe", "Recipes"],
    ]),
    field("Field", condition),
    inForce(params, narrow),
  ];
}

function inForce(params, narrow) {
  const conditions = conditionsOf(params);
  const chip = (label, changes) =>
    h(
      "button.condition",
      { type: "button", "aria-label": `Remove ${label}`, onclick: () => narrow(changes) },
      label,
    );
  return [
    conditions.map((each) =>
      chip(each, { where: conditions.filter((other) => other !== each).join("\n") }),
    ),
    params.sort &&
      chip(`by ${params.sort} ${params.descending ? "↓" : "↑"}`, { sort: null, descending: null }),
    params.parsed === "no" && chip("stored graphs only", { parsed: null }),
  ];
}

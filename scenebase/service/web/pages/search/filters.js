// Narrowing a search to a dataset, run, split, kind or field.

import { ApiError, ask } from "../../core/api.js";
import { field, h, select } from "../../core/dom.js";
import { changed, go } from "../../core/route.js";

export function filterOf({ dataset, run, split, kind, where }) {
  const fields = where
    ?.split(";")
    .filter((each) => each.trim())
    .map(fieldValue);
  return { dataset, run, split, kind, fields };
}

function fieldValue(condition) {
  const [name, ...value] = condition.split("=");
  if (!value.length)
    throw new ApiError("Write a field as `name=value`, and put `;` between several.");
  return { name: name.trim(), value: value.join("=").trim() };
}

export async function filters(params) {
  const { datasets, runs } = await ask(`{
    datasets(first: 1000) { nodes { name counts { splits { name } } } }
    runs(first: 1000) { nodes { name } }
  }`);
  const names = (list) => list.map(({ name }) => name);
  const within = datasets.nodes.filter(({ name }) => !params.dataset || name === params.dataset);
  const splits = [...new Set(within.flatMap(({ counts }) => names(counts.splits)))];
  const narrow = ({ target }) => {
    const cleared = target.name === "dataset" ? { split: null } : {};
    go(changed({ [target.name]: target.value, after: null, ...cleared }));
  };
  const choice = (label, name, options, any = "All") =>
    (options.length > 0 || params[name]) &&
    field(label, select([["", any], ...options], { name, value: params[name], onchange: narrow }));
  const where = {
    name: "where",
    value: params.where ?? "",
    placeholder: "name=value",
    onchange: narrow,
  };
  return [
    choice("Dataset", "dataset", names(datasets.nodes)),
    choice("Split", "split", splits),
    choice("Run", "run", names(runs.nodes), "None"),
    choice("Kind", "kind", [
      ["image", "Images"],
      ["recipe", "Recipes"],
    ]),
    field("Field", h("input", where)),
  ];
}

// The documents' fields, with their commonest values, ranges and order.

import { ask } from "../../core/api.js";
import { button, form, h } from "../../core/dom.js";
import { number } from "../../core/format.js";
import { fill } from "../../core/states.js";
import { conditionsOf, filterOf, withCondition } from "./filters.js";

const QUERY = `query ($filter: Filter) {
  fields(filter: $filter, first: 8) { name kind low high values { value count } }
}`;

let wasOpen = false;

/** Listing them reads every document, so it waits until the panel is opened. */
export function fieldPanel(params, narrow) {
  const list = h("div.field-list");
  const ontoggle = ({ target }) => {
    wasOpen = target.open;
    if (wasOpen && !list.hasChildNodes()) fill(list, () => listed(params, narrow));
  };
  return h("details.help", { open: wasOpen, ontoggle }, h("summary", "Fields"), list);
}

async function listed(params, narrow) {
  const { fields } = await ask(QUERY, { filter: { ...filterOf(params), where: null } }).catch(
    (error) => {
      // The results already say that the dataset, run or split is unknown.
      if (error.code !== "NOT_FOUND") throw error;
      return { fields: [] };
    },
  );
  if (!fields.length) return h("p.muted", "These documents have no fields.");
  return fields.map((each) =>
    h(
      "section",
      { "aria-label": each.name },
      h("header", h("h2.code", each.name), sorting(each.name, params, narrow)),
      each.kind !== "text" && range(each, params, narrow),
      values(each, params, narrow),
    ),
  );
}

function sorting(sort, params, narrow) {
  // A pattern's matches come in the order of their documents' keys.
  if (params.mode === "pattern" && params.q) return null;
  const by = (label, title, descending) =>
    button(label, () => narrow({ sort, descending }), { class: "link", "aria-label": title, title });
  return [by("↑", `Sort by ${sort}`, null), by("↓", `Sort by ${sort}, descending`, "yes")];
}

function range({ name, low, high }, params, narrow) {
  const end = (label, placeholder) =>
    h("input", { name: label, placeholder, "aria-label": `${name} ${label}` });
  const apply = ({ from, to }) =>
    (from + to).trim() && narrow(withCondition(params, `${name}=${from.trim()}..${to.trim()}`));
  return form("form", apply, end("from", low), end("to", high), h("button", "Apply"));
}

function values({ name, values }, params, narrow) {
  const conditions = conditionsOf(params);
  const option = ({ value, count }) => {
    const condition = `${name}=${value}`;
    const checked = conditions.includes(condition);
    const others = { where: conditions.filter((each) => each !== condition).join("\n") };
    const onchange = () => narrow(checked ? others : withCondition(params, condition));
    return h(
      "label",
      h("input", { type: "checkbox", checked, onchange }),
      h("span", { title: value }, value),
      h("span.numeric.muted", number(count)),
    );
  };
  return values.filter(({ value }) => !value.includes("\n")).map(option);
}

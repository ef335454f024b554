// What the breakdowns of a run and of a comparison share: their choices, and reading their rows.

import { field, select, tabs } from "../../core/dom.js";
import { remember } from "../../core/route.js";
import { PAGE_INFO } from "../../parts/pager.js";
import { scoreOf } from "./scores.js";

export const ROWS_SHOWN = 25;

const BINS = { frequency: "Frequency", length: "Length" };
const DIMENSIONS = {
  scene: { predicate: "Predicate", object: "Object", attribute: "Attribute", synset: "Synset" },
  syntax: { preposition: "Preposition" },
  flow: { predicate: "Arc", attribute: "Tag" },
};

export const dimensionsOf = (kind) => ({ ...(DIMENSIONS[kind] ?? DIMENSIONS.scene), ...BINS });

/** The `view` that the address names, controls that change it, and `more`. Each calls `draw`. */
export function rowChoices(params, dimensions, orders, draw) {
  const among = (choices, name) => (Object.hasOwn(choices, name) ? name : Object.keys(choices)[0]);
  const view = {
    by: among(dimensions, params.by),
    sort: among(orders, params.sort),
    rows: Math.max(Number.parseInt(params.rows) || 0, ROWS_SHOWN),
  };
  const change = (changes) => {
    remember(changes);
    Object.assign(view, changes);
    draw();
  };
  const onchange = ({ target }) => change({ sort: target.value, rows: ROWS_SHOWN });
  return {
    view,
    tabs: tabs("Chart by", Object.entries(dimensions), view.by, (by) =>
      change({ by, rows: ROWS_SHOWN }),
    ),
    order: field("Order", select(Object.entries(orders), { value: view.sort, onchange })),
    more: () => change({ rows: 4 * view.rows }),
  };
}

/** Up to `most` rows of a score's field `list`. `given` has its other arguments, all strings. */
export async function readRows(run, params, list, fields, most, given = {}) {
  const names = Object.keys(given);
  const declared = `$first: Int! $after: String ${names.map((name) => `$${name}Is: String!`)}`;
  const call = `${list}(first: $first, after: $after, ${names.map((name) => `${name}: $${name}Is`)})`;
  const variables = Object.fromEntries(names.map((name) => [`${name}Is`, given[name]]));
  const found = [];
  for (let page = { hasNextPage: true }; page.hasNextPage && found.length < most;) {
    const { rows } = await scoreOf(
      run,
      params,
      `rows: ${call} { nodes { ${fields} } ${PAGE_INFO} }`,
      {
        declared,
        variables: { ...variables, first: Math.min(most, 1000), after: page.endCursor },
      },
    );
    found.push(...rows.nodes);
    page = rows.pageInfo;
  }
  return found;
}

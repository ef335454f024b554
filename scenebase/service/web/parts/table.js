// A table whose columns sort.

import { button, h, put } from "../core/dom.js";

/**
 * A column has a `name` and a `cell(row)`, and sorts if it has a `value(row)`; `numeric` ones stand
 * to the right, and `minor` ones are left out on a phone.
 * `order` is a column's name, after a minus to descend, and `onsort` hears of it.
 */
export function table(columns, rows, { order = "", onsort } = {}) {
  const element = h("table");
  const draw = () => {
    const descending = order.startsWith("-");
    const by = sortedBy(columns, order);
    const head = (column, at) => {
      const sort = () => {
        order = (column === by ? !descending : column.numeric) ? `-${column.name}` : column.name;
        onsort?.(order);
        draw();
        element.rows[0].cells[at].firstChild.focus();
      };
      const direction = column === by && (descending ? "descending" : "ascending");
      const attributes = {
        scope: "col",
        class: classOf(column),
        "aria-sort": direction,
      };
      return h("th", attributes, column.value ? button(column.name, sort) : column.name);
    };
    const cells = (row) => columns.map((c) => h("td", { class: classOf(c) }, c.cell(row)));
    put(
      element,
      h("thead", h("tr", columns.map(head))),
      h(
        "tbody",
        sorted(columns, rows, order).map((row) => h("tr", cells(row))),
      ),
    );
  };
  draw();
  return h("div.scrolls", element);
}

/** The rows as the table shows them. */
export function sorted(columns, rows, order = "") {
  const by = sortedBy(columns, order);
  return by ? rows.toSorted(comparing(by.value, order.startsWith("-") ? -1 : 1)) : rows;
}

const sortedBy = (columns, order) =>
  columns.find(({ name, value }) => value && name === order.replace(/^-/, ""));

const classOf = ({ numeric, minor }) =>
  [numeric && "numeric", minor && "minor"].filter(Boolean).join(" ") || null;

/** A sortable column of numbers. */
export function numbers(name, value, format) {
  return { name, value, numeric: true, cell: (row) => format(value(row)) };
}

/** Rows that lack the value come last in either direction. */
function comparing(value, sign) {
  return (first, second) => {
    const [a, b] = [value(first) ?? null, value(second) ?? null];
    if (a === null || b === null) return (a === null) - (b === null);
    return sign * (typeof a === "string" ? a.localeCompare(b) : a - b);
  };
}

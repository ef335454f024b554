// Saving files.

import { button, h } from "./dom.js";
import { fill } from "./states.js";

export function save(name, type, content) {
  const href = URL.createObjectURL(new Blob([content], { type }));
  h("a", { href, download: name.replace(/[^\p{L}\p{N}.-]+/gu, "-") }).click();
  setTimeout(URL.revokeObjectURL, 10_000, href);
}

// The rule of `support/spreadsheets.py`, which a test holds this to.
const LEAD_IN = /(^|[;\t\r\n])([\s"']*)([=+@＝＋－＠-]?)/g;
const NUMBER = /^[+-]?\d+(\.\d+)?([eE][+-]?\d+)?$/;

/** The text with an apostrophe wherever a spreadsheet could see a formula start. */
export function guarded(text) {
  const guard = (whole, start, blanks, sign) =>
    sign ? `${start}'${blanks.replace(/[\t\r\n]/g, "$&'")}${sign}` : whole;
  return NUMBER.test(text) ? text : text.replace(LEAD_IN, guard);
}

function cell(value) {
  if (typeof value === "number") return String(value);
  return `"${guarded(String(value ?? "")).replaceAll('"', '""')}"`;
}

/** `table()` gives the parts of the file's `name`, and `rows`, whose keys become the header. */
export function csvButton(table) {
  const outcome = h("span");
  const onclick = async () => {
    control.disabled = true;
    await fill(outcome, async () => {
      const { name, rows } = await table();
      const header = [...new Set(rows.flatMap(Object.keys))];
      const lines = [header, ...rows.map((row) => header.map((key) => row[key]))];
      const content = lines.map((line) => `${line.map(cell).join(",")}\r\n`).join("");
      save(`${name.filter(Boolean).join("-")}.csv`, "text/csv", `\ufeff${content}`);
    });
    control.disabled = false;
  };
  const control = button("Export CSV", onclick);
  return [outcome, control];
}

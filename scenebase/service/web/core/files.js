// Saving files.

import { button, h } from "./dom.js";

export function save(name, type, content) {
  const href = URL.createObjectURL(new Blob([content], { type }));
  h("a", { href, download: name.replace(/[^\p{L}\p{N}.-]+/gu, "-") }).click();
  setTimeout(URL.revokeObjectURL, 10_000, href);
}

// A spreadsheet would run text that starts with one of these signs. Some split rows at
// semicolons or tabs whatever the quotes say, so what follows those counts as a start too.
const FORMULA = /(^|[;\t\r\n])(?=[\s"]*[=+\-@＝＋－＠])/g;

function cell(value) {
  if (typeof value === "number") return String(value);
  return `"${String(value ?? "")
    .replace(FORMULA, "$1'")
    .replaceAll('"', '""')}"`;
}

/** `rows()` gives objects with the same keys, which become the header. */
export function csvButton(name, rows) {
  return button("Export CSV", async () => {
    const records = await rows();
    const table = [Object.keys(records[0] ?? {}), ...records.map(Object.values)];
    const lines = table.map((row) => `${row.map(cell).join(",")}\r\n`);
    save(`${name}.csv`, "text/csv", `\ufeff${lines.join("")}`);
  });
}

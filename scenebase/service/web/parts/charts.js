// Bars, intervals and headline figures. Each has its number written beside it.

import { h } from "../core/dom.js";
import { number } from "../core/format.js";

/** A row has a `label`, a `share` of the full length, `figures`, and an `href` or an `onclick`. */
export function bars(rows) {
  const bar = ({ label, share, figures, current, ...action }) =>
    h(
      action.href ? "a.bar" : action.onclick ? "button.bar" : "div.bar",
      { ...action, "aria-current": current && "true" },
      h("span.label", label),
      h("span.track", h("span", { style: { width: `${100 * share}%` } })),
      figures.map((figure) => h("span.numeric", figure)),
    );
  return h("div.bars", rows.map(bar));
}

/** Rows have a `count` in place of a share and figures. */
export function countBars(rows) {
  const most = Math.max(1, ...rows.map((row) => row.count));
  return bars(
    rows.map(({ count, ...row }) => ({ ...row, share: count / most, figures: [number(count)] })),
  );
}

/** A value and its interval on a scale `from` one number `to` another. */
export function whisker(value, { low, high }, from, to) {
  const at = (each) => (100 * (each - from)) / (to - from || 1);
  return h(
    "span.whisker",
    { "aria-hidden": "true" },
    from < 0 && h("span.zero", { style: { left: `${at(0)}%` } }),
    h("span.range", { style: { left: `${at(low)}%`, right: `${100 - at(high)}%` } }),
    h("span.point", { style: { left: `${at(value)}%` } }),
  );
}

/** Each is a name, a value and perhaps a remark. */
export function stats(entries) {
  const stat = ([name, value, remark]) =>
    h("div", h("dt", name), h("dd", value, remark && h("small", remark)));
  return h("dl.stats", entries.filter(Boolean).map(stat));
}

/** A score's signature, which may break after each of its parts. */
export function signature(text) {
  return h(
    "span.signature",
    text.split(/(?<=\|)/).map((part) => [part, h("wbr")]),
  );
}

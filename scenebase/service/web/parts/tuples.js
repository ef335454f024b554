// Tuples as chips. Their sign and their outline tell them apart without colour.

import { h } from "../core/dom.js";

/** `look` is matched, missed or invented. */
export function tuple(parts, look, attributes = {}) {
  const [first, second, third] = parts;
  const words =
    parts.length === 3
      ? [first, " ", h("i", second), " ", third]
      : [second && [h("i", second), " "], first];
  return h(
    look ? `span.tuple.${look}` : "span.tuple",
    attributes,
    look && h("span.unseen", `${look}: `),
    words,
  );
}

export function judgedTuples(item) {
  const row = (look) =>
    item[look].length > 0 && [
      h("dt", `${look} `, h("span.muted", String(item[look].length))),
      h(
        "dd.chips",
        item[look].map((parts) => tuple(parts, look)),
      ),
    ];
  return h("dl.judged", ["missed", "invented", "matched"].map(row));
}

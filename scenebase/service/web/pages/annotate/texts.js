// The words that a draft is made on, which a load may change at any time.

import { textsUsed } from "../../parts/texts.js";

const contents = (texts) => new Map(texts.map((text) => [text.ref, text.content]));

/** Whether words that a step's graph describes or points at have since been changed or deleted. */
export function isEarlier({ graph, branch }, own, present) {
  const [then, now] = [contents(branch.texts), contents(present)];
  return textsUsed(graph, own).some((ref) => then.has(ref) && then.get(ref) !== now.get(ref));
}

/** A graph of earlier texts as one of the present ones. Words that are gone lose their spans. */
export function carriedOver(graph, own, earlier, present) {
  const [then, now] = [contents(earlier), contents(present)];
  const carried = (span) => {
    const ref = span.text ?? own;
    if (!then.has(ref) || then.get(ref) === now.get(ref)) return [span];
    const start = newStart([...then.get(ref)], [...(now.get(ref) ?? "")], span);
    return start === undefined ? [] : [{ ...span, start, end: start + span.end - span.start }];
  };
  const copy = structuredClone(graph);
  for (const part of [...copy.nodes, ...copy.edges]) {
    part.spans = part.spans.flatMap(carried);
    for (const attribute of part.attributes ?? []) attribute.span &&= carried(attribute.span)[0];
  }
  return copy;
}

/** Of the places that have the span's words whole, the one with most of the same text around it. */
function newStart(before, after, { start, end }) {
  const inWord = (letter) => /[\p{Script=Latin}\p{Script=Cyrillic}\p{N}]/u.test(letter ?? "");
  const same = (from, to, step) => {
    let count = 0;
    while (before[from + count * step] && before[from + count * step] === after[to + count * step])
      count++;
    return count;
  };
  const [best] = [...after.keys()]
    .filter((at) => same(start, at, 1) >= end - start)
    .filter((at) => inWord(after[at - 1]) <= inWord(before[start - 1]))
    .filter((at) => inWord(after[at + end - start]) <= inWord(before[end]))
    .map((at) => ({ at, alike: same(start, at, 1) + same(start - 1, at - 1, -1) }))
    .sort((a, b) => b.alike - a.alike);
  return best?.at;
}

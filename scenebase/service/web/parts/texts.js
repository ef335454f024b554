// A document's texts as they are listed.

import { h } from "../core/dom.js";

/** The refs of the texts that a graph points into; `own` is that of the one it describes. */
export const textsUsed = (graph, own) =>
  own ? [own] : graph.nodes.flatMap(({ spans }) => spans.map(({ text }) => text));

export const wording = ({ kind, step, language, content }) =>
  JSON.stringify([kind, step, language, content]);

/** Words that several datasets hold are listed once, by preference as the `used` refs name them. */
export function distinctTexts(texts, used) {
  const preferred = new Set(texts.filter(({ ref }) => used.includes(ref)).map((t) => t.dataset));
  const twins = Map.groupBy(texts, wording);
  return texts.filter((text) => {
    const same = twins.get(wording(text));
    const { dataset } = same.find((each) => preferred.has(each.dataset)) ?? same[0];
    return text.dataset === dataset || used.includes(text.ref);
  });
}

/** Whether they need more room than there is under a photo. */
export const isLong = (texts) =>
  texts.reduce((lines, { content }) => lines + 2 + content.length / 70, 0) > 10;

export function textRow(text, ...content) {
  const step = text.kind === "step" && text.step;
  return h(
    `li.${text.kind}${text.original ? ".translation" : ""}`,
    h("span.gutter", step ? String(step) : text.original && text.language),
    h("div", content),
  );
}

// The pictures and texts that are being annotated.

import { h, put } from "../../core/dom.js";
import { textRow } from "../../parts/sources.js";
import { marked, spansIn } from "../../parts/words.js";

/** `own` is the ref of the text that the graph describes, or null. */
export function materialOf(texts, canvases, draft, own) {
  const textOf = ({ picture }) =>
    texts.find(({ kind, step }) => kind === "step" && step && step === picture.step);
  const elements = (text) =>
    canvases.filter((canvas) => textOf(canvas) === text).map(({ element }) => element);
  const row = (text) => {
    const words = h("p", { "data-ref": text.ref, lang: text.language });
    const mark = () => put(words, marked(text.content, spansIn(draft.graph, text.ref, own)));
    draft.addEventListener("edit", mark);
    mark();
    return textRow(text, words, elements(text));
  };
  return [
    elements().length > 0 && h("figure.panel.pictures", elements()),
    texts.length > 0 && h("ol.panel.texts", texts.map(row)),
  ];
}

export function stepOfNode(document, draft) {
  const ref = draft.graph.nodes[draft.node]?.spans[0]?.text;
  return document.texts.find((text) => text.ref === ref)?.step;
}

/** The words that are selected in one text, and their span. */
export function selectedWords(own) {
  const selection = getSelection();
  if (!selection.rangeCount) return null;
  const range = selection.getRangeAt(0);
  const [paragraph, last] = [range.startContainer, range.endContainer].map((end) =>
    end.parentElement?.closest("[data-ref]"),
  );
  const name = range.toString().trim();
  if (!name || !paragraph || paragraph !== last) return null;
  const before = new Range();
  before.setStart(paragraph, 0);
  before.setEnd(range.startContainer, range.startOffset);
  const start = [...before.toString()].length + range.toString().indexOf(name);
  const { ref } = paragraph.dataset;
  selection.removeAllRanges();
  return { name, span: { start, end: start + [...name].length, text: ref === own ? null : ref } };
}

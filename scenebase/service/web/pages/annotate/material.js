// The pictures and texts that are being annotated.

import { h, put } from "../../core/dom.js";
import { picturesFor } from "../../parts/photo.js";
import { distinctTexts, isLong, textRow, textsUsed } from "../../parts/texts.js";
import { marked, spansIn } from "../../parts/words.js";
import { Canvas } from "./canvas.js";

/** It is made again for each branch of the draft, which may have other words and pictures. */
export class Material {
  element = h("div.material");
  canvases = [];
  #shown;

  /** `own` is the ref of the text that the graph describes, or null. */
  constructor(draft, pictures, own) {
    Object.assign(this, { draft, pictures, own });
    draft.addEventListener("edit", () => this.#shown.branch === draft.branch || this.#show());
    this.#show();
  }

  /** That of the chosen box, or else of the chosen node's step. */
  get canvas() {
    const { graph, branch, box, node } = this.draft;
    const step = branch.texts.find(({ ref }) => ref === graph.nodes[node]?.spans[0]?.text)?.step;
    return (
      this.canvases.find(({ picture }) => picture.id === graph.boxes[box]?.picture) ??
      this.canvases.find(({ picture }) => step && picture.step === step) ??
      this.canvases[0]
    );
  }

  #show() {
    const { draft, own } = this;
    this.#shown?.end.abort();
    this.#shown = { branch: draft.branch, end: new AbortController() };
    const { signal } = this.#shown.end;
    const texts = distinctTexts(draft.branch.texts, textsUsed(draft.graph, own));
    this.canvases = picturesFor(this.pictures, draft.graph.boxes).map(
      (picture) => new Canvas(draft, picture, signal),
    );
    const textOf = ({ picture }) =>
      texts.find(({ kind, step }) => kind === "step" && step && step === picture.step);
    const elements = (text) =>
      this.canvases.filter((canvas) => textOf(canvas) === text).map(({ element }) => element);
    const row = (text) => {
      const words = h("p", { "data-ref": text.ref, lang: text.language });
      const mark = () => put(words, marked(text.content, spansIn(draft.graph, text.ref, own)));
      draft.addEventListener("edit", mark, { signal });
      mark();
      return textRow(text, words, elements(text));
    };
    this.element.classList.toggle("long", isLong(texts));
    put(
      this.element,
      elements().length > 0 && h("figure.panel.pictures", elements()),
      texts.length > 0 && h("ol.panel.texts", texts.map(row)),
    );
  }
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

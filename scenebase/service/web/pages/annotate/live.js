// Parts of the editor that follow the draft.

import { h, put } from "../../core/dom.js";
import { fill } from "../../core/states.js";
import { drawing, svgOf } from "../../parts/drawing.js";
import { storable } from "./draft.js";

const TYPING_PAUSE = 120;

/** A form that `build` makes again after each change, keeping the keyboard's place in it. */
export function liveForm(draft, build) {
  const region = h("div.stack", build(draft));
  let typing = false;
  region.addEventListener("input", (event) => (typing = event instanceof InputEvent), true);
  region.addEventListener("input", () => (typing = false));
  draft.addEventListener("select", () => {
    const fresh = h("div", build(draft));
    // A new field would lose the caret, and a word that an input method is composing.
    if (typing) return copyWords(fresh, region);
    const name = region.contains(document.activeElement) && document.activeElement.name;
    put(region, [...fresh.children]);
    if (name) region.querySelector(`[name="${CSS.escape(name)}"]`)?.focus();
  });
  return region;
}

function copyWords(from, to) {
  const sources = from.querySelectorAll("input, option");
  to.querySelectorAll("input, option").forEach((element, at) => {
    const property = element.matches("input") ? "value" : "text";
    if (element !== document.activeElement) element[property] = sources[at][property];
  });
}

/** `drawn` is called after each new drawing. Boxes are not in it, so moving one costs nothing. */
export function liveDrawing(draft, name, drawn) {
  const region = h("div.panel");
  let shown;
  const draw = async () => {
    const graph = storable({ ...draft.graph, boxes: [] });
    const [before, now] = [shown, (shown = JSON.stringify(graph))];
    if (before === now) return;
    await fill(region, async () => {
      if (before) await new Promise((resume) => setTimeout(resume, TYPING_PAUSE));
      return shown === now && drawing(await svgOf({ graph }), name);
    });
    drawn();
  };
  draft.addEventListener("edit", draw);
  draw();
  return region;
}

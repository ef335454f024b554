// Parts of the editor that follow the draft.

import { h, put } from "../../core/dom.js";
import { fill } from "../../core/states.js";
import { drawing, svgOf } from "../../parts/drawing.js";
import { storable } from "./draft.js";

/** A form that `build` makes again after each change, keeping the keyboard's place in it. */
export function liveForm(draft, build) {
  const region = h("div.stack", build(draft));
  let typed = false;
  region.addEventListener("change", ({ target }) => (typed = target.matches("input")), true);
  region.addEventListener("change", () => (typed = false));
  draft.addEventListener("select", () => {
    const fresh = h("div", build(draft));
    // A field tells its value as it is left. New elements would swallow the click that left it.
    if (typed) return copyWords(fresh, region);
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
    element[property] = sources[at][property];
  });
}

/** `drawn` is called after each new drawing. Boxes are not in it, so moving one costs nothing. */
export function liveDrawing(draft, name, drawn) {
  const region = h("div.panel");
  let shown;
  const draw = async () => {
    const graph = storable({ ...draft.graph, boxes: [] });
    if (shown === (shown = JSON.stringify(graph))) return;
    await fill(region, async () => drawing(await svgOf({ graph }), name));
    drawn();
  };
  draft.addEventListener("edit", draw);
  draw();
  return region;
}

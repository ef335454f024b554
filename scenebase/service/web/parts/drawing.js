// The server's SVG of a graph, in a frame that zooms, pans and takes the keyboard.

import { ask } from "../core/api.js";
import { button, h } from "../core/dom.js";
import { save } from "../core/files.js";

const [SMALLEST_FIT, LARGEST_FIT] = [0.75, 1.15];
const STEPS = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 };

/** Give a stored graph's `key` or a `graph`, and perhaps the key of its `gold`. */
export async function svgOf({ key, graph, gold }) {
  const query = `query ($key: String, $json: JSON, $gold: String) {
    drawing(key: $key, json: $json, gold: $gold)
  }`;
  return (await ask(query, { key, json: graph, gold })).drawing;
}

export async function overlayOf({ matched, missed, invented }) {
  const query = `query ($matched: [[String!]!]!, $missed: [[String!]!]!, $invented: [[String!]!]!) {
    overlay(matched: $matched, missed: $missed, invented: $invented)
  }`;
  return (await ask(query, { matched, missed, invented })).overlay;
}

export function drawing(source, name, ...tools) {
  const svg = new DOMParser().parseFromString(source, "image/svg+xml").documentElement;
  const frame = h("div.frame", svg);
  const natural = svg.viewBox.baseVal.width;
  // It shrinks to its frame for as long as it stays readable, and scrolls from there on.
  svg.style.width = `clamp(${natural * SMALLEST_FIT}px, 100%, ${natural * LARGEST_FIT}px)`;
  const zoom = (factor) => {
    const width = svg.getBoundingClientRect().width * factor;
    svg.style.width = `${Math.min(Math.max(width, natural / 10), natural * 3)}px`;
  };
  const fit = () => {
    const { width, height } = svg.getBoundingClientRect();
    zoom(
      Math.min(
        frame.clientWidth / width,
        frame.clientHeight / height,
        (LARGEST_FIT * natural) / width,
      ),
    );
  };
  pans(frame);
  takesKeys(svg);
  return h(
    "figure.drawing",
    h(
      "div.tools",
      tools,
      h(
        "div.tabs",
        button("−", () => zoom(0.8), { "aria-label": "Zoom out" }),
        button("Fit", fit),
        button("+", () => zoom(1.25), { "aria-label": "Zoom in" }),
      ),
      button("Save SVG", () => save(`${name}.svg`, "image/svg+xml", source)),
    ),
    frame,
  );
}

function pans(frame) {
  frame.addEventListener("pointermove", (event) => {
    if (event.buttons === 1 && event.pointerType === "mouse") {
      frame.scrollBy(-event.movementX, -event.movementY);
    }
  });
}

/** The drawing is one stop for Tab; arrows go from node to node, and Enter clicks one. */
function takesKeys(svg) {
  const nodes = [...svg.querySelectorAll("[data-node]")];
  nodes.forEach((node, at) => {
    node.tabIndex = at ? -1 : 0;
    node.role = "button";
    node.addEventListener("keydown", (event) => {
      const next = nodes[at + STEPS[event.key]];
      if (next) {
        [node.tabIndex, next.tabIndex] = [-1, 0];
        next.focus();
      } else if (event.key === "Enter" || event.key === " ") {
        node.dispatchEvent(new MouseEvent("click", { bubbles: true }));
      } else if (!(event.key in STEPS)) return;
      event.preventDefault();
      event.stopPropagation();
    });
  });
}

/** A tree labels its own gold arcs. */
export const legend = (kind) =>
  kind !== "syntax" &&
  h(
    "p.legend",
    h("span.tuple", "in both"),
    h("span.tuple.missed", "only in the gold"),
    h("span.tuple.invented", "only in the prediction"),
  );

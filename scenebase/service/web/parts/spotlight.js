// Pointing at a word, a box or a node lights the others. Each lists its nodes in `data-node`.

import { placeLabels } from "./labels.js";

const nodesOf = (element) =>
  element?.closest?.("[data-node]")?.dataset.node.split(" ").filter(Boolean).map(Number) ?? [];

/** Returns `hold(nodes)`, which keeps nodes lit while nothing is pointed at. */
export function spotlight(root, choose) {
  let held = [];

  function light(nodes, { reveal } = {}) {
    const lit = new Set(nodes);
    const near = new Set();
    for (const edge of root.querySelectorAll("[data-subject], [data-object]")) {
      const ends = [edge.dataset.subject, edge.dataset.object].map(Number);
      const within = ends.filter((end) => lit.has(end)).length;
      const touched = within === 2 || (within === 1 && lit.size < 4);
      edge.classList.toggle("lit", touched);
      if (touched) ends.forEach((end) => near.add(end));
    }
    for (const element of root.querySelectorAll("[data-node]")) {
      const own = nodesOf(element);
      element.classList.toggle(
        "lit",
        own.some((node) => lit.has(node)),
      );
      element.classList.toggle(
        "near",
        own.some((node) => near.has(node)),
      );
    }
    root.classList.toggle("lighting", lit.size > 0);
    root.querySelectorAll(".photo").forEach(placeLabels);
    if (reveal) bringIntoFrame(root.querySelector(`.frame [data-node="${nodes[0]}"]`));
  }

  const point = ({ target }) => {
    const nodes = nodesOf(target);
    const stays = !nodes.length || nodes.includes(held[0]);
    light(stays ? held : nodes, { reveal: !stays && !target.closest(".frame") });
  };
  root.addEventListener("pointerover", point);
  root.addEventListener("focusin", point);
  root.addEventListener("pointerleave", () => light(held));
  root.addEventListener("click", ({ target }) => {
    if (nodesOf(target).length) choose?.(nodesOf(target), target.closest(".box")?.dataset.id);
  });
  return (nodes) => light((held = nodes), { reveal: true });
}

/** Scrolls the drawing alone, so that the page stays still under the pointer. */
function bringIntoFrame(node) {
  const frame = node?.closest(".frame");
  if (!frame) return;
  const [inner, outer] = [node.getBoundingClientRect(), frame.getBoundingClientRect()];
  const off = (start, end) =>
    inner[start] < outer[start] || inner[end] > outer[end]
      ? (inner[start] + inner[end] - outer[start] - outer[end]) / 2
      : 0;
  frame.scrollBy({ left: off("left", "right"), top: off("top", "bottom") });
}

// WordNet's nouns as a tree that opens a level at a time.

import { ask } from "../../core/api.js";
import { h } from "../../core/dom.js";
import { number } from "../../core/format.js";
import { remember } from "../../core/route.js";
import { empty, later } from "../../core/states.js";

const BRANCHES = `query ($dataset: String, $split: String, $below: String!) {
  synsetTree(dataset: $dataset, split: $split, below: $below) { id gloss count total }
}`;

/** `open` lists the open synsets, and `matching` gives the address of a pattern's matches. */
export function synsetTree({ dataset, split }, open, matching) {
  const opened = new Set((open ?? "physical_entity.n.01 object.n.01").split(" "));

  async function level(below) {
    const { synsetTree: branches } = await ask(BRANCHES, { dataset, split, below });
    return branches.length ? branches.map(branch) : empty("WordNet has no noun below this");
  }

  function branch({ id, gloss, count, total }) {
    const uses = h(
      "a.numeric",
      { href: matching(`( ~${id}+ )`), "aria-label": `${total} uses of ${id}` },
      number(total),
    );
    const row = [h("span", { title: gloss }, id), uses];
    if (count === total) return h("div.leaf", row);
    const element = h("details", { open: opened.has(id) }, h("summary", row));
    const grow = () =>
      element.open && element.children.length === 1 && element.append(later(() => level(id)));
    element.addEventListener("toggle", () => {
      if (element.open === opened.has(id)) return;
      if (!opened.delete(id)) opened.add(id);
      remember({ open: [...opened].join(" ") || " " });
      grow();
    });
    grow();
    return element;
  }

  return later(() => level("entity.n.01"), "div.tree");
}

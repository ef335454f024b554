// What is known of one node: its facts or, in a recipe, what went into it.

import { ask } from "../../core/api.js";
import { h } from "../../core/dom.js";
import { href } from "../../core/route.js";
import { WRITTEN, nameOf } from "../../parts/fields.js";
import { tuple } from "../../parts/tuples.js";

const CONTENTS = `query ($key: String!, $parse: Boolean!, $index: Int, $box: String) {
  recipe(key: $key, parse: $parse) {
    contents(index: $index, box: $box) {
      indexes ingredients { index name } tools { index name } actions { index name }
    }
  }
}`;

/**
 * `recipe` is how to ask for a flow graph: its `key` and `parse`. `light` is given the nodes that
 * belong with this one, and `box` is the id of a box that was clicked.
 */
export async function nodeDetails(recipe, graph, at, box, light) {
  const node = graph.nodes[at];
  const synset = (id) =>
    h("a.code", { href: href("search", { mode: "pattern", q: `( ${id} )` }) }, id);
  const notes = [
    node.names.slice(1).join(", "),
    node.tag === WRITTEN ? "written text" : node.tag,
    node.negated && "absent",
    node.score && `score ${node.score.toFixed(2)}`,
  ];
  const rows = graph.kind === "flow" ? await contents(recipe, at, box, light) : facts(graph, at);
  const filled = Object.entries(rows).filter(([, chips]) => chips.length);
  return [
    h(
      "h3",
      graph.kind === "flow" ? `What went into “${nameOf(node)}”` : nameOf(node),
      h("span.muted", notes.filter(Boolean).join(" · ")),
      node.synsets.map(synset),
    ),
    filled.length
      ? h(
          "dl.judged",
          filled.map(([name, chips]) => [h("dt", name), h("dd.chips", chips)]),
        )
      : h("p.muted", "Nothing more is said of it."),
  ];
}

function facts({ nodes, edges }, at) {
  const relation = ({ subject, label, object }) =>
    tuple([nameOf(nodes[subject]), label.toLowerCase(), nameOf(nodes[object])], null, {
      "data-node": subject === at ? object : subject,
    });
  const own = edges.filter(({ subject, object }) => subject === at || object === at);
  const distinct = new Map(
    own.map((e) => [[e.subject, e.label.toLowerCase(), e.object].join(), e]),
  );
  return {
    attributes: [...new Set(nodes[at].attributes.map(({ name }) => name))].map((name) =>
      tuple([name]),
    ),
    relations: [...distinct.values()].map(relation),
  };
}

async function contents(asked, index, box, light) {
  const { recipe } = await ask(CONTENTS, box ? { ...asked, box } : { ...asked, index });
  const { indexes, ...lists } = recipe.contents;
  light(indexes);
  const chips = (nodes) =>
    nodes.map((node) => tuple([node.name], null, { "data-node": node.index }));
  return Object.fromEntries(Object.entries(lists).map(([name, nodes]) => [name, chips(nodes)]));
}

// What is known of one node: its facts or, in a recipe, what went into it.

import { ask } from "../../core/api.js";
import { h } from "../../core/dom.js";
import { href } from "../../core/route.js";
import { nameOf } from "../../parts/fields.js";
import { tuple } from "../../parts/tuples.js";

const CONTENTS = `query ($key: String!, $index: Int, $box: String) {
  recipe(key: $key) {
    contents(index: $index, box: $box) {
      indexes ingredients { index name } tools { index name } actions { index name }
    }
  }
}`;

/** `light` is given the nodes that belong with this one. `box` is the id of a box that was clicked. */
export async function nodeDetails(chosen, graph, at, box, light) {
  const node = graph.nodes[at];
  const synset = (id) =>
    h("a.code", { href: href("search", { mode: "pattern", q: `( ${id} )` }) }, id);
  const notes = [
    node.names.slice(1).join(", "),
    node.tag,
    node.score && `score ${node.score.toFixed(2)}`,
  ];
  const rows =
    graph.kind === "flow" ? await contents(chosen.key, at, box, light) : facts(graph, at);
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

async function contents(key, index, box, light) {
  const { recipe } = await ask(CONTENTS, box ? { key, box } : { key, index });
  const { indexes, ...lists } = recipe.contents;
  light(indexes);
  const chips = (nodes) =>
    nodes.map((node) => tuple([node.name], null, { "data-node": node.index }));
  return Object.fromEntries(Object.entries(lists).map(([name, nodes]) => [name, chips(nodes)]));
}

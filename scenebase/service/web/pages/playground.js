// Parse a pasted text, and score its graph against a pasted reference.

import { ApiError, ask } from "../core/api.js";
import { field, form, h, heading, panel, select } from "../core/dom.js";
import { percent } from "../core/format.js";
import { go, href } from "../core/route.js";
import { empty, later } from "../core/states.js";
import { signature, stats } from "../parts/charts.js";
import { drawing, legend, overlayOf, svgOf } from "../parts/drawing.js";
import { GRAPH, plainGraph } from "../parts/fields.js";
import { spotlight } from "../parts/spotlight.js";
import { judgedTuples } from "../parts/tuples.js";
import { marked, spansIn } from "../parts/words.js";

const PARSERS = {
  scene: "A caption or paragraph",
  flow: "A recipe",
  attachment: "A sentence, as a tree",
};
// The others need boxes, synsets or spans, which a pasted reference does not have.
const PROFILES = ["exact", "synonym", "caption", "factual", "soft", "aligned"];
const EXAMPLES = {
  "a caption": {
    text: "A man in a red shirt is riding a bike down a narrow street.",
    reference:
      "( man , wear , shirt ) , ( shirt , is , red ) ,\n( man , ride , bike ) , ( bike , on , street ) ,\n( street , is , narrow )",
  },
  "a paragraph": {
    text: "A brown dog lies on a wooden porch. It is chewing a yellow ball. Behind the dog there is a white door with a small window.",
  },
  "a recipe": {
    parser: "flow",
    text: "Chop the onion and fry it in butter until soft.\nAdd the tomatoes and simmer for ten minutes.\nBlend the soup and season with salt.",
  },
  "a tree": { parser: "attachment", text: "A man throws a child into the air at a beach." },
};

export async function render(params) {
  const { parsers } = await ask("{ parsers }");
  const { text = "", reference = "", parser = "scene", profile = "exact" } = params;
  const offered = Object.entries(PARSERS).filter(([name]) => parsers.includes(name));
  const examples = Object.entries(EXAMPLES)
    .filter(([, example]) => parsers.includes(example.parser ?? "scene"))
    .map(([name, example], at) => [
      at > 0 && ", ",
      h("a", { href: href("playground", example) }, name),
    ]);
  const inputs = form(
    "form.panel.stack",
    (values) => go(href("playground", values)),
    field(
      "Text",
      h("textarea", { name: "text", rows: 6, required: true, value: text, "data-focus": true }),
    ),
    field("Read it as", select(offered, { name: "parser", value: parser })),
    field(
      "Reference, as a graph or as captions on a line each (optional)",
      h("textarea.code", {
        name: "reference",
        rows: 5,
        value: reference,
        placeholder: "( man , ride , bike ) , ( bike , is , red )",
      }),
    ),
    field("Scoring profile", select(PROFILES, { name: "profile", value: profile })),
    h(
      "div.tools",
      h("button.primary", "Parse"),
      h("span.muted", h("kbd", "Ctrl"), " ", h("kbd", "Enter")),
    ),
  );
  return [
    heading("Playground", ["Nothing here is stored. Try ", examples, "."]),
    h(
      "div.beside",
      inputs,
      text
        ? later(() => outcome(text, parser, reference.trim(), profile), "div.stack")
        : h("div.panel", empty("No text yet", "Paste one, and its graph appears here.")),
    ),
  ];
}

async function outcome(text, parser, reference, profile) {
  const query = `query ($text: String!, $parser: String!) {
    parse(text: $text, parser: $parser) { notation ${GRAPH} }
  }`;
  const { parse } = await ask(query, { text, parser });
  const graph = plainGraph(parse);
  const parsed = panel(
    "Graph",
    null,
    h("p.passage", marked(text, spansIn(graph, null))),
    drawing(await svgOf({ graph }), "graph"),
    h("p.code.muted", parse.notation),
  );
  spotlight(parsed);
  return [parsed, reference && later(() => scored(text, parse, reference, profile))];
}

async function scored(text, { kind, notation }, reference, profile) {
  const isGraph = reference.startsWith("(");
  if (!isGraph && kind !== "scene") {
    throw new ApiError(
      "Give this reference as a graph, with a fact such as `( onion , t , chop )` for each arc.",
    );
  }
  const { score } = await ask(
    `query ($ours: String!, $gold: [String!]!, $profile: String) {
      score: ${isGraph ? "scoreGraphs(predicted" : "scoreCaptions(captions"}: [$ours], gold: [$gold], profile: $profile) {
        precision recall f1 signature items { nodes { matched missed invented } }
      }
    }`,
    isGraph
      ? { ours: notation || " ", gold: [reference], profile }
      : { ours: text, gold: reference.split(/\s*\n\s*/), profile },
  );
  const [item] = score.items.nodes;
  return panel(
    "Score",
    signature(score.signature),
    stats([
      ["F1", percent(score.f1)],
      ["Precision", percent(score.precision)],
      ["Recall", percent(score.recall)],
    ]),
    judgedTuples(item),
    drawing(await overlayOf(item), "overlay", legend()),
  );
}

// Parse a pasted text, and score its graph against a pasted reference.

import { ApiError, ask } from "../core/api.js";
import { field, form, h, heading, panel, select } from "../core/dom.js";
import { figureName, percent } from "../core/format.js";
import { go, href } from "../core/route.js";
import { empty, later } from "../core/states.js";
import { signature, stats } from "../parts/charts.js";
import { drawing, legend, overlayOf, svgOf } from "../parts/drawing.js";
import { GRAPH, plainGraph } from "../parts/fields.js";
import { spotlight } from "../parts/spotlight.js";
import { judgedTuples } from "../parts/tuples.js";
import { marked, spansIn } from "../parts/words.js";
import { checkPanel } from "./evaluate/check.js";
import { inventedWords } from "./evaluate/inventions.js";
import { leadingOf, profileOf } from "./evaluate/scores.js";

const PARSERS = {
  scene: "A caption or paragraph",
  flow: "A recipe",
  attachment: "A sentence, as a tree",
};
// The others need boxes, synsets or spans, which a pasted reference does not have.
const PROFILES = [
  ["", "the usual"],
  ...["exact", "synonym", "caption", "factual", "soft", "detail", "chair", "aligned"],
];
// A cell as a CSV file has it, alone or at the end of its row.
const QUOTED_GRAPH = /(?:^|[,;\t])\s*["'“]\s*(\(.*\))\s*["'”][,;]?$/;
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
  const { text = "", reference = "", parser = "scene", profile = "", document = "" } = params;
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
    field(
      "Key of a stored picture to check the text against (optional)",
      h("input", { name: "document", value: document, placeholder: "examples:coffee" }),
    ),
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
        ? later(
            () => outcome(text, parser, reference.trim(), profile, document.trim()),
            "div.stack",
          )
        : h("div.panel", empty("No text yet", "Paste one, and its graph appears here.")),
    ),
  ];
}

async function outcome(text, parser, reference, profile, key) {
  const query = `query ($text: String!, $parser: String!) {
    parse(text: $text, parser: $parser) { notation marked: notation(identifiers: true) ${GRAPH} }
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
  return [
    key && later(() => checkPanel(text, key)),
    parsed,
    reference && later(() => scored(text, parse, reference, profile)),
  ];
}

/** Graphs, each with or without the quotes of a CSV file; or else a caption on each line. */
function referencesIn(pasted) {
  const lines = pasted.split(/\s*\n\s*/);
  const cells = [[lines.join(" ")], lines]
    .map((each) => each.map((line) => line.match(QUOTED_GRAPH)?.[1].replaceAll('""', '"')))
    .findLast((each) => each.every(Boolean));
  if (cells || pasted.startsWith("(")) return { gold: cells ?? [pasted], areGraphs: true };
  return { gold: lines, areGraphs: false };
}

async function scored(text, parse, reference, profile) {
  const { gold, areGraphs } = referencesIn(reference);
  const isScene = parse.kind === "scene";
  if (!areGraphs && !isScene) {
    throw new ApiError(
      "Give this reference as a graph, with a fact such as `( onion , t , chop )` for each arc.",
    );
  }
  // A caption is scored as it is parsed, since the notation cannot say all that its graph does.
  const { score } = await ask(
    `query ($ours: String!, $gold: [String!]!, $profile: String) {
      score: ${isScene ? "scoreCaptions(captions" : "scoreGraphs(predicted"}: [$ours], gold: [$gold], profile: $profile) {
        signature leading figures { name value }
        items { nodes { text matched missed invented inventions { fact spans { start end } } } }
      }
    }`,
    {
      ours: isScene ? text : parse.marked || " ",
      gold,
      profile,
    },
  );
  const [item] = score.items.nodes;
  const value = (wanted) => score.figures.find(({ name }) => name === wanted).value;
  return panel(
    "Score",
    signature(score.signature),
    stats(leadingOf(score).map((name) => [figureName(name), percent(value(name))])),
    item.inventions.length > 0 && h("p.quote", inventedWords(item)),
    judgedTuples(item),
    profileOf(score) !== "chair" && drawing(await overlayOf(item), "overlay", legend()),
  );
}

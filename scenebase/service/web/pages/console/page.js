// Write a query and see its answer. A shared address fills in the query but never runs it.

import { ApiError, request } from "../../core/api.js";
import { debounced, field, form, h, heading, panel, select } from "../../core/dom.js";
import { go, href, remember } from "../../core/route.js";
import { empty, fill, later } from "../../core/states.js";
import { EXAMPLES } from "./examples.js";
import { schemaBrowser } from "./schema.js";

const MOST_COLOURED = 200_000;

export function render({ query = Object.values(EXAMPLES)[0], variables = "", type }) {
  const answer = h("div", empty("No answer yet", "Run the query with Ctrl+Enter."));
  const keep = debounced(
    ({ target }) => target.isConnected && remember({ [target.name]: target.value }),
    300,
  );
  const editor = (name, rows, value) =>
    h("textarea.code", { name, rows, value, spellcheck: "false", wrap: "off", oninput: keep });
  const examples = select([["", "Examples…"], ...Object.keys(EXAMPLES)], {
    "aria-label": "Examples",
    name: "example",
    onchange: ({ target }) => go(href("console", { query: EXAMPLES[target.value] })),
  });
  return [
    heading("GraphQL", [
      "The pages use this same API: POST JSON to ",
      h("code", new URL("graphql", location).href),
      ".",
    ]),
    h(
      "div.console",
      form(
        "form.panel.stack",
        (values) => fill(answer, () => run(values)),
        field("Query", editor("query", 18, query)),
        field("Variables, as JSON", editor("variables", 3, variables)),
        h("div.tools", h("button.primary", "Run"), examples),
      ),
      panel("Answer", null, answer),
      panel(
        "Schema",
        null,
        later(() => schemaBrowser(type), "div.schema"),
      ),
    ),
  ];
}

async function run({ query, variables }) {
  let given;
  try {
    given = JSON.parse(variables.trim() || "{}");
  } catch (error) {
    throw new ApiError(`The variables are not JSON: ${error.message}`);
  }
  const answer = await request("graphql", { query, variables: given });
  return h("pre.answer", { tabindex: 0 }, coloured(JSON.stringify(answer, null, 2)));
}

function coloured(json) {
  if (json.length > MOST_COLOURED) return json;
  return json
    .split(/(?<=^ *)("(?:[^"\\]|\\.)*":)/m)
    .map((piece, at) => (at % 2 ? h("span", piece) : piece));
}

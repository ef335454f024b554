// The search page: its form, and whichever kind of results the address asks for.

import { form, h, put, tabs } from "../../core/dom.js";
import { changed, go, href } from "../../core/route.js";
import { later } from "../../core/states.js";
import { pictureTarget } from "../../parts/dropped.js";
import { unseenNotice } from "../../parts/unseen.js";
import { fieldPanel } from "./fields.js";
import { filters, narrowing } from "./filters.js";
import { patternHelp, patternResults } from "./patterns.js";
import { browsed, rankedResults } from "./results.js";
import { suggestions } from "./suggestions.js";

const MODES = [
  ["", "Description"],
  ["pattern", "Pattern"],
];

export function render(params) {
  const byExample = params.like || params.picture;
  const isPattern = params.mode === "pattern" && !byExample;
  const input = h("input", {
    name: "q",
    type: "search",
    value: params.q ?? "",
    class: isPattern && "code",
    placeholder: isPattern
      ? "( man , wearing , ?x ) , ( ?x , is , red )"
      : "Describe a picture or a recipe",
    "aria-label": isPattern ? "Pattern" : "Description",
    "data-focus": !params.q && !byExample,
    autocomplete: "off",
    spellcheck: "false",
  });
  const mode = isPattern ? "pattern" : "";
  // Whatever has been typed goes along, so that choosing a filter does not erase it.
  const narrow = (changes) => {
    const q = input.value.trim();
    go(changed({ mode, q, ...(q && { like: null, picture: null }), after: null, ...changes }));
  };
  const switchTo = (other) => other !== mode && go(href("search", { mode: other, ...narrowing(params) }));
  const results = !params.q && !byExample ? browsed : isPattern ? patternResults : rankedResults;
  const page = h("div.searching");
  const byPicture = (picture) => go(href("search", { picture, ...narrowing(params) }));
  put(
    page,
    h("h1.unseen", "Search"),
    h(
      "div.query",
      { role: "search" },
      h(
        "div.asking",
        form(
          "form",
          () => narrow({ like: null, picture: null }),
          tabs("Search by", MODES, mode, switchTo),
          input,
          h("button.primary", "Search"),
          pictureTarget(page, byPicture),
        ),
        later(() => filters(params, narrow), "div.filters"),
        suggestions(input, isPattern),
      ),
      fieldPanel(params, narrow),
      isPattern && patternHelp(!params.q),
    ),
    unseenNotice(params.dataset && [params.dataset]),
    later(() => results(params)),
  );
  return page;
}

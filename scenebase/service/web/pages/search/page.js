// The search page: its form, and whichever kind of results the address asks for.

import { form, h, tabs } from "../../core/dom.js";
import { changed, go, href } from "../../core/route.js";
import { later } from "../../core/states.js";
import { filterOf, filters } from "./filters.js";
import { patternHelp, patternResults } from "./patterns.js";
import { browsed, rankedResults } from "./results.js";
import { suggesting } from "./suggestions.js";

const MODES = [
  ["", "Description"],
  ["pattern", "Pattern"],
];

export function render(params) {
  const isPattern = params.mode === "pattern";
  const input = h("input", {
    name: "q",
    type: "search",
    value: params.q ?? "",
    class: isPattern && "code",
    placeholder: isPattern
      ? "( man , wearing , ?x ) , ( ?x , is , red )"
      : "Describe a picture or a recipe",
    "aria-label": isPattern ? "Pattern" : "Description",
    "data-focus": !params.q && !params.like,
    autocomplete: "off",
    spellcheck: "false",
  });
  const search = ({ q }) => go(changed({ q: q.trim(), like: null, after: null }));
  const switchTo = (mode) => go(href("search", { mode, dataset: params.dataset, run: params.run }));
  const results = !params.q && !params.like ? browsed : isPattern ? patternResults : rankedResults;
  return [
    h("h1.unseen", "Search"),
    h(
      "div.query",
      { role: "search" },
      form(
        "form",
        search,
        tabs("Search by", MODES, isPattern ? "pattern" : "", switchTo),
        suggesting(input, isPattern),
        h("button.primary", "Search"),
      ),
      later(() => filters(params), "div.filters"),
      isPattern && patternHelp(!params.q),
    ),
    later(() => results(params, filterOf(params))),
  ];
}

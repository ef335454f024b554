// Shows the page that the address names.

import { h } from "./core/dom.js";
import { currentRoute } from "./core/route.js";
import { loginForm, openSession, session } from "./core/session.js";
import { empty, fill, settled } from "./core/states.js";

// Each page's module, and the entry of the menu that it belongs to.
const PAGES = {
  search: ["search/page.js", "search"],
  document: ["document/page.js", "search"],
  datasets: ["datasets/list.js", "datasets"],
  dataset: ["datasets/page.js", "datasets"],
  playground: ["playground.js", "playground"],
  evaluate: ["evaluate/runs.js", "evaluate"],
  run: ["evaluate/run.js", "evaluate"],
  compare: ["evaluate/compare.js", "evaluate"],
  annotate: ["annotate/page.js", "annotate"],
  agreement: ["annotate/agreement.js", "annotate"],
  console: ["console/page.js", "console"],
};

const main = document.querySelector("main");
let leaving = new AbortController();
let shownDocument;

async function page(name, params, signal) {
  if (!session.known) await openSession();
  if (session.access === "none") return loginForm();
  if (!Object.hasOwn(PAGES, name)) {
    return empty("There is no such page", h("a", { href: "#/search" }, "Go to the search page"));
  }
  return (await import(`./pages/${PAGES[name][0]}`)).render(params, signal);
}

async function show() {
  leaving.abort();
  const { signal } = (leaving = new AbortController());
  const { name, params } = currentRoute();
  for (const link of document.querySelectorAll(".masthead nav a")) {
    link.ariaCurrent = link.hash === `#/${PAGES[name]?.[1]}` ? "page" : null;
  }
  const samePage = main.dataset.page === name;
  const focused = samePage && document.activeElement?.name;
  // Another graph of the same document is shown where the reader is.
  const key = params.key ?? params.document;
  const scrolled = history.state?.scrolled ?? (samePage && key && key === shownDocument && scrollY);
  await fill(main, () => page(name, params, signal));
  if (signal.aborted) return;

  main.dataset.page = name;
  shownDocument = key;
  const heading = main.querySelector("h1")?.textContent;
  document.title = [params.q, heading, "scenebase"].filter(Boolean).join(" · ");
  const again = focused && main.querySelector(`[name="${CSS.escape(focused)}"]`);
  (again || main.querySelector("[data-focus]") || main).focus({ preventScroll: true });
  scrollTo(0, scrolled || 0);
  await settled();
  if (scrolled && !signal.aborted) scrollTo(0, scrolled);
}

// A page fills in after the browser would have restored its place, so that is done here.
history.scrollRestoration = "manual";
addEventListener("click", () => history.replaceState({ scrolled: scrollY }, ""), true);
addEventListener("hashchange", show);
document.querySelector("#skip").addEventListener("click", () => main.focus());
show();

// Choosing who annotates what, and opening it.

import { ask } from "../../core/api.js";
import { field, form, h, heading, select } from "../../core/dom.js";
import { changed, go, href } from "../../core/route.js";
import { empty, later } from "../../core/states.js";
import { browse, card } from "../../parts/cards.js";
import { cursor, pager } from "../../parts/pager.js";
import { editorPage } from "./editor.js";

const NAME = "scenebase annotator";

export async function render(params, signal) {
  if (!params.document) return chooser(params);
  // The name is not in the address, so that a shared link does not save under its sender's.
  // Each tab has its own, and a new tab takes the one that was given last.
  const annotator = sessionStorage.getItem(NAME) ?? localStorage.getItem(NAME);
  const rename = (name) => {
    sessionStorage.setItem(NAME, name);
    if (name) localStorage.setItem(NAME, name);
    go();
  };
  if (annotator) {
    sessionStorage.setItem(NAME, annotator);
    return editorPage(params, annotator, rename, signal);
  }
  return form(
    "form.panel.login",
    ({ annotator }) => rename(annotator.trim()),
    h("h1", "Who is annotating?"),
    h("p.muted", "Your work is saved under this name, beside what was loaded and never over it."),
    field(
      "Your name",
      h("input", {
        name: "annotator",
        required: true,
        maxlength: 100,
        pattern: "[^\\/#]+",
        title: "Without / or #",
        "data-focus": true,
      }),
    ),
    h("button.primary", "Continue"),
  );
}

async function chooser(params) {
  const { datasets } = await ask("{ datasets(first: 1000) { nodes { name } } }");
  const onchange = ({ target }) => go(changed({ dataset: target.value, after: null }));
  const names = [["", "All"], ...datasets.nodes.map(({ name }) => name)];
  const cards = async () => {
    const documents = await browse({ dataset: params.dataset }, cursor(params));
    const opening = (document) => {
      const address = href("annotate", { document: document.key });
      return card(document, {
        boxes: document.boxes,
        address,
        actions: h("a", { href: address }, "Annotate"),
      });
    };
    if (!documents.totalCount)
      return empty(
        "There is nothing to annotate",
        "Load photos or recipes with `scenebase load PATH`.",
      );
    return [h("div.cards", documents.nodes.map(opening)), pager(params, documents.pageInfo)];
  };
  return [
    heading(
      "Annotate",
      "Choose a document. Saved work is in the dataset “annotations”.",
      field("Dataset", select(names, { name: "dataset", value: params.dataset, onchange })),
      h("a.button", { href: href("agreement") }, "Agreement"),
    ),
    later(cards),
  ];
}

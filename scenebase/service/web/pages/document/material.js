// What a graph is of: an image with its texts, or a recipe's steps with their photos.

import { h, panel } from "../../core/dom.js";
import { changed } from "../../core/route.js";
import { photo, picturesFor } from "../../parts/photo.js";
import { sourceName, textRow } from "../../parts/sources.js";
import { marked } from "../../parts/words.js";

export function material(document, chosen, { boxes, lender }, marks) {
  const pictures = picturesFor(document.pictures, boxes);
  const texts = inReadingOrder(document.texts.filter(({ kind }) => kind !== "title"));
  const shown = (picture) =>
    photo(
      picture,
      boxes.filter((box) => box.picture === picture.id),
      picture.step ? `Step ${picture.step}` : `The photo ${document.key}`,
    );
  const textOf = (picture) =>
    texts.find(({ kind, step }) => kind === "step" && step && step === picture.step);
  const row = (text) =>
    textRow(
      text,
      h("p", { lang: text.language }, marked(text.content, marks.get(text.ref))),
      graphLinks(document, text, chosen),
      pictures.filter((picture) => textOf(picture) === text).map(shown),
    );
  const loose = pictures.filter((picture) => !textOf(picture));
  return [
    loose.length > 0 &&
      h(
        "figure.panel.pictures",
        loose.map(shown),
        lender && h("figcaption.muted", `The boxes are those of the same things in ${lender}.`),
      ),
    texts.length > 0 &&
      panel(document.kind === "recipe" ? "Recipe" : "Texts", null, h("ol.texts", texts.map(row))),
  ];
}

/** Each translation follows its original. */
function inReadingOrder(texts) {
  const refs = new Set(texts.map(({ ref }) => ref));
  const translations = Map.groupBy(texts, ({ original }) => original);
  const followed = (text) => [text, ...(translations.get(text.ref) ?? []).flatMap(followed)];
  return texts.filter(({ original }) => !refs.has(original)).flatMap(followed);
}

function graphLinks(document, text, chosen) {
  const graphs = document.graphs.filter(({ about }) => about === text.ref);
  const link = (graph) =>
    h(
      "a",
      {
        href: changed({ graph: graph.key, gold: null, node: null }),
        "aria-current": graph === chosen && "true",
      },
      sourceName(graph),
    );
  return graphs.length > 0 && h("p.graph-links", graphs.map(link));
}

// What a graph is of: an image with its texts, or a recipe's steps with their photos.

import { h, panel } from "../../core/dom.js";
import { changed } from "../../core/route.js";
import { nameOf } from "../../parts/fields.js";
import { joined, photo, picturesFor } from "../../parts/photo.js";
import { sourceName } from "../../parts/sources.js";
import { distinctTexts, isLong, textRow, textsUsed, wording } from "../../parts/texts.js";
import { marked } from "../../parts/words.js";

export function material(document, chosen, graph, anchors) {
  const boxes = boxesOf(graph, anchors);
  const lender = anchors.find((each) => each.lender)?.lender;
  const words = anchors.flatMap(({ words }, node) => words.map((each) => ({ ...each, node })));
  const marks = Map.groupBy(words, ({ text }) => text);
  const pictures = picturesFor(document.pictures, boxes);
  const distinct = distinctTexts(document.texts, textsUsed(graph, chosen?.about));
  const texts = inReadingOrder(distinct.filter(({ kind }) => kind !== "title"));
  const hidden = document.texts.filter((text) => !distinct.includes(text));
  const twins = Map.groupBy(hidden, wording);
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
      h("p", { lang: text.language }, marked(text.content, marks.get(text.ref) ?? [])),
      graphLinks(document, [text, ...(twins.get(wording(text)) ?? [])], chosen),
      pictures.filter((picture) => textOf(picture) === text).map(shown),
    );
  const loose = pictures.filter((picture) => !textOf(picture));
  return h(
    isLong(texts) ? "div.material.long" : "div.material",
    loose.length > 0 &&
      h(
        "figure.panel.pictures",
        loose.map(shown),
        lender && h("figcaption.muted", `The boxes are those of the same things in ${lender}.`),
      ),
    texts.length > 0 &&
      panel(document.kind === "recipe" ? "Recipe" : "Texts", null, h("ol.texts", texts.map(row))),
  );
}

function boxesOf(graph, anchors) {
  const label = (node, { state }) => (state ? `${nameOf(node)} (${state})` : nameOf(node));
  const linked = anchors.flatMap(({ boxes }, at) =>
    boxes.map((box) => ({ ...box, label: label(graph.nodes[at], box), nodes: [at] })),
  );
  return joined([...linked, ...graph.boxes]);
}

/** Each translation follows its original. */
function inReadingOrder(texts) {
  const refs = new Set(texts.map(({ ref }) => ref));
  const translations = Map.groupBy(texts, ({ original }) => original);
  const followed = (text) => [text, ...(translations.get(text.ref) ?? []).flatMap(followed)];
  return texts.filter(({ original }) => !refs.has(original)).flatMap(followed);
}

function graphLinks(document, sameTexts, chosen) {
  const graphs = document.graphs.filter(({ about, unparsed }) =>
    sameTexts.slice(0, unparsed ? 1 : undefined).some(({ ref }) => ref === about),
  );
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

// Documents as a grid of cards.

import { ask } from "../core/api.js";
import { h } from "../core/dom.js";
import { href } from "../core/route.js";
import { PICTURES } from "./fields.js";
import { PAGE_INFO } from "./pager.js";
import { joined, photo } from "./photo.js";
import { spotlight } from "./spotlight.js";
import { marked } from "./words.js";

export const CARDS = 24;
export const CARD = `key kind fields ${PICTURES(480)} texts { ref content }`;

/** `boxes` and `words` are what was found in it, and `details` go under the picture. */
export function card(document, { boxes = [], words = [], address, actions, details } = {}) {
  const { key, pictures, texts } = document;
  const wordsIn = Map.groupBy(words, (each) => each.text);
  const found = (text) => wordsIn.get(text.ref)?.length ?? 0;
  const [text] = texts.toSorted((a, b) => found(b) - found(a));
  const pictureId = boxes[0]?.picture ?? pictures.findLast((picture) => picture.src)?.id;
  const picture = pictures.find((each) => each.id === pictureId);
  const shown = joined(boxes.filter((box) => box.picture === pictureId));
  const quote = text && h("p.quote", marked(text.content, wordsIn.get(text.ref) ?? []));
  const pictured = picture?.src || shown.length || !quote;
  const element = h(
    "article.card",
    h(
      pictured ? "a.stage" : "a.stage.wordy",
      { href: address ?? href("document", { key }), "aria-label": `Open ${key}` },
      pictured ? photo(picture, shown, text?.content ?? key) : quote,
    ),
    h(
      "div.about",
      h(
        "header",
        h("span.key", { title: key }, key),
        actions ?? h("a", { href: href("search", { like: key }) }, "More like this"),
      ),
      pictured && quote,
      details,
    ),
  );
  spotlight(element);
  return element;
}

/** A page of documents, in load order or by a field. Those without a photo have their `boxes`. */
export async function browse(filter, after, { sort, descending = false } = {}) {
  const { documents } = await ask(
    `query ($filter: Filter, $after: String, $sort: String, $descending: Boolean!) {
      documents(
        filter: $filter, first: ${CARDS}, after: $after, sort: $sort, descending: $descending
      ) {
        totalCount ${PAGE_INFO} nodes { ${CARD} }
      }
    }`,
    { filter, after, sort, descending },
  );
  const bare = documents.nodes.filter(({ pictures }) => !pictures.some((picture) => picture.src));
  if (bare.length) {
    const more = await ask(
      `query ($keys: [String!]) {
        documents(filter: {keys: $keys}, first: ${CARDS}) {
          nodes { key graphs(kind: "scene") { nodes { name boxes { x y width height picture } } } }
        }
      }`,
      { keys: bare.map(({ key }) => key) },
    );
    for (const { key, graphs } of more.documents.nodes) {
      const boxed = graphs.map(({ nodes }) =>
        nodes.flatMap(({ name, boxes }) => boxes.map((box) => ({ ...box, label: name }))),
      );
      bare.find((each) => each.key === key).boxes = boxed.sort((a, b) => b.length - a.length)[0];
    }
  }
  return documents;
}

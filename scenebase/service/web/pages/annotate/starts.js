// What an annotation can start from: stored graphs, those that can be made now, and none.

import { ANNOTATIONS, openGraph, parseOf, parsesOf } from "../../parts/sources.js";
import { editable } from "./draft.js";
import { carriedOver } from "./texts.js";

const BLANK = "blank";

export const blankGraph = (kind) => ({ kind, nodes: [], edges: [], boxes: [] });

export const isOwn = (start, annotator) =>
  start.source === ANNOTATIONS && start.author === annotator;

/** The `kind` and `text` of the graph that an address asks to annotate. */
export function subjectOf(document, params, annotator) {
  const listed = [...document.graphs, ...parsesOf(document)];
  const named = listed.find(({ key }) => key === params.graph);
  const usual =
    !params.graph &&
    !params.text &&
    !params.kind &&
    (listed.find((each) => isOwn(each, annotator)) ??
      document.graphs.find(({ source }) => source !== ANNOTATIONS) ??
      document.graphs.find(({ isEarlier }) => !isEarlier));
  const like = named ?? usual;
  const kind = params.kind ?? (like?.kind || (document.kind === "recipe" ? "flow" : "scene"));
  return { kind, text: like ? like.about : (params.text ?? null) };
}

/** Those of the same thing as the `target` come first, and have `fits`. */
export function startsFor(document, { kind, text }) {
  const own = document.texts.find(({ ref }) => ref === text);
  const made = parsesOf(document).filter(({ about }) => !about || about !== text);
  const blank = (about, kind) => ({
    key: about ? `${BLANK} ${about}` : BLANK,
    source: "an empty graph",
    isBlank: true,
    kind,
    about,
  });
  const starts = [
    ...document.graphs,
    ...[...(own ? [parseOf(own, kind)] : []), ...made].map((each) => ({
      ...each,
      source: "the parser",
    })),
    ...(own ? [blank(text, kind)] : []),
    blank(null, document.kind === "recipe" ? "flow" : "scene"),
  ];
  return starts
    .map((start) => ({ ...start, fits: start.kind === kind && start.about === text }))
    .sort((a, b) => b.fits - a.fits);
}

/** The one that the address names. Another annotator's work is never taken unasked. */
export function usualStart(starts, key) {
  const open = starts.filter(({ fits, source }) => fits && source !== ANNOTATIONS);
  return open.find((start) => start.key === key) ?? open.find((start) => !start.unparsed);
}

/** A start's graph, on the `present` texts. */
export async function openStart(start, present) {
  if (start.isBlank) return blankGraph(start.kind);
  const graph = editable((await openGraph(start)).graph);
  return start.isEarlier ? carriedOver(graph, start.about, start.earlierTexts, present) : graph;
}

// Paging by cursors. The address keeps those of all pages so far, which gives a way back.

import { h } from "../core/dom.js";
import { changed } from "../core/route.js";

export const PAGE_INFO = "pageInfo { hasNextPage endCursor }";

const trail = (params) => params.after?.split(",") ?? [];

export const cursor = (params) => trail(params).at(-1);

export function pager(params, { hasNextPage, endCursor }) {
  const cursors = trail(params);
  const link = (label, after) => h("a.button", { href: changed({ after: after.join() }) }, label);
  if (!cursors.length && !hasNextPage) return null;
  return h(
    "nav.pager",
    { "aria-label": "Pages of results" },
    cursors.length > 0 && link("Previous", cursors.slice(0, -1)),
    h("span.muted", `Page ${cursors.length + 1}`),
    hasNextPage && link("Next", [...cursors, endCursor]),
  );
}

// Parts of a page that are loading, empty or failed.

import { ApiError } from "./api.js";
import { h, put } from "./dom.js";

const latest = new WeakMap();
const pending = new Set();

/** Fills a region with what `produce` gives, or with its error. Only the latest call counts. */
export async function fill(region, produce) {
  const work = Promise.resolve().then(produce).catch(problem);
  latest.set(region, work);
  pending.add(work);
  region.ariaBusy = "true";
  const content = await work;
  pending.delete(work);
  if (latest.get(region) !== work) return;
  put(region, content);
  region.ariaBusy = null;
}

export function later(produce, selector = "div") {
  const region = h(selector);
  fill(region, produce);
  return region;
}

export async function settled() {
  while (pending.size) await Promise.all(pending);
}

export function problem(error) {
  if (!(error instanceof ApiError)) console.error(error);
  return h("p.problem", { role: "alert" }, withCode(error.message));
}

export function empty(title, ...advice) {
  const written = advice.map((each) => (typeof each === "string" ? withCode(each) : each));
  return h("div.empty", h("strong", title), advice.length > 0 && h("p", written));
}

export function withCode(text) {
  return text.split("`").map((part, at) => (at % 2 ? h("code", part) : part));
}

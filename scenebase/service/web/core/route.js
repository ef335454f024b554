// A view's whole state is in the address, as in `#/search?q=a+red+cup`.

export function currentRoute() {
  const [, name, query] = location.hash.match(/^#?\/?([^?]*)\??(.*)$/s);
  return { name: name || "search", params: Object.fromEntries(new URLSearchParams(query)) };
}

export function href(name, params = {}) {
  const given = Object.entries(params).filter(([, value]) => (value ?? "") !== "");
  return `#/${name}${given.length ? `?${new URLSearchParams(given)}` : ""}`;
}

/** The address of this view with some parameters changed. */
export function changed(changes) {
  const { name, params } = currentRoute();
  return href(name, { ...params, ...changes });
}

/** Shows a view, afresh if it is the present one. */
export function go(address = location.hash) {
  if (address === location.hash) dispatchEvent(new Event("hashchange"));
  else location.hash = address;
}

/** Puts a change that the page has made itself into the address. */
export function remember(changes) {
  history.replaceState(history.state, "", changed(changes));
}

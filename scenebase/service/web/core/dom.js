// Elements. Strings always become text nodes, so nobody's label is ever read as markup.

/** `h("a.card.wide", {href}, ...children)`; `style` is an object and `on...` adds a listener. */
export function h(selector, ...children) {
  const [name, ...classes] = selector.split(".");
  const element = document.createElement(name);
  if (classes.length) element.classList.add(...classes);
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  put(element, children);
  for (const [key, value] of Object.entries(attributes)) {
    if (value === undefined || value === null || value === false) continue;
    if (key.startsWith("on")) element.addEventListener(key.slice(2), value);
    else if (key === "style") Object.assign(element.style, value);
    else if (key === "value" && name !== "progress") element.value = value;
    else element.setAttribute(key, value === true ? "" : value);
  }
  return element;
}

/** Replaces the children. Lists are flattened, and what is falsy is left out. */
export function put(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(Boolean));
}

export function button(label, onclick, attributes = {}) {
  return h("button", { type: "button", onclick, ...attributes }, label);
}

export function field(label, control) {
  return h("label.field", h("span", label), control);
}

/** Options are values, or pairs of a value and its label. */
export function select(options, attributes) {
  const pairs = options.map((option) => (Array.isArray(option) ? option : [option, option]));
  const { value, ...others } = attributes;
  const chosen = (each) => String(each) === String(value);
  return h(
    "select",
    others,
    pairs.map(([each, label]) => h("option", { value: each, selected: chosen(each) }, label)),
  );
}

/** A form that gives `submit` its values by name. */
export function form(selector, submit, ...children) {
  const onsubmit = (event) => {
    event.preventDefault();
    submit(Object.fromEntries(new FormData(event.target)));
  };
  const onkeydown = (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
      event.preventDefault();
      event.currentTarget.requestSubmit();
    }
  };
  return h(selector, { onsubmit, onkeydown }, children);
}

export function panel(title, tools, ...children) {
  return h("section.panel", h("header", h("h2", title), tools && h("div.tools", tools)), children);
}

export const notice = (text, ...actions) => h("div.notice.tools", h("span", text), actions);

export function heading(title, about, ...tools) {
  return h(
    "header.heading",
    h("div", h("h1", title), about && h("p.muted", about)),
    h("div.tools", tools),
  );
}

/** Buttons of which one is pressed. Options are pairs of a value and its label. */
export function tabs(label, options, chosen, choose) {
  const buttons = options.map(([value, text]) =>
    button(
      text,
      (event) => {
        for (const each of buttons) each.ariaPressed = String(each === event.currentTarget);
        choose(value);
      },
      { "aria-pressed": String(value === chosen), name: `${label} ${value}` },
    ),
  );
  return h("div.tabs", { role: "group", "aria-label": label }, buttons);
}

export function debounced(action, milliseconds) {
  let timer;
  return (...given) => {
    clearTimeout(timer);
    timer = setTimeout(action, milliseconds, ...given);
  };
}

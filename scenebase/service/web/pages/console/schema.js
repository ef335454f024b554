// The server's own description of its types, one type at a time.

import { ask } from "../../core/api.js";
import { button, h, put, select } from "../../core/dom.js";
import { remember } from "../../core/route.js";
import { withCode } from "../../core/states.js";

const SCHEMA = `{
  __schema { types {
    name description
    fields { name description type { ...Type } args { ...Input } }
    inputFields { ...Input }
  } }
}
fragment Input on __InputValue { name description defaultValue type { ...Type } }
fragment Type on __Type { ${"kind name ofType { ".repeat(7)}kind name${" }".repeat(7)} }`;

export async function schemaBrowser(first) {
  const all = (await ask(SCHEMA)).__schema.types;
  const described = all.filter(
    (type) => !type.name.startsWith("__") && (type.fields || type.inputFields),
  );
  const types = new Map(described.map((type) => [type.name, type]));
  const names = new Set(["Query", "Mutation", ...[...types.keys()].sort()]);
  const picker = select([...names], { "aria-label": "Type", onchange: () => open(picker.value) });
  const body = h("div");

  function written({ kind, name, ofType }) {
    if (kind === "NON_NULL") return [written(ofType), "!"];
    if (kind === "LIST") return ["[", written(ofType), "]"];
    return types.has(name) ? button(name, () => open(name), { class: "link" }) : name;
  }

  function entry({ name, description, args = [], type }) {
    const argument = (each, at) => [
      at ? ", " : "(",
      `${each.name}: `,
      written(each.type),
      each.defaultValue && each.defaultValue !== "null" && ` = ${each.defaultValue}`,
    ];
    return [
      h(
        "dt.code",
        h("strong", name),
        args.map(argument),
        args.length > 0 && ")",
        ": ",
        written(type),
      ),
      description && h("dd.muted", withCode(description)),
    ];
  }

  function show(name) {
    const { description, fields, inputFields } = types.get(name);
    picker.value = name;
    put(
      body,
      description && h("p", withCode(description)),
      h("dl", (fields ?? inputFields).map(entry)),
    );
    body.scrollTo(0, 0);
  }

  function open(name) {
    show(name);
    remember({ type: name });
    picker.focus();
  }

  show(types.has(first) ? first : "Query");
  return [picker, body];
}

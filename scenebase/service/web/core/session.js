// What this visitor may do, and logging in and out.

import { orThrow, request } from "./api.js";
import { button, field, form, h, put } from "./dom.js";
import { go } from "./route.js";
import { fill } from "./states.js";

export const session = { known: false, access: "none", login: false };

function adopt(state) {
  Object.assign(session, state, { known: true });
  const outcome = h("div");
  const logOut = () =>
    fill(outcome, async () => {
      adopt(orThrow(await request("logout", {})));
      go();
    });
  put(
    document.querySelector("#session"),
    outcome,
    session.access === "read" && h("span.badge", "read only"),
    session.login && session.access !== "none" && button("Log out", logOut),
  );
}

export async function openSession() {
  adopt(orThrow(await request("session")));
}

export function loginForm() {
  const outcome = h("div");
  const logIn = ({ token }) =>
    fill(outcome, async () => {
      adopt(orThrow(await request("login", { token })));
      go();
    });
  return form(
    "form.panel.login",
    logIn,
    h("h1", "Log in"),
    h("p.muted", "This server asks for one of its tokens. Whoever runs it can give you one."),
    field(
      "Token",
      h("input", { name: "token", type: "password", required: true, "data-focus": true }),
    ),
    h("button.primary", "Log in"),
    outcome,
  );
}

addEventListener("loggedout", () => {
  if (session.access === "none") return;
  adopt({ access: "none" });
  go();
});

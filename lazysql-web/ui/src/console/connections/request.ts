// An agent's request to add or remove a connection.

import { call } from "../../api";
import { h } from "../../dom";
import type { ChangeRequest } from "../inbox";
import { action, ask, check, checkbox, facts, field, input } from "../widgets";
import type { Saved } from "./types";

export function requestView(request: ChangeRequest, outlet: HTMLElement, onSaved: (verb: string, saved: Saved) => void): HTMLElement {
  const { client, url, name, target, reason } = request;
  return h(
    "div.request",
    {},
    h("div", {}, h("p", {}, h("strong", {}, client ?? "An agent"), ` asks to ${url ? "add" : "remove"} `, h("strong", {}, name)), h("code", {}, target), h("p.muted", {}, reason)),
    h(
      "div.actions",
      {},
      action("", "Refuse", outlet, () => call("POST", "/requests/refuse", { request }), `Refuse ${name}`),
      h("button.primary", { "aria-label": `Confirm ${name}`, onclick: () => confirm(request, onSaved) }, "Confirm…"),
    ),
  );
}

function confirm(request: ChangeRequest, onSaved: (verb: string, saved: Saved) => void): void {
  const { url, name, target, reason } = request;
  const [password, allowWrites] = [input("", "empty for none", "password"), checkbox(false)];
  const body = [
    facts([["Database", h("code", {}, target)], ["Its reason", reason]]),
    url
      ? [field("Password", password, "The agent chose this server. Type a password only if you know it to be yours."), check(allowWrites, "Allow writes, each after a review")]
      : h("p", {}, "Its stored password is deleted too. The database itself isn't touched."),
  ];
  const decision = () => ({ request, password: password.value, allowWrites: allowWrites.checked });
  const grant = async () => onSaved(url ? "Added" : "Removed", await call<Saved>("POST", "/requests/grant", decision()));
  ask(`${url ? "Add" : "Remove"} ${name}?`, body, url ? "Add" : "Remove", grant, { isHarmful: !url });
}

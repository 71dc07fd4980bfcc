// The form that adds or changes a connection.

import { call } from "../../api";
import { fill, h } from "../../dom";
import { action, ask, field, input, select } from "../widgets";
import { AddressFields, type Start } from "./address";
import { KeyFields } from "./keys";
import { reportView } from "./report";
import type { Driver, Entry, Report, Saved } from "./types";

const SOURCES: Record<string, { label: string; field?: string; hint?: string }> = {
  keep: { label: "Where it is now" },
  store: { label: "This form", field: "Password", hint: "It goes to the system's keyring, or else your private config file." },
  variable: { label: "A variable", field: "Variable", hint: "Each AI tool must pass it on to lazysql." },
  command: { label: "A command", field: "Command", hint: "It runs for each new session, and prints the password." },
  none: { label: "Nowhere: there is none" },
};

function passwordFields(hasPassword: boolean) {
  const names = Object.keys(SOURCES).filter((name) => hasPassword || name !== "keep");
  const source = select(names.map((name) => [name, SOURCES[name]?.label ?? name]));
  const slot = h("div");
  let typed = input();
  const render = () => {
    const { field: label, hint } = SOURCES[source.value] ?? {};
    typed = input("", "", source.value === "store" ? "password" : "text");
    fill(slot, label && field(label, typed, hint));
  };
  source.addEventListener("change", render);
  render();
  const value = () => (source.value === "none" ? { source: "none" } : typed.value === "" ? null : { source: source.value, value: typed.value });
  return { element: h("div.fields", {}, field("Password from", source), slot), value };
}

/** Edits `entry`, or adds a connection that starts from `start`. */
export function openForm(drivers: Driver[], entry: Entry | null, onSaved: (saved: Saved) => void, start: Start & { name?: string } = {}): void {
  const name = input(entry?.name ?? start.name, "what agents will call it");
  name.readOnly = entry !== null;
  const address = new AddressFields(drivers, entry ?? start);
  const password = passwordFields(entry?.hasPassword ?? false);
  const keys = new KeyFields(entry?.keys ?? {});
  const adapt = () => (password.element.hidden = keys.forServers.hidden = address.isFile);
  address.kind.addEventListener("change", adapt);
  adapt();

  // An address that wasn't touched keeps the user's own spelling.
  const untouched = entry && JSON.stringify(address.value);
  const draft = () => ({
    name: name.value.trim(),
    isNew: entry === null,
    address: JSON.stringify(address.value) === untouched ? null : address.value,
    password: address.isFile ? (entry?.hasPassword ? { source: "none" } : null) : password.value(),
    ...keys.changes,
  });
  const outlet = h("div.stack");
  const test = action("", "Test", outlet, async () => {
    const tested = draft();
    fill(outlet, h("p.muted", {}, "Connecting…"));
    fill(outlet, reportView(await call<Report>("POST", "/connections/test", tested)));
  });
  const body = [h("div.fields", {}, field("Name", name), field("Engine", address.kind)), address.element, password.element, h("div.fields", {}, keys.environment, keys.readOnly), keys.more];
  const save = async () => onSaved(await call<Saved>("POST", "/connections/save", draft()));
  ask(entry ? `Edit ${entry.name}` : "Add a connection", body, "Save", save, { outlet, others: test });
}

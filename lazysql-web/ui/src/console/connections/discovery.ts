// The database servers on this machine.

import { call } from "../../api";
import { count, h, type Child } from "../../dom";
import { listTable, notice } from "../widgets";
import type { Driver, Values } from "./types";

export interface Instance {
  name: string;
  driver: string;
  status: "ok" | "needs_auth" | "unreachable";
  databases: string[];
  url: string;
  fields: Values | null;
}

export async function discover(drivers: Driver[], add: (instance: Instance) => void): Promise<Child> {
  const found = await call<Instance[]>("POST", "/connections/discover");
  if (found.length === 0) return notice("", "No database server answers on this machine's usual ports.");
  const row = (instance: Instance) => {
    const { name, driver, status, databases, url } = instance;
    const standing = { ok: `${count(databases.length, "database")}, readable as local/${name}/…`, needs_auth: "Wants a login", unreachable: "Doesn't answer" }[status];
    const button = h("button.small", { "aria-label": `Add ${name}`, onclick: () => add(instance) }, "Add…");
    return h("tr", {}, h("td", {}, drivers.find((it) => it.name === driver)?.label), h("td.wide", {}, h("code", {}, url)), h("td", {}, standing), h("td.end", {}, button));
  };
  return listTable("Servers on this machine", ["Found on this machine", "Address", "Status", h("span.unseen", {}, "Actions")], found.map(row));
}

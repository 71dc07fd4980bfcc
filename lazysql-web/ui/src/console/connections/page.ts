// The list of connections.

import { call } from "../../api";
import { errorBox, fill, h, sentence } from "../../dom";
import type { Inbox } from "../inbox";
import { action, ask, attempt, emptyState, environmentChip, listTable, notice, pageHeader, redraw, toggle, type Page } from "../widgets";
import { discover, type Instance } from "./discovery";
import { openForm } from "./form";
import { reportView } from "./report";
import { requestView } from "./request";
import { exportConnections, openImport } from "./transfer";
import type { Entry, Listing, Report, Saved } from "./types";

export class ConnectionsPage implements Page {
  readonly #requests = h("div.stack");
  readonly #outlet = h("div.stack");
  readonly #list = h("div.stack");
  readonly element: HTMLElement;
  #listing: Listing = { drivers: [], entries: [], problem: null };
  #loads = 0;

  constructor(readonly inbox: Inbox) {
    const scan = async () => {
      fill(this.#outlet, h("p.muted", {}, "Looking for servers…"));
      fill(this.#outlet, await discover(this.#listing.drivers, (instance) => this.#add(instance)));
    };
    const header = pageHeader(
      "Connections",
      "The databases that your AI tools can reach. Running agents see a change at their next call.",
      action("", "Discover", this.#outlet, scan),
      h("button", { onclick: () => openImport((lines) => this.#changed(...lines)) }, "Import"),
      action("", "Export", this.#outlet, () => exportConnections().then(() => fill(this.#outlet, notice("", "The export holds no stored password.")))),
      h("button.primary", { onclick: () => this.#add() }, "Add connection"),
    );
    this.element = h("div.page", {}, header, this.#requests, this.#outlet, this.#list);
    inbox.addEventListener("change", () => !this.element.hidden && !inbox.problem && this.show());
  }

  show(): void {
    redraw(this.#requests, this.inbox.requests.map((request) => requestView(request, this.#outlet, (verb, saved) => this.#saved(verb, saved))));
    const load = ++this.#loads;
    void attempt(this.#list, async () => {
      const listing = await call<Listing>("GET", "/connections");
      if (load !== this.#loads) return;
      const { entries, problem } = (this.#listing = listing);
      const head = ["Name", "Database", "Enabled", "Read-only", h("span.unseen", {}, "Actions")];
      const empty = () => emptyState("No connections yet", "Add a database by its address, import a file, or look for servers on this machine.");
      redraw(this.#list, problem && errorBox(problem), entries.length === 0 ? empty() : listTable("Connections", head, entries.map((entry) => this.#row(entry))));
    });
  }

  #add(found?: Instance): void {
    openForm(this.#listing.drivers, null, (saved) => this.#saved("Added", saved), found);
  }

  #saved(verb: string, { name, notes }: Saved): void {
    this.#changed(`${verb} ${name}.`, ...notes);
  }

  #changed(...lines: string[]): void {
    fill(this.#outlet, notice("good", ...lines));
    this.show();
  }

  #row(entry: Entry): HTMLElement {
    const { name, driver, target, problem, catalog, keys } = entry;
    const set = (key: string) => (isOn: boolean) =>
      attempt(this.#outlet, () => call("POST", "/connections/save", { name, keys: { [key]: isOn } }).then(() => this.show()));
    const test = async () => {
      fill(this.#outlet, h("p.muted", {}, `Connecting to ${name}…`));
      fill(this.#outlet, reportView(await call<Report>("POST", "/connections/test", { name, inCatalog: catalog !== null })));
      this.#outlet.scrollIntoView({ block: "nearest" });
    };
    const edit = () => openForm(this.#listing.drivers, entry, (saved) => this.#saved("Changed", saved));
    const remove = async () => this.#saved("Deleted", await call<Saved>("POST", "/connections/remove", { name }));
    const warning = h("p", {}, "Its stored password is deleted too. The database itself isn't touched.");
    const marks = [entry.hasPassword && "password", keys.hardened === true && "hardened", "policy" in keys && "has a policy", catalog && `from ${catalog}`];
    return h(
      `tr.${entry.enabled ? "" : "off"}`,
      {},
      h("th", { scope: "row" }, name, " ", environmentChip(entry)),
      h(
        "td.wide",
        {},
        problem ? h("p.harm", {}, sentence(problem.message), problem.help && `; ${problem.help}`) : h("code", {}, target),
        h("p.muted.fine", {}, [this.#listing.drivers.find((it) => it.name === driver)?.label, ...marks].filter(Boolean).join(" · ")),
        entry.shadowed && h("p.caution.fine", {}, "In this project, the name means the catalog's connection."),
        entry.imposed.length > 0 && h("p.caution.fine", {}, `This project's catalog makes it ${entry.imposed.join(" and ")}.`),
      ),
      h("td", {}, toggle(`${name} is enabled`, entry.enabled, set("enabled"), catalog !== null)),
      h("td", {}, toggle(`${name} is read-only`, entry.readOnly, set("read_only"), catalog !== null)),
      h(
        "td.end",
        {},
        action("small", "Test", this.#outlet, test, `Test ${name}`),
        !catalog && [
          h("button.small", { "aria-label": `Edit ${name}`, onclick: edit }, "Edit"),
          h("button.small", { "aria-label": `Delete ${name}`, onclick: () => ask(`Delete ${name}?`, warning, "Delete", remove, { isHarmful: true }) }, "Delete"),
        ],
      ),
    );
  }
}

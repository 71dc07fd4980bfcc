// The log, a day at a time and newest first.

import { call } from "../../api";
import { count, fill, h } from "../../dom";
import { action, attempt, check, checkbox, emptyState, input, listTable, notice, offer, pageHeader, select, type Page } from "../widgets";
import { entryView, type LogEvent } from "./entry";
import { STATUSES, statusChip, type Standing } from "./status";

interface Summary extends Standing {
  end: number;
  time: string;
  source: string;
  client: string | null;
  connection: string | null;
  durationMs: number | null;
  text: string | null;
}

interface Found {
  entries: Summary[];
  older: number | null;
  damaged: number;
}

const TYPING_PAUSE_MS = 200;

export class LogsPage implements Page {
  readonly #day = select([], undefined, "Day, in UTC");
  readonly #status = select([["", "Any status"], ...Object.entries(STATUSES).map(([name, [label]]): [string, string] => [name, label])], "", "Status");
  readonly #connection = select([["", "Any connection"]], "", "Connection");
  readonly #text = input("", "Find text in SQL or answers", "search");
  readonly #everyStep = checkbox(false);
  readonly #list = h("div.entries");
  readonly #entry = h("aside.entry", { "aria-label": "Entry", tabindex: "-1", hidden: true });
  readonly #connections = new Set<string>();
  readonly element: HTMLElement;
  #typing: number | undefined;

  constructor() {
    this.#text.ariaLabel = "Text";
    const filters = h("div.toolbar", { role: "search" }, this.#day, this.#status, this.#connection, this.#text, check(this.#everyStep, "Every step of a review"));
    filters.addEventListener("input", ({ target }) => {
      clearTimeout(this.#typing);
      this.#typing = window.setTimeout(() => this.#search(), target === this.#text ? TYPING_PAUSE_MS : 0);
    });
    const header = pageHeader("Logs", "Every call, review and decision, with the exact answer that was given.", h("button", { onclick: () => this.show() }, "Refresh"));
    this.element = h("div.page.logs", {}, header, filters, h("div.split", {}, this.#list, this.#entry));
  }

  show(): void {
    // A config that can't be read leaves only the names in the log to choose from.
    call<{ name: string }[]>("GET", "/editor/connections").then((all) => this.#offer(all.map(({ name }) => name)), () => {});
    void attempt(this.#list, async () => {
      const days = (await call<string[]>("GET", "/logs")).toReversed();
      offer(this.#day, days.map((day) => [day, `${day} (UTC)`]), this.#day.selectedIndex > 0 ? this.#day.value : "");
      this.#day.hidden = days.length === 0;
      this.#search();
    });
  }

  #offer(names: (string | null)[]): void {
    const known = this.#connections.size;
    names.forEach((name) => name && this.#connections.add(name));
    if (this.#connections.size > known) offer(this.#connection, [["", "Any connection"], ...[...this.#connections].toSorted().map((name): [string, string] => [name, name])]);
  }

  #search(): void {
    const day = this.#day.value;
    if (!day) return void fill(this.#list, emptyState("Nothing is logged yet", "The first query, an agent's or your own, will appear here."));
    const filter = { status: this.#status.value, connection: this.#connection.value, text: this.#text.value.trim(), everyStep: String(this.#everyStep.checked) };
    const query = new URLSearchParams(Object.entries(filter).filter(([, value]) => value));
    const table = listTable("Entries", ["Time", "Status", "Connection", "From", "SQL", "ms"], []);
    // A slower, earlier search fills elements that are no longer in the page.
    const foot = h("div.stack.remark", {}, h("p.muted", {}, "Reading…"));
    const load = async () => {
      const { entries, older, damaged } = await call<Found>("GET", `/logs/${day}?${query}`);
      table.lastElementChild?.append(...entries.map((entry) => this.#row(day, entry)));
      table.hidden = !table.lastElementChild?.hasChildNodes();
      this.#offer(entries.map(({ connection }) => connection));
      query.set("from", String(older));
      const outlet = h("div");
      fill(
        foot,
        table.hidden && emptyState("No entry matches", "Try another day, or fewer filters."),
        damaged > 0 && notice("warning", `${count(damaged, "damaged line")} skipped.`),
        older !== null && [action("", "Show older entries", outlet, load), outlet],
      );
    };
    fill(this.#list, table, foot);
    void attempt(foot, load);
  }

  #row(day: string, entry: Summary): HTMLElement {
    const { end, time, source, client, connection, durationMs, text } = entry;
    const button = h("button.link", {}, new Date(time).toLocaleTimeString("en-GB"));
    const close = () => {
      [this.#entry.hidden, row.ariaCurrent] = [true, null];
      button.focus();
    };
    const open = () => {
      this.#list.querySelector("[aria-current]")?.removeAttribute("aria-current");
      [this.#entry.hidden, row.ariaCurrent] = [false, "true"];
      const content = h("div.stack", { onkeydown: (event) => (event as KeyboardEvent).key === "Escape" && close(), tabindex: "-1" });
      fill(this.#entry, content);
      content.focus();
      void attempt(content, async () => fill(content, entryView(await call<LogEvent>("GET", `/logs/${day}/${end}`), () => this.show(), close)));
    };
    const row = h(
      "tr",
      { onclick: open },
      h("td", {}, button),
      h("td", {}, statusChip(entry)),
      h("td", {}, connection),
      h("td.muted", {}, client ?? source),
      h("td.wide", {}, h("code", {}, text?.replace(/[ \t\r\n]+/g, " "))),
      h("td.end.muted", {}, durationMs?.toFixed(1)),
    );
    return row;
  }
}

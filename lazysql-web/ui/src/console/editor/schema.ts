// The schema browser.

import { NO_CATALOG, catalogOf, keysOf, titleOf, type Catalog, type DbObject } from "../../catalog";
import { count, fill, h, type Child } from "../../dom";
import { attempt, input, redraw } from "../widgets";

const MOST_LISTED = 300;

interface Events {
  loaded(catalog: Catalog): void;
  chosen(object: DbObject | null): void;
  showRows(table: DbObject): void;
}

export class SchemaBrowser {
  readonly #filter = input("", "Find a name", "search");
  readonly #list = h("div.objects");
  readonly element: HTMLElement;
  catalog = NO_CATALOG;
  chosen: DbObject | null = null;
  #connection = "";

  constructor(readonly events: Events) {
    this.#filter.ariaLabel = this.#filter.placeholder;
    this.#filter.addEventListener("input", () => this.#render());
    const refresh = h("button.small", { "aria-label": "Read the schema again", title: "Read the schema again", onclick: () => this.load(this.#connection) }, "↻");
    this.#list.addEventListener("keydown", (event) => this.#step(event));
    this.element = h("aside.schema", { "aria-label": "Schema" }, h("div.row", {}, this.#filter, refresh), this.#list);
  }

  load(connection: string): void {
    [this.#connection, this.catalog, this.chosen] = [connection, NO_CATALOG, null];
    this.events.loaded(NO_CATALOG);
    // An answer for a connection that has been left fills a box that is no longer in the page.
    const status = h("div.remark", {}, h("p.muted", {}, "Reading the schema…"));
    fill(this.#list, status);
    void attempt(status, async () => {
      const catalog = await catalogOf(connection);
      if (status.parentNode !== this.#list) return;
      this.catalog = catalog;
      this.#render();
      this.events.loaded(catalog);
    });
  }

  choose(object: DbObject | null): void {
    this.chosen = object;
    this.#render();
    this.events.chosen(object);
  }

  #render(): void {
    if (this.catalog === NO_CATALOG) return;
    const { objects } = this.catalog;
    const words = this.#filter.value.trim().toLowerCase();
    const has = (text: string) => text.toLowerCase().includes(words);
    const byName = objects.filter((object) => has(titleOf(object)));
    const found = [...byName, ...objects.filter((object) => !has(titleOf(object)) && object.columns?.some(({ name }) => has(name)))];
    const kinds = [...new Set(found.map(({ kind }) => kind))];
    const listed = found.slice(0, MOST_LISTED);
    const group = (kind: string) => {
      const members = listed.filter((object) => object.kind === kind);
      return members.length > 0 && [h("h2", {}, `${kind.replace("_", " ")}s`), h("ul", {}, members.map((object) => this.#item(object)))];
    };
    const rest = found.length > listed.length && `${count(found.length - listed.length, "more object")}; type to find one.`;
    const none = found.length === 0 && (words ? "Nothing has that name." : "The database is empty.");
    redraw(this.#list, kinds.map(group), (rest || none) && h("p.muted.remark", {}, rest || none));
    this.#list.querySelector(".object[aria-expanded=true]")?.removeAttribute("tabindex");
    this.#list.querySelector(".object")?.removeAttribute("tabindex");
  }

  /** Arrow keys go through the objects, so that Tab can get past them. */
  #step(event: KeyboardEvent): void {
    const all = Array.from(this.#list.querySelectorAll<HTMLElement>(".object"));
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step) return;
    event.preventDefault();
    all[all.findIndex((button) => button.parentNode?.contains(document.activeElement)) + step]?.focus();
  }

  #item(object: DbObject): HTMLElement {
    const { rows, rowsExact, columns } = object;
    const isOpen = object === this.chosen;
    const size = rows !== undefined && h("span.muted", {}, `${rowsExact ? "" : "~"}${rows.toLocaleString("en", { notation: "compact" })}`);
    const attributes = { tabindex: "-1", "aria-label": titleOf(object), "aria-expanded": String(isOpen), onclick: () => this.choose(isOpen ? null : object) };
    return h("li", {}, h("button.object", attributes, h("span", {}, titleOf(object)), size), isOpen && this.#details(object, columns ?? []));
  }

  #details(object: DbObject, columns: NonNullable<DbObject["columns"]>): Child {
    return h(
      "div.columns",
      {},
      object.comment && h("p.muted", {}, object.comment),
      columns.map((column) => h("p", { title: [`${column.name} ${column.type}`, column.comment].join("\n").trim() }, h("span", {}, column.name, " ", h("b", {}, keysOf(object, column))), h("span.muted", {}, column.type))),
      /table|view/.test(object.kind) && h("button.link", { onclick: () => this.events.showRows(object) }, "Show rows"),
    );
  }
}

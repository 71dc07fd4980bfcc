// A result grid. Only the rows and columns in view are in the page, so its size costs nothing.

import { cell, type Result, type Value } from "../answer";
import { count, fill, h } from "../dom";
import { copyButton } from "./widgets";

const ROW_PX = 26;
const SPARE_ROWS = 8;
/** Columns are drawn in blocks, so that a sideways scroll seldom draws anew. */
const COLUMN_BLOCK = 16;
const PREVIEW_CHARS = 120;
const SAMPLED_ROWS = 200;

let grids = 0;

/** One line of a value. The whole of it is shown below the grid. */
function preview(value: Value): Value {
  if (typeof value !== "string") return value;
  const start = value.length > PREVIEW_CHARS ? `${Array.from(value.slice(0, PREVIEW_CHARS)).slice(0, -1).join("")}…` : value;
  return start.replace(/\r?\n/g, "↵");
}

export class Grid {
  readonly element: HTMLElement;
  readonly #id = `grid-${++grids}`;
  readonly #body = h("div.rows", { role: "rowgroup" });
  readonly #scroller: HTMLElement;
  readonly #detail = h("div.detail");
  readonly #columns: string[];
  readonly #rows: Value[][];
  readonly #drawn = new Map<number, HTMLElement>();
  /** Where each column ends, in characters. The first entry is that of the row numbers. */
  readonly #ends: number[] = [];
  #span: [first: number, end: number] = [0, 0];
  #at: [row: number, column: number] | null = null;

  constructor(
    { columns = [], types = [], rows = [] }: Result,
    readonly offset = 0,
  ) {
    [this.#columns, this.#rows] = [columns, rows];
    const head = columns.map((name, index) => h("div", { role: "columnheader" }, h("span", {}, name), h("small", {}, types[index] ?? "")));
    this.#scroller = h(
      "div.grid",
      { role: "grid", tabindex: "0", "aria-label": count(rows.length, "row"), "aria-rowcount": String(rows.length + 1), "aria-colcount": String(columns.length + 1), "aria-readonly": "true" },
      h("div.head", { role: "row", "aria-rowindex": "1" }, h("div", { role: "columnheader" }, h("span.unseen", {}, "Row")), head),
      this.#body,
    );
    const sample = rows.slice(0, SAMPLED_ROWS);
    const longest = (index: number) => Math.max(5, ...[columns[index], types[index], ...sample.map((row) => row[index])].map((it) => String(it).length));
    const widths = [String(offset + rows.length).length, ...columns.map((_, index) => Math.min(longest(index), 48))];
    widths.forEach((chars) => this.#ends.push((this.#ends.at(-1) ?? 0) + chars + 3));
    this.#size(this.#scroller.firstElementChild as HTMLElement, this.#ends);
    this.#body.style.width = `${this.#ends.at(-1)}ch`;
    this.#scroller.style.setProperty("--row", `${ROW_PX}px`);
    this.#body.style.height = `${rows.length * ROW_PX}px`;
    this.#scroller.addEventListener("scroll", () => this.#draw(), { passive: true });
    this.#scroller.addEventListener("keydown", (event) => this.#move(event));
    new ResizeObserver(() => this.#draw()).observe(this.#scroller);
    this.element = h("div.result", {}, this.#scroller, this.#detail);
  }

  #size(element: HTMLElement, ends: number[]): void {
    element.style.setProperty("--columns", ends.map((end, index) => `${end - (ends[index - 1] ?? 0)}ch`).join(" "));
  }

  get #charPx(): number {
    const numbers = this.#scroller.querySelector("[role=columnheader]");
    return (numbers?.getBoundingClientRect().width || 1) / (this.#ends[0] ?? 1);
  }

  #spanColumns(): void {
    const { scrollLeft, clientWidth } = this.#scroller;
    const [charPx, all] = [this.#charPx, this.#columns.length];
    const blockAt = (pixels: number) => Math.floor(Math.max(0, this.#ends.findLastIndex((end) => end * charPx <= pixels)) / COLUMN_BLOCK) * COLUMN_BLOCK;
    const [first, end] = [Math.min(blockAt(scrollLeft), all), Math.min(blockAt(scrollLeft + clientWidth) + COLUMN_BLOCK, all)];
    if (first === this.#span[0] && end === this.#span[1]) return;
    this.#span = [first, end];
    // An empty track stands for the columns that are out of view.
    this.#size(this.#body, [this.#ends[0] ?? 0, ...this.#ends.slice(first, end + 1)]);
    this.#drawn.clear();
    fill(this.#body);
  }

  #draw(): void {
    this.#spanColumns();
    const { scrollTop, clientHeight } = this.#scroller;
    const first = Math.max(0, Math.floor(scrollTop / ROW_PX) - SPARE_ROWS);
    const end = Math.min(this.#rows.length, Math.ceil((scrollTop + clientHeight) / ROW_PX) + SPARE_ROWS);
    for (const [index, row] of this.#drawn) {
      if (index >= first && index < end) continue;
      row.remove();
      this.#drawn.delete(index);
    }
    // From the end, so that each new row has the one that follows it to stand before.
    for (let index = end - 1; index >= first; index--) {
      if (!this.#drawn.has(index)) this.#drawn.set(index, this.#body.insertBefore(this.#row(index), this.#drawn.get(index + 1) ?? null));
    }
    this.#mark();
  }

  #row(index: number): HTMLElement {
    const cells = (this.#rows[index] ?? []).slice(...this.#span).map((value, shown) => {
      const column = this.#span[0] + shown;
      const attributes = { role: "gridcell", "aria-colindex": String(column + 2), onclick: () => this.#choose(index, column) };
      return h(`div.${typeof value === "number" ? "number" : ""}`, attributes, cell(preview(value)));
    });
    const row = h("div", { role: "row", "aria-rowindex": String(index + 2) }, h("div", { role: "rowheader" }, String(this.offset + index + 1)), cells);
    row.style.top = `${index * ROW_PX}px`;
    return row;
  }

  #mark(): Element | null | undefined {
    const chosen = this.#at ? this.#drawn.get(this.#at[0])?.querySelector(`[aria-colindex="${this.#at[1] + 2}"]`) : null;
    const marked = this.#body.querySelector(`#${this.#id}`);
    if (marked !== chosen) marked?.removeAttribute("id");
    if (!chosen) this.#scroller.removeAttribute("aria-activedescendant");
    else this.#scroller.setAttribute("aria-activedescendant", (chosen.id = this.#id));
    return chosen;
  }

  #move(event: KeyboardEvent): void {
    const page = Math.floor(this.#scroller.clientHeight / ROW_PX) - 2;
    const far = event.ctrlKey || event.metaKey ? Infinity : 0;
    const steps: Record<string, [number, number]> = {
      ArrowUp: [-1, 0],
      ArrowDown: [1, 0],
      ArrowLeft: [0, -1],
      ArrowRight: [0, 1],
      PageUp: [-page, 0],
      PageDown: [page, 0],
      Home: [-far, -Infinity],
      End: [far, Infinity],
    };
    const step = steps[event.key];
    if (!step || this.#rows.length === 0) return;
    event.preventDefault();
    const within = (value: number, size: number) => Math.max(0, Math.min(size - 1, value));
    const [row, column] = this.#at ?? [-1, 0];
    this.#choose(within(row + step[0], this.#rows.length), within(column + step[1], this.#columns.length));
  }

  #choose(row: number, column: number): void {
    this.#at = [row, column];
    const value = this.#rows[row]?.[column] ?? null;
    const text = h("pre", { tabindex: "0", role: "group", "aria-label": "Value" }, cell(value));
    fill(this.#detail, h("strong", {}, this.#columns[column]), text, copyButton("Copy value", () => String(value ?? "")));
    if (!this.#drawn.has(row)) this.#scroller.scrollTop = row * ROW_PX;
    if (column < this.#span[0] || column >= this.#span[1]) this.#scroller.scrollLeft = ((this.#ends[column] ?? 0) - (this.#ends[0] ?? 0)) * this.#charPx;
    this.#draw();
    this.#mark()?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }
}

// An answer of the gate, for people.

import type { Failure } from "./api";
import { count, errorBox, h, type Child } from "./dom";

export type Value = string | number | boolean | null;

export interface Result {
  statement?: number;
  rowsAffected?: number;
  more?: string;
  columns?: string[];
  types?: string[];
  rows?: Value[][];
}

export interface Answer extends Result, Partial<Failure> {
  status: string;
  reviewId?: string;
  reason?: string;
  note?: string;
  notices?: string[];
  results?: Result[];
  undoable?: boolean;
}

/** NULL and empty text look like no value. */
export function cell(value: Value): Child {
  if (value === null) return h("span.null", {}, "NULL");
  return value === "" ? h("span.null", {}, "empty") : String(value);
}

/** A table that the keyboard can scroll. */
export function table(label: string, head: Child[], rows: Child[][]): HTMLElement {
  return h(
    "div.scroll",
    { tabindex: "0", role: "group", "aria-label": label },
    h(
      "table.data",
      {},
      h("thead", {}, h("tr", {}, head.map((name) => h("th", { scope: "col" }, name)))),
      h("tbody", {}, rows.map((row) => h("tr", {}, row.map((value) => h("td", {}, value))))),
    ),
  );
}

export function answerView(answer: Answer): Child {
  return [
    answer.message !== undefined && errorBox(answer as Failure),
    answer.note && h("p", {}, answer.note),
    answer.notices?.map((notice) => h("div.notice.warning", {}, notice)),
    [answer, ...(answer.results ?? [])].map(({ columns, rows, more }) => [
      columns && rows && table(count(rows.length, "returned row"), columns, rows.map((row) => row.map(cell))),
      more && h("p.muted", {}, more),
    ]),
  ];
}

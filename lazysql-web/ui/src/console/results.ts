// An answer of the gate, with a grid for each result.

import type { Answer } from "../answer";
import type { Failure } from "../api";
import { count, errorBox, h, type Child } from "../dom";
import { Grid } from "./grid";
import { notice } from "./widgets";

/** `describeCut` words what was left out, where the answer's own words are meant for an agent. */
export function resultsView(answer: Answer, offset = 0, describeCut = (more: string): Child => more): Child {
  const remarks = [
    answer.message !== undefined && errorBox(answer as Failure),
    answer.note && h("p", {}, answer.note),
    answer.reason && h("p", {}, answer.reason),
    answer.rowsAffected !== undefined && h("p", {}, `${count(answer.rowsAffected, "row")} changed.`),
    answer.notices?.map((text) => notice("warning", text)),
  ];
  const results = [answer, ...(answer.results ?? [])].map((result) => [
    result.statement !== undefined && result.columns && h("p.remark.muted", {}, `Statement ${result.statement}`),
    result.more && h("div.notice.warning.remark", {}, describeCut(result.more)),
    result.columns && new Grid(result, offset).element,
  ]);
  return [h("div.stack.remark", {}, remarks), results];
}

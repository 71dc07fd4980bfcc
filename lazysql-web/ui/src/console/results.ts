// An answer of the gate, with a grid for each result.

import type { Answer, Result } from "../answer";
import type { Failure } from "../api";
import { count, errorBox, fill, h, type Child } from "../dom";
import { Grid } from "./grid";
import { notice } from "./widgets";

/** Of a long script's results. */
const AT_ONCE = 20;

/** `describeCut` words what was left out, where the answer's own words are meant for an agent. */
export function resultsView(answer: Answer, offset = 0, describeCut = (more: string): Child => more): Child {
  const remarks = [
    answer.message !== undefined && errorBox(answer as Failure),
    answer.note && h("p", {}, answer.note),
    answer.reason && h("p", {}, answer.reason),
    answer.rowsAffected !== undefined && h("p", {}, `${count(answer.rowsAffected, "row")} changed.`),
    answer.notices?.map((text) => notice("warning", text)),
  ];
  const view = (result: Result): Child => [
    result.statement !== undefined && result.columns && h("p.remark.muted", {}, `Statement ${result.statement}`),
    result.more && h("div.notice.warning.remark", {}, describeCut(result.more)),
    result.columns && new Grid(result, offset).element,
  ];
  const from = (rest: Result[]): Child => {
    const reveal = () => more.replaceWith(fill(document.createDocumentFragment(), from(rest.slice(AT_ONCE))));
    const more = h("button.remark", { onclick: reveal }, `Show more results (${rest.length - AT_ONCE} left)`);
    return [rest.slice(0, AT_ONCE).map(view), rest.length > AT_ONCE && more];
  };
  return [h("div.stack.remark", {}, remarks), view(answer), from(answer.results ?? [])];
}

// One entry of the log, whole.

import type { Answer } from "../../answer";
import { call } from "../../api";
import { count, fill, grouped, h, type Child } from "../../dom";
import { resultsView } from "../results";
import { showReview } from "../review";
import { action, copyButton, facts, views } from "../widgets";
import { statusChip, type Standing } from "./status";

export interface LogEvent extends Standing {
  time: string;
  source: string;
  client?: string;
  connection?: string;
  target?: string;
  reviewId?: string;
  decidedBy?: string;
  purpose?: string;
  sql?: string;
  originalSql?: string;
  params?: unknown[];
  durationMs?: number;
  rowCount?: number;
  payload?: string;
  withheld?: unknown;
}

/** More would stall the page. Copying takes all of it. */
const MOST_SHOWN_CHARS = 100_000;

function block(label: string, text: string): HTMLElement {
  const rest = text.length > MOST_SHOWN_CHARS && h("span.muted", {}, `\n… and ${count(text.length - MOST_SHOWN_CHARS, "more character")}`);
  return h("pre", { tabindex: "0", role: "group", "aria-label": label }, text.slice(0, MOST_SHOWN_CHARS), rest);
}

function section(title: string, text: string | undefined, copy: string): Child {
  return text && [h("div.row", {}, h("h3", {}, title), copyButton(copy, () => text)), block(title, text)];
}

/** An agent may have asked for a format other than JSON. */
function answerIn(payload: string): Answer | null {
  try {
    const answer = JSON.parse(payload);
    return typeof answer.status === "string" && (answer.columns || answer.results || answer.message || "rowsAffected" in answer) ? answer : null;
  } catch {
    return null;
  }
}

function payloadView(payload: string, answer: Answer | null): Child {
  const pane = h("div.payload");
  const choose = (view: string) => fill(pane, answer && view === "Table" ? resultsView(answer) : block("Payload", payload));
  choose("Table");
  return [h("div.row", {}, h("h3", {}, "Payload"), h("div.actions", {}, answer && views("Payload", ["Table", "Raw"], "Table", choose), copyButton("Copy payload", () => payload))), pane];
}

export function entryView(event: LogEvent, onChange: () => void, close: () => void): Child {
  const { reviewId, payload, rowCount } = event;
  const answer = payload === undefined ? null : answerIn(payload);
  const outlet = h("div");
  const undo = async () => {
    await showReview((await call<{ reviewId: string }>("POST", `/reviews/${encodeURIComponent(reviewId ?? "")}/undo`)).reviewId, true);
    onChange();
  };
  // Where results stay out of the log, only the gate can tell.
  const mayUndo = event.event === "outcome" && event.status === "ok" && (payload === undefined || answer?.undoable);
  return [
    h("div.row", {}, h("h2", {}, statusChip(event), " ", new Date(event.time).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "long" })), h("div.actions", {}, mayUndo && action("small", "Undo", outlet, undo), h("button.small", { onclick: close }, "Close"))),
    outlet,
    facts([
      ["Connection", event.connection],
      ["Database", event.target && h("code", {}, event.target)],
      ["From", [event.client, event.source].filter(Boolean).join(" · ")],
      ["Purpose", event.purpose],
      ["Review", reviewId && h("code", {}, reviewId)],
      ["Decided by", event.decidedBy],
      ["Took", event.durationMs !== undefined && `${event.durationMs.toFixed(1)} ms`],
      ["Rows", rowCount !== undefined && grouped(rowCount)],
    ]),
    section("SQL", event.sql, "Copy SQL"),
    section("SQL before the reviewer's edit", event.originalSql, "Copy original"),
    section("Parameters", event.params && JSON.stringify(event.params), "Copy parameters"),
    section("Kept from the agent", event.withheld === undefined ? undefined : JSON.stringify(event.withheld, null, 2), "Copy error"),
    payload !== undefined && payloadView(payload, answer),
  ];
}

// How an entry of the log stands, in a word.

import { h } from "../../dom";

export interface Standing {
  event: string;
  status: string;
}

export const STATUSES: Record<string, [label: string, tone: string]> = {
  ok: ["ok", "good"],
  pending_review: ["in review", "warning"],
  running: ["running", ""],
  error: ["error", "danger"],
  blocked: ["blocked", "danger"],
  rejected: ["rejected", "warning"],
  review_timeout: ["expired", "warning"],
  withdrawn: ["withdrawn", "warning"],
  partial: ["partial", "danger"],
  unknown: ["unknown", "danger"],
};

/** The steps whose status alone would mislead. */
const STEPS: Record<string, string> = { intent: "approved", preview: "preview", answer: "answer", grant: "grant", export: "export" };

export function statusChip({ event, status }: Standing): HTMLElement {
  const [label, tone] = STATUSES[status] ?? [status, ""];
  if (event in STEPS) return h("span.chip", {}, STEPS[event]);
  return h(`span.chip.${tone}`, {}, event === "outcome" && status === "ok" ? "applied" : label);
}

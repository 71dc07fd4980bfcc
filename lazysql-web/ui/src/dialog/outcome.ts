// How a review ended.

import { answerView } from "../answer";
import { count, h, type Child } from "../dom";
import type { Review, State } from "./types";

const ENDINGS: Partial<Record<State, [tone: string, title: string]>> = {
  applied: ["good", "Applied"],
  failed: ["danger", "Failed"],
  partial: ["danger", "Partly applied"],
  unknown: ["danger", "Outcome unknown"],
  rejected: ["", "Rejected. Nothing ran"],
  expired: ["", "Expired. Nothing ran"],
  withdrawn: ["", "Withdrawn by the requester. Nothing ran"],
};

export function ranNothing(state: State): boolean {
  return state === "rejected" || state === "expired" || state === "withdrawn";
}

export function outcomeView({ state, outcome, decided }: Review, wasDecidedHere: boolean): Child {
  const [tone, title] = ENDINGS[state] ?? ["", state];
  const isHuman = state !== "expired" && state !== "withdrawn";
  return [
    h(
      `div.notice.${tone}`,
      { role: "status" },
      h("strong", {}, title, outcome?.rowsAffected !== undefined && `: ${count(outcome.rowsAffected, "row")} changed`),
      decided && isHuman && !wasDecidedHere && h("p", {}, `Decided elsewhere, by ${decided.by}.`),
      outcome?.reason && h("p", {}, outcome.reason),
    ),
    outcome && !ranNothing(state) && answerView(outcome),
  ];
}

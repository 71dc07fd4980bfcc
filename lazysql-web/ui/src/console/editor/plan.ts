// A statement's plan, as a tree.

import type { Name } from "../../catalog";
import { count, h, type Child } from "../../dom";
import { notice } from "../widgets";

interface Step {
  operation: string;
  table?: Name;
  alias?: string;
  index?: string;
  details: string[];
  rows?: number;
  cost?: number;
  fullScan: boolean;
  largeTableRows?: number;
  children: Step[];
}

export interface Explained {
  plan: { warnings: string[]; steps: Step[] } | null;
  note: string | null;
}

export function planView({ plan, note }: Explained): Child {
  return h("div.stack.remark", {}, note && h("p.muted", {}, note), plan?.warnings.map((warning) => notice("warning", warning)), plan && steps(plan.steps));
}

function steps(all: Step[]): Child {
  return all.length > 0 && h("ul.plan", {}, all.map((step) => h("li", {}, stepView(step), steps(step.children))));
}

function stepView({ operation, table, alias, index, details, rows, cost, fullScan, largeTableRows }: Step): HTMLElement {
  const estimates = [rows !== undefined && `about ${count(rows, "row")}`, cost !== undefined && `cost ${cost.toLocaleString("en")}`];
  return h(
    "div.step",
    {},
    h(
      "p",
      {},
      h("strong", {}, operation),
      table && h("code", {}, table.schema && h("span.muted", {}, `${table.schema}.`), table.name, alias && alias !== table.name && ` ${alias}`),
      index && h("span.muted", {}, "using ", h("code", {}, index)),
      fullScan && h(`span.chip.${largeTableRows === undefined ? "" : "warning"}`, {}, "full scan"),
      h("span.muted.estimates", {}, estimates.filter(Boolean).join(" · ")),
    ),
    details.map((detail) => h("code.muted", {}, detail)),
  );
}

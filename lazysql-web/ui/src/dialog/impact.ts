// The preview: which rows change, and what follows from that.

import { cell, table } from "../answer";
import { count, h, type Child } from "../dom";
import type { Fate, Impact, Shown, Size, StatementImpact } from "./types";

/** More statements than this are summed up by the verdict alone. */
const MOST_SHOWN = 50;

const VERBS: Partial<Record<StatementImpact["change"], string>> = {
  insert: "Inserts",
  upsert: "Inserts or updates",
  update: "Updates",
  delete: "Deletes",
  merge: "Merges",
};

const FATES: Record<Fate, string> = {
  deleted: "deleted too",
  updated: "given the new key",
  set_null: "set to NULL",
  set_default: "set to their default",
  blocks: "will make it fail",
};

function size(rows: Size): string {
  if ("exactly" in rows) return count(rows.exactly, "row");
  return "about" in rows ? `about ${count(rows.about, "row")}` : `over ${count(rows.moreThan, "row")}`;
}

function shown(content: Shown | null): Child {
  return content && ("value" in content ? cell(content.value) : h("em", {}, content.expression));
}

function headline({ change, table: target, rows, tableSize, unknown }: StatementImpact): Child {
  const verb = VERBS[change];
  const name = target && h("code", {}, target.name);
  if (change === "schema") return "Changes the schema";
  if (!verb || rows === null) return [h("strong", {}, "No preview"), unknown && `: ${unknown}`];
  if (change === "insert" || !tableSize) return [`${verb} `, h("strong", {}, count(rows, "row")), " in ", name];
  return [`${verb} `, h("strong", {}, rows.toLocaleString("en")), ` of ${size(tableSize)} in `, name];
}

function samples({ samples: rows, rows: total }: StatementImpact): Child {
  if (rows.length === 0) return null;
  const columns = [...new Set(rows.flatMap((row) => row.cells.map((it) => it.column)))];
  const hasKeys = rows.some((row) => row.key && row.cells.some((it) => it.before && it.after));
  const body = rows.map((row) => [
    ...(hasKeys ? [row.key] : []),
    ...columns.map((column) => {
      const { before = null, after = null } = row.cells.find((it) => it.column === column) ?? {};
      return [before && h("del", {}, shown(before)), before && after && " → ", after && h("ins", {}, shown(after))];
    }),
  ]);
  return [
    table("Sample rows", [...(hasKeys ? ["row"] : []), ...columns], body),
    total !== null && total > rows.length && h("p.muted", {}, `and ${count(total - rows.length, "more row")}`),
  ];
}

function consequences({ cascades, stakes, triggers, lock, notes }: StatementImpact): Child {
  const items = [
    ...cascades.map(({ level, table: child, fate, rows }) => {
      const tone = fate === "blocks" || fate === "deleted" ? "harm" : "";
      const item = h(`li.cascade.${tone}`, {}, h("strong", {}, count(rows, "row")), " in ", h("code", {}, child.name), ` ${FATES[fate]}`);
      item.style.marginLeft = `${Math.min(level, 8) - 1}rem`;
      return item;
    }),
    ...stakes.map(({ object, size: rows, losesRows, dependents }) =>
      h(
        `li.${losesRows ? "harm" : ""}`,
        {},
        h("code", {}, object.name),
        rows && `${losesRows ? " loses its" : " holds"} ${size(rows)}`,
        dependents.length > 0 && `; used by ${dependents.join(", ")}`,
      ),
    ),
    ...[...triggers.map((name) => `Fires the trigger ${name}`), ...(lock ? [`Lock: ${lock}`] : []), ...notes].map((text) => h("li", {}, text)),
  ];
  return items.length > 0 && h("ul.consequences", {}, items);
}

export function impactView(impact: Impact): Child {
  const numbered = impact.statements.map((statement, index) => ({ statement, number: index + 1 }));
  const writes = numbered.filter(({ statement }) => statement.change !== "nothing");
  const promise = (holds: boolean, yes: string, no: string) => h(`li.chip.${holds ? "good" : "warning"}`, {}, holds ? yes : no);
  return [
    writes.slice(0, MOST_SHOWN).map(({ statement, number }) =>
      h(
        "div.statement",
        {},
        h("p.headline", {}, numbered.length > 1 && h("span.muted", {}, `${number}. `), headline(statement)),
        samples(statement),
        consequences(statement),
      ),
    ),
    writes.length > MOST_SHOWN &&
      h("p", {}, `And ${count(writes.length - MOST_SHOWN, "more statement")}: ${impact.rows === null ? "an unknown number of rows" : count(impact.rows, "row")} in all.`),
    h(
      "ul.chips",
      { "aria-label": "Safeguards" },
      promise(impact.atomic, "All or nothing", "Not atomic"),
      promise(impact.guarded, "Held to these rows", "Unguarded"),
      promise(impact.undoable, "Can be undone", "Can't be undone"),
    ),
    impact.undoNote && h("p.muted", {}, `${impact.undoable ? "If undone" : "No undo"}: ${impact.undoNote}.`),
  ];
}

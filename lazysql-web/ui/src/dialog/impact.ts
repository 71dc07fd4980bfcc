// The preview: which rows change, and what follows from that.

import { cell, table } from "../answer";
import type { Name } from "../catalog";
import { count, grouped, h, type Child } from "../dom";
import type { Evidence, Fate, Shown, Size, StatementImpact } from "./types";

type Title = (table: Name) => HTMLElement;
type Consequences = Pick<StatementImpact, "cascades" | "stakes" | "triggers"> & Partial<StatementImpact>;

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

function headline({ change, table: target, rows, tableSize, unknown }: StatementImpact, title: Title): Child {
  const verb = VERBS[change];
  const name = target && title(target);
  if (change === "schema") return "Changes the schema";
  if (!verb || rows === null) return [h("strong", {}, "No preview"), unknown && `: ${unknown}`];
  if (change === "insert" || !tableSize) return [`${verb} `, h("strong", {}, count(rows, "row")), " in ", name];
  return [`${verb} `, h("strong", {}, grouped(rows)), ` of ${size(tableSize)} in `, name];
}

function samples({ samples: rows, rows: total }: StatementImpact): Child {
  if (rows.length === 0) return null;
  const columns = [...new Set(rows.flatMap((row) => row.cells.map((it) => it.column)))];
  const hasKeys = rows.some((row) => row.key && row.cells.some((it) => it.before && it.after));
  const body = rows.map((row) => [
    ...(hasKeys ? [row.key] : []),
    ...columns.map((column) => {
      const { before = null, after = null } = row.cells.find((it) => it.column === column) ?? {};
      const sides = [before && h("del", {}, shown(before)), before && after && " → ", after && h("ins", {}, shown(after))];
      return before && after ? h("div.change", {}, sides) : sides;
    }),
  ]);
  return [
    table("Sample rows", [...(hasKeys ? ["row"] : []), ...columns], body),
    total !== null && total > rows.length && h("p.muted", {}, `and ${count(total - rows.length, "more row")}`),
  ];
}

function consequences({ cascades, stakes, triggers, lock, notes = [] }: Consequences, title: Title): Child {
  const items = [
    ...cascades.map(({ level, table: child, fate, rows }) => {
      const tone = fate === "blocks" || fate === "deleted" ? "harm" : "";
      const item = h(`li.cascade.${tone}`, {}, h("strong", {}, count(rows, "row")), " in ", title(child), ` ${FATES[fate]}`);
      item.style.marginLeft = `${Math.min(level, 8) - 1}rem`;
      return item;
    }),
    ...stakes.map(({ object, size: rows, losesRows, dependents }) =>
      h(
        `li.${losesRows ? "harm" : ""}`,
        {},
        title(object),
        rows && `${losesRows ? " loses its" : " holds"} ${size(rows)}`,
        dependents.length > 0 && `; used by ${dependents.join(", ")}`,
      ),
    ),
    ...[...triggers.map((name) => `Fires the trigger ${name}`), ...(lock ? [`Lock: ${lock}`] : []), ...notes].map((text) => h("li", {}, text)),
  ];
  return items.length > 0 && h("ul.consequences", {}, items);
}

function restView(rest: Evidence["rest"], title: Title): Child {
  return h(
    "div.statement",
    {},
    h("p.headline", {}, h("strong", {}, `The other ${count(rest.statements, "statement")}`)),
    rest.changes.map(([target, change, rows]) => h("p", {}, `${VERBS[change] ?? "Changes"} `, h("strong", {}, count(rows, "row")), " in ", title(target))),
    consequences({ ...rest, unknown: null, notes: rest.unknown > 0 ? [`The rows of ${count(rest.unknown, "statement")} aren't known.`] : [] }, title),
  );
}

export function impactView({ impact, rest }: Evidence): Child {
  const isQualified = (target: Name) => impact.qualified?.some(({ schema, name }) => schema === target.schema && name === target.name);
  const title = (target: Name) => h("code", {}, isQualified(target) && `${target.schema}.`, target.name);
  const numbered = impact.statements.map((statement, index) => ({ statement, number: index + 1 }));
  const writes = numbered.filter(({ statement }) => statement.change !== "nothing");
  const promise = (holds: boolean, yes: string, no: string) => h(`li.chip.${holds ? "good" : "warning"}`, {}, holds ? yes : no);
  return [
    writes.slice(0, writes.length - rest.statements).map(({ statement, number }) =>
      h(
        "div.statement",
        {},
        h("p.headline", {}, numbered.length > 1 && h("span.muted", {}, `${number}. `), headline(statement, title)),
        samples(statement),
        consequences(statement, title),
      ),
    ),
    rest.statements > 0 && [restView(rest, title), impact.rows !== null && h("p", {}, `${count(impact.rows, "row")} in all.`)],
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

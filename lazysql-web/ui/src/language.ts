// A dialect's highlighting, and the completion of a catalog's names.

import type { Completion, CompletionSource } from "@codemirror/autocomplete";
import { MSSQL, MySQL, PostgreSQL, SQLite, StandardSQL, sql, type SQLDialect } from "@codemirror/lang-sql";
import type { Extension } from "@codemirror/state";
import { partsOf, titleOf, type Catalog } from "./catalog";

const DIALECTS: Record<string, SQLDialect> = { postgres: PostgreSQL, mysql: MySQL, mssql: MSSQL, sqlite: SQLite };

export function language(dialect: string, { objects, spell }: Catalog): Extension {
  const option = (label: string, type: string): Completion => ({ label, type, apply: spell(label) });
  const tables = objects.flatMap((object) => (object.columns ? [{ object, columns: object.columns.map(({ name }) => option(name, "property")) }] : []));
  const path = (parts: string[]) => parts.map((part) => part.replaceAll(".", "\\.")).join(".");
  const schema = Object.fromEntries(tables.map(({ object, columns }) => [path(partsOf(object)), { self: option(object.name, "type"), children: columns }]));
  const schemas = [...new Set(tables.flatMap(({ object }) => partsOf(object).slice(0, -1)))].map((name) => option(name, "namespace"));
  const support = sql({ dialect: DIALECTS[dialect] ?? StandardSQL, schema, schemas, upperCaseKeywords: true });
  const byTable = new Map(tables.map(({ object, columns }) => [titleOf(object).toLowerCase(), columns]));
  return [support, support.language.data.of({ autocomplete: mentionedColumns(byTable) })];
}

/** The library completes a column only after its table's name, so this adds those of the tables in the text. */
function mentionedColumns(byTable: Map<string, Completion[]>): CompletionSource {
  return (context) => {
    const word = context.matchBefore(/[\w."`[]*/);
    if (!word || /\W/.test(word.text) || (!word.text && !context.explicit)) return null;
    const nearby = context.state.sliceDoc(Math.max(0, context.pos - 5000), context.pos + 5000).toLowerCase().replace(/["`[\]]/g, "");
    const columns = [...new Set(nearby.match(/[\w.]+/g))].flatMap((table) => byTable.get(table) ?? []);
    return { from: word.from, options: columns.map((column) => ({ ...column, boost: 1 })), validFor: /^\w*$/ };
  };
}

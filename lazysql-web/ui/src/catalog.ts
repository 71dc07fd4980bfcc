// A connection's objects.

import { call } from "./api";

export interface Name {
  schema?: string;
  name: string;
}

export interface Column {
  name: string;
  type: string;
  nullable: boolean;
  comment?: string;
}

export interface ForeignKey {
  columns: string[];
  target: Name;
  targetColumns: string[];
}

export interface DbObject {
  schema: string;
  name: string;
  kind: string;
  needsSchema?: boolean;
  rows?: number;
  rowsExact?: boolean;
  comment?: string;
  columns?: Column[];
  indexes?: { primary?: boolean; parts: { column?: string }[] }[];
  foreignKeys?: ForeignKey[];
}

export interface Catalog {
  objects: DbObject[];
  /** A name as a statement must write it. */
  spell(name: string): string;
}

export const NO_CATALOG: Catalog = { objects: [], spell: (name) => name };

export async function catalogOf(connection: string): Promise<Catalog> {
  const { objects, quoted } = await call<{ objects: DbObject[]; quoted: [string, string][] }>("GET", `/objects?${new URLSearchParams({ connection })}`);
  const spellings = new Map(quoted);
  return { objects, spell: (name) => spellings.get(name) ?? name };
}

export function partsOf({ schema, name, needsSchema }: DbObject): string[] {
  return needsSchema ? [schema, name] : [name];
}

/** With its schema only where a statement needs that. */
export function titleOf(object: DbObject): string {
  return partsOf(object).join(".");
}

/** `PK`, `FK` or both, for a column of `table`. */
export function keysOf(table: DbObject, { name }: Column): string {
  const isPrimary = table.indexes?.some(({ primary, parts }) => primary && parts.some(({ column }) => column === name));
  const isForeign = table.foreignKeys?.some(({ columns }) => columns.includes(name));
  return [isPrimary && "PK", isForeign && "FK"].filter(Boolean).join(" ");
}

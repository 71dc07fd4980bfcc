// A connection's objects.

import { ApiError, call, type Failure } from "./api";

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

export async function objectsOf(connection: string): Promise<DbObject[]> {
  const answer = await call<{ objects?: DbObject[] } & Failure>("GET", `/objects?${new URLSearchParams({ connection })}`);
  if (!answer.objects) throw new ApiError(answer);
  return answer.objects;
}

/** With its schema only where a statement needs that. */
export function titleOf({ schema, name, needsSchema }: DbObject): string {
  return needsSchema ? `${schema}.${name}` : name;
}

/** `PK`, `FK` or both, for a column of `table`. */
export function keysOf(table: DbObject, { name }: Column): string {
  const isPrimary = table.indexes?.some(({ primary, parts }) => primary && parts.some(({ column }) => column === name));
  const isForeign = table.foreignKeys?.some(({ columns }) => columns.includes(name));
  return [isPrimary && "PK", isForeign && "FK"].filter(Boolean).join(" ");
}

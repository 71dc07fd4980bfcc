// What the review routes answer.

import type { Answer, Value } from "../answer";
import type { Failure } from "../api";
import type { Name } from "../catalog";

export type State =
  | "pending"
  | "running"
  | "applied"
  | "failed"
  | "partial"
  | "unknown"
  | "rejected"
  | "expired"
  | "withdrawn";

export interface Review {
  id: string;
  state: State;
  /** Null unless this process can decide it. */
  revision: number | null;
  obstacle: Failure | null;
  connection: string;
  target: string;
  environment: string | null;
  production: boolean;
  dialect: string;
  source: string;
  client: string | null;
  folder: string | null;
  purpose: string | null;
  expires: string;
  originalSql: string;
  sql: string;
  params: string[];
  statements: { kind: string; reasons: string[]; warnings: { rule: string; message: string }[] }[];
  cautions: string[];
  decided: { by: string; time: string } | null;
  outcome: Answer | null;
  /** Whether this process is the one that runs it. */
  cancellable: boolean;
}

export interface Evidence {
  impact: Impact;
  /** The last statements of a long script, summed. */
  rest: Pick<StatementImpact, "cascades" | "stakes" | "triggers"> & { statements: number; changes: [Name, StatementImpact["change"], number][]; unknown: number };
  nameToType: string | null;
  grantable: boolean;
}

export interface Impact {
  rows: number | null;
  /** The tables whose name alone could mean another. */
  qualified?: Name[];
  atomic: boolean;
  guarded: boolean;
  undoable: boolean;
  undoNote: string | null;
  statements: StatementImpact[];
}

export type Size = { exactly: number } | { about: number } | { moreThan: number };
export type Shown = { value: Value } | { expression: string };

export interface StatementImpact {
  change: "nothing" | "insert" | "upsert" | "update" | "delete" | "merge" | "schema" | "other";
  table: Name | null;
  rows: number | null;
  tableSize: Size | null;
  unknown: string | null;
  takesCeiling: boolean;
  samples: { key: string; cells: { column: string; before: Shown | null; after: Shown | null }[] }[];
  cascades: { level: number; table: Name; parent: Name; fate: Fate; rows: number }[];
  triggers: string[];
  stakes: { object: Name; size: Size | null; losesRows: boolean; dependents: string[] }[];
  lock: string | null;
  notes: string[];
}

export type Fate = "deleted" | "updated" | "set_null" | "set_default" | "blocks";

/** A review that hasn't ended. `running` is the number of the statement under way. */
export interface Open {
  id: string;
  connection: string;
  kind: string | null;
  queued: boolean;
  running: number | null;
  revision: number;
}

export interface Grant {
  id: string;
  client: string | null;
  connection: string;
  until: string;
  uses: number;
}

export interface Snapshot {
  reviews: Open[];
  grants: Grant[];
}

// What the routes for connections answer.

import type { Failure } from "../../api";

export type Values = Record<string, string>;

export interface Driver {
  name: string;
  label: string;
  form: { isFile: boolean; fields: { name: string; label: string; hint: string; choices: string[] }[] };
}

export interface Entry {
  name: string;
  driver: string | null;
  target: string | null;
  problem: Failure | null;
  catalog: string | null;
  shadowed: boolean;
  imposed: string[];
  enabled: boolean;
  readOnly: boolean;
  environment: string | null;
  production: boolean;
  hasPassword: boolean;
  url: string | null;
  fields: Values | null;
  keys: Record<string, unknown>;
}

export interface Listing {
  drivers: Driver[];
  entries: Entry[];
  problem: Failure | null;
}

export interface Saved {
  name: string;
  notes: string[];
}

export interface Report {
  name: string;
  steps: { step: string; ok: boolean; detail: string }[];
  error: Failure | null;
  warnings: string[];
  login: { leastPrivilegeSql: string | null } | null;
}

// The keys of a connection that mean the same on every engine. Only those that were changed are sent.

import { ApiError } from "../../api";
import { h } from "../../dom";
import { check, checkbox, field, input } from "../widgets";

type Kind = "text" | "list" | "pairs" | "number";
type Typed = [key: string, label: string, kind: Kind, placeholder: string];
type Flag = [key: string, label: string, byDefault: boolean];

const ENVIRONMENT: Typed = ["environment", "Environment", "text", "dev, staging or prod"];
const READ_ONLY: Flag = ["read_only", "Read-only: refuse every write", false];
const FOR_SERVERS: Typed[] = [
  ["ssh", "SSH tunnel", "text", "user@bastion:22"],
  ["databases", "Databases", "list", "sales, stock, or * for all"],
  ["aliases", "Aliases", "pairs", "sales=sales_2"],
  ["role", "Role", "text", ""],
  ["search_path", "Search path", "text", ""],
  ["connect_timeout_ms", "Time to connect (ms)", "number", "10000"],
];
const LIMITS: Typed[] = [
  ["max_rows", "Most rows", "number", "200, or 5000 on request"],
  ["query_timeout_ms", "Time for a read (ms)", "number", "30000"],
  ["max_cell_chars", "Characters in a cell", "number", "2000"],
  ["max_response_chars", "Characters in an answer", "number", "40000"],
];
const FLAGS: Flag[] = [
  ["log_results", "Keep returned rows in the log", true],
  ["terse_errors", "Keep the server's error texts from agents", false],
];

function shown(value: unknown): string {
  if (Array.isArray(value)) return value.join(", ");
  return value instanceof Object ? shown(Object.entries(value).map((pair) => pair.join("="))) : String(value ?? "");
}

function parsed([, label, kind]: Typed, text: string): unknown {
  const items = text.split(",").map((item) => item.trim());
  const refuse = (help: string) => new ApiError({ code: "invalid_argument", message: `“${label}” isn't understood`, help });
  if (kind === "number" && !/^\d{1,15}$/.test(text)) throw refuse("write a whole number, in digits alone");
  if (kind === "pairs" && items.some((item) => item.split("=").length !== 2)) throw refuse("write ALIAS=DATABASE, with commas between them");
  if (kind === "pairs") return Object.fromEntries(items.map((item) => item.split("=").map((part) => part.trim())));
  return { text, list: items, number: Number(text) }[kind];
}

export class KeyFields {
  readonly #typed: [Typed, HTMLInputElement][] = [];
  readonly #flags: [Flag, HTMLInputElement][] = [];
  readonly environment: HTMLElement;
  readonly readOnly: HTMLElement;
  readonly forServers: HTMLElement;
  readonly more: HTMLElement;

  constructor(readonly saved: Record<string, unknown>) {
    this.environment = this.#text(ENVIRONMENT);
    this.readOnly = this.#flag(READ_ONLY);
    this.forServers = h("div.fields", {}, FOR_SERVERS.map((it) => this.#text(it)));
    const isUsed = [...FOR_SERVERS, ...LIMITS, ...FLAGS].some(([key]) => key in saved);
    const limits = h("div.fields", {}, LIMITS.map((it) => this.#text(it)));
    this.more = h("details", { open: isUsed }, h("summary", {}, "More options"), h("div.stack", {}, this.forServers, limits, FLAGS.map((it) => this.#flag(it))));
  }

  get changes(): { keys: Record<string, unknown>; unset: string[] } {
    const [keys, unset]: [Record<string, unknown>, string[]] = [{}, []];
    for (const [typed, { value }] of this.#typed) {
      if (value === shown(this.saved[typed[0]])) continue;
      if (value.trim() === "") unset.push(typed[0]);
      else keys[typed[0]] = parsed(typed, value.trim());
    }
    for (const [[key, , byDefault], { checked }] of this.#flags) {
      if (checked !== (this.saved[key] ?? byDefault)) keys[key] = checked;
    }
    return { keys, unset };
  }

  #text(typed: Typed): HTMLElement {
    const control = input(shown(this.saved[typed[0]]), typed[3]);
    this.#typed.push([typed, control]);
    return field(typed[1], control);
  }

  #flag(flag: Flag): HTMLElement {
    const box = checkbox(Boolean(this.saved[flag[0]] ?? flag[2]));
    this.#flags.push([flag, box]);
    return check(box, flag[1]);
  }
}

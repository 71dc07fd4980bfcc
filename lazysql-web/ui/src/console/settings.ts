// The settings that belong to no one connection.

import { call, type Failure } from "../api";
import { count, errorBox, fill, h, type Child } from "../dom";
import { desktopSettings } from "../shell";
import { reportView } from "./connections/report";
import type { Report } from "./connections/types";
import { action, attempt, facts, field, notice, pageHeader, select, type Page } from "./widgets";

interface Settings {
  version: string;
  theme: string;
  dataDir: string;
  config: string[];
  retention: { readsDays: number | null; writesDays: number | null } | null;
  logSize: string;
  reviewsSize: string;
  usage: { logDays: number; reviews: number };
  allowedConnections: string[] | null;
  forceReadOnly: boolean;
  hasFixedUrl: boolean;
}

interface Diagnosis {
  healthy: boolean;
  report: { configError: Failure | null; connections: Report[]; registrations: { problem: Failure | null }[] };
}

export class SettingsPage implements Page {
  readonly #outlet = h("div");
  readonly #sections = h("div.sections");
  readonly element = h("div.page", {}, pageHeader("Settings", "Limits and access belong to each connection. These hold for all."), this.#outlet, this.#sections);

  show(): void {
    void attempt(this.#sections, async () => {
      const settings = await call<Settings>("GET", "/settings");
      fill(
        this.#sections,
        section("Appearance", this.#theme(settings.theme), desktopSettings()),
        section("Retention", retentionView(settings)),
        section("This console", about(settings)),
        section("Health", health()),
      );
    });
  }

  #theme(current: string): HTMLElement {
    const theme = select([["system", "As the system"], ["light", "Light"], ["dark", "Dark"]], current);
    theme.addEventListener("change", () => {
      document.documentElement.dataset.theme = theme.value;
      void attempt(this.#outlet, () => call("POST", "/settings/theme", { theme: theme.value }));
    });
    return h("div.fields", {}, field("Theme", theme));
  }
}

function section(title: string, ...content: Child[]): HTMLElement {
  return h("section", {}, h("h2", {}, title), h("div.stack", {}, content));
}

function retentionView({ retention, logSize, reviewsSize, usage }: Settings): Child {
  const sizes = h("p.muted", {}, `On the disk now: ${count(usage.logDays, "day")} of the log (${logSize}) and ${count(usage.reviews, "review")} (${reviewsSize}).`);
  if (!retention) return [sizes, notice("warning", "config.toml can't be read, so nothing is removed. Connections shows why.")];
  // A choice from a list, so that a slip of a digit can't delete years of records.
  const days = (current: number | null, usual: number[]) => {
    const all = [...new Set([...usual, ...(current === null ? [] : [current])])].toSorted((a, b) => a - b);
    return select([...all.map((it): [string, string] => [String(it), count(it, "day")]), ["", "For ever"]], String(current ?? ""));
  };
  const [reads, writes, outlet] = [days(retention.readsDays, [1, 7, 30, 90, 365]), days(retention.writesDays, [30, 90, 365, 3650]), h("div")];
  const save = async () => {
    await call("POST", "/settings/retention", { readsDays: Number(reads.value) || null, writesDays: Number(writes.value) || null });
    fill(outlet, notice("good", "Saved. The next daily sweep removes what is older."));
  };
  return [sizes, h("div.with-button", {}, field("Keep reads", reads), field("Keep writes and their reviews", writes), action("", "Save", outlet, save)), outlet];
}

function about({ version, dataDir, config, allowedConnections, forceReadOnly, hasFixedUrl }: Settings): Child {
  const limits = [
    hasFixedUrl && "LAZY_SQL_URL gives the SQL editor its only connection.",
    allowedConnections && `LAZY_SQL_ALLOWED_CONNECTIONS limits the SQL editor to: ${allowedConnections.join(", ")}.`,
    forceReadOnly && "LAZY_SQL_FORCE_READ_ONLY refuses every write here.",
  ].filter((limit) => limit);
  return [
    facts([["Version", version], ["Data folder", h("code", {}, dataDir)], ["Connections from", config.map((path) => h("p", {}, h("code", {}, path)))]]),
    limits.length > 0 && notice("warning", ...limits, "The process that opened this console has that limit. `lazysql ui` in your own shell opens another."),
  ];
}

function health(): Child {
  const outlet = h("div.stack");
  const examine = async () => {
    fill(outlet, h("p.muted", {}, "Checking…"));
    const { healthy, report } = await call<Diagnosis>("POST", "/doctor");
    const problems = [report.configError, ...report.registrations.map(({ problem }) => problem)];
    const troubled = report.connections.filter(({ error, warnings }) => error || warnings.length > 0);
    fill(
      outlet,
      healthy ? notice("good", "Everything works.") : notice("warning", "Something needs your attention."),
      problems.map((problem) => problem && errorBox(problem)),
      troubled.map((connection) => [h("h3", {}, connection.name), reportView(connection)]),
    );
  };
  return [h("div.row", {}, h("p.muted", {}, "Tests the config, every enabled connection and each AI tool's entry. It changes nothing."), action("", "Check the setup", outlet, examine)), outlet];
}

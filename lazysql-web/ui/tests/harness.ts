// The real binary in a scratch home, an MCP client for it, and a browser that records what it is asked to open.

import { execFileSync, spawn, type ChildProcessWithoutNullStreams } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import AxeBuilder from "@axe-core/playwright";
import { test as base, expect, type Locator, type Page } from "@playwright/test";

const BINARY = process.env.BINARY ?? join(process.env.CARGO_TARGET_DIR ?? resolve(import.meta.dirname, "../../../target"), "debug/lazysql");

const SHOP = `
  CREATE TABLE customers (id INTEGER PRIMARY KEY, name TEXT NOT NULL, city TEXT);
  CREATE TABLE orders (
    id INTEGER PRIMARY KEY,
    customer_id INTEGER NOT NULL REFERENCES customers (id) ON DELETE CASCADE,
    status TEXT NOT NULL,
    cents INTEGER NOT NULL);
  INSERT INTO customers (name, city) VALUES ('Harbour Books', 'Lisbon'), ('Corner Bakery', 'Ghent'), ('North Cycles', NULL);
  INSERT INTO orders (customer_id, status, cents) VALUES
    (1, 'shipped', 4200), (1, 'paid', 1850), (2, 'paid', 990), (2, 'new', 1200), (3, 'new', 31000);`;

export type Json = Record<string, any>;

/** A home folder whose connection `shop` is a SQLite file with customers and orders. */
export class Home {
  readonly dir = mkdtempSync(join(tmpdir(), "lazysql-ui-"));
  readonly env: Record<string, string> = {
    HOME: this.dir,
    PATH: "/usr/bin:/bin",
    DISPLAY: ":test",
    BROWSER: this.path("browser"),
    LAZY_SQL_DESKTOP: "off",
    LAZY_SQL_PORT: "0",
    LAZY_SQL_DISCOVER: "off",
  };
  readonly #children: ChildProcessWithoutNullStreams[] = [];
  #followed = 0;

  constructor() {
    writeFileSync(this.path("browser"), `#!/bin/sh\necho "$@" >> "$HOME/opened"\n`, { mode: 0o700 });
    mkdirSync(this.path(".lazy-sql"), { mode: 0o700 });
    this.sql(SHOP);
    this.configure("");
  }

  path(name: string): string {
    return join(this.dir, name);
  }

  /** Writes the config as `[db.shop]` with its URL, followed by `more`. */
  configure(more: string): void {
    writeFileSync(this.path(".lazy-sql/config.toml"), `[db.shop]\nurl = '${this.path("shop.db")}'\n${more}\n`, { mode: 0o600 });
  }

  /** Runs SQL on the shop without lazysql. */
  sql(script: string): string {
    return execFileSync("sqlite3", ["-cmd", ".timeout 9000", this.path("shop.db")], { input: script, encoding: "utf8" }).trim();
  }

  /** Runs a command with `--json`. */
  run(...args: string[]): Json {
    return JSON.parse(execFileSync(BINARY, [...args, "--json"], { env: this.env, cwd: this.dir, encoding: "utf8", maxBuffer: 1 << 28 }));
  }

  spawn(...args: string[]): ChildProcessWithoutNullStreams {
    const child = spawn(BINARY, args, { env: this.env, cwd: this.dir });
    this.#children.push(child);
    return child;
  }

  /** The arguments that the browser has been started with. */
  opened(): string[] {
    return existsSync(this.path("opened")) ? readFileSync(this.path("opened"), "utf8").trim().split("\n") : [];
  }

  /** Opens what the browser is asked to open next. */
  async follow(page: Page): Promise<void> {
    await expect.poll(() => this.opened().length).toBeGreaterThan(this.#followed);
    await page.goto(this.opened()[this.#followed++] ?? "", { waitUntil: "commit" });
    await page.waitForURL(/^http:/);
  }

  /** Starts `lazysql ui`, and goes to the page of this title. */
  async console(page: Page, title = "Connections"): Promise<void> {
    this.spawn("ui");
    await page.setViewportSize({ width: 1240, height: 780 });
    await this.follow(page);
    await page.getByRole("link", { name: title }).click();
  }

  config(): string {
    return readFileSync(this.path(".lazy-sql/config.toml"), "utf8");
  }

  remove(): void {
    this.#children.forEach((child) => child.kill("SIGKILL"));
    rmSync(this.dir, { recursive: true, force: true, maxRetries: 3 });
  }
}

/** A client of `lazysql mcp`. */
export class Agent {
  readonly child: ChildProcessWithoutNullStreams;
  /** Everything that the server has sent. */
  transcript = "";
  readonly #waiting = new Map<number, (result: Json) => void>();

  constructor(home: Home) {
    this.child = home.spawn("mcp");
    this.child.stderr.on("data", (text) => (this.transcript += text));
    createInterface(this.child.stdout).on("line", (line) => {
      this.transcript += line;
      const { id, result } = JSON.parse(line);
      this.#waiting.get(id)?.(result);
    });
    void this.#request("initialize", { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "claude-code", version: "1" } });
  }

  async call(name: string, args: Json): Promise<Json> {
    return JSON.parse((await this.#request("tools/call", { name, arguments: args })).content[0].text);
  }

  /** Sends a write, and waits for its outcome. */
  async write(sql: string, more: Json = {}): Promise<Json> {
    let answer = await this.call("execute_sql", { sql, ...more });
    while (answer.status === "pending_review" || answer.status === "running") {
      answer = await this.call("execute_sql", { reviewId: answer.reviewId });
    }
    return answer;
  }

  #request(method: string, params: Json): Promise<Json> {
    const id = this.#waiting.size + 1;
    this.child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id, method, params })}\n`);
    return new Promise((answer) => this.#waiting.set(id, answer));
  }
}

/** Every test also fails on a script error, a broken content policy, or a request that leaves the machine. */
export const test = base.extend<{ home: Home }>({
  home: async ({ context }, use) => {
    const home = new Home();
    const faults: string[] = [];
    context.on("weberror", (error) => faults.push(String(error.error())));
    context.on("console", (message) => /Content.Security.Policy/i.test(message.text()) && faults.push(message.text()));
    context.on("request", (request) => !/^(file:|data:|blob:|http:\/\/127\.0\.0\.1:)/.test(request.url()) && faults.push(request.url()));
    await use(home);
    home.remove();
    expect(faults).toEqual([]);
  },
});

export const button = (page: Page | Locator, name: string) => page.getByRole("button", { name, exact: true });
export const editor = (page: Page | Locator) => page.getByRole("textbox", { name: "SQL" });

/** The text of the file that a click on `trigger` saves. */
export async function downloaded(page: Page, trigger: Locator): Promise<string> {
  const [download] = await Promise.all([page.waitForEvent("download"), trigger.click()]);
  return readFileSync(await download.path(), "utf8");
}

/** Checks the page with axe in both colour schemes. With SCREENSHOTS set to a folder, also saves pictures there. */
export async function inspect(page: Page, name: string): Promise<void> {
  for (const colorScheme of ["dark", "light"] as const) {
    await page.emulateMedia({ colorScheme });
    if (process.env.SCREENSHOTS) await page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}-${colorScheme}.png`) });
    const { violations } = await new AxeBuilder({ page }).analyze();
    const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
    expect(serious.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${colorScheme} ${id}: ${html}`))).toEqual([]);
  }
}

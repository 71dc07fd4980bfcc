// Someone with the app installed, a SQLite database, an AI tool, and a browser that records what it is asked to open.

import { execFileSync, spawn } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { Screen, until } from "./screen.js";

export const RESTOCK = "UPDATE items SET stock = stock + 10 WHERE name = 'tea'";
/** Of Run query, once it can be pressed. */
export const READY = "1f5fbf";

export function dpkg(...args) {
  execFileSync("dpkg", ["--no-triggers", "--log=/dev/null", ...args]);
}

export class User {
  #clients = [];

  /** Ends with the test `t`. */
  static async start(t, ...size) {
    const user = new User(await Screen.start(...size));
    t.after(() => user.stop());
    return user;
  }

  constructor(screen) {
    this.screen = screen;
    this.env = Object.assign(screen.env, { BROWSER: this.script("browser", 'echo "$@" >> "$HOME/opened"'), LAZY_SQL_PORT: "0", LAZY_SQL_DISCOVER: "off" });
    mkdirSync(this.path(".lazy-sql"), { mode: 0o700 });
    writeFileSync(this.path(".lazy-sql/config.toml"), `[db.shop]\nurl = '${this.path("shop.db")}'\n`, { mode: 0o600 });
    this.sql("CREATE TABLE items (id INTEGER PRIMARY KEY, name TEXT, stock INTEGER); INSERT INTO items (name, stock) VALUES ('tea', 0), ('rice', 0)");
  }

  path(name) {
    return join(this.screen.dir, name);
  }

  script(name, text) {
    writeFileSync(this.path(name), `#!/bin/sh\n${text}\n`, { mode: 0o700 });
    return this.path(name);
  }

  sql(script) {
    return this.screen.run("sqlite3", "-cmd", ".timeout 9000", this.path("shop.db"), script);
  }

  stock() {
    return Number(this.sql("SELECT sum(stock) FROM items"));
  }

  /** What the browser has been asked to open. */
  opened() {
    return existsSync(this.path("opened")) ? readFileSync(this.path("opened"), "utf8").trim().split("\n") : [];
  }

  /** Runs a program to its end, and gives its exit code. */
  run(program, args = [], env = {}) {
    const child = spawn(program, args, { env: { ...this.env, ...env }, cwd: this.screen.dir, stdio: "ignore" });
    return new Promise((ended) => child.on("exit", ended));
  }

  /** The MCP SDK's client, connected to `lazysql mcp`. */
  async agent(variables = {}, command = "/usr/bin/lazysql") {
    const env = { ...this.env, ...variables };
    const transport = new StdioClientTransport({ command, args: ["mcp"], env, cwd: this.screen.dir });
    const client = new Client({ name: "test-agent", version: "1" });
    this.#clients.push(client);
    await client.connect(transport);
    const call = async (name, args, signal) => JSON.parse((await client.callTool({ name, arguments: args }, undefined, { signal })).content[0].text);
    const write = async (sql = RESTOCK, signal = AbortSignal.timeout(60_000)) => {
      let answer = await call("execute_sql", { sql, purpose: "Restock the tea" }, signal);
      while (["pending_review", "running"].includes(answer.status)) answer = await call("execute_sql", { reviewId: answer.reviewId }, signal);
      return answer;
    };
    // A test may end while a review is open.
    return { pid: transport.pid, call, write: (...args) => write(...args).catch((error) => ({ status: String(error) })) };
  }

  /** The review window once Run query can be pressed, with that button's place. */
  async review(scale = 1) {
    const window = await this.screen.window(/Review a write/);
    const run = [Math.round(window.right - 28 * scale), Math.round(window.bottom - 30 * scale)];
    await until("Run query", () => this.screen.pixel(...run) === READY);
    return { ...window, run };
  }

  async stop() {
    await Promise.all(this.#clients.map((client) => client.close()));
    await this.screen.stop();
  }
}

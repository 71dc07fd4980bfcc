// Checks an installed lazysql as a new user meets it: the demo, then a write over MCP whose dialog is served.
// It needs no server and runs on any platform. Outside Linux, a real browser opens.
//
//   node scripts/smoke.mjs PROGRAM [ARGUMENT…]

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { on, once } from "node:events";
import { existsSync, mkdtempSync, readFileSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";

const [program, ...first] = process.argv.slice(2);
const data = mkdtempSync(join(tmpdir(), "lazysql-smoke-"));
const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith("LAZY_SQL_"));
const own = { LAZY_SQL_DATA_DIR: data, LAZY_SQL_PORT: "0", LAZY_SQL_DISCOVER: "off", DISPLAY: ":smoke", BROWSER: "true" };
const env = { ...Object.fromEntries(inherited), ...own };
const run = (...args) => JSON.parse(execFileSync(program, [...first, ...args, "--json"], { env, encoding: "utf8" }));

/** The page's address, from the private file that the browser is given. */
async function dialogUrl(signal) {
  const folder = join(data, "open");
  for (; ; await sleep(50, undefined, { signal })) {
    const files = existsSync(folder) ? readdirSync(folder) : [];
    const url = files.map((file) => readFileSync(join(folder, file), "utf8")).join("").match(/href="(.+?)"/)?.[1];
    if (url) return url;
  }
}

async function get(url) {
  const response = await fetch(url);
  assert.equal(response.status, 200, String(url));
  return response.text();
}

let server;
try {
  const demo = run("demo");
  assert.deepEqual([demo.read.status, demo.forbidden.status, demo.write.status], ["ok", "blocked", "pending_review"]);
  assert.ok(demo.read.rows.length > 0);

  const signal = AbortSignal.timeout(120_000);
  server = spawn(program, [...first, "mcp", "--url", demo.database], { env, stdio: ["pipe", "pipe", "inherit"] });
  const lines = on(createInterface(server.stdout), "line", { signal });
  const request = async (method, params) => {
    server.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id: Math.floor(performance.now()), method, params })}\n`);
    return JSON.parse((await lines.next()).value[0]).result;
  };
  const execute = async (args) => JSON.parse((await request("tools/call", { name: "execute_sql", arguments: args })).content[0].text);
  await request("initialize", { protocolVersion: "2025-11-25", capabilities: {}, clientInfo: { name: "smoke", version: "1" } });
  const { status, reviewId } = await execute({ sql: "DELETE FROM orders", waitMs: 2000 });
  assert.equal(status, "pending_review");

  const url = await dialogUrl(signal);
  const assets = [...(await get(url)).matchAll(/(?:src|href)="(\/[^"]+)"/g)];
  assert.ok(assets.length >= 2, "the page names its script and its style sheet");
  for (const [, path] of assets) assert.ok(await get(new URL(path, url)));

  run("proposal", "reject", reviewId);
  assert.equal((await execute({ reviewId })).status, "rejected");
  server.stdin.end();
  assert.deepEqual(await once(server, "exit", { signal }), [0, null]);
  console.log("The demo ran, and the dialog was served.");
} finally {
  server?.kill();
  rmSync(data, { recursive: true, force: true, maxRetries: 5 });
}

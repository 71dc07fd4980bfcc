// Times the pages in Chromium, by the page's own clock. BINARY names a release build.

import { mkdirSync, writeFileSync } from "node:fs";
import type { Page } from "@playwright/test";
import { Agent, button, editor, test } from "../tests/harness";

const RUNS = 7;

function report(name: string, times: number[]): void {
  const sorted = times.toSorted((a, b) => a - b);
  console.log(`${name}: median ${sorted[sorted.length >> 1]?.toFixed(0)} ms, worst ${sorted.at(-1)?.toFixed(0)} ms`);
}

/** Runs in the page, and makes `window.drawn` the time of the first frame that has `selector`. */
function watch(selector: string): void {
  const drawn = new Promise((done) => {
    const look = () => (document.querySelector(selector) ? setTimeout(() => done(performance.now())) : requestAnimationFrame(look));
    requestAnimationFrame(look);
  });
  const began = new Promise((done) => ["keydown", "click"].forEach((name) => addEventListener(name, () => done(performance.now()), { capture: true })));
  Object.assign(window, { drawn, began });
}

/** From the first key or click of `act` until `selector` is drawn. */
async function timed(page: Page, selector: string, act: () => Promise<unknown>): Promise<number> {
  await page.evaluate(watch, selector);
  await act();
  return page.evaluate("(async () => (await drawn) - (await began))()");
}

async function repeat(name: string, measure: () => Promise<number>): Promise<void> {
  const times = [];
  while (times.length < RUNS) times.push(await measure());
  report(name, times);
}

test("dialog", async ({ context, home }) => {
  await repeat("navigation to the dialog with its preview", async () => {
    const [page, agent] = [await context.newPage(), new Agent(home)];
    await page.addInitScript(watch, ".sheet table.data");
    void agent.write("UPDATE orders SET status = 'shipped' WHERE status = 'paid'");
    await home.follow(page);
    const time = await page.evaluate<number>("drawn");
    agent.child.kill();
    await page.close();
    return time;
  });
});

test("grid", async ({ page, home }) => {
  await home.console(page, "SQL editor");
  await editor(page).fill("WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 5000) SELECT i, i * 1.5, hex(randomblob(16)), 'row ' || i, NULL, date(i + 2450000), -i, i % 7 FROM n");
  await repeat("Run to a grid of 5,000 rows", async () => {
    await page.reload();
    await page.getByLabel("Most rows").selectOption("5000");
    return timed(page, "[role=gridcell]", () => button(page, "Run").click());
  });
  const frames = await page.getByRole("grid").evaluate(async (grid) => {
    const stamps: number[] = [];
    for (; stamps.length < 300; grid.scrollTop += 400) stamps.push(await new Promise(requestAnimationFrame));
    return stamps.slice(1).map((stamp, index) => stamp - (stamps[index] ?? 0));
  });
  report("a frame, scrolling it by 15 rows each", frames);
});

test("completion", async ({ page, home }) => {
  const tables = Array.from({ length: 5000 }, (_, n) => `CREATE TABLE part${n} (id INTEGER PRIMARY KEY, a, b, c, d, e, f, parent REFERENCES part${n >> 1});`);
  home.sql(`BEGIN; ${tables.join("\n")} COMMIT;`);
  await home.console(page, "SQL editor");
  await page.addInitScript(watch, ".schema .object");
  await repeat("navigation to the editor with 5,000 tables", () => page.reload().then(() => page.evaluate<number>("drawn")));
  await editor(page).pressSequentially("SELECT * FROM ");
  await repeat("a key to its completions among them", async () => {
    const time = await timed(page, ".cm-tooltip-autocomplete li", () => page.keyboard.press("p"));
    await page.keyboard.press("Escape");
    await page.keyboard.press("Backspace");
    return time;
  });
});

test("log", async ({ page, home }) => {
  const payload = JSON.stringify({ status: "ok", columns: ["name"], types: ["text"], rows: Array.from({ length: 20 }, () => ["Harbour Books"]) });
  const line = (n: number) => JSON.stringify({ version: 1, time: "2026-03-01T10:00:00Z", event: "call", status: "ok", source: "mcp", connection: "shop", sql: `SELECT ${n}`, payload });
  mkdirSync(home.path(".lazy-sql/logs"));
  writeFileSync(home.path(".lazy-sql/logs/2026-03-01.jsonl"), Array.from({ length: 100_000 }, (_, n) => `${line(n)}\n`).join(""));
  await home.console(page, "Logs");
  await page.addInitScript(watch, ".entries tbody tr");
  await repeat("navigation to a day of 100,000 entries", () => page.reload().then(() => page.evaluate<number>("drawn")));
  await repeat("a key to the end of a search through all of them", async () => {
    await page.reload();
    await page.locator(".entries tbody tr").first().waitFor();
    return timed(page, ".entries .empty", () => page.getByLabel("Text").press("z"));
  });
});

import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { expect } from "@playwright/test";
import { Agent, button, inspect, test } from "./harness";

const SHIP = "UPDATE orders SET status = 'shipped' WHERE status = 'paid'";
const SHIPPED = "SELECT count(*) FROM orders WHERE status = 'shipped'";

test("a proposal opens in the dialog, and the log shows it and undoes it", async ({ page, home, context }) => {
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  const [review, entry, rows] = [page.getByRole("dialog"), page.getByRole("complementary", { name: "Entry" }), page.locator(".entries tbody tr")];
  await home.console(page, "Proposals");
  await expect(page.getByText("Nothing waits for you")).toBeVisible();
  delete home.env.DISPLAY;
  const agent = new Agent(home);
  await agent.call("query", { sql: "SELECT name, city FROM customers" });
  await agent.call("query", { sql: "SELECT nothing_at_all" });
  await agent.call("execute_sql", { sql: "DELETE FROM customers" });
  const { reviewId } = home.run("propose", "shop", SHIP, "--note", "Ship what is paid");
  await expect(page.getByRole("link", { name: "Proposals 1 waiting" })).toBeVisible();
  await inspect(page, "proposals");

  await button(page, `Review ${reviewId}`).click();
  await button(review, "Close").click();
  await button(page, `Review ${reviewId}`).click();
  await button(review, "Run query").click();
  await button(review, "Done").click();
  await expect(page.getByText("Nothing waits for you")).toBeVisible();
  expect(home.sql(SHIPPED)).toBe("3");

  await page.getByRole("link", { name: "Logs" }).click();
  await rows.filter({ hasText: "SELECT name" }).click();
  await expect(entry.getByRole("grid")).toContainText("Lisbon");
  await inspect(page, "logs");
  await button(entry, "Raw").click();
  await expect(entry).toContainText('{"status":"ok","columns":["name","city"]');
  await button(entry, "Copy SQL").click();
  expect(await page.evaluate(() => navigator.clipboard.readText())).toBe("SELECT name, city FROM customers");
  await page.getByLabel("Status").selectOption("error");
  await expect(rows).toHaveText([/nothing_at_all/]);
  await page.getByLabel("Status").selectOption("ok");
  await page.getByLabel("Connection", { exact: true }).selectOption("shop");
  await page.getByLabel("Text").fill("update ORDERS");
  await expect(rows).toHaveText([/applied/]);

  await rows.getByRole("button").press("Enter");
  await button(entry, "Undo").click();
  await button(review, "Run query").click();
  await expect(review.getByText("Applied")).toBeVisible();
  expect(home.sql(SHIPPED)).toBe("1");
});

test("a day of 100,000 entries is read a page at a time, past a torn line", async ({ page, home }) => {
  const line = (n: number) => JSON.stringify({ version: 1, time: "2026-03-01T10:00:00Z", event: "call", status: "ok", source: "mcp", sql: `SELECT ${n};` });
  mkdirSync(home.path(".lazy-sql/logs"));
  writeFileSync(home.path(".lazy-sql/logs/2026-03-01.jsonl"), `${Array.from({ length: 100_000 }, (_, n) => line(n)).join("\n")}\n{"vers`);
  home.configure("[retention]\nreads_days = 'forever'");
  home.run("query", "shop", "SELECT 1");
  await home.console(page, "Logs");
  const rows = page.locator(".entries tbody tr");
  await expect(rows).toHaveCount(1);
  await page.getByLabel("Day").selectOption("2026-03-01");
  await expect(page.getByText("1 damaged line skipped")).toBeVisible();
  await button(page, "Show older entries").click();
  await expect(rows).toHaveCount(400);
  await expect(rows.nth(200)).toContainText("SELECT 99799;");
  await page.getByLabel("Text").fill("select 0;");
  await expect(rows).toHaveText([/SELECT 0;/]);
  await page.getByLabel("Text").fill("no such text");
  await expect(page.getByText("No entry matches")).toBeVisible();
});

test("a tool is turned on for a folder with its connections, and off again", async ({ page, home }) => {
  const [form, file] = [page.getByRole("dialog"), home.path("work/.cursor/mcp.json")];
  mkdirSync(home.path("work"));
  await home.console(page, "AI tools");
  await button(page, "Add a folder").click();
  await form.getByLabel("Folder").fill("~/work");
  await page.keyboard.press("Enter");
  await expect(page.getByLabel("Scope")).toHaveValue(home.path("work"));
  await page.getByRole("switch", { name: "Cursor" }).click();
  await form.getByLabel("Every connection").uncheck();
  await button(form, "Turn on").click();
  await expect(form.getByRole("alert")).toContainText("list of connections is empty");
  await form.getByLabel("shop").check();
  await form.getByLabel("Read-only").check();
  await inspect(page, "tools-access");
  await button(form, "Turn on").click();
  await expect(button(page, "Access of Cursor")).toHaveText("shop · read-only");
  expect(JSON.parse(readFileSync(file, "utf8")).mcpServers["lazy-sql"].env).toMatchObject({ LAZY_SQL_ALLOWED_CONNECTIONS: "shop", LAZY_SQL_FORCE_READ_ONLY: "1" });
  await inspect(page, "tools");

  await page.getByRole("switch", { name: "Cursor" }).click();
  await button(page, "Forget this folder").click();
  await expect(page.getByLabel("Scope").getByRole("option")).toHaveCount(1);
  expect(existsSync(file)).toBe(false);
});

test("a tool's file that doesn't parse is left alone, and the snippet is offered", async ({ page, home }) => {
  mkdirSync(home.path(".cursor"));
  writeFileSync(home.path(".cursor/mcp.json"), "{ oops");
  await home.console(page, "AI tools");
  await page.getByRole("switch", { name: "Cursor" }).click();
  await button(page, "Turn on").click();
  await expect(page.locator("pre")).toContainText('"lazy-sql"');
  await inspect(page, "tools-snippet");
  expect(readFileSync(home.path(".cursor/mcp.json"), "utf8")).toBe("{ oops");
});

test("settings last, the setup is checked, and the page says when its process has gone", async ({ page, home }) => {
  await home.console(page, "Settings");
  await page.getByLabel("Keep reads").selectOption("7 days");
  await button(page, "Save").click();
  await expect(page.getByText("Saved.")).toBeVisible();
  expect(home.run("doctor").retention).toEqual({ readsDays: 7, writesDays: null });
  await button(page, "Check the setup").click();
  await expect(page.getByText("Everything works.")).toBeVisible();
  await inspect(page, "settings");
  await page.getByLabel("Theme").selectOption("Dark");
  await expect.poll(() => existsSync(home.path(".lazy-sql/console.json"))).toBe(true);
  await page.reload();
  await expect(page.locator("html")).toHaveCSS("color-scheme", "dark");
  await expect(page.getByLabel("Keep reads")).toHaveValue("7");

  home.remove();
  await expect(page.getByRole("alert")).toContainText("has ended");
});

test("the first format of the console's own file still opens", async ({ page, home }) => {
  const sample = readFileSync(new URL("../../../lazysql-cli/tests/cli/formats/v1/dot.lazy-sql/console.json", import.meta.url), "utf8");
  mkdirSync(home.path("project"));
  writeFileSync(home.path(".lazy-sql/console.json"), sample.replace("/home/user", home.dir));
  await home.console(page, "AI tools");
  await expect(page.locator("html")).toHaveCSS("color-scheme", "dark");
  await expect(page.getByLabel("Scope")).toContainText(home.path("project"));
});

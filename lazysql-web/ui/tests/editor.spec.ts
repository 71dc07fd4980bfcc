import { writeFileSync } from "node:fs";
import { expect, type Page } from "@playwright/test";
import { button, downloaded, editor, inspect, test, type Json } from "./harness";

const SERIES = (rows: number) => `WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ${rows})`;

async function run(page: Page, sql: string): Promise<void> {
  await editor(page).press("ControlOrMeta+A");
  await page.keyboard.press("Delete");
  await page.keyboard.insertText(sql);
  await page.keyboard.press("ControlOrMeta+Enter");
}

test("a read is completed, run, explained, drawn, exported and logged as manual", async ({ page, home }) => {
  await home.console(page, "SQL editor");
  await button(page, "orders").click();
  await expect(page.getByText("customer_id FK")).toBeVisible();
  await editor(page).pressSequentially("SELECT * FROM cust");
  await page.getByRole("option", { name: "customers" }).click();
  await page.keyboard.insertText(" JOIN orders ON customer_id = customers.id WHERE cents > ?");
  await page.getByText("Parameters").click();
  await page.getByLabel("A JSON value").fill("[1000]");
  await button(page, "Run").click();
  await expect(page.getByRole("grid", { name: "4 rows" })).toContainText("North CyclesNULL");
  await page.getByRole("gridcell", { name: "Ghent" }).click();
  await page.keyboard.press("ArrowLeft");
  await expect(page.getByLabel("Value", { exact: true })).toHaveText("Corner Bakery");
  await inspect(page, "editor");
  expect(home.run("log").at(-1)).toMatchObject({ source: "manual", status: "ok", params: [1000] });
  expect((await downloaded(page, button(page, "Export all rows"))).split(/\r?\n/)[1]).toBe("1,Harbour Books,Lisbon,1,1,shipped,4200");

  await button(page, "Explain").click();
  await expect(page.getByRole("group", { name: "Plan" })).toContainText("full scan");
  await inspect(page, "editor-plan");
  await button(page, "Diagram").click();
  await expect(page.getByRole("group", { name: "Diagram" })).toContainText("ordersrefers to customers");
  await inspect(page, "editor-diagram");

  await page.getByLabel("A JSON value").fill("");
  await run(page, "SELECT nme FROM customers");
  await expect(page.getByRole("alert")).toContainText("name");
  await inspect(page, "editor-error");
});

test("a write is reviewed first, closing it runs nothing, and read-only holds", async ({ page, home }) => {
  const review = page.getByRole("dialog");
  await home.console(page, "SQL editor");
  await run(page, "DELETE FROM orders");
  await expect(review.getByText("Deletes 5 of 5 rows")).toBeVisible();
  await page.keyboard.press("Enter");
  await inspect(page, "editor-review");
  await page.keyboard.press("Escape");
  await expect(page.getByText("closed without running it")).toBeVisible();
  expect(home.run("proposal", "list").map(({ status }: Json) => status)).toEqual(["rejected"]);

  await run(page, "CREATE TABLE notes (body TEXT)");
  await button(review, "Run query").click();
  await button(review, "Done").click();
  await expect(button(page, "notes")).toBeVisible();

  home.configure("read_only = true");
  await run(page, "DELETE FROM orders");
  await expect(page.getByRole("alert")).toContainText("read-only");
  expect(home.sql("SELECT count(*) FROM orders")).toBe("5");
});

test("a large result is whole, but only the rows in view are drawn, and a slow one can be cancelled", async ({ page, home }) => {
  await home.console(page, "SQL editor");
  await page.getByLabel("Most rows").selectOption("5000");
  await run(page, `${SERIES(5002)} SELECT i, printf('%060d', i), 9007199254740993 FROM n ORDER BY i`);
  const grid = page.getByRole("grid", { name: "5,000 rows" });
  await grid.press("ControlOrMeta+End");
  await expect(grid.getByRole("rowheader", { name: "5000" })).toBeInViewport();
  await expect(page.getByLabel("Value", { exact: true })).toHaveText("9007199254740993");
  expect(await grid.getByRole("row").count()).toBeLessThan(60);
  await inspect(page, "editor-large");
  expect((await downloaded(page, button(page, "Export all rows"))).trim().split("\n")).toHaveLength(5003);
  await button(page, "Next rows").click();
  await expect(page.getByRole("grid", { name: "2 rows" }).getByRole("rowheader")).toHaveText(["5001", "5002"]);

  await run(page, `${SERIES(1e12)} SELECT count(*) FROM n`);
  await expect(page.getByText("Running…")).toBeVisible();
  await button(page, "Cancel").click();
  await expect(page.getByRole("alert")).toContainText("cancelled");
  await button(page, "Run").click();
  await expect(page.getByText("Running…")).toBeVisible();
  await page.reload();
  await expect.poll(() => home.run("log", "--text", "was cancelled").length).toBe(2);
});

test("completion, the browser and the diagram work on 5,000 tables", async ({ page, home }) => {
  const tables = Array.from({ length: 5000 }, (_, n) => `CREATE TABLE part${n} (id INTEGER PRIMARY KEY, of${n} REFERENCES part${n >> 1});`);
  home.sql(`BEGIN; ${tables.join("\n")} COMMIT;`);
  await home.console(page, "SQL editor");
  await expect(page.getByText("4,702 more objects")).toBeVisible();
  await editor(page).pressSequentially("SELECT * FROM part432");
  await page.getByRole("option", { name: "part4321" }).click();
  await page.keyboard.type(" WHERE of4");
  await expect(page.getByRole("option", { name: "of4321" })).toBeVisible();
  await page.getByLabel("Find a name").fill("of4999");
  await button(page, "part4999").click();
  await button(page, "Diagram").click();
  await expect(page.getByText("40 tables nearest to part4999")).toBeVisible();
});

test("markup in a name and a cell stays text on every page", async ({ page, home }) => {
  const markup = "<img src=x onerror=alert(1)>";
  home.sql(`CREATE TABLE "${markup}" ("<b>c</b>" TEXT); INSERT INTO "${markup}" VALUES ('${markup}'), ('=1+1'), ('a' || char(8238) || 'b');`);
  await home.console(page, "SQL editor");
  await button(page, markup).click();
  await button(page, "Show rows").click();
  await expect(page.getByRole("gridcell")).toHaveText([markup, "=1+1", "aU+202Eb"]);
  expect(await downloaded(page, button(page, "Export all rows"))).toContain("'=1+1");
  await button(page, "Explain").click();
  await expect(page.getByRole("group", { name: "Plan" })).toContainText(markup);
  await button(page, "Diagram").click();
  await expect(page.getByRole("group", { name: "Diagram" })).toContainText(`${markup}<b>c</b>`);
  await page.getByRole("link", { name: "Logs" }).click();
  await page.getByLabel("Text").fill("=1+1");
  await expect(page.getByRole("table", { name: "Entries" }).getByRole("row")).toHaveCount(2);
  await page.getByRole("cell", { name: markup }).click();
  await expect(page.getByRole("gridcell").first()).toHaveText(markup);
  await expect(page.locator("main img, main b:has-text('c')")).toHaveCount(0);
});

test("a review outlasts a reload, and a declined undo leaves the write applied", async ({ page, home }) => {
  const review = page.getByRole("dialog");
  await home.console(page, "SQL editor");
  await run(page, "UPDATE orders SET cents = 1 WHERE id = 1");
  await editor(review).press("Escape");
  await button(review, "Run query").click();
  await button(review, "Undo").click();
  await expect(review.getByText("1 → 4200")).toBeVisible();
  await button(review, "Close").click();
  await expect(page.getByRole("group", { name: "Result" })).toContainText(/Your writeApplied: 1 row changed.*Undo review.*Rejected/);

  await run(page, "DELETE FROM orders WHERE id = 2");
  await expect(review).toBeVisible();
  await page.reload();
  await button(review, "Run query").click();
  await expect(review.getByText("Applied")).toBeVisible();
  expect(home.sql("SELECT count(*), min(cents) FROM orders")).toBe("4|1");
});

test("a result never stands under another database, and the text outlasts the process", async ({ page, home }) => {
  home.sql(`VACUUM INTO '${home.path("other.db")}'`);
  await home.console(page, "SQL editor");
  await run(page, "SELECT * FROM orders");
  await expect(page.getByRole("grid")).toBeVisible();
  writeFileSync(home.path(".lazy-sql/config.toml"), `[db.shop]\nurl = '${home.path("other.db")}'\nenvironment = 'prod'`);
  await expect(page.getByText("prod", { exact: true })).toBeVisible();
  await expect(page.getByText("Nothing has run yet")).toBeVisible();

  home.remove();
  await page.getByRole("link", { name: "Logs" }).click();
  await page.getByRole("link", { name: "SQL editor" }).click();
  await expect(page.getByRole("main").getByRole("alert")).toContainText("has ended");
  await expect(editor(page)).toHaveText("SELECT * FROM orders");
});

test("completion quotes a reserved word, and a wide result draws only the columns in view", async ({ page, home }) => {
  home.sql(`CREATE TABLE wide ("group", ${Array.from({ length: 900 }, (_, n) => `c${n} DEFAULT ${n}`)}); INSERT INTO wide ("group") VALUES ('g');`);
  await home.console(page, "SQL editor");
  await button(page, "customers").press("ArrowDown");
  await expect(button(page, "orders")).toBeFocused();
  await editor(page).pressSequentially("SELECT * FROM wide ORDER BY grou");
  await page.getByRole("option", { name: "group", exact: true }).click();
  await expect(editor(page)).toHaveText('SELECT * FROM wide ORDER BY "group"');
  await button(page, "Run").click();
  await page.getByRole("grid").press("End");
  const last = page.getByRole("gridcell", { name: "899" });
  await expect(last).toBeInViewport();
  expect((await last.boundingBox())?.x).toBeCloseTo((await page.getByRole("columnheader", { name: "c899" }).boundingBox())?.x ?? 0, -1);
  expect(await page.getByRole("gridcell").count()).toBeLessThan(50);
});

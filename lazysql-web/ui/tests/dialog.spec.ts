import { expect, type Page } from "@playwright/test";
import { Agent, button, editor, inspect, test } from "./harness";

const SHIP = "UPDATE orders SET status = 'shipped' WHERE status = 'paid'";
const SHIPPED = "SELECT count(*) FROM orders WHERE status = 'shipped'";

/** A test's page isn't one that a script may close, so the attempt is recorded. */
async function watchClosing(page: Page): Promise<() => Promise<void>> {
  await page.addInitScript(() => (window.close = () => document.documentElement.setAttribute("data-closed", "")));
  return () => expect(page.locator("html")).toHaveAttribute("data-closed");
}

test("an update is shown, edited, run and undone", async ({ page, home }) => {
  const outcome = new Agent(home).write(SHIP, { purpose: "Mark the paid orders as shipped" });
  await home.follow(page);
  await expect(page.getByRole("heading", { name: "shop" })).toBeVisible();
  await expect(page.getByText("claude-code wants to write")).toBeVisible();
  await expect(page.getByText("Updates 2 of 5 rows in orders")).toBeVisible();
  await expect(page.getByRole("row", { name: "id = 2" })).toContainText("paid → shipped");
  await expect(button(page, "Run query")).toBeEnabled();
  await inspect(page, "dialog");

  await editor(page).press("ControlOrMeta+End");
  await page.keyboard.type(" AND cen");
  await page.getByRole("option", { name: "cents" }).click();
  await page.keyboard.type(" > 1000");
  await expect(page.getByText("Updates 1 of 5 rows in orders")).toBeVisible();
  await page.reload();
  await expect(page.getByText("Updates 1 of 5 rows in orders")).toBeVisible();
  await expect(page.locator(".cm-changedText")).toContainText("AND cents > 1000");
  await inspect(page, "dialog-edited");

  await button(page, "Run query").click();
  expect(await outcome).toMatchObject({ status: "ok", rowsAffected: 1, originalSql: SHIP, executedSql: `${SHIP} AND cents > 1000` });
  await expect(page.getByText("Applied: 1 row changed")).toBeVisible();
  expect(home.sql(SHIPPED)).toBe("2");
  await inspect(page, "dialog-applied");

  await button(page, "Undo").click();
  await expect(page.getByText("shipped → paid")).toBeVisible();
  await button(page, "Run query").click();
  await expect(page.getByText("Applied")).toBeVisible();
  expect(home.sql(SHIPPED)).toBe("1");
});

test("a rejection carries its reason and closes the dialog", async ({ page, home }) => {
  const closed = await watchClosing(page);
  const outcome = new Agent(home).write("DELETE FROM customers");
  await home.follow(page);
  await expect(page.getByText("has no WHERE")).toBeVisible();
  await page.getByLabel("Reason for rejecting").fill("far too broad");
  await page.keyboard.press("Enter");
  expect(await outcome).toMatchObject({ status: "rejected", reason: "far too broad" });
  await closed();
});

test("expiry, a decision made elsewhere and the agent's exit each close the dialog", async ({ page, home }) => {
  const closed = await watchClosing(page);
  home.env.LAZY_SQL_REVIEW_TIMEOUT_MS = "8000";
  const expired = new Agent(home).write(SHIP);
  await home.follow(page);
  expect(await expired).toMatchObject({ status: "review_timeout" });
  await closed();

  delete home.env.LAZY_SQL_REVIEW_TIMEOUT_MS;
  void new Agent(home).write(SHIP);
  await home.follow(page);
  await expect(button(page, "Run query")).toBeEnabled();
  const told = expect(page.getByText("Decided elsewhere")).toBeVisible();
  home.run("proposal", "reject", home.run("proposal", "list", "--pending")[0].reviewId);
  await told;
  await closed();

  const leaving = new Agent(home);
  void leaving.call("execute_sql", { sql: SHIP });
  await home.follow(page);
  await expect(button(page, "Run query")).toBeEnabled();
  leaving.child.kill("SIGKILL");
  await closed();
  expect(home.sql(SHIPPED)).toBe("1");
});

test("production is unmistakable, shows cascades, and needs its name typed", async ({ page, home }) => {
  home.configure("environment = 'prod'");
  const outcome = new Agent(home).write("DELETE FROM customers WHERE id = ?", { params: [1], purpose: "Erase a closed account" });
  await home.follow(page);
  await expect(page.getByText("PRODUCTION", { exact: true })).toBeVisible();
  await expect(page.getByText("2 rows in orders deleted too")).toBeVisible();
  await inspect(page, "dialog-production");
  await expect(button(page, "Run query")).toBeDisabled();
  await page.getByLabel("to confirm").fill("shop");
  await button(page, "Run query").click();
  expect(await outcome).toMatchObject({ status: "ok", rowsAffected: 1 });
});

test("keys meant for another window never approve, yet the keyboard alone can", async ({ page, home }) => {
  const outcome = new Agent(home).write(SHIP);
  await home.follow(page);
  await expect(button(page, "Run query")).toBeEnabled();
  await page.clock.install();
  await page.clock.pauseAt(Date.now() + 1000);
  for (const key of ["Enter", "y", "Space", "ControlOrMeta+Enter", "Shift+Tab"]) await page.keyboard.press(key);
  await expect(button(page, "Run query")).toBeFocused();
  await page.keyboard.press("Enter");
  await expect(button(page, "Run query")).toBeDisabled();
  expect(home.run("proposal", "list")[0].status).toBe("pending");

  await page.clock.resume();
  await expect(button(page, "Run query")).toBeEnabled();
  await page.keyboard.press("Enter");
  expect(await outcome).toMatchObject({ status: "ok" });
});

test("an edit that the gate refuses can't be run", async ({ page, home }) => {
  void new Agent(home).write(SHIP);
  await home.follow(page);
  await expect(button(page, "Run query")).toBeEnabled();
  const retype = async (sql: string) => {
    await editor(page).press("ControlOrMeta+a");
    await page.keyboard.press("Backspace");
    await page.keyboard.insertText(sql);
  };
  await retype("ATTACH 'other.db' AS other");
  await expect(page.getByRole("alert")).toContainText("ATTACH");
  await expect(button(page, "Run query")).toBeDisabled();
  await retype(SHIP);
  await expect(button(page, "Run query")).toBeEnabled();
});

test("several reviews queue in one window, and a grant spares the later ones", async ({ page, home }) => {
  const agent = new Agent(home);
  const outcomes = [agent.write(SHIP), agent.write("DELETE FROM orders WHERE id = 5")];
  await home.follow(page);
  await expect(page.getByText("2 waiting")).toBeVisible();
  await button(page, "DELETE · shop").click();
  await expect(page.getByText("Deletes 1 of 5 rows")).toBeVisible();
  await inspect(page, "dialog-queue");
  await button(page, "Reject").click();
  await expect(page.getByText("Updates 2 of 5 rows")).toBeVisible();
  await page.getByLabel("15 minutes").check();
  await button(page, "Run query").click();
  expect(await Promise.all(outcomes)).toMatchObject([{ status: "ok" }, { status: "rejected" }]);

  expect(await agent.write("UPDATE orders SET cents = 1 WHERE id = 1")).toMatchObject({ status: "ok" });
  await expect(page.getByText("1 write so far")).toBeVisible();
  await inspect(page, "dialog-grant");
  await button(page, "End now").click();
  await expect(button(page, "End now")).toBeHidden();
  void agent.write("UPDATE orders SET cents = 2 WHERE id = 1");
  await expect(page.getByText("1 → 2")).toBeVisible();
  expect(home.opened()).toHaveLength(1);
});

test("a running write shows its progress and can be cancelled", async ({ page, home }) => {
  const endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT max(i) FROM n";
  const outcome = new Agent(home).write(`${SHIP}; CREATE TABLE big AS ${endless}`);
  await home.follow(page);
  await button(page, "Run query").click();
  await expect(page.getByText("Running: statement 2 of 2")).toBeVisible();
  await page.reload();
  await button(page, "Cancel").click();
  expect(await outcome).toMatchObject({ status: "error", code: "cancelled" });
  await expect(page.getByText("Nothing was changed")).toBeVisible();
  expect(home.sql(SHIPPED)).toBe("1");
});

test("markup stays text, and hidden characters are shown and kept", async ({ page, home }) => {
  const markup = "<img src=x onerror=alert(1)>";
  home.sql(`CREATE TABLE "${markup}" (id INTEGER PRIMARY KEY, "<b>" TEXT); INSERT INTO "${markup}" VALUES (1, '${markup}')`);
  const outcome = new Agent(home).write(`UPDATE "${markup}" SET "<b>" = '<i>\u202e\r\n' WHERE id = 1 RETURNING *`, { purpose: `${markup}\u200b` });
  await home.follow(page);
  await expect(page.getByText(`Updates 1 of 1 row in ${markup}`)).toBeVisible();
  await expect(editor(page)).toContainText("U+202E");
  await expect(page.locator("blockquote")).toHaveText(`${markup}U+200B`);
  await inspect(page, "dialog-markup");
  await expect(page.locator("img[src=x], b, i")).toHaveCount(0);
  await button(page, "Run query").click();
  const answer = await outcome;
  expect([answer.rows, answer.edited]).toEqual([[[1, "<i>\u202e\r\n"]], undefined]);
  await expect(page.getByRole("cell", { name: "<i>U+202E" })).toBeVisible();
});

test("what a person does in the dialog takes no news from the agent", async ({ page, home }) => {
  const agent = new Agent(home);
  const { reviewId } = await agent.call("execute_sql", { sql: SHIP, waitMs: 0 });
  await home.follow(page);
  await button(page, "Run query").click();
  await button(page, "Undo").click();
  await expect(page.getByText("shipped → paid").first()).toBeVisible();
  expect(await agent.call("query", { sql: "SELECT 1" })).toMatchObject({ finishedReviews: [{ reviewId, status: "ok" }] });
});

test("a long script hides no cascade, a long value no change, and the next write comes forward", async ({ page, home }) => {
  const agent = new Agent(home);
  home.sql(`UPDATE customers SET city = '${"x".repeat(500)}' WHERE id = 3`);
  const inserts = "INSERT INTO notes (body) VALUES ('new');".repeat(25);
  home.sql("CREATE TABLE notes (id INTEGER PRIMARY KEY, body TEXT)");
  void agent.write("UPDATE customers SET city = city || 'B' WHERE id = 3").then(() => agent.write(`${inserts} DELETE FROM customers WHERE id = 1`));
  await home.follow(page);
  await expect(page.locator("ins")).toHaveText(`…${"x".repeat(20)}B`);
  await button(page, "Run query").click();
  const rest = page.locator(".statement", { hasText: "The other 6 statements" });
  await expect(rest).toContainText("Deletes 1 row in customers");
  await expect(rest).toContainText("2 rows in orders deleted too");
});

test("an ending that is seen before its outcome is stored still closes the dialog", async ({ page, home }) => {
  const closed = await watchClosing(page);
  void new Agent(home).write(SHIP);
  await page.route(/\/reviews\/\w+$/, async (route) => route.fulfill({ json: { ...(await (await route.fetch()).json()), state: "expired", revision: null } }), { times: 1 });
  await home.follow(page);
  await expect(page.getByRole("heading", { name: "shop" })).toBeVisible();
  home.run("proposal", "reject", home.run("proposal", "list")[0].reviewId);
  await closed();
});

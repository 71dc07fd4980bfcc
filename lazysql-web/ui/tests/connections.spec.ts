import { writeFileSync } from "node:fs";
import { createServer, type AddressInfo } from "node:net";
import { expect, type Page } from "@playwright/test";
import { Agent, button, downloaded, inspect, test } from "./harness";

const SECRET = "canary-4711";

const form = (page: Page) => page.getByRole("dialog");

/** A PostgreSQL server that refuses TLS, asks for the password in the clear, and records what it is sent. */
async function eavesdropper(): Promise<{ port: string; heard: () => string; close: () => void }> {
  let heard = "";
  const server = createServer((socket) => {
    socket.on("error", () => {});
    socket.on("data", (data) => {
      heard += data;
      if (data.length === 8) socket.write("N");
      else if (data[0] === 0) socket.write(Buffer.from([82, 0, 0, 0, 8, 0, 0, 0, 3]));
      else socket.destroy();
    });
  });
  await new Promise<void>((ready) => server.listen(0, "127.0.0.1", ready));
  return { port: String((server.address() as AddressInfo).port), heard: () => heard, close: () => void server.close() };
}

test("a connection is added from its driver's form, tested, switched, edited and deleted", async ({ page, home }) => {
  home.configure("# my own note");
  await home.console(page);
  await button(page, "Add connection").click();
  await form(page).getByLabel("Name").fill("copy");
  await expect(form(page).getByLabel("Port")).toHaveAttribute("placeholder", "5432");
  await inspect(page, "connection-form");
  await form(page).getByLabel("Engine").selectOption("SQLite");
  await form(page).getByLabel("File").fill("shop.db");
  await button(form(page), "Test").click();
  await expect(form(page).getByRole("alert")).toContainText("isn't a full one");
  await form(page).getByLabel("File").fill("~/shop.db");
  await form(page).getByLabel("Environment").fill("prod");
  await button(form(page), "Test").click();
  await expect(page.getByText("Connected to copy")).toBeVisible();
  expect(home.config()).not.toContain("copy");
  await button(page, "Save").click();

  await page.getByRole("switch", { name: "copy is read-only" }).click();
  await expect(page.getByRole("switch", { name: "copy is read-only" })).toBeChecked();
  await page.getByRole("switch", { name: "shop is enabled" }).press("Space");
  await expect(page.getByRole("switch", { name: "shop is enabled" })).not.toBeChecked();
  await expect(page.getByRole("switch", { name: "shop is enabled" })).toBeFocused();
  expect((await new Agent(home).call("list_connections", {})).connections).toMatchObject([{ name: "copy", readOnly: true }]);
  await inspect(page, "connections");

  await button(page, "Edit copy").click();
  await expect(form(page).getByLabel("File")).toHaveValue(home.path("shop.db"));
  await form(page).getByLabel("Environment").fill("");
  await form(page).getByText("More options").click();
  await form(page).getByLabel("Most rows").fill("9000");
  await button(page, "Save").click();
  await expect(form(page).getByRole("alert")).toContainText("1 to 5000");
  await form(page).getByLabel("Most rows").fill("50");
  await page.keyboard.press("Enter");
  await expect(page.getByText("Changed copy.")).toBeVisible();
  expect(home.config()).toMatch(/# my own note[^]*\[db\.copy\]\nurl = .*\nread_only = true\nmax_rows = 50\n$/);

  await button(page, "Delete copy").click();
  await button(form(page), "Delete").click();
  await expect(page.getByText("Deleted copy.")).toBeVisible();
  expect(home.config()).not.toContain("copy");
});

test("a password never comes out, and an edited host isn't sent the stored one", async ({ page, home }) => {
  const [own, other] = [await eavesdropper(), await eavesdropper()];
  home.configure(`[db.inline]\nurl = 'mysql://app:${SECRET}@127.0.0.1:${own.port}/a'\n[db.unset]\nurl = 'postgres://app:${SECRET}@127.0.0.1:\${NO_PORT}/a'`);
  const answers: Promise<string>[] = [];
  page.on("response", (response) => response.url().includes("/api/connections") && answers.push(response.text()));
  await home.console(page);
  await button(page, "Add connection").click();
  for (const [label, value] of Object.entries({ Name: "crm", Host: "127.0.0.1", Port: own.port, Database: "a/b c", User: "me@x" })) {
    await form(page).getByLabel(label, { exact: true }).fill(value);
  }
  await form(page).getByLabel("Password", { exact: true }).fill(SECRET);
  await button(page, "Save").click();
  await button(page, "Test crm").click();
  await expect(page.getByRole("alert")).toBeVisible();
  expect(own.heard()).toMatch(new RegExp(`me@x[^]*${SECRET}`));

  await button(page, "Edit crm").click();
  await expect(form(page).getByLabel("Database", { exact: true })).toHaveValue("a/b c");
  await form(page).getByLabel("Port").fill(other.port);
  for (const verb of ["Test", "Save"]) {
    await button(form(page), verb).click();
    await expect(form(page).getByRole("alert")).toContainText("which it wasn't given for");
  }
  await inspect(page, "connection-moved");
  await button(page, "Cancel").click();
  await button(page, "Export").click();
  await expect(page.getByRole("alert")).toContainText("NO_PORT");
  [own, other].forEach((server) => server.close());
  expect(other.heard()).toBe("");
  const sent = (await Promise.all(answers)).join();
  expect([sent.includes('"hasPassword":true'), sent.includes(SECRET)]).toEqual([true, false]);
});

test("an export is imported again, with each way to settle a clash", async ({ page, home }) => {
  await home.console(page);
  const exported = await downloaded(page, button(page, "Export"));
  home.configure("read_only = true\n[db.shop.policy]\nmax_affected_rows = 5");
  const load = async (text: string, onClash: string) => {
    await form(page).getByLabel("File").setInputFiles({ name: "mine.json", mimeType: "application/json", buffer: Buffer.from(text) });
    await form(page).getByLabel("Where a name is taken").selectOption(onClash);
    await button(form(page), "Import").click();
  };
  await button(page, "Import").click();
  await load("{", "Keep mine");
  await expect(form(page).getByRole("alert")).toContainText("mine.json: it isn't JSON");
  await inspect(page, "connections-import");
  await load(`\uFEFF${exported.replaceAll("\n", "\r\n")}`, "Keep mine");
  await expect(page.getByText("Skipped, since the name is taken: shop")).toBeVisible();
  for (const [onClash, outcome] of [["Keep both", "Added under a new name: shop-imported"], ["Replace mine", "Replaced: shop"]] as const) {
    await button(page, "Import").click();
    await load(exported, onClash);
    await expect(page.getByText(outcome)).toBeVisible();
  }
  await expect(page.getByRole("rowheader")).toHaveText(["shop", "shop-imported"]);
  await expect(page.getByText("`shop` keeps your read_only, policy.")).toBeVisible();
  await expect(page.getByRole("switch", { name: "shop is read-only" })).toBeChecked();
});

test("a discovered server fills the form", async ({ page, home }) => {
  const server = await eavesdropper();
  home.env.LAZY_SQL_DISCOVER = `postgres=${server.port}`;
  await home.console(page);
  await button(page, "Discover").click();
  await expect(page.getByText("Wants a login")).toBeVisible();
  await inspect(page, "connections-discovered");
  await page.getByRole("table", { name: "Servers on this machine" }).getByRole("button").click();
  await expect(form(page).getByLabel("Port")).toHaveValue(server.port);
  server.close();
});

test("an agent's request opens the console once, and waits there for the human", async ({ page, home }) => {
  await page.setViewportSize({ width: 1240, height: 780 });
  const agent = new Agent(home);
  const request = { reason: "The task needs <b>stock</b> levels", add: "stock", url: home.path("shop.db") };
  const [first] = await Promise.all([agent.call("open_db_config", request), home.follow(page)]);
  expect(first).toMatchObject({ status: "pending_review", note: expect.stringContaining("window that has opened") });
  await expect(page.getByText(request.reason)).toBeVisible();
  await inspect(page, "connections-request");
  await button(page, "Confirm stock").click();
  await button(form(page), "Add").click();
  await expect(page.getByRole("switch", { name: "stock is read-only" })).toBeChecked();
  expect(await agent.call("open_db_config", request)).toMatchObject({ status: "ok" });

  const removal = { reason: "unused", remove: "shop" };
  await agent.call("open_db_config", removal);
  await button(page, "Refuse shop").click();
  await expect(button(page, "Refuse shop")).toBeHidden();
  expect(await agent.call("open_db_config", removal)).toMatchObject({ status: "rejected" });
  expect(await agent.call("open_db_config", { reason: "the password has changed" })).toMatchObject({ status: "ok" });
  expect(home.opened()).toHaveLength(1);
  expect(home.run("log").filter(({ event }: { event: string }) => event === "config").map(({ source }: { source: string }) => source)).toEqual(["manual", "manual", "manual"]);
});

test("a config that is empty or damaged says so, and a mended one shows without a reload", async ({ page, home }) => {
  home.configure("read_onyl = true");
  await home.console(page);
  await expect(page.getByRole("alert")).toContainText("Did you mean `read_only`?");
  home.configure("");
  await button(page, "Delete shop").click();
  await button(form(page), "Delete").click();
  await expect(page.getByText("No connections yet")).toBeVisible();
  await inspect(page, "connections-empty");
  await page.getByRole("link", { name: "SQL editor" }).click();
  await expect(page.getByText("No connection to use")).toBeVisible();
});

test("a team's catalog is shown over one's own entries, and a variable's password stays with its host", async ({ page, home }) => {
  const [own, other] = [await eavesdropper(), await eavesdropper()];
  home.env.PW = SECRET;
  home.configure(`[db.team]\nurl = 'postgres://u@127.0.0.1:1/mine'\n[db.crm]\nurl = 'postgres://u:\${PW}@127.0.0.1:${own.port}/a'\ndatabases = '*'`);
  writeFileSync(home.path(".lazy-sql.toml"), "[db.shop]\nread_only = true\nenvironment = 'prod'\n[db.team]\nurl = 'postgres://u@127.0.0.1:2/theirs'");
  home.run("trust");
  await home.console(page);
  await expect(page.getByRole("row", { name: "shop prod" })).toContainText("catalog makes it read-only");
  await expect(page.getByRole("row", { name: "mine" })).toContainText("the name means the catalog's");
  await button(page.getByRole("row", { name: "theirs" }), "Test team").click();
  await expect(page.getByRole("alert")).toContainText("127.0.0.1:2");

  await button(page, "Edit crm").click();
  await form(page).getByLabel("URL", { exact: true }).fill(`postgres://u:\${PW}@127.0.0.1:${other.port}/a`);
  await button(form(page), "Test").click();
  await expect(form(page).getByRole("alert")).toContainText("which it wasn't given for");
  await button(page, "Cancel").click();
  await page.getByRole("link", { name: "SQL editor" }).click();
  await page.getByLabel("Connection", { exact: true }).selectOption("crm");
  await button(page, "Another database…").click();
  await form(page).getByLabel("Database").fill("second");
  await button(page, "Use it").click();
  await expect.poll(own.heard).toContain("second");
  [own, other].forEach((server) => server.close());
  expect(other.heard()).toBe("");
});

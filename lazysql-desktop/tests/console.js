import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { Page } from "./page.js";
import { until } from "./screen.js";
import { User } from "./user.js";

/** The id of the lazysql that serves a window. */
function engineOf(screen, { pid }) {
  return Number(screen.run("pgrep", "--parent", pid, "--exact", "lazysql"));
}

function hasEnded(screen, pid) {
  return /^Z?$/.test(screen.run("ps", "-o", "state=", pid));
}

test("the console is one window, which moves, resizes and remembers its size", async (t) => {
  const user = await User.start(t);
  const { screen } = user;
  assert.equal(await user.run("lazysql", ["ui"]), 0);
  const first = await screen.window(/Connections/);
  const is = (what, fits) => until(what, () => screen.windows().find(fits));

  await screen.drag([first.x + 400, first.y + 18], [-80, -30]);
  const moved = await is("the move", ({ x }) => x < first.x - 40);
  screen.photograph("console");
  await screen.drag([moved.right - 2, moved.bottom - 2], [-200, -100]);
  const resized = await is("the resize", ({ width }) => width < first.width - 100);
  await screen.click(resized.right - 58, resized.y + 19);
  await is("the whole screen", ({ width }) => width === screen.width);
  await screen.click(screen.width - 58, 18);
  await is("the former size", ({ width }) => width === resized.width);

  assert.equal(await user.run("lazysql-desktop", ["--route", "/console/settings"]), 0);
  await screen.window(/Settings/);
  assert.equal(await user.run("lazysql", ["ui"]), 0);
  await screen.window(/Connections/);
  assert.deepEqual(screen.windows().map(({ id }) => id), [first.id]);

  const engine = engineOf(screen, first);
  assert.ok(engine);
  await screen.click(resized.right - 26, resized.y + 19);
  await until("the app and its lazysql to end", () => hasEnded(screen, first.pid) && hasEnded(screen, engine));
  // As from the desktop's menu.
  screen.spawn("lazysql-desktop");
  await is("the remembered size", ({ width, height }) => width === resized.width && height === resized.height);
  assert.deepEqual(user.opened(), []);
});

test("an agent's console outlives it, and one with limits never stands in for the usual one", async (t) => {
  const user = await User.start(t);
  const { screen } = user;
  const open = async (env) => {
    const agent = await user.agent(env);
    assert.match((await agent.call("open_db_config", { reason: "to add one" })).note, /console is open/);
    process.kill(agent.pid, "SIGKILL");
  };
  await open({ LAZY_SQL_FORCE_READ_ONLY: "1" });
  const limited = await screen.window(/Connections/);
  assert.match(readFileSync(`/proc/${engineOf(screen, limited)}/environ`, "utf8"), /FORCE_READ_ONLY=1/);
  assert.equal(await user.run("lazysql", ["ui"]), 0);
  await until("the usual console", () => screen.windows().length === 2);
  await open({ LAZY_SQL_FORCE_READ_ONLY: "1" });
  await open({ LAZY_SQL_INSTANCE_LABEL: "no limit" });
  assert.equal(screen.windows().length, 2);
  await open({ LAZY_SQL_DATA_DIR: user.path("other") });
  await until("the other folder's console", () => screen.windows().length === 3);
  assert.deepEqual(user.opened(), []);
});

test("a console that an agent brings up ignores keys meant for another window", async (t) => {
  const user = await User.start(t);
  const { screen } = user;
  const goToEditor = () => screen.xdotool("key", "--delay", 300, "Tab", "Tab", "Return", "sleep", 1);
  await (await user.agent()).call("open_db_config", { reason: "to add one" });
  const { x, y } = await screen.window(/Connections/);
  goToEditor();
  assert.match(screen.windows()[0].title, /^Connections/);
  // On the name above the pages' links.
  await screen.click(x + 90, y + 60);
  goToEditor();
  await screen.window(/SQL editor/);
});

test("closing hides the window only where there is a tray, whose menu shows it and quits", async (t) => {
  const [user, page] = [await User.start(t), await Page.serve(t)];
  const { screen } = user;
  const close = async () => {
    screen.run("wmctrl", "-ic", (await screen.window()).id);
    await screen.noWindow();
  };
  let app = screen.spawn("lazysql-desktop", "--engine", user.script("engine", `echo '{"address": "${page.address}"}'; cat`));
  assert.deepEqual(await page.run('invoke("tray_setting")'), { closeToTray: false, hasTray: false });
  assert.deepEqual(await page.run('invoke("tray_setting", { closeToTray: true })'), { closeToTray: true, hasTray: false });
  await close();
  await until("the app to quit", () => app.exitCode === 0);

  const tray = screen.spawn("python3", `${import.meta.dirname}/tray.py`);
  await until("the tray", () => tray.said);
  app = screen.spawn("lazysql-desktop");
  const [, name, path] = await until("the icon", () => tray.said.match(/(:\S+) (\S+)/));
  const menu = (method, ...args) => screen.run("gdbus", "call", "-e", "-d", name, "-o", `${path}/Menu`, "-m", `com.canonical.dbusmenu.${method}`, "--", ...args);
  const choose = (label) => menu("Event", menu("GetLayout", 0, 1, "['label']").match(`(\\d+), {'label': <'${label}'>`)[1], "clicked", "<0>", 0);
  await close();
  choose("Show");
  await close();
  assert.equal(await user.run("lazysql", ["ui"]), 0);
  await screen.window();
  choose("Quit");
  await until("the app to quit", () => app.exitCode === 0);
});

test("the app says why it has no console, and shows no page whose process has gone", async (t) => {
  const user = await User.start(t);
  const { screen } = user;
  const dismiss = async (app) => {
    const { id } = await screen.window(/can't go on/);
    await screen.noWindow(/Connections/);
    screen.xdotool("windowactivate", "--sync", id, "sleep", 1);
    screen.photograph("failure");
    screen.xdotool("key", "Escape");
    assert.equal(app.exitCode ?? (await once(app, "exit"))[0], 1);
  };
  const app = screen.spawn("lazysql-desktop");
  process.kill(engineOf(screen, await screen.window(/Connections/)), "SIGKILL");
  await dismiss(app);
  await dismiss(screen.spawn("env", "LAZY_SQL_FORCE_READ_ONLY=ture", "lazysql-desktop"));
});

test("the lazysql that the app carries registers itself at a path that survives updates", async (t) => {
  const user = await User.start(t);
  assert.equal(await user.run("lazysql", ["register", "cursor"]), 0);
  assert.equal(JSON.parse(readFileSync(user.path(".cursor/mcp.json"))).mcpServers["lazy-sql"].command, "/usr/bin/lazysql");
  assert.equal(user.screen.run("lazysql", "--version"), user.screen.run("dpkg-query", "-Wf", "${Package} ${Version}", "lazysql"));
});

import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { mkdirSync, readFileSync, statSync } from "node:fs";
import { test } from "node:test";
import { Page } from "./page.js";
import { until } from "./screen.js";
import { User } from "./user.js";

test("the review window stays on its own pages, and may do little", async (t) => {
  const [user, page, outside] = [await User.start(t), await Page.serve(t), await Page.serve(t)];
  const review = (address) => spawnSync("lazysql-desktop", ["--review"], { env: user.env, input: `${address}\n`, encoding: "utf8" });
  assert.match(review("file:///").stderr, /no address on this machine/);

  spawn("lazysql-desktop", ["--review"], { env: user.env }).stdin.write(`${page.address}\n`);
  for (const command of ["pick_file", "save_file", "tray_setting", "plugin:window|minimize", "plugin:webview|create_webview_window", "plugin:event|emit"]) {
    assert.match((await page.run(`invoke("${command}")`)).error, /not allowed/, command);
  }
  await page.run(`location = "file://${user.path("browser")}"; null`);
  await page.run(`location = "${outside.address}link"; null`);
  await until("the browser", () => user.opened().length === 1);
  await page.run(`document.body.innerHTML = '<a href="${outside.address}tab" target="_blank" style="position: fixed; inset: 0"></a>'`);
  const { x, y } = await user.screen.window();
  await user.screen.click(x + 200, y + 200);
  await until("the browser", () => user.opened().length > 1);
  assert.deepEqual(user.opened(), [`${outside.address}link`, `${outside.address}tab`]);
  assert.deepEqual([await page.run("location.href"), outside.requests, user.screen.windows().length], [page.address, [], 1]);
});

test("the main window's pickers are the system's own", async (t) => {
  const [user, page] = [await User.start(t), await Page.serve(t)];
  const { screen } = user;
  screen.spawn("lazysql-desktop", "--engine", user.script("engine", `echo '{"address": "${page.address}"}'; cat`));
  const choose = async (code, title, path) => {
    const answer = page.run(code);
    const { id } = await screen.window(title);
    screen.xdotool("windowactivate", "--sync", id, "sleep", 1);
    if (path) screen.xdotool("key", "ctrl+l", "ctrl+a", "type", path);
    screen.xdotool("sleep", 1, "key", path ? "Return" : "Escape");
    await screen.noWindow(title);
    return answer;
  };
  mkdirSync(user.path("project"));
  assert.equal(await choose('invoke("pick_folder")', /Choose a folder/, user.path("project")), user.path("project"));
  assert.equal(await choose('invoke("pick_file")', /Choose a file/, user.path("shop.db")), user.path("shop.db"));
  assert.equal(await choose('invoke("pick_file")', /Choose a file/), null);
  const save = 'invoke("save_file", { name: "rows.csv", base64: "77u/AP8=" })';
  assert.equal(await choose(save, /Save$/, user.path("saved.csv")), null);
  assert.deepEqual([[...readFileSync(user.path("saved.csv"))], statSync(user.path("saved.csv")).mode & 0o777], [[239, 187, 191, 0, 255], 0o600]);
  assert.match((await page.run('invoke("plugin:dialog|open")')).error, /not allowed/);
});

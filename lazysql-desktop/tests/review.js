import assert from "node:assert/strict";
import { copyFileSync, existsSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { until } from "./screen.js";
import { User, dpkg } from "./user.js";

test("a write opens a window at the right edge, and Run query applies it", async (t) => {
  const user = await User.start(t);
  const { screen } = user;
  const outcome = (await user.agent()).write();
  const window = await user.review();
  screen.photograph("review");
  assert.deepEqual([window.right, window.width, window.y], [screen.width, 600, 70]);
  const hints = screen.run("xprop", "-id", window.id, "_NET_WM_STATE", "_NET_FRAME_EXTENTS");
  assert.match(hints, /_NET_WM_STATE_ABOVE[^]*= 0, 0, 0, 0/);
  assert.doesNotMatch(["cmdline", "environ"].map((it) => readFileSync(`/proc/${window.pid}/${it}`)).join(), /[0-9a-f]{64}/);
  assert.equal(user.stock(), 0);

  await screen.click(...window.run);
  const { status, rowsAffected } = await outcome;
  assert.deepEqual([status, rowsAffected, user.stock()], ["ok", 1, 10]);
  await screen.window(/ lazysql$/);
  await screen.reach(...window.run);
  screen.photograph("applied");
  // Done is where Run query was.
  screen.xdotool("click", 1);
  await screen.noWindow();
  assert.deepEqual(user.opened(), []);
});

test("clicks and keys meant for another window approve nothing", async (t) => {
  const user = await User.start(t);
  const { screen } = user;
  const other = screen.spawn("xev", "-geometry", "1440x880+0+0", "-event", "keyboard");
  await screen.window(/Event Tester/);
  screen.xdotool("mousemove", 1360, 800);
  const outcome = (await user.agent()).write();
  const window = await user.review();
  const mash = async () => {
    for (const key of ["shift+Tab", "Return", "space"]) screen.xdotool("key", key, "sleep", 0.7);
  };

  await mash();
  await until("the keys to reach the other window", () => /Return[^]*space/.test(other.said));
  // The pointer has rested where Run query now is. Its first click also takes the focus.
  for (const tremor of [0, 2, -2]) screen.xdotool("mousemove_relative", "--", tremor, 0, "click", 1, "sleep", 0.7);
  screen.photograph("stray-click");
  await mash();
  assert.equal(user.stock(), 0);

  await screen.click(...window.run);
  assert.equal((await outcome).status, "ok");
});

test("a click meant for a review that has just gone doesn't approve the one beneath", async (t) => {
  const user = await User.start(t);
  const { screen } = user;
  void (await user.agent()).write();
  const { run } = await user.review();
  const above = await user.agent();
  void above.write();
  await until("the second window", () => screen.windows(/Review a write/).length === 2);
  await screen.reach(...run);
  process.kill(above.pid, "SIGKILL");
  await until("the upper window to go", () => screen.windows().length === 1);
  screen.xdotool("click", "--repeat", 3, "--delay", 700, 1, "sleep", 1);
  assert.equal(user.stock(), 0);
});

test("someone who switches to the window can approve by keyboard", async (t) => {
  const user = await User.start(t);
  const outcome = (await user.agent()).write();
  const window = await user.review();
  await sleep(1500);
  user.screen.xdotool("windowactivate", "--sync", window.id, "sleep", 0.5, "key", "shift+Tab", "sleep", 1.2, "key", "Return");
  assert.equal((await outcome).status, "ok");
});

test("Reject closes the window, and closing it rejects all that waits", async (t) => {
  const user = await User.start(t);
  const { screen } = user;
  const agent = await user.agent();
  let outcomes = [agent.write()];
  const { run, right, y } = await user.review();
  await screen.click(run[0] - 145, run[1]);
  assert.equal((await outcomes[0]).status, "rejected");
  await screen.noWindow();

  for (const close of [() => screen.click(right - 26, y + 19), (id) => screen.run("wmctrl", "-ic", id)]) {
    outcomes = [agent.write(), agent.write("DELETE FROM items")];
    const { id } = await screen.window(/\(2\) Review/);
    assert.equal(screen.windows().length, 1);
    await close(id);
    for (const outcome of await Promise.all(outcomes)) assert.match(JSON.stringify(outcome), /"rejected".*closed the review window/);
    await screen.noWindow();
  }
  assert.deepEqual([user.stock(), user.opened()], [0, []]);
});

test("closing the window ends the grant that it showed", async (t) => {
  const user = await User.start(t);
  const { screen } = user;
  const agent = await user.agent();
  const first = agent.write();
  const { id, x, bottom, run } = await user.review();
  await screen.click(x + 200, bottom - 63);
  await screen.click(...run);
  assert.deepEqual([(await first).status, (await agent.write()).status, user.stock()], ["ok", "ok", 20]);
  screen.run("wmctrl", "-ic", id);
  await screen.noWindow();
  void agent.write();
  await screen.window(/Review a write/);
  assert.equal(user.stock(), 20);
});

test("expiry, withdrawal and the death of the MCP process each close the window", async (t) => {
  const user = await User.start(t);
  const { screen } = user;
  const expiring = (await user.agent({ LAZY_SQL_REVIEW_TIMEOUT_MS: "6000" })).write();
  await screen.window(/Review a write/);
  assert.equal((await expiring).status, "review_timeout");
  await screen.noWindow();

  const [agent, call] = [await user.agent(), new AbortController()];
  void agent.write(undefined, call.signal);
  await user.review();
  call.abort();
  await screen.noWindow();

  void agent.write();
  await user.review();
  process.kill(agent.pid, "SIGKILL");
  await screen.noWindow();
  assert.deepEqual([user.stock(), user.opened()], [0, []]);
});

for (const [name, size, scale, env] of [
  ["a doubled", [2400, 1400], 2, { GDK_SCALE: "2" }],
  ["a fractional", [1920, 1200], 1.5, { GDK_DPI_SCALE: "1.5" }],
  ["a small", [1024, 600], 1, {}],
]) {
  test(`the window fits the right edge of ${name} screen`, async (t) => {
    const user = await User.start(t, ...size);
    void (await user.agent(env)).write();
    const { right, width, height, y } = await user.review(scale);
    user.screen.photograph(`scale-${size[0]}`);
    assert.deepEqual([right, width, height, 2 * y + height], [size[0], 600 * scale, Math.min(760 * scale, size[1]), size[1]]);
  });
}

test("the window keeps to its monitor, and clear of a panel", async (t) => {
  const user = await User.start(t, 2400, 900);
  const { screen } = user;
  screen.run("xrandr", "--setmonitor", "middle", "1400/370x900/240+500+0", "screen");
  screen.spawn("xev", "-geometry", "50x50");
  screen.run("xprop", "-id", (await screen.window(/Event Tester/)).id, "-f", "_NET_WM_STRUT", "32c", "-set", "_NET_WM_STRUT", "0, 60, 0, 0");
  void (await user.agent()).write();
  assert.equal((await screen.window()).right, 1840);
});

test("the browser takes over from an app that crashes, fails, hangs or has been removed", async (t) => {
  const user = await User.start(t);
  const browserOpens = async (what) => {
    const before = user.opened().length;
    await what();
    await until("the browser", () => user.opened().length === before + 1);
    assert.match(readFileSync(new URL(user.opened().at(-1), "file:"), "utf8"), /#\/review\?token=/);
    assert.deepEqual(user.screen.windows(), []);
  };
  await browserOpens(async () => {
    void (await user.agent()).write();
    process.kill((await user.review()).pid, "SIGKILL");
  });
  await browserOpens(async () => void (await user.agent({ DISPLAY: ":none" })).write());
  await browserOpens(async () => void (await user.agent({ LAZY_SQL_DESKTOP: "off" })).write());
  const hanging = user.script("hanging", 'echo $$ > "$HOME/pid"; exec sleep 60');
  await browserOpens(async () => void (await user.agent({ LAZY_SQL_DESKTOP: hanging })).write());
  await until("the hanging app's end", () => !existsSync(`/proc/${Number(readFileSync(user.path("pid")))}/exe`));

  // A lazysql that was installed in another way uses the app for as long as it is there.
  copyFileSync("/usr/bin/lazysql", user.path("lazysql"));
  const agent = await user.agent({}, user.path("lazysql"));
  const outcome = agent.write();
  user.screen.run("wmctrl", "-ic", (await user.review()).id);
  await outcome;
  await user.screen.noWindow();
  dpkg("--remove", "lazysql");
  t.after(() => dpkg("--install", process.env.DEB));
  await browserOpens(() => void agent.write());
});

// Times a write from the MCP client's request to the pixels of the review window. Run by scripts/test.

import { statSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { Screen, until } from "./screen.js";
import { READY, User, dpkg } from "./user.js";

const ROUNDS = 11;

dpkg("--install", process.env.DEB);
const user = new User(await Screen.start());
const { screen } = user;
const times = { "the review is drawn": [], "Run query can be pressed": [] };
// The first round fills the font cache.
for (let round = 0; round <= ROUNDS; round++) {
  const agent = await user.agent();
  const start = performance.now();
  void agent.write();
  const colour = () => screen.pixel(1412, 800);
  const isBlue = (rgb) => parseInt(rgb.slice(4), 16) - parseInt(rgb.slice(0, 2), 16) > 50;
  for (const [name, isThere] of [["the review is drawn", isBlue], ["Run query can be pressed", (rgb) => rgb === READY]]) {
    await until(name, () => isThere(colour()), 5);
    if (round > 0) times[name].push(Math.round(performance.now() - start));
  }
  process.kill(agent.pid);
  await screen.noWindow();
  await sleep(500);
}
await user.stop();

for (const [name, all] of Object.entries(times)) {
  all.sort((a, b) => a - b);
  console.log(`Until ${name}: median ${all[ROUNDS >> 1]} ms, from ${all[0]} to ${all.at(-1)}`);
}
for (const file of ["/usr/bin/lazysql-desktop", "/usr/bin/lazysql", process.env.DEB]) {
  console.log(`${file}: ${(statSync(file).size / 1e6).toFixed(1)} MB`);
}

// A virtual screen with a window manager and a session bus, and a person's eyes and hands.

import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { closeSync, fstatSync, mkdtempSync, openSync, readSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { PNG } from "pngjs";

/** Starts no service, so that a test meets only what it started. */
const BUS = `<busconfig><type>session</type><listen>unix:tmpdir=/tmp</listen>
  <policy context="default"><allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy></busconfig>`;

/** Waits until `look` gives something. */
export async function until(what, look, interval = 100) {
  for (const end = Date.now() + 30_000; Date.now() < end; await sleep(interval)) {
    const found = await look();
    if (found) return found;
  }
  throw new Error(`Waited in vain for ${what}`);
}

export class Screen {
  dir = mkdtempSync(join(tmpdir(), "lazysql-screen-"));
  env = { PATH: "/usr/bin:/bin", HOME: this.dir, LANG: "C.UTF-8", NO_AT_BRIDGE: "1" };
  #children = [];

  static async start(width = 1440, height = 900) {
    const screen = Object.assign(new Screen(), { width, height });
    const firstLine = async (...command) => String((await once(screen.spawn(...command).stdout, "data"))[0]).trim();
    const size = `${width}x${height}x24`;
    screen.env.DISPLAY = `:${await firstLine("Xvfb", "-displayfd", "1", "-screen", "0", size, "-fbdir", screen.dir, "-nolisten", "tcp", "-noreset")}`;
    writeFileSync(join(screen.dir, "bus.conf"), BUS);
    screen.env.DBUS_SESSION_BUS_ADDRESS = await firstLine("dbus-daemon", `--config-file=${screen.dir}/bus.conf`, "--print-address");
    await firstLine("openbox", "--startup", "echo ready");
    screen.run("xsetroot", "-solid", "#56657a");
    return screen;
  }

  /** Starts a program that ends with the screen. What it has printed is in `said`. */
  spawn(program, ...args) {
    const child = Object.assign(spawn(program, args, { env: this.env, stdio: ["ignore", "pipe", "ignore"] }), { said: "" });
    child.stdout.on("data", (text) => (child.said += text));
    this.#children.push(child);
    return child;
  }

  run(program, ...args) {
    return spawnSync(program, args.map(String), { env: this.env, encoding: "utf8" }).stdout.trim();
  }

  xdotool(...args) {
    return this.run("xdotool", ...args);
  }

  /** The windows in view, whose class or title matches. */
  windows(pattern = /lazysql-desktop/i) {
    const listed = this.run("wmctrl", "-lpx").split("\n");
    return listed.filter((line) => pattern.test(line)).map((line) => {
      const [id, , pid, , , ...title] = line.split(/\s+/);
      const info = this.run("xwininfo", "-id", id);
      const [x, y, width, height] = ["Absolute upper-left X", "Absolute upper-left Y", "Width", "Height"].map((name) => Number(info.match(`${name}: +(-?\\d+)`)?.[1]));
      return { id: Number(id), pid: Number(pid), title: title.join(" "), x, y, width, height, right: x + width, bottom: y + height };
    }).filter(({ width }) => width > 0);
  }

  window(pattern) {
    return until(`a window ${pattern ?? ""}`, () => this.windows(pattern)[0]);
  }

  noWindow(pattern) {
    return until("the window to go", () => this.windows(pattern).length === 0);
  }

  /** The colour at a point, as `rrggbb`. */
  pixel(x, y) {
    return this.#pixels(y * this.width + x, 1).toString("hex", 0, 3);
  }

  /** RGBA, from the file in which Xvfb keeps the screen as BGRx after a header. */
  #pixels(first, count) {
    const [file, data] = [openSync(join(this.dir, "Xvfb_screen0"), "r"), Buffer.alloc(4 * count)];
    readSync(file, data, 0, data.length, fstatSync(file).size - 4 * (this.width * this.height - first));
    closeSync(file);
    for (let at = 0; at < data.length; at += 4) [data[at], data[at + 2], data[at + 3]] = [data[at + 2], data[at], 255];
    return data;
  }

  /** Moves the pointer to a point as a hand does, which takes a moment. */
  async reach(x, y) {
    for (const left of [60, 30, 0]) {
      this.xdotool("mousemove", x - left, y);
      await sleep(350);
    }
  }

  async click(x, y) {
    await this.reach(x, y);
    this.xdotool("click", 1);
  }

  async drag([x, y], [dx, dy]) {
    await this.reach(x, y);
    const steps = [0.1, 0.5, 1].flatMap((part) => ["sleep", 0.3, "mousemove", x + part * dx, y + part * dy]);
    this.xdotool("mousedown", 1, "sleep", 0.5, ...steps, "sleep", 0.3, "mouseup", 1);
  }

  photograph(name) {
    const [folder, { width, height }] = [process.env.SCREENSHOTS, this];
    if (folder) writeFileSync(join(folder, `${name}.png`), PNG.sync.write({ width, height, data: this.#pixels(0, width * height) }));
  }

  async stop() {
    for (const child of this.#children.reverse()) {
      if (child.kill()) await once(child, "exit");
    }
    rmSync(this.dir, { recursive: true, force: true, maxRetries: 5 });
  }
}

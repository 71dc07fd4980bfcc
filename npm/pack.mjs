// Makes the npm tarballs and the MCP registry's entry. It publishes nothing.
//
//   node npm/pack.mjs BUILDS OUT
//
// BUILDS has a folder for each platform, such as linux-x64, with the binary and whatever is to go with it.
// GITHUB_REPOSITORY, as OWNER/NAME, gives the packages their home.

import { execSync } from "node:child_process";
import { chmodSync, cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";

const root = resolve(import.meta.dirname, "..");
const [builds, out] = process.argv.slice(2).map((path) => resolve(path));
const home = process.env.GITHUB_REPOSITORY;
if (!out || !home?.includes("/")) throw new Error("usage: GITHUB_REPOSITORY=OWNER/NAME node npm/pack.mjs BUILDS OUT");

const read = (file) => JSON.parse(readFileSync(join(root, file), "utf8"));
const write = (file, value) => writeFileSync(file, `${JSON.stringify(value, null, 2)}\n`);
const [launcher, server] = [read("npm/package.json"), read("server.json")];
const url = `https://github.com/${home}`;
const mcpName = server.name.replace("OWNER", home.split("/")[0]);

/** Packs `manifest` with the files that `fill` puts in a folder. */
function pack(manifest, fill) {
  const folder = mkdtempSync(join(tmpdir(), "lazysql-npm-"));
  try {
    fill(folder);
    cpSync(join(root, "LICENSE"), join(folder, "LICENSE"));
    write(join(folder, "package.json"), { ...manifest, repository: { type: "git", url: `git+${url}.git` } });
    const env = { ...process.env, npm_config_pack_destination: out };
    execSync("npm pack --silent", { cwd: folder, env, stdio: "inherit" });
  } finally {
    rmSync(folder, { recursive: true });
  }
}

mkdirSync(out, { recursive: true });
for (const platform of readdirSync(builds)) {
  const [name, [os, cpu]] = [`${launcher.name}-${platform}`, platform.split("-")];
  const binary = os === "win32" ? "lazysql.exe" : "lazysql";
  if (!(name in launcher.optionalDependencies)) throw new Error(`${name} is not in npm/package.json`);
  if (!existsSync(join(builds, platform, binary))) throw new Error(`${join(builds, platform)} has no ${binary}`);
  const { version, license } = launcher;
  const description = `The binary of ${launcher.name} for ${platform}.`;
  const libc = os === "linux" ? ["glibc"] : undefined;
  // Yarn would otherwise leave it in a zip file, where it can't be run.
  pack({ name, version, description, license, os: [os], cpu: [cpu], libc, preferUnplugged: true }, (folder) => {
    cpSync(join(builds, platform), folder, { recursive: true, dereference: true });
    chmodSync(join(folder, binary), 0o755);
  });
}
pack({ ...launcher, mcpName }, (folder) => {
  cpSync(join(root, "npm/lazysql.js"), join(folder, "lazysql.js"));
  cpSync(join(root, "README.md"), join(folder, "README.md"));
});
write(join(out, "server.json"), { ...server, name: mcpName, repository: { url, source: "github" } });

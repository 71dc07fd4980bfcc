// Packs a binary, and uses it through `npx` from a registry of this test's own. For Linux and macOS.
//
//   node npm/test.mjs BINARY

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, createReadStream, existsSync, mkdirSync, mkdtempSync, readFileSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { text } from "node:stream/consumers";
import { after, before, test } from "node:test";

const root = resolve(import.meta.dirname, "..");
const binary = resolve(process.argv[2]);
const home = mkdtempSync(join(tmpdir(), "lazysql-npx-"));
const at = (...parts) => join(home, ...parts);
const json = (file) => JSON.parse(readFileSync(file, "utf8"));
const { name, version, optionalDependencies } = json(join(root, "npm/package.json"));
const platform = `${process.platform}-${process.arch}`;
const env = { PATH: process.env.PATH, HOME: home, LAZY_SQL_DISCOVER: "off", npm_config_update_notifier: "false" };

const registry = createServer((request, response) => {
  const tarball = at("out", `${request.url.replace(/\.tgz$/, "")}-${version}.tgz`);
  if (!existsSync(tarball)) return response.writeHead(404).end();
  if (request.url.endsWith(".tgz")) return createReadStream(tarball).pipe(response);
  const manifest = JSON.parse(execFileSync("tar", ["-xzOf", tarball, "package/package.json"]));
  manifest.dist = { tarball: `${env.npm_config_registry}${request.url}.tgz` };
  response.end(JSON.stringify({ name: manifest.name, "dist-tags": { latest: version }, versions: { [version]: manifest } }));
});

async function run([program, ...args], { input = "", ...more } = {}) {
  const child = spawn(program, args, { env: { ...env, ...more }, cwd: home });
  child.stdin.end(input);
  const [out, err, [status]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "exit")]);
  return { out, err, status };
}

const npx = (args, options) => run(["npx", "-y", name, ...args], options);
const installed = () => at(".npm/_npx", readdirSync(at(".npm/_npx"))[0], "node_modules");

async function succeeds(running) {
  const { out, err, status } = await running;
  assert.equal(status, 0, out + err);
  return out;
}

before(async () => {
  mkdirSync(at("builds", platform), { recursive: true });
  copyFileSync(binary, at("builds", platform, "lazysql"));
  mkdirSync(at("builds/win32-x64"));
  writeFileSync(at("builds/win32-x64/lazysql.exe"), "another platform's");
  await succeeds(run([process.execPath, join(root, "npm/pack.mjs"), at("builds"), at("out")], { GITHUB_REPOSITORY: "example/lazysql" }));
  await once(registry.listen(0, "127.0.0.1"), "listening");
  env.npm_config_registry = `http://127.0.0.1:${registry.address().port}`;
});

after(() => {
  registry.close();
  rmSync(home, { recursive: true, force: true });
});

test("npx installs only this platform's binary, and runs no script to do it", async () => {
  assert.equal(await succeeds(npx(["--version"], { npm_config_ignore_scripts: "true" })), `lazysql ${version}\n`);
  assert.deepEqual(readdirSync(installed()).filter((entry) => !entry.startsWith(".")), [name, `${name}-${platform}`]);
});

test("every manifest has the binary's version, and the registry's entry names the package", () => {
  const [server, plugin] = [json(at("out/server.json")), json(join(root, ".claude-plugin/plugin.json"))];
  const versions = [server.version, server.packages[0].version, plugin.version, ...Object.values(optionalDependencies)];
  assert.deepEqual([...new Set(versions)], [version]);
  assert.deepEqual([server.name, server.packages[0].identifier], ["io.github.example/lazysql", name]);
  assert.equal(json(join(installed(), name, "package.json")).mcpName, server.name);
});

test("the demo runs and the dialog is served", async () => {
  await succeeds(run([process.execPath, join(root, "scripts/smoke.mjs"), "npx", "-y", name]));
});

test("arguments, input and the exit status are passed on", async () => {
  writeFileSync(at("a b.db"), "");
  assert.deepEqual(JSON.parse(await succeeds(npx(["query", "a b.db", "--json"], { input: "SELECT '$é \"'" }))).rows, [['$é "']]);
  assert.equal((await npx(["query", "a b.db", "CREATE TABLE t (a)"])).status, 3);
});

test("a signal reaches the binary, and one that kills it ends the launcher the same way", async () => {
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) {
    const server = spawn(join(installed(), ".bin/lazysql"), ["mcp"], { env, cwd: home });
    server.stdin.write('{"jsonrpc":"2.0","id":1,"method":"ping"}\n');
    await once(server.stdout, "data");
    server.kill(signal);
    assert.deepEqual(await once(server, "close"), [0, null], signal);
  }
  // While it reads its SQL, it has no handler. A pipe holds less than this, so the write ends only once it is reading.
  const reader = spawn(join(installed(), ".bin/lazysql"), ["classify", "--dialect", "sqlite"], { env, cwd: home });
  await new Promise((written) => reader.stdin.write(" ".repeat(1 << 21), written));
  reader.kill("SIGTERM");
  assert.deepEqual(await once(reader, "close"), [null, "SIGTERM"]);
});

test("a review names a command that this user has", async () => {
  const { note } = JSON.parse(await succeeds(npx(["propose", "a b.db", "CREATE TABLE t (a)", "--json"])));
  assert.match(note, new RegExp(`npx -y ${name}@${version} apply `));
});

test("a registration outlives npm's cache", async () => {
  await succeeds(npx(["register", "cursor"]));
  rmSync(at(".npm"), { recursive: true });
  const { command, args } = json(at(".cursor/mcp.json")).mcpServers["lazy-sql"];
  assert.match(await succeeds(run([command, ...args], { input: '{"jsonrpc":"2.0","id":1,"method":"ping"}\n' })), /"result"/);
});

test("without its optional package, the launcher says what to do", async () => {
  const { out, err, status } = await npx(["--version"], { npm_config_omit: "optional" });
  assert.deepEqual([out, status], ["", 2]);
  assert.match(err, /--include=optional/);
});

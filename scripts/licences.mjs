// Fails unless every crate, on every platform, and all the npm code in the built pages has a licence on the list.
//
//   node scripts/licences.mjs            checks
//   node scripts/licences.mjs NOTICES    also writes the notices that must go with a `lazysql` binary
//   node scripts/licences.mjs NOTICES --desktop    the same, for the desktop app and the binary that it carries

import { execFileSync } from "node:child_process";
import { readFileSync, readdirSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";

const PERMISSIVE = "0BSD Apache-2.0 BSD-2-Clause BSD-3-Clause BSL-1.0 CC0-1.0 CDLA-Permissive-2.0 ISC MIT MIT-0 Unicode-3.0 Unlicense Zlib".split(" ");
// Tauri needs a few crates under MPL-2.0, which binds only changes to their own files.
const WORKSPACES = { ".": PERMISSIVE, "lazysql-desktop": [...PERMISSIVE, "MPL-2.0"] };

const root = resolve(import.meta.dirname, "..");
const pages = readFileSync(join(root, "lazysql-web/dist/licenses.md"), "utf8");

/** Whether an SPDX expression can be met with these licences. An exception only grants more; `/` is an old OR. */
function allows(allowed, expression) {
  const tokens = (expression ?? "").replaceAll("/", " OR ").replace(/ WITH [\w.-]+/g, "").match(/[()]|[^\s()]+/g) ?? [];
  const chain = (operator, operand) => {
    const values = [operand()];
    while (tokens[0] === operator && tokens.shift()) values.push(operand());
    return values;
  };
  const either = () => chain("OR", () => chain("AND", single).every(Boolean)).some(Boolean);
  const single = () => {
    const token = tokens.shift();
    return token === "(" ? [either(), tokens.shift() === ")"].every(Boolean) : allowed.includes(token);
  };
  return either() && tokens.length === 0;
}

function cargo(workspace, ...args) {
  return execFileSync("cargo", [...args, "--locked", "--quiet"], { cwd: join(root, workspace), encoding: "utf8", maxBuffer: 1 << 28 });
}

const crates = (workspace) => JSON.parse(cargo(workspace, "metadata", "--format-version=1", "--all-features")).packages.filter((it) => it.source);

function check(what, allowed, packages) {
  if (packages.length === 0) throw new Error(`found no ${what}`);
  const refused = packages.filter((it) => !allows(allowed, it.license));
  for (const { name, version, license } of refused) console.error(`${name} ${version}: ${license ?? "no licence"} is not allowed`);
  console.log(`${packages.length - refused.length} of ${packages.length} ${what} have an allowed licence.`);
  if (refused.length > 0) process.exitCode = 1;
}

/** The crates that are built into a program for this platform. */
function builtInto(workspace, program) {
  const tree = cargo(workspace, "tree", `--package=${program}`, "--edges=normal,no-proc-macro", "--prefix=none");
  const built = new Set(tree.split("\n").map((line) => line.split(" ", 2).join(" ")));
  return crates(workspace).filter(({ name, version }) => built.has(`${name} v${version}`));
}

/** Their licence files, each text once. */
function notices() {
  const built = [...builtInto(".", "lazysql-cli"), ...(process.argv[3] === "--desktop" ? builtInto("lazysql-desktop", "lazysql-desktop") : [])];
  const users = new Map();
  for (const crate of new Map(built.map((it) => [it.id, it])).values()) {
    const folder = dirname(crate.manifest_path);
    const files = readdirSync(folder, { withFileTypes: true }).filter((it) => it.isFile() && /^(licen[cs]e|copying|copyright|notice)/i.test(it.name));
    const texts = files.map((file) => readFileSync(join(folder, file.name), "utf8").trim());
    for (const text of texts.length > 0 ? texts : [`It ships no licence file. Its source: ${crate.repository}`]) {
      users.set(text, [...(users.get(text) ?? []), `${crate.name} ${crate.version} (${crate.license})`]);
    }
  }
  return ["# Crates", ...[...users].map(([text, names]) => `## ${names.join(", ")}\n\n${text}`), pages].join("\n\n");
}

for (const [workspace, allowed] of Object.entries(WORKSPACES)) check(`crates in ${workspace}/Cargo.lock`, allowed, crates(workspace));
const bundled = [...pages.matchAll(/^## (\S+) - (\S+)(?: \((.+)\))?$/gm)].map(([, name, version, license]) => ({ name, version, license }));
check("npm packages in the pages", PERMISSIVE, bundled);
if (process.argv[2]) writeFileSync(process.argv[2], notices());

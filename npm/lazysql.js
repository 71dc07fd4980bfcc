#!/usr/bin/env node
// Starts the binary that npm installed for this platform. Standard output may be MCP's, so nothing is written there.
const { spawn } = require("node:child_process");
const { name, optionalDependencies } = require("./package.json");

const platform = `${process.platform}-${process.arch}`;
const isWindows = process.platform === "win32";
const args = process.argv.slice(2);

function fail(message) {
  console.error(`error: ${message}`);
  process.exit(2);
}

function locate() {
  const own = `${name}-${platform}`;
  if (!(own in optionalDependencies)) fail(`lazysql has no binary for ${platform}. Build it with cargo.`);
  try {
    return require.resolve(`${own}/lazysql${isWindows ? ".exe" : ""}`);
  } catch {
    fail(
      `${own}, which holds the binary, isn't installed. Install ${name} again with --include=optional.` +
        (process.platform === "linux" ? " It needs glibc: on Alpine, build lazysql with cargo." : ""),
    );
  }
}

const binary = locate();

// From Node 22.15 this process can become the binary, which frees Node's memory and leaves nothing to pass on.
if (!isWindows) process.execve?.(binary, [binary, ...args]);

const signals = ["SIGINT", "SIGTERM", "SIGHUP"];
// Windows tells the whole console of a Ctrl-C, and `kill` there would end a running write on the spot.
for (const signal of signals) process.on(signal, () => isWindows || child.kill(signal));

const child = spawn(binary, args, { stdio: "inherit" });
child.on("error", (cause) => fail(`can't start ${binary}: ${cause.message}`));
child.on("exit", (status, signal) => {
  if (!signal) process.exit(status);
  // The shell's number for it, in case the signal is one that Node ignores.
  process.exitCode = 128 + require("node:os").constants.signals[signal];
  process.removeAllListeners(signal);
  process.kill(process.pid, signal);
});

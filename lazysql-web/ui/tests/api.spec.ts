import { existsSync, readFileSync, readdirSync, readlinkSync, statSync } from "node:fs";
import { createServer, request, type IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import { fileURLToPath } from "node:url";
import { expect } from "@playwright/test";
import { Agent, test, type Home } from "./harness";

const WRITE = { sql: "DELETE FROM orders WHERE id = 1", waitMs: 0 };

async function served(home: Home): Promise<{ file: string; port: number; token: string }> {
  await expect.poll(() => home.opened().length).toBe(1);
  const file = fileURLToPath(home.opened()[0] ?? "");
  const [, port, token = ""] = /127\.0\.0\.1:(\d+)\/.*?token=(\w+)/.exec(readFileSync(file, "utf8")) ?? [];
  return { file, port: Number(port), token };
}

function send(port: number, path: string, headers: Record<string, string>, body?: object): Promise<IncomingMessage> {
  const options = { host: "127.0.0.1", port, path, method: body ? "POST" : "GET", headers: { "content-type": "application/json", ...headers } };
  return new Promise((answer) => request(options, (response) => answer(response.resume())).end(body && JSON.stringify(body)));
}

/** The addresses on which a process listens. */
function listening(pid: number | undefined): string[] {
  const own = readdirSync(`/proc/${pid}/fd`).map((fd) => readlinkSync(`/proc/${pid}/fd/${fd}`));
  const tables = ["tcp", "tcp6"].map((name) => `/proc/${pid}/net/${name}`).filter(existsSync);
  const sockets = tables.flatMap((path) => readFileSync(path, "utf8").trim().split("\n")).map((line) => line.trim().split(/\s+/));
  return sockets.filter((it) => it[3] === "0A" && own.includes(`socket:[${it[9]}]`)).map((it) => it[1]?.split(":")[0] ?? "");
}

test("only its own pages, with the token, reach the API", async ({ home }) => {
  const { reviewId } = await new Agent(home).call("execute_sql", WRITE);
  const { port, token } = await served(home);
  const own = { authorization: `Bearer ${token}` };
  const review = `/api/reviews/${reviewId}`;
  const cases: [string, Record<string, string>, number][] = [
    [review, own, 200],
    [review, { ...own, origin: `http://localhost:${port}` }, 200],
    [review, {}, 401],
    [`${review}?token=${token}`, {}, 401],
    [review, { authorization: `Bearer ${token.slice(1)}` }, 401],
    ["/api/nosuch", {}, 401],
    ["/api", {}, 401],
    [review, { ...own, origin: "http://other.test" }, 403],
    [review, { ...own, origin: "null" }, 403],
    ["/", { origin: `http://127.0.0.1:${port + 1}` }, 403],
    ["/app.js", { host: `other.test:${port}` }, 403],
    ["/nosuch", { host: "other.test" }, 403],
  ];
  for (const [path, headers, status] of cases) {
    const response = await send(port, path, headers);
    expect([path, headers, response.statusCode]).toEqual([path, headers, status]);
    expect(response.headers["content-security-policy"]).toContain("frame-ancestors 'none'");
    expect(Object.keys(response.headers).filter((name) => name.startsWith("access-control"))).toEqual([]);
  }
});

test("an approval must name the revision whose evidence was fetched", async ({ home }) => {
  const { reviewId } = await new Agent(home).call("execute_sql", WRITE);
  const { port, token } = await served(home);
  const status = async (verb: string, body?: object) =>
    (await send(port, `/api/reviews/${reviewId}/${verb}`, { authorization: `Bearer ${token}` }, body)).statusCode;
  expect(await status("approve", { revision: 0 })).toBe(422);
  expect(await status("evidence?revision=0")).toBe(200);
  expect(await status("edit", { revision: 0, sql: "DELETE FROM orders" })).toBe(200);
  expect([await status("approve", { revision: 0 }), await status("approve", { revision: 1 })]).toEqual([422, 422]);
  expect(home.sql("SELECT count(*) FROM orders")).toBe("5");
});

test("no port opens before a review, and the token stays in one private file", async ({ home }) => {
  const taken = createServer().listen(0, "127.0.0.1");
  await new Promise((ready) => taken.on("listening", ready));
  home.env.LAZY_SQL_PORT = String((taken.address() as AddressInfo).port);
  const agent = new Agent(home);
  await agent.call("query", { sql: "SELECT 1" });
  expect(listening(agent.child.pid)).toEqual([]);

  await agent.call("execute_sql", WRITE);
  const { file, token } = await served(home);
  taken.close();
  expect(listening(agent.child.pid)).toEqual(["0100007F"]);
  expect(statSync(file).mode & 0o077).toBe(0);
  expect(agent.transcript + home.opened() + JSON.stringify(home.run("log"))).not.toContain(token);
  agent.child.stdin.end();
  await expect.poll(() => existsSync(file)).toBe(false);
});

test("with no display, the agent is told at once what the human must run", async ({ home }) => {
  delete home.env.DISPLAY;
  const agent = new Agent(home);
  const { note, reviewId } = await agent.call("execute_sql", { sql: WRITE.sql });
  expect(note).toContain(`lazysql apply ${reviewId}`);
  expect([home.opened(), listening(agent.child.pid)]).toEqual([[], []]);
});

import { expect, test } from "bun:test";
import { cpSync, rmSync, symlinkSync } from "node:fs";
import { devNull } from "node:os";
import { join } from "node:path";
import { serveWeb } from "../../../bench/web";
import { ROOT } from "../../../scripts/build";
import { startWeb } from "../../../src/ui/web/server";
import { TempHome } from "../../support/home";
import { TerminalRun } from "../../support/terminal";
import { api, serve } from "./support";

test("data needs this run's token, and the page itself holds none", async () => {
  using home = new TempHome();
  home.session("claude", "a private question");
  await using web = await serve(home);
  await using other = await serve(home);
  expect(web.origin).toStartWith("http://127.0.0.1:");
  expect(await (await api(web, "sessions")).text()).toContain("a private question");
  for (const route of ["sessions", "choices", "session", "chunk", "entry", "matches", "token", "pulse"]) {
    expect((await fetch(`${web.origin}/api/${route}`)).status).toBe(401);
    expect((await api({ ...web, token: other.token }, route)).status).toBe(401);
  }
  expect((await api({ ...web, token: "undefined" }, "token")).status).toBe(401);
  const page = await fetch(web.origin);
  expect(page.headers.get("content-security-policy")).toStartWith("default-src 'none'; script-src 'self';");
  expect(await page.text()).not.toMatch(new RegExp(`private|${web.token}`));
});

test("another host name, another origin and any write are refused, even with the token", async () => {
  using home = new TempHome();
  await using web = await serve(home);
  const status = async (headers, method = "GET") =>
    (
      await fetch(`${web.origin}/api/sessions`, {
        method,
        headers: { Authorization: `Bearer ${web.token}`, ...headers },
      })
    ).status;
  expect(await status({ Origin: web.origin })).toBe(200);
  expect(await status({ Host: "localhost:9000" })).toBe(200);
  for (const Host of ["example.test", "127.0.0.1.example.test"]) expect(await status({ Host })).toBe(403);
  for (const Origin of ["http://example.test", "http://127.0.0.1:1", "null"])
    expect(await status({ Origin })).toBe(403);
  for (const method of ["POST", "PUT", "DELETE"]) expect(await status({}, method)).toBe(405);
});

test("the link that is handed to the browser works once", async () => {
  using home = new TempHome();
  await using server = await startWeb(home.host, 0);
  const [origin, token] = server.singleUseLink().split("/#token=");
  expect(server.link).toEndWith(`=${await (await api({ origin, token }, "token")).json()}`);
  expect((await api({ origin, token }, "token")).status).toBe(401);
});

test.skipIf(process.platform !== "linux")("on a desktop it opens the browser, and Ctrl-C ends it cleanly", async () => {
  using home = new TempHome();
  home.fakeProgram("xdg-open");
  using run = new TerminalRun(home, ["web", "--port", "0"], { env: { DISPLAY: ":99" } });
  await run.waitUntil(() => home.calls("xdg-open").length > 0);
  const [origin, token] = home.calls("xdg-open")[0].args[0].split("/#token=");
  const lasting = await (await api({ origin, token }, "token")).json();
  expect(lasting).not.toBe(token);
  await run.waitFor(`${origin}/#token=${lasting}`);
  run.child.kill("SIGINT");
  expect(await run.child.exited).toBe(0);
});

test("a bad or busy port is explained", async () => {
  using home = new TempHome();
  await using web = await serve(home);
  expect(await home.cw("web", "--port", "http")).toMatchObject({ code: 2, stderr: expect.stringContaining("65535") });
  const busy = await home.cw("web", "--port", new URL(web.origin).port);
  expect(busy).toMatchObject({ code: 1, stderr: expect.stringContaining("is in use") });
});

test("a bad request is explained", async () => {
  using home = new TempHome();
  await using web = await serve(home);
  for (const [route, query, cause] of [
    ["sessions", { tool: "emacs" }, 'unknown tool "emacs"'],
    ["sessions", { since: "soon" }, '"soon" is not a date'],
    ["sessions", { limit: "-1" }, "whole number"],
    ["sessions", { q: "x".repeat(2001) }, "the limit is 2000"],
    ["session", { tool: "claude", id: "../../notes", root: "/" }, "no claude session"],
  ]) {
    const response = await api(web, route, query);
    expect([response.status, await response.text()]).toEqual([400, expect.stringContaining(cause)]);
  }
});

test("browsing leaves the last listing alone", async () => {
  using home = new TempHome();
  const older = home.session("claude", "about apples");
  const newer = home.session("codex", "about pears");
  await home.cw();
  await using web = await serve(home);
  const { rows } = await (await api(web, "sessions", { q: "apples" })).json();
  expect(rows.map((row) => row.address.id)).toEqual([older.id]);
  expect((await home.json("show", "1")).id).toBe(newer.id);
});

test("a session is served masked, as it grows, and after its agent deletes it", async () => {
  using home = new TempHome();
  const key = `ghp_${"a1B2".repeat(9)}`;
  const session = home.session("claude", `use ${key}`);
  const address = { tool: "claude", id: session.id };
  await using web = await serve(home);
  const detail = async () => (await api(web, "session", address)).json();
  expect(await detail()).toMatchObject({
    entries: 2,
    commands: { reopen: { command: `cw resume ${session.id.slice(0, 8)}` } },
  });
  session.add({ user: "and again" }, { run: "env", output: key });
  expect((await detail()).entries).toBe(4);
  const chunk = await (await api(web, "chunk", address)).text();
  expect(chunk).toContain("and again");
  expect(chunk).not.toContain(key);
  await api(web, "sessions", { q: "again" });
  rmSync(session.path);
  expect(await detail()).toMatchObject({
    entries: 4,
    facts: { marks: ["kept"] },
    commands: { reopen: { kind: "restore" } },
  });
});

test("two profiles that hold one id have a link and commands each", async () => {
  using home = new TempHome();
  const session = home.session("claude", "first");
  cpSync(home.path(".claude"), home.path("work"), { recursive: true });
  session.add({ user: "second" });
  home.write(".config/crossweave/config.json", JSON.stringify({ stores: { claude: ["~/work"] } }));
  await using web = await serve(home);
  const { rows } = await (await api(web, "sessions")).json();
  home.fakeProgram("claude");
  home.fakeProgram("codex");
  const turns = [];
  for (const { address } of rows) {
    const { facts, commands } = await (await api(web, "session", address)).json();
    turns.push(facts.turns);
    for (const { command } of [commands.reopen, commands.handoffs[0]])
      expect((await home.cw(...command.split(" ").slice(1))).code, command).toBe(0);
  }
  expect(turns).toEqual([2, 1]);
  expect(home.calls("claude").map(({ env }) => env.CLAUDE_CONFIG_DIR)).toEqual([undefined, home.path("work")]);
});

test("it runs from source, inside node_modules as the npm package does", async () => {
  using home = new TempHome();
  const copy = home.mkdir("node_modules/crossweave");
  for (const name of ["src", "package.json", "tsconfig.json"])
    cpSync(join(ROOT, name), join(copy, name), { recursive: true });
  symlinkSync(join(ROOT, "node_modules"), join(copy, "node_modules"), "junction");
  await using web = await serveWeb(
    [process.execPath, "--no-env-file", `--config=${devNull}`, join(copy, "src/main.ts")],
    home.env,
  );
  const html = await (await fetch(`${web.origin}/session/claude/1`)).text();
  const paths = [...html.matchAll(/(?:href|src)="(\/[^"]+)"/g)].map((match) => match[1]);
  const types = await Promise.all(
    paths.map(async (path) => (await fetch(web.origin + path)).headers.get("content-type")),
  );
  expect(types.map((type) => type.split(";")[0]).sort()).toEqual(["image/svg+xml", "text/css", "text/javascript"]);
});

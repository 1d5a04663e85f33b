import { expect, test } from "bun:test";
import { readdirSync, statSync } from "node:fs";
import { TerminalRun } from "../../support/terminal";
import { entry, namedHome, pythonIndex, SECRET } from "./support";

const DIR = ".config/crossweave/machines";
const published = (home) => JSON.parse(home.read(`${DIR}/desk.json`));

test("nothing is published until the directory exists", async () => {
  using home = namedHome("desk");
  home.session("claude", "fix the lock");
  await home.cw();
  expect(home.exists(DIR)).toBe(false);
});

test("a listing publishes every visible session, masked, in the Python format, whatever its filters", async () => {
  using home = namedHome("desk");
  home.mkdir(DIR);
  home.write(".cache/crossweave/machine_id", `${"ab".repeat(16)}\n`);
  const first = home.session("claude", `use ${SECRET} to push`);
  const second = home.session("codex", "add retries");
  home.session("claude", "You are filtering a list of past AI sessions");
  await home.cw("sessions", "--tool", "kimi");
  expect(published(home)).toEqual({
    places: { [home.dir]: { fromHome: "" } },
    schema: 1,
    machine: "desk",
    machine_id: "ab".repeat(16),
    generated_at: expect.stringMatching(/^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\+00:00$/),
    cw_version: expect.any(String),
    sessions: [
      expect.objectContaining({ tool: "codex", id: second.id, title: "add retries", cwd: home.dir }),
      expect.objectContaining({
        id: first.id,
        title: "use [redacted] to push",
        ts: expect.closeTo(first.clock / 1000, 0),
      }),
    ],
  });
  expect(JSON.parse((await home.cw("machines")).stdout).sessions).toEqual(published(home).sessions);
});

test("the file is rewritten on a change or to stay fresh, and not otherwise", async () => {
  using home = namedHome("desk");
  home.mkdir(DIR);
  const session = home.session("claude", "fix the lock");
  const inode = () => statSync(home.path(DIR, "desk.json")).ino;
  await home.cw();
  const before = inode();
  await home.cw("index");
  await home.cw();
  expect(inode()).toBe(before);
  session.add({ user: "and test it" });
  await home.cw();
  expect(published(home).sessions[0].turns).toBe(2);
  home.write(`${DIR}/desk.json`, JSON.stringify({ ...published(home), generated_at: "2020-01-01T00:00:00+00:00" }));
  await home.cw();
  expect(Date.now() - Date.parse(published(home).generated_at)).toBeLessThan(600_000);
});

test("with many sessions, a script finds the file written, and a terminal leaves it to the background", async () => {
  using home = namedHome("desk");
  home.mkdir(DIR);
  for (let count = 0; count < 101; count++) home.session("claude", `task ${count}`);
  await home.cw();
  expect(published(home).sessions).toHaveLength(101);
  home.session("claude", "one more");
  const stamp = home.read(".cache/crossweave/published.json");
  using terminal = new TerminalRun(home, []);
  await terminal.child.exited;
  while (home.read(".cache/crossweave/published.json") === stamp) await Bun.sleep(20);
  expect(published(home).sessions).toHaveLength(102);
  expect((await home.cw("machines", "--publish")).stdout).toContain("desk.json");
});

test("a renamed machine takes its old file away, and no other machine's", async () => {
  using home = namedHome("desk");
  home.write(`${DIR}/laptop.json`, pythonIndex("laptop", []));
  await home.cw();
  await home.run([], { env: { CROSSWEAVE_MACHINE_NAME: "desk.lan" } });
  expect(readdirSync(home.path(DIR)).sort()).toEqual(["desk.lan.json", "laptop.json"]);
});

test("a time in milliseconds does not head the listing", async () => {
  using home = namedHome("desk");
  const sessions = [{ ...entry("aaaa1111", "wrong clock"), ts: Date.now() }, entry("bbbb2222", "recent")];
  home.write(`${DIR}/laptop.json`, pythonIndex("laptop", sessions));
  expect(await home.json("sessions", "--machines")).toMatchObject([{ title: "recent" }, { title: "wrong clock" }]);
});

test("the environment moves the directory and names the machine", async () => {
  using home = namedHome("my desk/../x");
  await home.run([], { env: { CROSSWEAVE_MACHINES_DIR: home.mkdir("shared") } });
  expect(JSON.parse(home.read("shared/my-desk-..-x.json")).machine).toBe("my-desk-..-x");
});

test("remote rows follow local ones; a local copy wins, then the newest", async () => {
  using home = namedHome("desk");
  const local = home.session("claude", "mirrored");
  const sessions = [
    entry(local.id, "mirrored"),
    entry("aaaa1111", "older copy", 90),
    entry("bbbb2222", "on the laptop", 10),
  ];
  home.write(`${DIR}/laptop.json`, `\ufeff${pythonIndex("laptop", sessions)}\r\n`);
  home.write(`${DIR}/server.json`, pythonIndex("server", [entry("aaaa1111", "newer copy", 30)]));
  expect(
    (await home.json("sessions", "--machines")).map(({ row, title, machine, kept }) => [row, title, machine, kept]),
  ).toEqual([
    [1, "mirrored", undefined, false],
    [2, "on the laptop", "laptop", false],
    [3, "newer copy", "server", false],
  ]);
  expect((await home.cw("sessions", "--machines")).stdout).toMatch(/other machines\n.* on the laptop \[on laptop\]/);
  expect(await home.json("sessions", "--machines", "--tool", "codex")).toEqual([]);
  expect(await home.json("sessions", "--machines", "--limit", "1")).toHaveLength(2);
  expect(await home.json("sessions")).toHaveLength(1);
});

test("a half-synced, conflicting, expired or newer file costs one line each", async () => {
  using home = namedHome("desk");
  const good = pythonIndex("laptop", [entry("bbbb2222", "on the laptop")]);
  home.write(`${DIR}/laptop.json`, good);
  home.write(`${DIR}/laptop.sync-conflict-20270101-ABC.json`, good);
  home.write(`${DIR}/half.json`, good.slice(0, 50));
  home.write(`${DIR}/future.json`, pythonIndex("future", [], { schema: 2 }));
  const generated_at = new Date(Date.now() - 15 * 86400e3).toISOString();
  home.write(`${DIR}/ghost.json`, pythonIndex("ghost", [entry("cccc3333", "stale")], { generated_at }));
  const { stdout, stderr, code } = await home.cw("sessions", "--machines", "--json");
  expect([code, JSON.parse(stdout).length]).toEqual([0, 1]);
  expect(stderr.trim().split("\n").sort()).toEqual([
    expect.stringMatching(/laptop's sessions are from the sync directory/),
    expect.stringMatching(/future.json: .*schema/),
    expect.stringMatching(/ghost.json: ghost last published 15 days ago/),
    expect.stringMatching(/half.json: it is not whole JSON/),
    expect.stringMatching(/sync-conflict.*spare copy/),
  ]);
});

test("names, ids and titles from another machine stay text", async () => {
  using home = namedHome("desk");
  const sessions = [
    entry("--help", "x"),
    entry("../../x", "x"),
    entry("a;b", "x"),
    null,
    entry("ok123456", `\x1b[2Jhi\n${SECRET}`),
  ];
  home.write(`${DIR}/odd.json`, pythonIndex("-oPort=1", sessions));
  expect(await home.json("sessions", "--machines")).toMatchObject([
    { id: "ok123456", title: "hi [redacted]", machine: "machine" },
  ]);
  expect(await home.cw("sessions", "--machines", "--", "-oPort=1")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("is not an ssh destination"),
  });
});

test.each([
  ["delete", "1", "-y"],
  ["forget", "1", "-y"],
  ["rename", "1", "new"],
  ["migrate", "1", "."],
  ["resume", "1", "--cwd", "."],
])("cw %s refuses a remote row, naming its machine", async (...args) => {
  using home = namedHome("desk");
  home.write(`${DIR}/laptop.json`, pythonIndex("laptop", [entry("bbbb2222", "on the laptop")]));
  await home.cw("sessions", "--machines");
  expect(await home.cw(...args)).toMatchObject({ code: 1, stderr: expect.stringContaining("is on laptop") });
});

test("a forgotten session leaves the index at once, and stays out", async () => {
  using home = namedHome("desk");
  home.mkdir(DIR);
  const session = home.session("claude", "a private matter");
  await home.cw();
  await home.cw("forget", session.id, "-y");
  expect(published(home).sessions).toEqual([]);
  session.add({ user: "more" });
  await home.cw();
  expect(published(home).sessions).toEqual([]);
});

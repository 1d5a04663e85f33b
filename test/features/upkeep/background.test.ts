import { expect, test } from "bun:test";
import { readdirSync, readFileSync, readlinkSync, rmSync } from "node:fs";
import { Random } from "../../../scripts/made-up/random";
import { Catalog } from "../../../src/catalog/catalog";
import { tryLock } from "../../../src/platform/lock";
import { canMount, readOnlyDisk, runUnder } from "../../faults/faults";
import { Background } from "../../support/background";
import { binary } from "../../support/binary";
import { listed } from "../../support/catalog";
import { TempHome } from "../../support/home";
import { until } from "../../support/until";

const ARCHIVE_LOCK = ".local/share/cw/archive.lock";
const onLinux = process.platform === "linux";

/** Gives the background processes of a home, which only Linux makes easy to find. */
function processesIn(home: TempHome) {
  return readdirSync("/proc").filter((pid) => {
    try {
      return readFileSync(`/proc/${pid}/cmdline`, "utf8").endsWith(`\0run\0keep\0${home.dir}\0`);
    } catch {
      return false;
    }
  });
}

test("a session that was only listed is kept, and cw says so once", async () => {
  using home = new TempHome();
  await using background = new Background(home);
  const session = home.session("claude", "fix the cart");
  expect((await home.cw()).stderr).toMatch(/^cw: .*in the background.*background false\n$/);
  await background.done();
  session.add({ user: "and the till" });
  expect((await home.cw()).stderr).toBe("");
  await background.done();
  rmSync(session.path);
  expect(await listed(home)).toMatchObject([{ id: session.id, source: null, turns: 2 }]);
});

test("nothing starts while nothing has changed, whatever the command", async () => {
  using home = new TempHome();
  await using background = new Background(home);
  home.fakeProgram("claude");
  await home.cw();
  expect(background.starts).toBe(0);
  const { id } = home.session("claude", "fix the cart");
  home.session("codex", "oil the till");
  await home.cw();
  await background.done();
  for (const args of [
    [],
    ["search", "cart"],
    ["show", id],
    ["--tool", "codex"],
    [id],
    ["claude"],
    ["memory", "status"],
  ])
    await home.cw(...args);
  expect(background.starts).toBe(1);
});

test("it starts before cw becomes an agent, which scans no store", async () => {
  using home = new TempHome();
  await using background = new Background(home);
  home.fakeProgram("claude");
  const sessions = [home.session("claude", "fix the cart")];
  await home.cw("claude");
  await background.done();
  sessions.push(home.session("claude", "oil the till"));
  await home.cw("claude");
  await background.done();
  for (const { path } of sessions) rmSync(path);
  expect(await listed(home)).toHaveLength(2);
});

test("a session that changes all the time starts few processes, and loses no turn", async () => {
  using home = new TempHome();
  await using background = new Background(home);
  const session = home.session("claude", "turn 1");
  {
    // The run cannot end while this is held, however slow the machine is.
    using _ = tryLock(home.path(ARCHIVE_LOCK));
    for (let turn = 2; turn <= 30; turn++) {
      session.add({ user: `turn ${turn}` });
      await home.cw();
    }
    expect(background.starts).toBeLessThan(8);
  }
  await background.done();
  rmSync(session.path);
  expect(await listed(home)).toMatchObject([{ turns: 30 }]);
});

test.each([
  ["the variable", { CW_BACKGROUND: "off" }, {}],
  ["the setting", {}, { background: false }],
  ["a judge's run", { CW_JUDGE_RUN: "1" }, {}],
])("%s keeps it from starting, from a hook too", async (_, env, config) => {
  using home = new TempHome();
  const background = new Background(home);
  home.session("claude", "fix the cart");
  home.write(".config/crossweave/config.json", JSON.stringify(config));
  for (const args of [[], ["hooks", "run", "stop"]]) expect((await home.run(args, { env })).stderr).toBe("");
  expect(background.starts).toBe(0);
});

test.if(canMount)("it does not start in a home that cannot be written", async () => {
  using home = new TempHome();
  using aside = new TempHome();
  home.session("claude", "fix the cart");
  const env = { CW_BACKGROUND: "on", CW_LOG: aside.write("log", "") };
  expect((await runUnder(home, readOnlyDisk, [], { env })).stdout).toContain("fix the cart");
  expect(aside.read("log")).not.toContain("background started");
});

test("after a failure it rests, however much changes", async () => {
  using home = new TempHome();
  await using background = new Background(home);
  const session = home.session("claude", "fix the cart");
  home.write(".local/share/cw/archive.db", "not a database".repeat(100));
  await home.cw("claude");
  await home.cw();
  await background.done();
  const { starts } = background;
  session.add({ user: "and the till" });
  await home.cw();
  expect(background.starts).toBe(starts);
});

test.if(onLinux)("it holds no pipe of the command's, runs at a low priority, and starts again if killed", async () => {
  using home = new TempHome();
  const background = new Background(home);
  const session = home.session("claude", "fix the cart");
  {
    using _ = tryLock(home.path(ARCHIVE_LOCK));
    const piped = Bun.spawnSync(["sh", "-c", '"$0" 2>&1 7>&1 | cat', binary()], { cwd: home.dir, env: home.env });
    expect(piped.stdout.toString()).toContain("fix the cart");
    await until(() => home.exists(".cache/crossweave/upkeep.json"));
    const [pid] = processesIn(home);
    expect([0, 1, 2].map((fd) => readlinkSync(`/proc/${pid}/fd/${fd}`))).toEqual(Array(3).fill("/dev/null"));
    expect(Number(readFileSync(`/proc/${pid}/stat`, "utf8").split(" ")[18])).toBeGreaterThanOrEqual(10);
    await home.cw();
    expect(background.starts).toBe(1);
    process.kill(Number(pid), "SIGKILL");
    await until(() => processesIn(home).length === 0);
  }
  await home.cw();
  await background.done(1);
  rmSync(session.path);
  expect(await listed(home)).toHaveLength(1);
});

test("it takes first what an agent will delete first", async () => {
  using home = new TempHome();
  const aged = (tool, days: number) =>
    home.session(tool, { start: Date.now() - days * 86400e3, steps: [{ user: "a task" }] }).id;
  const [codex, recent, old] = [aged("codex", 90), aged("claude", 2), aged("claude", 29)];
  await home.cw("hooks", "run", "upkeep");
  using catalog = new Catalog(home.host);
  expect(catalog.db.query("SELECT id FROM sessions ORDER BY copy").values().flat()).toEqual([old, recent, codex]);
});

test("it lets go of the lock in the middle of a large session, and then finishes", async () => {
  using home = new TempHome();
  const random = new Random(5);
  const session = home.session("claude", "read the logs");
  for (let at = 0; at < 600; at++) session.add({ run: "cat", output: random.bytes(40e3).toString("hex") });
  const running = home.spawn(["hooks", "run", "upkeep"]);
  await until(() => {
    if (!home.exists(ARCHIVE_LOCK)) return false;
    using free = tryLock(home.path(ARCHIVE_LOCK));
    return !free;
  });
  using catalog = new Catalog(home.host);
  {
    using _ = await catalog.lock();
    expect(catalog.db.query("SELECT count(*) FROM blocks").values()).toEqual([[0]]);
  }
  await running.exited;
  expect(await home.json("index")).toMatchObject({ sessions: 1, refreshed: 0 });
});

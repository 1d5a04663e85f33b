import { Database } from "bun:sqlite";
import { expect, test } from "bun:test";
import { readFileSync, renameSync, rmSync, statSync, symlinkSync, utimesSync, writeFileSync } from "node:fs";
import { Random } from "../../scripts/made-up/random";
import { Catalog } from "../../src/catalog/catalog";
import { search } from "../../src/catalog/search/search";
import { listFiles } from "../../src/platform/files";
import { found, listed, messages, onWindows, snapshot } from "../support/catalog";
import { TempHome } from "../support/home";

const ARCHIVE = ".local/share/cw/archive.db";

/** Enough to be read by workers, in more than one transaction. */
function largeHome(home: TempHome) {
  const random = new Random(3);
  const output = () =>
    Array.from({ length: 1500 }, () => random.below(1e9).toString(36))
      .join(" ")
      .repeat(8);
  const steps = (at: number) => [
    { user: `needle-${at}` },
    ...Array.from({ length: 8 }, () => ({ run: "cat", output: output() })),
  ];
  return Array.from({ length: 48 }, (_, at) => home.session("claude", { steps: steps(at) }));
}

test("a session that its agent deletes stays listed, searchable and readable, marked kept", async () => {
  using home = new TempHome();
  const { id } = home.session("claude", "fix the cart");
  await home.cw("index");
  rmSync(home.path(".claude"), { recursive: true });
  rmSync(home.path(".cache"), { recursive: true });
  expect((await home.cw()).stdout).toContain("fix the cart [kept]");
  expect(await home.json("search", "cart")).toMatchObject([{ id, kept: true }]);
  expect((await home.cw("show", "1")).stdout).toContain("Done.");
  expect((await home.cw("show", "1", "--no-redact")).code).toBe(1);
});

test.skipIf(onWindows)("nothing is marked as gone when its store cannot be read", async () => {
  using home = new TempHome();
  const { id } = home.session("claude", "fix the cart");
  await home.cw("index");
  renameSync(home.path(".claude/projects"), home.path("away"));
  symlinkSync("projects", home.path(".claude/projects"));
  const { stdout, stderr } = await home.cw("--json");
  expect(JSON.parse(stdout)).toMatchObject([{ id, kept: false }]);
  expect(stderr).toMatch(/^cw: could not read .*see cw doctor\n$/);
});

test("a rewrite of the same size and mtime is noticed, and the previous copy is kept but not searched", async () => {
  using home = new TempHome();
  const { id, path } = home.session("claude", "old words");
  await found(home, "old");
  const { atime, mtime } = statSync(path);
  await Bun.sleep(20);
  writeFileSync(path, readFileSync(path, "utf8").replace("old words", "new words"));
  utimesSync(path, atime, mtime);
  expect([await found(home, "old"), await found(home, "new")]).toEqual([[], [id]]);
  expect(await home.json("restore")).toMatchObject([{ from: "previous", title: "old words" }]);
});

test("a session indexed a turn at a time is stored like one indexed at once", async () => {
  using home = new TempHome();
  const session = home.session("claude", "start");
  for (let turn = 0; turn < 200; turn++) {
    session.add({ user: `turn ${turn}` }, { run: "cat", output: `${turn} `.repeat(200) });
    expect(await found(home, `turn ${turn}`)).toEqual([session.id]);
  }
  const size = () => statSync(home.path(ARCHIVE)).size + statSync(home.path(".cache/crossweave/index.db")).size;
  const [grown, grownMessages] = [size(), await messages(home, session.id)];
  for (const folder of [".local", ".cache"]) rmSync(home.path(folder), { recursive: true });
  expect(await messages(home, session.id)).toEqual(grownMessages);
  expect(grown).toBeLessThan(size() * 1.5);
});

test("short turns wait in a block of their own, which then joins the long one before it", async () => {
  using home = new TempHome();
  const session = home.session("claude", "lengthy ".repeat(2000));
  const blocks = async () => {
    await home.cw("index");
    using db = new Database(home.path(ARCHIVE));
    return db.query("SELECT id FROM blocks ORDER BY id").values().flat();
  };
  const [long] = await blocks();
  for (const user of ["first brief", "second brief"]) {
    session.add({ user });
    expect(await blocks()).toEqual([long, expect.any(Number)]);
  }
  session.add({ user: "wordy ".repeat(1000) });
  expect(await blocks()).toHaveLength(1);
  for (const word of ["lengthy", "first brief", "second brief", "wordy"])
    expect(await found(home, word)).toEqual([session.id]);
});

test("a killed index run loses nothing, and several at once agree", async () => {
  using home = new TempHome();
  const sessions = largeHome(home);
  const first = home.spawn(["index"]);
  while (!home.exists(`${ARCHIVE}-wal`) && first.exitCode === null) await Bun.sleep(5);
  await Bun.sleep(300);
  first.kill("SIGKILL");
  await first.exited;
  const results = await Promise.all([0, 1, 2, 3].map(() => home.json("search", "needle-", "--all")));
  for (const rows of results) expect(rows.map(({ id }) => id)).toEqual(sessions.map(({ id }) => id).reverse());
  expect(await home.json("index")).toMatchObject({ sessions: 48, refreshed: 0 });
});

test("a search whose indexing is cut short says how much it missed", async () => {
  using home = new TempHome();
  home.session("claude", "needle");
  using catalog = new Catalog(home.host);
  expect(await search(catalog, "needle", { signal: AbortSignal.abort() })).toMatchObject({ hits: [], unindexed: 1 });
});

test.each([
  ["garbage", (bytes: Buffer) => bytes.fill("garbage")],
  ["damaged pages", (bytes: Buffer) => bytes.fill(255, Math.min(4096, bytes.length))],
  ["half of itself", (bytes: Buffer) => bytes.subarray(0, bytes.length / 2)],
])("a cache of %s rebuilds itself", async (_, spoil) => {
  using home = new TempHome();
  const { id } = home.session("claude", "fix the cart");
  await home.cw();
  await home.cw("index");
  for (const path of listFiles(home.path(".cache"))) writeFileSync(path, spoil(readFileSync(path)));
  expect(await home.cw()).toMatchObject({ code: 0, stderr: "", stdout: expect.stringContaining("fix the cart") });
  expect(await home.json("search", "done")).toMatchObject([{ id }]);
});

test("a damaged archive is reported and never overwritten, and live sessions can still be listed and read", async () => {
  using home = new TempHome();
  home.session("claude", "fix the cart");
  home.write(ARCHIVE, "not a database ".repeat(1000));
  for (const args of [["search", "cart"], ["index"]]) {
    expect(await home.cw(...args)).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/^cw: the archive .* is damaged.*\n$/),
    });
  }
  expect((await home.cw("doctor")).code).toBe(1);
  expect(await home.cw()).toMatchObject({ code: 0, stdout: expect.stringContaining("fix the cart") });
  expect((await home.cw("show", "1")).stdout).toContain("Done.");
  expect(home.read(ARCHIVE)).toBe("not a database ".repeat(1000));
});

test("an archive from a newer cw is refused", async () => {
  using home = new TempHome();
  await home.cw("index");
  const db = new Database(home.path(ARCHIVE));
  db.run("PRAGMA user_version = 99");
  db.close();
  expect((await home.cw("index")).stderr).toContain("newer cw");
});

test("a secret reaches neither cw's files nor its output, and reading changes nothing in a store", async () => {
  using home = new TempHome();
  const key = `ghp_${"a1B2".repeat(9)}`;
  const { id } = home.session("claude", {
    steps: [{ user: `use ${key}` }, { run: "env", output: `T=${key}` }, { reply: key }],
  });
  const store = snapshot(home.path(".claude"));
  const env = { CW_LOG: home.path(".cache.log") };
  for (const args of [[], ["--json"], ["search", "use"], ["show", "1", "--full"], ["doctor"]]) {
    expect(JSON.stringify(await home.run(args, { env }))).not.toContain(key);
  }
  expect(await found(home, key)).toEqual([]);
  expect(
    JSON.stringify([
      await messages(home, id),
      await listed(home),
      snapshot(home.path(".cache")),
      snapshot(home.path(".local")),
    ]),
  ).not.toContain(key);
  expect(home.read(".cache.log")).toMatch(/scan/);
  expect(home.read(".cache.log")).not.toMatch(/\buse\b/);
  expect((await home.cw("show", "1", "--no-redact")).stdout).toContain(key);
  expect(snapshot(home.path(".claude"))).toEqual(store);
  if (!onWindows)
    for (const path of [ARCHIVE, ".local/share/cw", ".cache/crossweave"])
      expect(statSync(home.path(path)).mode & 0o77).toBe(0);
});

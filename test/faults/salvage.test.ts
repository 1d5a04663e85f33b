import { Database } from "bun:sqlite";
import { expect, test } from "bun:test";
import { readdirSync, readFileSync, renameSync, rmSync } from "node:fs";
import { looseRows } from "../../src/platform/sqlite-pages";
import { fixturePath, IDS } from "../fixtures/stored";
import { onWindows } from "../support/catalog";
import { TempHome } from "../support/home";
import { canKill, killedAt, ROUNDS, runUnder, STEPS, seeded, TIMEOUT_MS } from "./faults";

const ARCHIVE = ".local/share/cw/archive.db";
const SECRET = `ghp_${"a1B2".repeat(9)}`;
const PAGE = 4096;

const spoil = (home: TempHome, change: (bytes: Buffer) => Buffer) =>
  home.write(ARCHIVE, change(readFileSync(home.path(ARCHIVE))));
const withoutFirstPage = (bytes: Buffer) => bytes.fill("garbage", 0, PAGE);

/** The archive has the only copy of each session, and the first fills many blocks. */
async function keptHome() {
  const home = new TempHome();
  const random = seeded("kept");
  const noise = () => Array.from({ length: 8000 }, () => random.below(1e6).toString(36)).join(" ");
  const long = Array.from({ length: 6 }, (_, at) => [{ user: `step ${at}` }, { run: "cat", output: noise() }]).flat();
  const sessions = [
    home.session("claude", {
      steps: [{ user: `carve it with ${SECRET}` }, { edit: home.path("a.c"), from: "1", to: "2" }, ...long],
    }),
    ...Array.from({ length: 8 }, (_, at) => home.session(at % 2 ? "claude" : "codex", `paint wall ${at}`)),
  ];
  await home.cw("index", "--wait");
  const original = home.read(sessions[0].path).replaceAll(SECRET, "[redacted]");
  for (const { path } of sessions) rmSync(path);
  return Object.assign(home, { sessions, original });
}

async function answers(home: Awaited<ReturnType<typeof keptHome>>) {
  const commands = [["full"], ["stats"], ["trace", "a.c"], ["search", "wall"], ["show", home.sessions[0].id, "--full"]];
  const said = [];
  for (const args of commands) said.push(await home.json(...args));
  return said;
}

test("rows of every type and size are read from the pages as SQLite reads them", () => {
  using home = new TempHome();
  const random = seeded("rows");
  const numbers = [0, 1, -1, 200, -40_000, 2 ** 24, -(2 ** 40), 2 ** 50, 1.5, null];
  const rows = Array.from({ length: 400 }, (_, at) => [
    `数${at}`.repeat(1 + random.below(400)),
    random.pick(numbers),
    random.bytes(random.below(9000)),
  ]);
  {
    using db = new Database(home.path("a.db"));
    db.run(
      "PRAGMA secure_delete = ON; CREATE TABLE a (t, n, b); CREATE TABLE b (t PRIMARY KEY, n, b) WITHOUT ROWID; BEGIN",
    );
    for (const row of rows) for (const table of ["a", "b"]) db.run(`INSERT INTO ${table} VALUES (?, ?, ?)`, row);
    db.run("COMMIT");
  }
  const { a, b } = Object.groupBy(looseRows(home.path("a.db")), ({ rowid }) => (rowid ? "a" : "b"));
  expect(a.sort((x, y) => x.rowid - y.rowid).map(({ values }) => values)).toEqual(rows);
  const byText = (list) => Object.fromEntries(list.map((row) => [row[0], row]));
  expect(byText(b.map(({ values }) => values))).toEqual(byText(rows));
});

test.each(["in place", "moved away"])("an archive without its first page, %s, is salvaged whole", async (where) => {
  using home = await keptHome();
  const before = await answers(home);
  expect((await home.cw("index", "--salvage")).stderr).toContain("not damaged");
  const damaged = readFileSync(spoil(home, withoutFirstPage));
  expect((await home.cw("search", "wall")).stderr).toContain("cw index --salvage");
  if (where === "moved away") renameSync(home.path(ARCHIVE), home.path("old.db"));
  const { salvaged } = await home.json("index", "--salvage", ...(where === "moved away" ? ["old.db"] : []));
  expect([salvaged.sessions, salvaged.partial, readFileSync(salvaged.path)]).toEqual([9, 0, damaged]);
  expect([await answers(home), (await home.cw("doctor")).code]).toEqual([before, 0]);
  await home.cw("restore", home.sessions[0].id);
  expect(home.read(home.sessions[0].path)).toBe(home.original);
});

test(
  "whichever pages are lost, a session comes back whole, or says that it lacks a part, or is left out",
  async () => {
    using home = await keptHome();
    const [{ id, path }] = home.sessions;
    const whole = (await home.json("show", id, "--full")).messages;
    const sound = readFileSync(home.path(ARCHIVE));
    const random = seeded("pages");
    const outcomes = new Set();
    for (let round = 0; round < 12 * ROUNDS; round++) {
      for (const name of readdirSync(home.path(".local/share/cw")))
        if (name.startsWith("archive.db")) rmSync(home.path(".local/share/cw", name));
      rmSync(path, { force: true });
      const bytes = withoutFirstPage(Buffer.from(sound));
      for (let lost = round % 4; lost >= 0; lost--)
        random.bytes(PAGE).copy(bytes, PAGE * random.below(bytes.length / PAGE));
      const isCutShort = round % 3 === 2;
      home.write(ARCHIVE, isCutShort ? bytes.subarray(0, bytes.length - random.below(bytes.length / 3)) : bytes);
      const { sessions, unidentified } = (await home.json("index", "--salvage")).salvaged;
      // The rows that name a small archive's sessions may all be at its end.
      if (!isCutShort) expect([sessions, unidentified], `round ${round}`).toEqual([9, 0]);
      expect((await home.cw("stats")).code).toBe(0);
      const { stdout, stderr, code } = await home.cw("show", id, "--full", "--json");
      if (code !== 0) expect(stderr).toContain("no session has an id");
      else if (stderr)
        expect([stderr.includes("is damaged"), whole]).toEqual([
          true,
          expect.arrayContaining(JSON.parse(stdout).messages),
        ]);
      else expect(JSON.parse(stdout).messages).toEqual(whole);
      outcomes.add(Boolean(stderr));
      await home.cw("restore", id);
      // An original with a hole in it would have tool calls, where a rebuilt session has none.
      if (home.exists(path) && home.read(path).includes('"tool_use"')) expect(home.read(path)).toBe(home.original);
    }
    expect(outcomes.size).toBe(2);
  },
  TIMEOUT_MS,
);

test("a live session is read again, so that nothing of it is lost", async () => {
  using home = await keptHome();
  home.write(home.sessions[0].path, home.original);
  const before = await answers(home);
  spoil(home, (bytes) => bytes.fill(0, bytes.length / 2, bytes.length / 2 + 10 * PAGE).fill(0, 0, PAGE));
  expect((await home.cw("index", "--salvage")).code).toBe(0);
  expect((await answers(home)).slice(2)).toEqual(before.slice(2));
});

async function damagedRelease() {
  const home = new TempHome();
  Bun.spawnSync(["tar", "-xzf", fixturePath("0.1.0"), "--no-same-owner", "-C", home.dir]);
  spoil(home, withoutFirstPage);
  return home;
}

test.skipIf(onWindows)(
  "the archive of cw 0.1.0 gives back its sessions, their usage and its forgotten list",
  async () => {
    using home = await damagedRelease();
    expect((await home.cw("export")).stderr).toContain("list of forgotten sessions");
    expect(await home.json("index", "--salvage")).toMatchObject({ salvaged: { forgotten: 1, partial: 0 } });
    expect(await home.json("search", "石像")).toMatchObject([{ id: IDS.kept, kept: true, turns: 2 }]);
    expect(JSON.stringify((await home.json("stats")).tokens)).toMatch(/made-up-model.*\b120\b.*\b34\b.*\b5000\b/);
    expect((await home.cw("show", IDS.forgotten)).stderr).toContain("you had cw forget");
    expect((await home.cw("forget", IDS.kept, "-y")).stderr).toContain("archive.db.damaged-");
  },
);

test.if(canKill)("a salvage that is killed lets nothing forgotten out, and the next one finishes it", async () => {
  for (let nth = 1, killed = true; killed; nth++) {
    using home = await damagedRelease();
    killed = (await runUnder(home, killedAt(STEPS[0], nth), ["index", "--salvage"])).signal !== null;
    expect((await home.cw("machines")).stdout).not.toContain(IDS.forgotten);
    expect((await home.cw("index", "--salvage")).code, `killed at rename ${nth}`).toBe(0);
    expect(await home.json("search", "石像")).toMatchObject([{ id: IDS.kept, turns: 2 }]);
  }
});

import { test as anyTest, expect } from "bun:test";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { canMount, fullDisk, runUnder } from "../../faults/faults";
import { TempHome } from "../../support/home";
import { TerminalRun } from "../../support/terminal";
import { until } from "../../support/until";
import { Repo, test } from "./support";

test("three worktrees with one conflict, from new to land all", async () => {
  using repo = new Repo(undefined, { tmux: true });
  const left = await repo.add("left", { "a.txt": "one\nLEFT\nthree\n" });
  const right = await repo.add("right");
  await repo.add("apart", { "c.txt": "c\n" });
  expect(repo.tmux("list-sessions").trim().split("\n")).toHaveLength(3);
  repo.write(right, { "a.txt": "one\nRIGHT\nthree\n" });
  expect(await repo.json("overlap")).toEqual([{ worktrees: ["left", "right"], files: ["a.txt"] }]);
  await repo.refuses("land all --dry-run", "right has no commit to land, but it has uncommitted changes (a.txt)", 0);
  repo.commit(right, {});

  const before = repo.state;
  const { worktrees, order } = await repo.json("converge status");
  expect(repo.state).toEqual(before);
  expect(repo.git(left, "status", "--porcelain")).toBe("");
  expect(order).toEqual(["apart", "left"]);
  expect(worktrees[1]).toMatchObject({ state: "ready", conflictsWith: [{ name: "left", files: ["a.txt"] }] });
  expect(await repo.ok("converge status")).toContain("conflicts with worktree left in a.txt");
  expect((await repo.row("left")).overlap).toEqual([{ name: "right", files: ["a.txt"] }]);

  await repo.refuses("land all", "pass -y", 2);
  await repo.refuses("land all --dry-run", "right cannot land");
  const all = await repo.run("land all -y --json");
  expect(all.code).toBe(1);
  expect(JSON.parse(all.stdout)).toMatchObject({
    landed: [{ name: "apart" }, { name: "left" }],
    refused: [{ name: "right" }],
  });
  expect([repo.read(repo.root, "a.txt"), repo.read(repo.root, "c.txt")]).toEqual(["one\nLEFT\nthree\n", "c\n"]);
  expect(repo.git(repo.root, "status", "--porcelain")).toBe("");
  expect((await repo.json("work list")).map((row) => row.landing)).toEqual(["landed", "conflict", "landed"]);
  expect(await repo.json("overlap")).toEqual([]);
  await repo.refuses("land right -y", "conflicts with main in a.txt");

  repo.git(right, "merge", "-q", "-X", "ours", "main");
  await repo.ok("land all -y");
  expect(repo.read(repo.root, "a.txt")).toBe("one\nRIGHT\nthree\n");
  for (const name of ["left", "right", "apart"]) await repo.ok(`work rm ${name} -y`);
  expect(repo.tmux("list-sessions")).toBe("");
});

test("evidence is reused until either commit moves", async () => {
  using repo = new Repo();
  const path = await repo.add("a", { "b.txt": "mine\n" });
  const trial = async () => {
    const { stdout, stderr } = await repo.run("converge status --json", { env: { CW_DEBUG: "1" } });
    return [JSON.parse(stdout).worktrees[0].state, stderr.includes("merge-tree")];
  };
  expect(await trial()).toEqual(["ready", true]);
  expect(await trial()).toEqual(["ready", false]);
  repo.commit(repo.root, { "b.txt": "theirs\n" });
  expect(await trial()).toEqual(["conflict", true]);
  repo.commit(path, { "b.txt": "theirs\n", "d.txt": "d" });
  expect(await trial()).toEqual(["ready", true]);
});

test("a dirty checkout at either end is refused, as is a file in the way", async () => {
  using repo = new Repo();
  const path = await repo.add("a", { "new.txt": "new\n", "b.txt": "changed\n" });
  repo.write(path, { "forgotten.txt": "x" });
  await repo.refuses("land a -y", "uncommitted changes (forgotten.txt)");
  rmSync(join(path, "forgotten.txt"));
  repo.write(repo.root, { "a.txt": "edited" });
  await repo.refuses("land a -y", "uncommitted changes (a.txt)");
  repo.git(repo.root, "checkout", "a.txt");
  for (const [ignored, text] of [
    ["", "mine"],
    ["", "new\n"],
    ["new.txt\n", "mine"],
    ["new.txt\n", ""],
  ]) {
    repo.write(repo.root, { "new.txt": text, ".git/info/exclude": ignored });
    await repo.refuses("land a -y", "new.txt");
    expect(repo.read(repo.root, "new.txt")).toBe(text);
  }
  rmSync(join(repo.root, "new.txt"));
  repo.write(repo.root, { ".git/index.lock": "" });
  await repo.refuses("land a -y", "another git is at work");
  rmSync(join(repo.root, ".git/index.lock"));
  repo.write(repo.root, { "unrelated.txt": "stays" });
  await repo.ok("land a -y");
  expect(repo.read(repo.root, "unrelated.txt")).toBe("stays");
});

test.each(["main", "a"])("a commit on %s while the question is open is refused", async (moved) => {
  using repo = new Repo();
  const path = await repo.add("a", { "new.txt": "new" });
  using run = new TerminalRun(repo.home, ["land", "a"], { cwd: repo.root });
  await run.waitFor("Land a on main (1 commit, 1 file)?");
  repo.commit(moved === "main" ? repo.root : path, { "late.txt": "late" });
  const before = repo.state;
  run.type("y\r");
  await run.waitFor(new RegExp(`${moved} has (moved|changed) since`));
  expect(await run.child.exited).toBe(1);
  expect(repo.state).toEqual(before);
});

test("a base that is checked out nowhere moves alone, unless it is being rebased", async () => {
  using repo = new Repo();
  await repo.add("a", { "new.txt": "new" });
  repo.commit(repo.root, { "later.txt": "x" });
  expect(() => repo.git(repo.root, "rebase", "--exec", "false", "HEAD~")).toThrow();
  await repo.refuses("land a -y", "being rebased");
  repo.git(repo.root, "rebase", "--abort");
  repo.git(repo.root, "checkout", "-q", "-b", "elsewhere");
  await repo.ok("land a -y");
  expect(repo.git(repo.root, "show", "main:new.txt")).toBe("new");
  expect(repo.read(repo.root, "new.txt")).toBeUndefined();
});

/** A landing that is held inside git, with some of its files written, by a filter that waits. */
async function heldLanding(repo: Repo) {
  await repo.add("a", { "a.txt": "landed\n", "added/new.txt": "new\n", "m.slow": "m\n", "z.txt": "z\n" });
  const wait = 'touch "$HOME/held"; while test -e "$HOME/hold"; do sleep 0.05; done; cat';
  repo.git(repo.root, "config", "--global", "filter.slow.smudge", wait);
  repo.write(repo.root, { ".git/info/attributes": "*.slow filter=slow\n" });
  repo.home.write("hold", "");
  const child = repo.home.spawn(["land", "a", "-y"], { cwd: repo.root });
  await until(() => repo.home.exists("held"));
  const { path } = await repo.row("a");
  const { pid } = await until(() => JSON.parse(repo.home.read(join(path, "../.cw/landing.json"))));
  child.kill("SIGKILL");
  await child.exited;
  return { pid, release: () => rmSync(repo.home.path("hold")) };
}

test("when cw is killed during a landing, git finishes it", async () => {
  using repo = new Repo();
  (await heldLanding(repo)).release();
  expect((await repo.run("land a -y")).stderr).toContain("nothing to land");
  expect(repo.git(repo.root, "status", "--porcelain")).toBe("");
  expect(repo.read(repo.root, "z.txt")).toBe("z\n");
});

test("when git is killed too, the next landing undoes its part and keeps later edits", async () => {
  using repo = new Repo();
  const start = repo.git(repo.root, "rev-parse", "main");
  const { pid, release } = await heldLanding(repo);
  process.kill(-pid, "SIGKILL");
  release();
  expect(repo.git(repo.root, "rev-parse", "main")).toBe(start);
  expect(repo.read(repo.root, "added/new.txt")).toBe("new\n");
  repo.write(repo.root, { "a.txt": "my edit\n" });
  const { stderr } = await repo.run("land a -y");
  expect(stderr).toContain("uncommitted changes (a.txt)");
  expect(repo.git(repo.root, "status", "--porcelain")).toBe(" M a.txt");
  expect(repo.read(repo.root, "a.txt")).toBe("my edit\n");
  repo.git(repo.root, "checkout", "a.txt");
  await repo.ok("land a -y");
  expect([repo.read(repo.root, "a.txt"), repo.git(repo.root, "status", "--porcelain")]).toEqual(["landed\n", ""]);
});

test("with no edits since, one more cw land completes a landing that was killed", async () => {
  using repo = new Repo();
  const { pid, release } = await heldLanding(repo);
  process.kill(-pid, "SIGKILL");
  release();
  expect(await repo.run("land a -y")).toMatchObject({ code: 0, stderr: expect.stringContaining("put back") });
  expect(repo.git(repo.root, "diff", "cw/a")).toBe("");
});

const LONG_TEXT = "a line that compresses well\n".repeat(40_000);

anyTest.if(canMount).each([
  ["land a -y", 20],
  ["land a -y", 100],
  ["work update behind", 100],
])("cw %s on a disk with %d free pages leaves no file cut short", async (line, pages) => {
  using repo = new Repo();
  using scratch = new TempHome();
  await repo.add("a", { "a.txt": "landed\n", "b.txt": LONG_TEXT });
  const checkout = line.startsWith("land") ? repo.root : await repo.add("behind");
  if (checkout !== repo.root) await repo.ok("land a -y");
  const result = await runUnder(repo.home, fullDisk(pages, scratch.dir), line.split(" "), { cwd: repo.root });
  expect(result).toMatchObject({ code: 1, stderr: expect.stringContaining("disk") });
  expect([repo.read(checkout, "b.txt"), repo.git(checkout, "status", "--porcelain")]).toEqual(["b\n", ""]);
  await repo.ok(line);
  expect(repo.read(checkout, "b.txt")).toBe(LONG_TEXT);
});

test("files that cannot be put back at once are repaired by the next landing, and are never called the user's", async () => {
  using repo = new Repo({ "a.txt": LONG_TEXT });
  await repo.add("a", { "a.txt": `${LONG_TEXT}more\n` });
  const limited = ["sh", "-c", 'trap "" XFSZ; ulimit -f 200; exec "$@"', "sh"];
  const { code, stderr } = await runUnder(repo.home, limited, ["land", "a", "-y"], { cwd: repo.root });
  expect([code, stderr]).toEqual([1, expect.stringContaining("do not commit them")]);
  // Some gits remove a file that they could not finish, and a full disk leaves this much of it.
  repo.write(repo.root, { "a.txt": LONG_TEXT.slice(0, 28 * 4096) });
  expect(await repo.row("a")).toMatchObject({ landing: "ready", obstacles: [{ kind: "cutShort" }] });
  expect(await repo.run("land a -y")).toMatchObject({ code: 0, stderr: expect.stringContaining("put back") });
  expect([repo.read(repo.root, "a.txt"), repo.git(repo.root, "status", "--porcelain")]).toEqual([
    `${LONG_TEXT}more\n`,
    "",
  ]);
});

anyTest.if(canMount)("nor does an update that meets a conflict", async () => {
  using repo = new Repo();
  using scratch = new TempHome();
  const path = await repo.add("a", { "a.txt": "mine\n" });
  repo.commit(repo.root, { "a.txt": "theirs\n", "b.txt": LONG_TEXT });
  const { stderr } = await runUnder(repo.home, fullDisk(100, scratch.dir), ["work", "update", "a"], { cwd: repo.root });
  expect(stderr).toContain("nothing was changed");
  expect(repo.git(path, "status", "--porcelain")).toBe("");
  await repo.refuses("work update a", "stopped at conflicts in a.txt");
});

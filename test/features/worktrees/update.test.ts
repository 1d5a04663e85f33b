import { expect } from "bun:test";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { TerminalRun } from "../../support/terminal";
import { until } from "../../support/until";
import { Repo, test } from "./support";

/** An agent that shows the file `screen`, and keeps what is typed into it. */
const LISTENS = `const fs = require("fs"), home = process.env.HOME;
process.stdin.setRawMode(true).on("data", (keys) => fs.appendFileSync(home + "/typed", keys));
let shown;
setInterval(() => {
  const text = fs.readFileSync(home + "/screen", "utf8");
  if (text !== shown) process.stdout.write("\\x1b[?2004h\\x1b[2J\\x1b[H" + (shown = text));
}, 20);`;

test("diff shows what would land, with uncommitted work, and writes nothing", async () => {
  using repo = new Repo();
  const path = await repo.add("a", { "b.txt": "committed\n", "same.txt": "same\n" });
  repo.commit(repo.root, { "later.txt": "later\n", "same.txt": "same\n" });
  repo.write(path, { "新.txt": `ghp_${"a1B2".repeat(9)}\n` });
  rmSync(join(path, "a.txt"));
  await repo.ok("work list");
  const traces = () => [repo.git(path, "count-objects"), repo.git(path, "status", "--porcelain")];
  const before = traces();
  expect(await repo.ok("work diff a --files")).toBe("delete  a.txt\nmodify  b.txt\ncreate  新.txt\n");
  expect(await repo.json("work diff", { cwd: path })).toMatchObject({
    uncommitted: ["a.txt", "新.txt"],
    conflicts: [],
  });
  expect(await repo.ok("work diff a --no-redact")).toContain("+ghp_a1B2");
  using run = new TerminalRun(repo.home, ["work", "diff", "a"], {
    cwd: repo.root,
    env: { PAGER: "sed s/^/paged:/", NO_COLOR: "1" },
  });
  expect(await run.waitFor("paged:+[redacted]")).toMatch(/paged:\+committed[\s\S]*b\/新\.txt/);
  expect(traces()).toEqual(before);

  repo.commit(repo.root, { "b.txt": "theirs\n" });
  expect(await repo.json("work diff a")).toMatchObject({
    conflicts: ["b.txt"],
    patch: expect.stringContaining("-b\n+committed"),
  });
  expect(await repo.ok("work path a")).toBe(`${path}\n`);
});

test("land --commit commits what was left, but no copy, and only if it lands", async () => {
  using repo = new Repo({ "a.txt": "a\n", ".worktreeinclude": "local.key\n" });
  repo.write(repo.root, { "local.key": "secret" });
  const path = await repo.add("a");
  repo.write(path, { "a.txt": "edited\n", "new/file.txt": "new", "local.key": "another secret" });
  await repo.refuses("land a -y", "(cw land --commit a)");
  await repo.refuses("land a -y -m x", "goes with --commit", 2);
  await repo.refuses("land a --commit --dry-run", "To be committed in a: a.txt, new/file.txt\n", 0);
  {
    using run = new TerminalRun(repo.home, ["land", "a", "--commit"], { cwd: repo.root });
    await run.waitFor("Land a on main");
    repo.write(path, { "a.txt": "edited again\n" });
    run.type("y\r");
    await run.waitFor("a has changed since");
  }
  await repo.ok("land a -y --commit -m Taxes");
  expect(repo.git(repo.root, "show", "--name-only", "--format=%s")).toBe("Taxes\n\na.txt\nnew/file.txt");
  expect(repo.git(path, "status", "--porcelain")).toBe("?? local.key");
  await repo.refuses("work rm a", "copied in (local.key)");
});

test("update merges the base in, and a conflict waits until its files are mended", async () => {
  using repo = new Repo();
  const path = await repo.add("a");
  repo.write(path, { "b.txt": "mine\n", "a.txt": "kept\n" });
  expect(await repo.ok("work update a")).toContain("has all of main");
  repo.commit(repo.root, { "later.txt": "x" });
  await repo.refuses("work update a", "cw work update a --commit");
  expect(await repo.json("work update a --commit")).toMatchObject({ commits: 1, committed: ["a.txt", "b.txt"] });
  expect([repo.read(path, "later.txt"), repo.git(path, "status", "--porcelain")]).toEqual(["x", ""]);

  rmSync(join(repo.root, "a.txt"));
  repo.commit(repo.root, { "b.txt": "theirs\n" });
  await repo.refuses("land a -y", "(cw work update a)");
  for (const _ of ["first", "again"]) await repo.refuses("work update a", "stopped at conflicts in a.txt, b.txt");
  repo.write(path, { "b.txt": "both\n" });
  await repo.refuses("land a -y --commit", "middle of a git merge");
  repo.write(path, { "a.txt": "kept\n", "b.txt": "<<<<<<< HEAD\nboth\n" });
  await repo.refuses("land a -y --commit", "middle of a git merge");
  repo.write(path, { "b.txt": "both\n" });
  expect((await repo.row("a")).steps).toContain("commit");
  expect(await repo.json("work diff a")).toMatchObject({
    conflicts: [],
    patch: expect.stringContaining("-theirs\n+both"),
  });
  await repo.ok("land a -y --commit");
  expect([repo.read(repo.root, "a.txt"), repo.read(repo.root, "b.txt")]).toEqual(["kept\n", "both\n"]);
  expect(await repo.row("a")).toMatchObject({ landing: "landed", uncommitted: 0 });
});

test("uncommitted work that conflicts with its base is offered an update, and no landing", async () => {
  using repo = new Repo();
  const [winner, loser, apart] = [await repo.add("winner"), await repo.add("loser"), await repo.add("apart")];
  repo.write(winner, { "a.txt": "ONE\ntwo\nthree\n", "new.txt": "ours\n" });
  repo.write(loser, { "a.txt": "uno\ntwo\nthree\n", "new.txt": "theirs\n" });
  repo.write(apart, { "a.txt": "one\ntwo\nTHREE\n" });
  await repo.ok("land --commit -y", { cwd: winner });
  const row = await repo.row("loser");
  expect(row).toMatchObject({ landing: "conflict", steps: ["open", "diff", "commitAndUpdate"] });
  expect(row.reasons.join()).toMatch(/conflicts with main in a\.txt, new\.txt \(cw work update --commit /);
  expect(row.reasons.join()).not.toContain("cw land");
  await repo.refuses("land loser --commit -y", "conflicts with main in a.txt, new.txt");
  expect((await repo.row("apart")).steps).toEqual(["open", "diff", "commit"]);
  await repo.ok("land apart --commit -y");
});

test("a worktree whose base was renamed is given another", async () => {
  using repo = new Repo();
  await repo.add("a", { "new.txt": "x" });
  repo.git(repo.root, "branch", "-m", "trunk");
  await repo.refuses("land a -y", "cw work update a --base BRANCH");
  await repo.refuses("work update a --base nothing", "no other local branch");
  await repo.ok("work update a --base trunk");
  expect(await repo.ok("land a -y")).toContain("Landed a on trunk");
});

async function conflicted(repo: Repo, line: string) {
  const { path } = await repo.json(line);
  repo.commit(path, { "b.txt": "mine\n" });
  repo.commit(repo.root, { "b.txt": "theirs\n" });
  return path;
}

test("a conflict is typed into the running agent when the user agrees, and never into a question", async () => {
  using repo = new Repo(undefined, { tmux: true });
  repo.home.write("screen", "Do you want to proceed?\r\n❯ 1. Yes");
  repo.home.fakeProgram("claude", LISTENS);
  await conflicted(repo, "work new a --launch claude");
  await repo.rowBecomes("a", { state: "asking" });
  await repo.refuses("work update a", "mid-turn", 2);
  await repo.refuses("work update a -y", "claude is in mid-turn");
  repo.home.write("screen", "> ");
  await repo.rowBecomes("a", { state: "idle" });
  await repo.refuses("work update a", "-y hands the conflict to claude");
  expect(repo.home.exists("typed")).toBe(false);

  using run = new TerminalRun(repo.home, ["work", "update", "a"], { cwd: repo.root });
  await run.waitFor("Have claude resolve it?");
  run.type("y\r");
  expect(await run.child.exited).toBe(0);
  await until(() => repo.home.read("typed").endsWith("\x1b[201~\r"));
  expect(repo.home.read("typed")).toStartWith("\x1b[200~The base branch has just been merged");
  expect(repo.home.calls("claude")).toHaveLength(1);
});

test("an agent that has exited is resumed on the conflict, with no more than its usual permissions", async () => {
  using repo = new Repo(undefined, { tmux: true });
  repo.home.fakeProgram("claude");
  const path = await conflicted(repo, "work new a");
  await repo.refuses("work open a mend it", "has had no agent");
  const { id } = repo.home.session("claude", {
    cwd: path,
    steps: [{ user: "tax" }, { reply: "Done." }],
    start: Date.now(),
  });
  expect(await repo.json("work update a -y")).toMatchObject({ conflicts: ["b.txt"], agent: "claude" });
  await until(() => repo.home.calls("claude").length > 0);
  expect(repo.home.calls("claude")).toMatchObject([
    { args: ["--resume", id, expect.stringContaining("conflicts")], cwd: path },
  ]);
});

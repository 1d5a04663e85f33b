// What a row says of a worktree has to be what cw land and cw work rm then do.
import { expect } from "bun:test";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { Repo, test } from "./support";

test.each([
  ["rebase", "main"],
  ["merge", "main"],
  ["cherry-pick", "main"],
])("a worktree that is stopped in a %s is a conflict, and is not offered for removal", async (...command) => {
  using repo = new Repo();
  const path = await repo.add("a", { "b.txt": "mine\n" });
  repo.commit(repo.root, { "b.txt": "theirs\n" });
  expect(() => repo.git(path, ...command)).toThrow();
  expect(await repo.row("a")).toMatchObject({
    landing: "conflict",
    ahead: 1,
    reasons: [`it is in the middle of a git ${command[0]} (cw work open 'my app/a')`],
    steps: ["open", "diff"],
  });
  await repo.refuses("land all -y --commit", `middle of a git ${command[0]}`);
  await repo.refuses("work rm a", "unmerged commits");
});

test("a worktree whose HEAD has left its commits behind has not landed", async () => {
  using repo = new Repo();
  const path = await repo.add("a", { "new.txt": "x" });
  repo.commit(repo.root, { "later.txt": "x" });
  repo.git(path, "checkout", "-q", "--detach", "main");
  expect(await repo.row("a")).toMatchObject({ landing: "blocked", obstacles: [{ kind: "offBranch" }] });
  await repo.refuses("land a -y", "HEAD has left its branch");
});

test("a worktree that only caught up with its base is empty, and one whose commits the base took has landed", async () => {
  using repo = new Repo();
  const ways = { ff: ["merge", "main"], noff: ["merge", "--no-ff", "--no-edit", "main"], rebased: ["rebase", "main"] };
  const paths = await Array.fromAsync([...Object.keys(ways), "updated"], (name) => repo.add(name));
  const dropped = await repo.add("dropped", { "wrong.txt": "x" });
  const taken = await repo.add("taken", { "taken.txt": "x" });
  repo.git(repo.root, "merge", "-q", "cw/taken");
  repo.commit(repo.root, { "later.txt": "x" });
  for (const [at, args] of Object.values(ways).entries()) repo.git(paths[at], ...args);
  repo.git(dropped, "reset", "-q", "--hard", "main");
  for (const name of ["updated", "taken"]) await repo.ok(`work update ${name}`);
  expect((await repo.json("work list")).map((row) => row.landing)).toEqual([...Array(5).fill("empty"), "landed"]);
  await repo.refuses("land all -y", "nothing to land", 0);
  repo.write(taken, { "more.txt": "x" });
  expect(await repo.row("taken")).toMatchObject({ landing: "blocked", steps: ["open", "diff", "commit"] });
});

test("a worktree that has merged both a sibling and its base lands after that sibling", async () => {
  using repo = new Repo();
  await repo.add("first", { "first.txt": "x" });
  const path = await repo.add("second", { "second.txt": "x" });
  repo.commit(repo.root, { "later.txt": "x" });
  repo.git(path, "merge", "--no-edit", "cw/first");
  await repo.ok("work update second");
  await repo.ok("land first -y");
  expect(repo.git(path, "merge-base", "--all", "main", "HEAD").split("\n")).toHaveLength(2);
  expect(await repo.ok("land second -y")).toContain("Landed second on main (3 commits, 1 file)");
  await repo.ok("work rm all -y");
});

test("no row is ready, or in the order, while its base's checkout would refuse it", async () => {
  using repo = new Repo();
  await repo.add("a", { "dir/new.txt": "x" });
  const blockedBy = async (kind: string, reason: string) => {
    expect(await repo.row("a")).toMatchObject({ landing: "blocked", order: null, obstacles: [{ kind }] });
    const { worktrees, order } = await repo.json("converge status");
    expect([worktrees[0].state, order]).toEqual(["blocked", []]);
    await repo.refuses("land a -y", reason);
  };
  repo.write(repo.root, { "a.txt": "edited" });
  await blockedBy("baseDirty", "the checkout of main has uncommitted changes (a.txt)");
  repo.git(repo.root, "checkout", "a.txt");
  for (const path of ["dir", "dir/new.txt"]) {
    repo.write(repo.root, { [path]: "mine" });
    await blockedBy("inTheWay", `untracked files in the checkout of main (${path})`);
    rmSync(join(repo.root, "dir"), { recursive: true });
  }
  repo.git(repo.root, "config", "filter.x.clean", "cat");
  await blockedBy("untrusted", "filter.x.clean");
  await repo.ok("config trust -y");
  await repo.add("empty", {});
  repo.git(repo.root, "merge", "--no-ff", "--no-commit", "cw/empty");
  await blockedBy("baseUnderWay", "being rebased or merged");
  repo.git(repo.root, "merge", "--abort");
  expect(await repo.ok("work list")).toMatch(/ORDER[\s\S]* a +idle +- +ready +1 .*\n +empty +idle +- +ready +2 /);
});

test("a damaged record costs one row, and is neither landed nor written over", async () => {
  using repo = new Repo();
  const path = await repo.add("a", { "a2.txt": "a" });
  await repo.add("b", { "b2.txt": "b" });
  await repo.add("c", { "c2.txt": "c" });
  repo.write(path, { "../.cw/worktrees/a/worktree.json": "{", "../.cw/worktrees/b/check.json": "{" });
  expect(await repo.json("work list")).toMatchObject([
    { name: "b", landing: "unknown", reasons: [expect.stringContaining("check.json is damaged")] },
    { name: "c", landing: "ready" },
    {
      name: "a",
      landing: "unknown",
      project: "my app",
      steps: [],
      reasons: [expect.stringContaining("worktree.json")],
    },
  ]);
  for (const line of ["land a -y", "work new a", "work rm a --force"]) await repo.refuses(line, "is damaged");
  const { code, stdout, stderr } = await repo.run("land all -y");
  expect([code, stdout, stderr]).toEqual([
    1,
    expect.stringContaining("Landed c"),
    expect.stringContaining("a was left out"),
  ]);
});

test("rm names edits to copied and overlooked files, until they are kept elsewhere", async () => {
  using repo = new Repo({ ".gitignore": ".env\nlocal/\n", ".worktreeinclude": ".env\nlocal/\n", "app.conf": "a\n" });
  repo.write(repo.root, { ".env": "KEY=1\n", "local/x": "x" });
  repo.configure({ setup: 'echo "PORT=$PORT" >> .env' });
  await repo.ok("config trust -y");
  await repo.add("untouched");
  const path = await repo.add("a");
  repo.write(repo.root, { "local/x": "changed at home" });
  await repo.ok("work rm untouched");

  repo.write(path, { ".env": "KEY=2\n", "local/new": "n" });
  await repo.refuses("work rm a -y", "edits to files that were copied in (.env, local/new)");
  repo.write(repo.root, { ".env": "KEY=2\n", "local/new": "n" });
  for (const flag of ["assume-unchanged", "skip-worktree"]) {
    repo.git(path, "update-index", `--${flag}`, "app.conf");
    repo.write(path, { "app.conf": "edited\n" });
    await repo.refuses("work rm a", "told to overlook (app.conf)");
    repo.git(path, "update-index", `--no-${flag}`, "app.conf");
    repo.git(path, "checkout", "app.conf");
  }
  await repo.ok("work rm a");
});

test("a .env that was written in a worktree is not lost with it, and what a build made is", async () => {
  using repo = new Repo({ ".gitignore": ".env*\nbuild/\n" });
  const path = await repo.add("a");
  repo.write(path, { ".env.local": "KEY=2\n", "build/.env": "made", "build/out": "made" });
  await repo.refuses("work rm a -y", "(.env.local)");
  repo.write(repo.root, { ".env.local": "KEY=2\n" });
  await repo.ok("work rm a");
});

test("an edit to a copy counts after a late set-up, and in a record that has no time of preparation", async () => {
  using repo = new Repo({ ".gitignore": ".env\n", ".worktreeinclude": ".env\n" });
  repo.write(repo.root, { ".env": "KEY=1\n" });
  repo.configure({ setup: "true" });
  const path = await repo.add("a");
  repo.write(path, { ".env": "KEY=2\n" });
  await repo.ok("config trust -y");
  await repo.json("work open a");
  await repo.refuses("work rm a", "(.env)");
  const record = "../.cw/worktrees/a/worktree.json";
  repo.write(path, { [record]: JSON.stringify({ ...JSON.parse(repo.read(path, record)), prepared: undefined }) });
  await repo.refuses("work rm a", "(.env)");
  repo.write(path, { ".env": "KEY=1\n" });
  await repo.ok("work rm a");
});

test("rm takes several names or all, and goes on past one that it has to keep", async () => {
  using repo = new Repo();
  for (const name of ["a", "b", "c"]) await repo.add(name);
  await repo.add("work", { "w.txt": "w" });
  await repo.turn(await repo.add("busy"), "prompt");
  const left = async () => (await repo.json("work list")).map(({ name }) => name);
  await repo.refuses("work rm a nothing", 'no worktree "nothing"');
  await repo.refuses("work rm a all", "either all or names", 2);
  expect((await repo.run("work rm a work b")).code).toBe(1);
  expect(await left()).toEqual(["c", "work", "busy"]);
  await repo.refuses("work rm all", "pass -y", 2);
  expect((await repo.run("work rm all -y")).stderr).toMatch(/Removed c.*\n.*would lose unmerged.*\n.*busy was kept/);
  await repo.refuses("work rm all --force", "discard their work", 2);
  await repo.ok("work rm all --force -y");
  expect(await left()).toEqual([]);
});

import { expect } from "bun:test";
import { rmSync } from "node:fs";
import { TerminalRun } from "../../support/terminal";
import { until } from "../../support/until";
import { Repo, test } from "./support";

const CHECK = 'echo run >> "$HOME/runs"; for use in use*.sh; do sh -e "$use" || exit 1; done';
const calls = (name: string) => `. ./lib.sh; ${name}\n`;
const RENAME = { "lib.sh": "plus() { :; }\n", "use.sh": calls("plus") };

async function project(converge = {}, settings = {}) {
  const repo = new Repo({ "lib.sh": "add() { :; }\n", "use.sh": calls("add"), ".gitignore": ".env\ndeps\n" });
  repo.configure({ ...settings, converge: { testCommand: CHECK, ...converge } });
  await repo.ok("config trust -y");
  return Object.assign(repo, {
    runs: () => (repo.home.exists("runs") ? repo.home.read("runs").split("\n").length - 1 : 0),
    basePasses: () => Bun.spawnSync(["sh", "-c", CHECK], { cwd: repo.root, env: repo.home.env }).success,
  });
}

test.each([true, false])(
  "two that pass apart and fail together do not both land (required: %p)",
  async (requireCheck) => {
    using repo = await project({ requireCheck });
    await repo.add("rename", RENAME);
    const caller = await repo.add("caller", { "use-more.sh": calls("add") });
    await repo.add("docs", { "notes.md": "x" });
    await repo.add("idle");
    expect((await repo.json("check all")).map(({ name }) => name)).toEqual(["rename", "caller", "docs"]);

    const { code, stdout, stderr } = await repo.run("land all -y --json");
    expect(stderr).toContain(
      "caller cannot land: the check fails on its merge with main + rename (cw work update caller)",
    );
    expect(JSON.parse(stdout)).toMatchObject({
      landed: [{ name: "rename" }, { name: "docs" }],
      refused: [{ name: "caller" }],
    });
    expect([code, repo.basePasses()]).toEqual([1, true]);
    expect(repo.git(repo.root, "worktree", "list").split("\n")).toHaveLength(5);
    await repo.refuses("land caller -y", "the check fails on its merge with main");
    expect(await repo.row("caller")).toMatchObject({
      landing: "blocked",
      order: null,
      steps: ["open", "diff", "update"],
    });

    await repo.ok("work update caller");
    repo.commit(caller, { "use-more.sh": calls("plus") });
    await repo.ok("check caller");
    const before = repo.runs();
    await repo.ok("land caller -y");
    expect([repo.runs(), repo.basePasses()]).toEqual([before + 1, true]);
  },
);

test("uncommitted work whose merge has failed the check is offered an update until it changes", async () => {
  using repo = await project();
  const path = await repo.add("caller");
  repo.write(path, { "use-more.sh": calls("add") });
  repo.commit(repo.root, RENAME);
  await repo.refuses("land caller --commit -y", "(cw work update --commit caller)");
  expect((await repo.row("caller")).steps).toEqual(["open", "diff", "check", "commitAndUpdate"]);
  repo.write(path, { "use-more.sh": calls("plus") });
  expect((await repo.row("caller")).steps).toEqual(["open", "diff", "check", "commit"]);
});

test("a pass that rests on a file which git ignores does not let a worktree land", async () => {
  using repo = await project({ requireCheck: true });
  const path = await repo.add("a", { "use-a.sh": ". ./deps\n", deps: ":\n" });
  for (const _ of ["first", "after following the hint"]) {
    await repo.ok("check a");
    await repo.refuses("land a -y", "a passes in its own folder");
  }
  repo.git(path, "add", "--force", "deps");
  repo.commit(path, { deps: ":\n" });
  await repo.ok("check a");
  await repo.ok("land a -y");
  expect(repo.basePasses()).toBe(true);
});

test("a combination that passes takes one run, and a dry run or a no takes none", async () => {
  using repo = await project();
  for (const name of ["a", "b", "c"]) await repo.add(name, { [`use-${name}.sh`]: calls("add") });
  await repo.ok("land all --dry-run");
  await repo.refuses("land all", "pass -y", 2);
  expect(repo.runs()).toBe(0);
  expect(await repo.ok("land a b c -y")).toMatch(/Landed a.*\nLanded b.*\nLanded c/);
  expect(repo.runs()).toBe(1);
});

test("one that fails makes room for the one that it conflicted with, after asking again", async () => {
  using repo = await project();
  await repo.add("bad", { "use-tax.sh": calls("missing") });
  await repo.add("good", { "use-tax.sh": calls("add") });
  using run = new TerminalRun(repo.home, ["land", "all"], { cwd: repo.root });
  await run.waitFor("Land bad on main");
  run.type("y\r");
  expect(await run.waitFor("Land good on main")).toContain("bad cannot land: it fails the check");
  run.type("y\r");
  expect(await run.child.exited).toBe(1);
  expect(repo.read(repo.root, "use-tax.sh")).toBe(calls("add"));
});

test("the scratch checkout is prepared as a worktree is, and has nothing else of one", async () => {
  const testCommand = 'test -e .env && test -e deps && echo "$PORT $CW_WORKTREE" > "$HOME/seen"';
  using repo = await project({ testCommand });
  const path = await repo.add("a", { "new.txt": "x" });
  repo.write(path, { ".env": "", deps: "" });
  await repo.refuses("land a -y", /main fails the check by itself too.*setup and \.worktreeinclude/);
  repo.write(repo.root, { ".env": "KEY=1", ".worktreeinclude": ".env\n" });
  repo.configure({ setup: "touch deps", converge: { testCommand } });
  await repo.refuses("land a -y", "setup");
  await repo.ok("config trust -y");
  await repo.ok("land a -y");
  expect(repo.home.read("seen")).toMatch(/^3\d{4} _landing\n$/);
});

test("--no-check skips a check that is not required, and one that is not trusted never runs", async () => {
  using repo = await project();
  await repo.add("a", { "use-a.sh": "false\n" });
  await repo.add("b", { "b.txt": "b" });
  await repo.ok("land a -y --no-check");
  await repo.ok("config trust --revoke");
  expect(await repo.run("land b -y")).toMatchObject({ code: 0, stderr: expect.stringContaining("not checked") });
  expect(repo.runs()).toBe(0);

  using strict = await project({ requireCheck: true });
  await strict.add("a", { "a.txt": "a" });
  await strict.ok("check a");
  await strict.refuses("land a -y --no-check", "requires its check");
  await strict.ok("config trust --revoke");
  await strict.refuses("land a -y", "not trusted");
});

test("a landing that is stopped during its check changes nothing, and leaves no checkout for good", async () => {
  using repo = await project({ testCommand: 'touch "$HOME/started"; while test -e "$HOME/hold"; do sleep 0.05; done' });
  await repo.add("a", { "a.txt": "a" });
  repo.home.write("hold", "");
  const before = repo.state;
  const child = repo.home.spawn(["land", "a", "-y"], { cwd: repo.root });
  await until(() => repo.home.exists("started"));
  child.kill("SIGKILL");
  await child.exited;
  expect(repo.state).toEqual(before);
  rmSync(repo.home.path("hold"));
  await repo.ok("land a -y");
  expect(repo.git(repo.root, "worktree", "list").split("\n")).toHaveLength(2);
});

test("land all skips an agent in mid-turn, and by name the question says so", async () => {
  using repo = new Repo();
  const path = await repo.add("busy", { "half.txt": "half" });
  await repo.add("done", { "done.txt": "done" });
  await repo.turn(path, "prompt");
  expect(await repo.row("busy")).toMatchObject({ landing: "blocked", reasons: ["its agent is in mid-turn"] });
  repo.write(path, { "more.txt": "more" });
  const { code, stderr } = await repo.run("land all -y --commit");
  expect([code, stderr]).toEqual([1, expect.stringContaining("busy cannot land: its agent is in mid-turn")]);
  expect([repo.read(repo.root, "half.txt"), repo.read(repo.root, "done.txt")]).toEqual([undefined, "done"]);
  expect(repo.git(path, "status", "--porcelain")).toBe("?? more.txt");

  using run = new TerminalRun(repo.home, ["land", "busy", "--commit"], { cwd: repo.root });
  await run.waitFor("The agent in busy is in mid-turn. Land busy on main (2 commits, 2 files)?");
  run.type("y\r");
  expect(await run.child.exited).toBe(0);
});

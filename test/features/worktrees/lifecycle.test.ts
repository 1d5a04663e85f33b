import { expect } from "bun:test";
import { existsSync, renameSync, rmSync, statSync, symlinkSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { TerminalRun } from "../../support/terminal";
import { Repo, test } from "./support";

test("new makes a branch and a checkout, and rm takes both away", async () => {
  using repo = new Repo();
  const before = repo.state;
  const made = await repo.json("work new 修复-1");
  expect(made).toMatchObject({ name: "修复-1", branch: "cw/修复-1", base: "main", project: "my app", tmux: null });
  expect(repo.git(made.path, "branch", "--show-current")).toBe("cw/修复-1");
  expect(repo.read(made.path, "b.txt")).toBe("b\n");
  expect(await repo.row("修复-1")).toMatchObject({ state: "idle", landing: "empty", check: "none", session: null });
  await repo.ok("work rm 修复-1");
  expect([made.path, made.env.CW_CACHE_DIR].filter(existsSync)).toEqual([]);
  expect(repo.state).toEqual(before);
  expect(await repo.json("work list")).toEqual([]);
});

test("what cannot be made is refused before anything is", async () => {
  using repo = new Repo();
  await repo.add("taken");
  repo.git(repo.root, "branch", "cw/mine");
  for (const name of ["../up", "a/b", "a..b", "x.lock", ".cw", "a;b", "all"])
    await repo.refuses(`work new ${name}`, /cannot (name a worktree|be named)/, 2);
  await repo.refuses("work new TAKEN", "exists already");
  await repo.refuses("work new mine", "the branch cw/mine exists");
  await repo.refuses("work new x --base main~0", "no local branch");
  await repo.refuses("work new x --launch nothing", 'no launcher "nothing"', 2);
  await repo.refuses("work new x --launch claude", "not on PATH");
  repo.home.fakeProgram("claude");
  await repo.refuses("work new x --launch claude --detach", "needs tmux");
  repo.git(repo.root, "checkout", "-q", "--detach");
  await repo.refuses("work new x", "not on a branch");
  expect((await repo.run("work new x", { cwd: repo.home.dir })).stderr).toContain("not in a git checkout");
  expect(await repo.json("work list")).toHaveLength(1);
});

test("worktrees made at once get ports of their own, around one that is in use", async () => {
  using repo = new Repo();
  repo.configure({ isolation: { database: true, compose: true } });
  const { port } = await repo.json("work new probe");
  await repo.ok("work rm probe");
  using _server = Bun.listen({ hostname: "127.0.0.1", port: port + 3, socket: { data() {} } });
  const made = await Promise.all(["a.b", "a_b", "c", "d", "e"].map((name) => repo.json(`work new ${name}`)));
  for (const variable of ["PORT", "CW_CACHE_DIR", "CW_DATABASE", "COMPOSE_PROJECT_NAME"])
    expect(new Set(made.map(({ env }) => env[variable])).size).toBe(5);
  expect(made.map((each) => each.port)).not.toContain(port);
  expect(made[0].env.CW_DATABASE).toMatch(/^[a-z][a-z\d_]{0,62}$/);
  const twins = await Promise.all([repo.run("work new same"), repo.run("work new same")]);
  expect(twins.map(({ code }) => code).sort()).toEqual([0, 1]);
});

test(".worktreeinclude copies untracked files, and follows no link", async () => {
  using repo = new Repo({
    ".gitignore": ".env\nlocal/\nother.log\nlink\n",
    ".worktreeinclude": "\ufeff# secrets\r\n.env\r\nlocal/\r\nnotes.txt\r\nlink\r\n../outside\r\n",
  });
  repo.home.write("outside", "private");
  repo.home.write(join(repo.root, ".env"), "KEY=1", 0o600);
  repo.write(repo.root, { "local/deep/x": "x", "other.log": "no", "notes.txt": "mine" });
  symlinkSync("../outside", join(repo.root, "link"));
  const path = await repo.add("a");
  const copies = [".env", "local/deep/x", "notes.txt", "other.log", "link"].map((file) => repo.read(path, file));
  expect(copies).toEqual(["KEY=1", "x", "mine", undefined, undefined]);
  expect(statSync(join(path, ".env")).mode & 0o777).toBe(0o600);
  expect((await repo.row("a")).uncommitted).toBe(0);
  await repo.ok("work rm a");
  repo.write(await repo.add("b"), { "notes.txt": "edited" });
  await repo.refuses("work rm b", "notes.txt");
});

test("set-up runs only once it is trusted, and until it succeeds", async () => {
  using repo = new Repo();
  repo.configure({ setup: 'echo noise; echo "$PORT" >> ran; test -e "$HOME/go"' });
  const { stdout, stderr } = await repo.run("work new a --json");
  const { path, port } = JSON.parse(stdout);
  expect(stderr).toContain("cw config trust");
  expect(repo.read(path, "ran")).toBeUndefined();
  await repo.refuses("config trust", "pass -y", 2);
  expect(await repo.ok("config trust -y")).toContain("echo noise");
  expect(await repo.run("work new b")).toMatchObject({ code: 1, stderr: expect.stringContaining("exited with 1") });
  repo.home.write("go", "");
  await repo.json("work open a");
  await repo.json("work open a");
  expect(repo.read(path, "ran")).toBe(`${port}\n`);
});

test("rm refuses uncommitted and unmerged work, naming it, until --force", async () => {
  using repo = new Repo();
  const path = await repo.add("a");
  repo.write(path, { "new.txt": "x" });
  await repo.refuses("work rm a -y", /uncommitted changes \(new\.txt\)/);
  repo.commit(path, { "new.txt": "x" });
  await repo.refuses("work rm a", /unmerged commits .*Change new\.txt/);
  repo.git(path, "checkout", "-q", "--detach", "main");
  await repo.refuses("work rm a", "unmerged commits");
  rmSync(path, { recursive: true });
  expect((await repo.row("a")).landing).toBe("missing");
  await repo.refuses("work rm a", "unmerged commits");
  await repo.ok("work rm a --force");
  expect(repo.git(repo.root, "branch", "--list", "cw/*")).toBe("");

  await repo.add("empty", {});
  await repo.refuses("work rm empty", "unmerged commits");
  await repo.add("squashed", { "s.txt": "s" });
  repo.commit(repo.root, { "other.txt": "o", "s.txt": "s" });
  await repo.ok("work rm squashed");
});

test("two repositories of one name are two projects, and one that is gone hides nothing", async () => {
  using repo = new Repo(undefined, { folder: "one/api" });
  using other = new Repo(undefined, { folder: "two/api", home: repo.home });
  await repo.add("fix");
  await other.add("fix");
  await other.add("theirs");
  expect(await repo.json("work list --cwd")).toHaveLength(1);
  await repo.refuses("work rm theirs", 'no worktree "theirs" in api');
  await repo.refuses("work rm api/fix", "several projects");
  renameSync(other.root, repo.home.path("moved"));
  const landings = (await repo.json("work list")).map((row) => row.landing);
  expect(landings.sort()).toEqual(["empty", "unknown", "unknown"]);
  await repo.refuses("work rm api/theirs", "is gone");
  await repo.ok("work rm api/theirs --force");
});

test("without tmux the launcher and then the shell run in the foreground", async () => {
  using repo = new Repo();
  repo.home.write(".config/crossweave/config.json", '{"launchers": {"hello": "echo launched-$CW_WORKTREE"}}');
  using run = new TerminalRun(repo.home, ["work", "new", "a", "--launch", "hello"], { cwd: repo.root });
  await run.waitFor("launched-a");
  run.type("echo port-$PORT in-$(basename $PWD); exit 7\r");
  await run.waitFor(/port-\d+ in-a/);
  expect(await run.child.exited).toBe(7);
});

test("no hook, monitor or driver of the repository's runs unless it is trusted", async () => {
  using repo = new Repo({ "a.txt": "a\n", ".gitattributes": "*.txt filter=x=y diff=x\n" });
  const ran = (name: string) => `touch "$HOME/ran-${name}"`;
  for (const hook of ["post-checkout", "post-merge", "reference-transaction", "post-index-change"])
    repo.home.write(join(repo.root, ".git/hooks", hook), `#!/bin/sh\n${ran("hook")}\n`, 0o755);
  const path = await repo.add("a");
  repo.git(path, "-c", "core.hooksPath=/dev/null", "commit", "-q", "--allow-empty", "-m", "x");
  repo.git(repo.root, "config", "core.fsmonitor", ran("monitor"));
  repo.git(repo.root, "config", "diff.x.textconv", ran("textconv"));
  repo.git(repo.root, "config", "filter.x=y.clean", `${ran("filter")}; cat`);
  await repo.ok("checkpoint save a");
  repo.write(path, { "a.txt": "b\n" });
  for (const line of ["work list", "overlap", "checkpoint diff a 1", "checkpoint restore a 1 --apply"])
    await repo.ok(line);
  for (const line of ["work new b", "land a -y"]) expect((await repo.run(line)).stderr).toContain("filter.x=y.clean");
  const traces = () => ["hook", "monitor", "textconv", "filter"].filter((name) => repo.home.exists(`ran-${name}`));
  expect(traces()).toEqual([]);
  await repo.ok("config trust -y");
  await repo.ok("land a -y");
  expect(traces()).toEqual(["filter"]);
});

test("nor does one that only a worktree's branch, a submodule or a newer git would find", async () => {
  using repo = new Repo({ "a.txt": "a\n", ".gitattributes": "*.txt filter=x\n" });
  const program = 'touch "$HOME/ran"; cat';
  const sub = repo.home.mkdir("my app/sub");
  repo.git(sub, "init", "-q");
  repo.commit(sub, { f: "f\n", ".gitattributes": "* filter=y\n" });
  repo.commit(repo.root, {});
  const path = await repo.add("a", { "a.txt": "b\n" });
  repo.git(sub, "config", "filter.y.clean", program);
  for (const key of ["filter.x.clean", "filter.x.smudge"])
    repo.git(repo.root, "config", "-f", ".git/more", key, program);
  repo.git(repo.root, "config", "includeIf.onbranch:cw/**.path", "more");
  repo.git(repo.root, "config", "hook.x.event", "reference-transaction");
  repo.git(repo.root, "config", "hook.x.command", program);
  for (const file of [join(sub, "f"), join(path, "a.txt")]) utimesSync(file, 1, 1);
  for (const line of ["work new b", "work list", "land a -y", "work rm a"]) await repo.ok(line);
  expect(repo.home.exists("ran")).toBe(false);
  const other = (await repo.row("b")).path;
  expect(repo.read(other, "a.txt")).toBe("a\n");
  expect(await repo.ok("config trust --list", { cwd: other })).toContain("filter.x.smudge");
});

test("a folder that git has lost track of is not removed on the word of a repository around it", async () => {
  using repo = new Repo();
  const path = await repo.add("a");
  repo.write(path, { "draft.txt": "a day's work" });
  rmSync(join(path, ".git"));
  repo.git(repo.home.dir, "init", "-q");
  repo.home.write(".gitignore", "*\n");
  await repo.refuses("work rm a", "git worktree repair");
  repo.git(repo.root, "worktree", "repair");
  await repo.refuses("work rm a", "draft.txt");
});

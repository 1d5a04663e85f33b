import { expect } from "bun:test";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { binary } from "../../support/binary";
import { TerminalRun } from "../../support/terminal";
import { until } from "../../support/until";
import { Repo, SHOWS_A_FILE, test } from "./support";

async function argumentsOf(repo: Repo, program: string, count = 1) {
  await until(() => repo.home.calls(program).length >= count);
  return repo.home.calls(program).map(({ args }) => args);
}

test("a task reaches each agent as it was typed, with cw's usual flags, in a worktree of its own", async () => {
  using repo = new Repo(undefined, { tmux: true });
  for (const program of ["claude", "codex", "gemini"]) repo.home.fakeProgram(program);
  const task = `add "tax"; $(touch ~/ran) !! #{x}\n\tto 购物车 ${"and more ".repeat(1000)}\\`;
  const args = ["work", "new", "tax", "--launch", "claude,codex,claude", "-m", "big", "-y", task, "--json"];
  const made = JSON.parse((await repo.home.run(args, { cwd: repo.root })).stdout);
  expect(made.map(({ name }) => name)).toEqual(["tax-claude", "tax-codex", "tax-claude-2"]);
  const forClaude = ["--model", "big", "--dangerously-skip-permissions", task];
  expect(await argumentsOf(repo, "claude", 2)).toEqual([forClaude, forClaude]);
  expect(await argumentsOf(repo, "codex")).toEqual([["-m", "big", "--approve-for-me", task]]);
  expect(repo.home.calls("codex")[0].cwd).toBe(made[1].path);
  expect(readdirSync(join(made[1].path, "../.cw/worktrees/tax-codex")).join()).not.toContain("launch");
  expect(repo.home.exists("ran")).toBe(false);

  await repo.ok("work new word --launch codex update");
  await repo.ok("work new dash --launch gemini -- --yolo");
  expect((await argumentsOf(repo, "codex", 2))[1]).toEqual(["update "]);
  expect(await argumentsOf(repo, "gemini")).toEqual([["--prompt-interactive= --yolo"]]);
});

test("--from takes the launch flags too", async () => {
  using repo = new Repo(undefined, { tmux: true });
  for (const program of ["claude", "pi"]) repo.home.fakeProgram(program);
  const { id } = repo.home.session("codex", "mend the lock");
  await repo.refuses(`work new a --from ${id} --launch pi --add-dir ..`, "no equivalent", 2);
  await repo.ok(`work new a --from ${id} --launch claude -m big -y --no-context add tests`);
  expect(await argumentsOf(repo, "claude")).toEqual([
    ["--resume", expect.any(String), "--model", "big", "--dangerously-skip-permissions", "add tests"],
  ]);
});

test("-y with nothing else for the agent, as a script passes it to every command, grants nothing", async () => {
  using repo = new Repo(undefined, { tmux: true });
  repo.home.fakeProgram("claude");
  const lines = ["a -y", "b --yes fix it", "c --yolo"];
  for (const [at, line] of lines.entries()) {
    const { stderr } = await repo.run(`work new ${line} --launch claude`);
    expect(stderr.includes("--yolo lets it")).toBe(at === 0);
    await argumentsOf(repo, "claude", at + 1);
  }
  expect(await argumentsOf(repo, "claude")).toEqual([[], ["fix it"], ["--dangerously-skip-permissions"]]);
});

test("a task that cannot be given is refused before any worktree is made", async () => {
  using repo = new Repo(undefined, { tmux: true });
  for (const program of ["claude", "kimi", "pi"]) repo.home.fakeProgram(program);
  repo.home.write(".config/crossweave/config.json", '{"launchers": {"dev": "npm run dev"}}');
  await repo.add("x-pi");
  await repo.refuses("work new x add tax", "no agent to give", 2);
  await repo.refuses("work new x -m big", "--launch", 2);
  await repo.refuses("work new x --launch dev add tax", "saved command", 2);
  await repo.refuses("work new x --launch kimi add tax", "cannot be started on a task", 2);
  await repo.refuses("work new x --launch claude,pi --add-dir ..", "no equivalent", 2);
  await repo.refuses("work new x --launch claude,codex", "codex is not on PATH");
  await repo.refuses("work new x --launch claude,pi", "x-pi exists already");
});

test("a git that is too old is named before anything is made", async () => {
  using repo = new Repo();
  const wrapper = `#!/bin/sh\ncase "$*" in *" version") echo "git version 2.34.1";; *) exec ${Bun.which("git")} "$@";; esac\n`;
  repo.home.write(join(repo.home.bin, "git"), wrapper, 0o755);
  await repo.refuses("work new a", "worktrees need git 2.38 or later, and this is git 2.34.1");
  repo.home.write(join(repo.home.bin, "git"), wrapper.replace("2.34.1", "2.39.3 (Apple Git-146)"), 0o755);
  await repo.add("a");
});

test("the first worktree of a project says what it lacks, and how to mend that", async () => {
  const files = { ".gitignore": ".env*\n", "package-lock.json": "{}", ".gitmodules": "", "api/main.ts": "" };
  using repo = new Repo(files);
  repo.write(repo.root, { ".env": "KEY=1", "api/.env.local": "KEY=2" });
  const { stderr } = await repo.run("work new a");
  expect(stderr).toMatch(/lacks \.env, api\/\.env\.local, .*\.worktreeinclude/);
  expect(stderr).toContain('{"setup": "git submodule update --init --recursive && npm ci"}');
  expect((await repo.run("work new b")).stderr).not.toContain("lacks");

  const mended = new Repo({ ...files, ".worktreeinclude": ".env\n" }, { home: repo.home, folder: "mended" });
  mended.write(mended.root, { ".env": "KEY=1" });
  mended.configure({ setup: "git submodule update --init" });
  expect((await mended.run("work new a")).stderr).not.toContain("lacks");
});

const notification = (text: string) => `\x1b]9;cw: my app/a ${text}\x1b\\\x07`;

test("the terminal that started an agent is told when it asks and finishes, with no hook and no rail", async () => {
  using repo = new Repo(undefined, { tmux: true });
  repo.home.write("screen", "Thinking (esc to interrupt)");
  repo.home.fakeProgram("claude", SHOWS_A_FILE);
  const script = ["-c", `'${binary()}' work new a --launch claude -d; sleep 600`];
  using shell = new TerminalRun(repo.home, script, { cwd: repo.root, program: "/bin/sh" });
  await shell.waitFor("Made cw/a");
  await until(async () => (await repo.json("checkpoint list a")).length === 1);
  repo.home.write("screen", "Do you want to proceed?\r\n❯ 1. Yes");
  await shell.waitUntil(() => shell.raw.includes(notification("is waiting for your answer")));
  repo.home.write("screen", "Done.\r\n> ");
  await shell.waitUntil(() => shell.raw.includes(notification("has finished")));
  expect(shell.screen).not.toContain("finished");
});

test("tmux shows a hook's report to whoever is in another session, unless alerts are off", async () => {
  using repo = new Repo(undefined, { tmux: true });
  const [path, other] = [await repo.add("a"), await repo.add("b")];
  using client = new TerminalRun(repo.home, ["work", "open", "b"], { cwd: repo.root });
  await until(() => repo.tmux("list-clients") !== "");
  await repo.turn(other, "stop");
  await repo.ok("config set alerts false");
  await repo.turn(path, "stop");
  await repo.ok("config unset alerts");
  await repo.ok("notify ask", { cwd: path });
  await client.waitFor("cw: my app/a is waiting for your answer");
  expect(client.raw).toContain(notification("is waiting for your answer"));
  expect(client.raw).not.toContain("has finished");
});

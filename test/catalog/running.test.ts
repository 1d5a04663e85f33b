import { describe, expect, test } from "bun:test";
import { copyFileSync, openSync, utimesSync } from "node:fs";
import { dirname } from "node:path";
import { askLsof, markProcess } from "../../src/platform/process-table";
import { TempHome } from "../support/home";
import { TerminalRun } from "../support/terminal";

const onLinux = process.platform === "linux";
const runningIn = async (home: TempHome) => (await home.json("full"))[0].running;

test("a marker counts while the process that wrote it runs", async () => {
  using home = new TempHome();
  const { id: sessionId } = home.session("claude", "fix it");
  const mark = (pid: number, more = {}) =>
    home.write(`.claude/sessions/${pid}.json`, JSON.stringify({ sessionId, ...more }));
  mark(Bun.spawnSync([process.execPath, "--version"]).pid);
  expect(await runningIn(home)).toBeNull();
  // The marker is older than the machine's start, so its pid has gone to another process.
  utimesSync(mark(process.pid), 1000, 1000);
  expect(await runningIn(home)).toBeNull();
  mark(process.pid, { procStart: "1" });
  if (onLinux) expect(await runningIn(home)).toBeNull();
  mark(process.pid, { procStart: markProcess(process.pid).ticks });
  expect(await runningIn(home)).toMatchObject({ pid: process.pid });
});

test("a copy of an open Kimi session is not open", async () => {
  using home = new TempHome();
  const { id, path } = home.session("kimi", "fix it");
  home.write(`${dirname(path)}/../../presence/${process.pid}-e46682c6.json`, "{}");
  expect(await runningIn(home)).toMatchObject({ pid: process.pid });
  expect(await home.json("migrate", id, home.mkdir("moved"))).toMatchObject({ running: null });
});

describe.if(onLinux)("on Linux", () => {
  test("a session that cw opened in an agent with no marker is running on its terminal, until the agent ends", async () => {
    using home = new TempHome();
    const { id } = home.session("pi", "fix it");
    home.fakeProgram("pi", 'console.log("ready"); process.stdin.once("data", () => process.exit())');
    using run = new TerminalRun(home, ["resume", id]);
    await run.waitFor("ready");
    expect(await runningIn(home)).toEqual({ pid: run.child.pid, terminal: expect.stringMatching(/^pts\/\d+$/) });
    run.type("\r");
    await run.child.exited;
    expect(await runningIn(home)).toBeNull();
  });

  /** Starts a program named codex that holds a file open. */
  function holding(home: TempHome, folder: string, file: string) {
    const program = `${home.mkdir(folder)}/codex`;
    copyFileSync("/bin/sh", program);
    return Bun.spawn([program, "-c", "read line"], { stdio: ["pipe", openSync(file, "a"), "ignore"] });
  }

  test("a Codex lock counts while it is held, and the daemon's only while a screen is in that directory", async () => {
    using home = new TempHome();
    const cwd = home.mkdir("app");
    const { id } = home.session("codex", { cwd, steps: [{ user: "fix it" }] });
    const lock = home.write(`.codex/thread-writer-locks/${id}.lock`, "");
    expect(await runningIn(home)).toBeNull();
    {
      await using alone = holding(home, "bin", lock);
      expect(await runningIn(home)).toEqual({ pid: alone.pid, terminal: null });
      if (Bun.which("lsof"))
        expect(askLsof(Bun.which("lsof"), "codex").find(({ pid }) => pid === alone.pid)?.paths).toContain(lock);
    }
    await using _daemon = holding(home, ".codex/packages/app-server-daemon/bin", lock);
    expect(await runningIn(home)).toBeNull();
    using screen = new TerminalRun(home, ["-c", "echo ready; read line"], { cwd, program: home.path("bin/codex") });
    await screen.waitFor("ready");
    expect(await runningIn(home)).toMatchObject({ pid: screen.child.pid });
  });
});

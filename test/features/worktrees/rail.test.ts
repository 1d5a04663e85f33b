import { expect } from "bun:test";
import { readdirSync } from "node:fs";
import { nextActivity } from "../../../src/features/worktrees/inference";
import { binary } from "../../support/binary";
import { TerminalRun } from "../../support/terminal";
import { until } from "../../support/until";
import { Repo, SHOWS_A_FILE, test } from "./support";

test("notify makes a state exact, and opening a worktree marks it seen", async () => {
  using repo = new Repo();
  const path = await repo.add("a");
  const report = async (event: string, input = {}) => {
    const result = await repo.run(`notify ${event} --tool claude`, { cwd: path, input: JSON.stringify(input) });
    expect(result).toMatchObject({ code: 0, stdout: "", stderr: "" });
    return repo.row("a");
  };
  expect(await report("prompt")).toMatchObject({ state: "working", inferred: false, tool: "claude" });
  await repo.refuses("work rm a", "still working", 2);
  expect(await report("ask")).toMatchObject({ state: "asking", inferred: false });
  expect(await report("stop")).toMatchObject({ state: "finished", inferred: false });
  expect(await report("ask", { notification_type: "idle_prompt" })).toMatchObject({ state: "finished" });
  repo.home.session("claude", { cwd: path, steps: [{ user: "mend the lock" }, { reply: "Done." }], start: Date.now() });
  expect(await repo.ok("work list")).toMatch(/✓ a +finished .*claude, just now: mend the lock/);
  using run = new TerminalRun(repo.home, ["work", "open", "a"]);
  run.type("exit\r");
  await run.child.exited;
  expect((await repo.row("a")).state).toBe("idle");
});

test("notify never fails, and outside a worktree writes and runs nothing", async () => {
  using repo = new Repo();
  repo.home.write(".config/crossweave/config.json", "{broken");
  repo.home.fakeProgram("git");
  const before = readdirSync(repo.home.dir);
  for (const input of ["", "not json", "null", '{"cwd": 5}', '{"cwd": "\\u0000"}', `"${"x".repeat(1 << 21)}"`])
    expect(await repo.run("notify stop", { input })).toMatchObject({ code: 0, stdout: "", stderr: "" });
  for (const line of ["notify other", "notify stop --nope", "notify stop --tool", "hooks run start --nope"])
    expect(await repo.run(line)).toMatchObject({ code: 0, stdout: "", stderr: expect.stringContaining("cw: ") });
  const leftOpen = Bun.spawn([binary(), "notify", "prompt"], { cwd: repo.root, env: repo.home.env, stdin: "pipe" });
  expect(await leftOpen.exited).toBe(0);
  expect([readdirSync(repo.home.dir), repo.home.calls("git")]).toEqual([before, []]);
});

test("with no hooks, the pane tells the state and the turn gets its checkpoints", async () => {
  using repo = new Repo(undefined, { tmux: true });
  repo.home.write("screen", "> ");
  repo.home.fakeProgram("claude", SHOWS_A_FILE);
  const { path, port } = await repo.json("work new a --launch claude");
  const [call] = await until(() => repo.home.calls("claude").length > 0 && repo.home.calls("claude"));
  expect(call).toMatchObject({ cwd: path, env: { PORT: String(port), CW_WORKTREE: "a" } });
  const shows = (screen: string, state: string) => {
    repo.home.write("screen", screen);
    // Several readers see each change, and one checkpoint is taken for it.
    return Promise.all(Array.from({ length: 3 }, () => repo.rowBecomes("a", { state, inferred: true })));
  };
  await shows("Thinking (esc to interrupt)", "working");
  expect(await repo.ok("work list")).toContain("working (inferred)");
  await shows("Do you want to proceed?\r\n❯ 1. Yes\r\n  2. No", "asking");
  await shows("Done.\r\n> ", "finished");
  await until(async () => (await repo.json("checkpoint list a")).length === 2);

  {
    using attached = new TerminalRun(repo.home, ["work", "open", "a"]);
    await attached.waitFor("Done.");
    await repo.rowBecomes("a", { state: "idle" });
  }
  await until(() => repo.tmux("list-clients") === "");
  await shows("Ready\x07", "finished");
  expect(repo.home.calls("claude")).toHaveLength(1);
});

test("an agent in one of the user's own panes is working until it exits, and what runs there next is no work", async () => {
  using repo = new Repo(undefined, { tmux: true });
  const path = await repo.add("a");
  const waitFor = (file: string) => `until test -e "$HOME/${file}"; do sleep 0.1; done`;
  repo.home.write("agent", `echo '{"session_id": "s"}' | '${binary()}' notify prompt; ${waitFor("end")}`);
  repo.tmux("new-session", "-d", "-s", "mine", "-c", path, "bash");
  repo.tmux("send-keys", "-t", "mine", "sh ~/agent", "Enter");
  await repo.rowBecomes("a", { state: "working", inferred: false });
  repo.home.write("end", "");
  await repo.rowBecomes("a", { state: "idle" });
  repo.tmux("send-keys", "-t", "mine", `sh -c 'touch "$HOME/next"; ${waitFor("never")}'`, "Enter");
  await until(() => repo.home.exists("next"));
  expect((await repo.row("a")).state).toBe("idle");
});

test("a saved launcher is typed as it is, and a program counts as work until it ends", async () => {
  using repo = new Repo(undefined, { tmux: true });
  const line = `echo '#{x} $y' > "$HOME/typed"; sh -c 'until test -e "$HOME/end"; do sleep 0.1; done';`;
  repo.home.write(".config/crossweave/config.json", JSON.stringify({ launchers: { mine: line } }));
  await repo.json("work new a --launch mine", { env: { XDG_CACHE_HOME: repo.home.mkdir("cache #S;") } });
  await repo.rowBecomes("a", { state: "working" });
  expect(repo.home.read("typed")).toBe("#{x} $y\n");
  repo.home.write("end", "");
  await repo.rowBecomes("a", { state: "finished" });
});

test("--from hands a session to the agent in the new worktree", async () => {
  using repo = new Repo(undefined, { tmux: true });
  repo.home.fakeProgram("claude");
  const source = repo.home.session("codex", "mend the lock");
  await repo.refuses("work new a --from 0123456789 --launch claude", "0123456789");
  const { path } = await repo.json(`work new a --from ${source.id} --launch claude`);
  await until(() => repo.home.calls("claude").length > 0);
  const { session } = await repo.row("a");
  expect(session).toMatchObject({ tool: "claude", title: "(handoff) mend the lock", cwd: path });
  expect(repo.home.calls("claude")).toMatchObject([{ args: ["--resume", session.id], cwd: path }]);
});

const pane = (screen: string, running = "agent", started = 0) => [
  { id: "%1", watched: false, bell: false, running, started, screen },
];

test.each([
  ["• Working (3s • esc to interrupt)\n› Ask anything", "working"],
  ["⠼ Reading the files (esc to cancel, 4s)", "working"],
  ["✻ Pondering… (2s)\n❯", "working"],
  [
    "Would you like to run the following command?\n› 1. Yes, proceed (y)\nPress enter to confirm or esc to cancel",
    "asking",
  ],
  ["│ ● 1. Allow once │", "asking"],
  ["Overwrite the file? [y/N]", "asking"],
  ["Hooks need review\n› 1. Review hooks\n  2. Trust all and continue\n  enter confirm · esc skip", "asking"],
  ["› 1. Trust and continue\n  2. Back\n  enter continue · esc back · ^c quit", "asking"],
  ["› 1. Try new model\n  2. Use existing model\n  enter/esc confirm · ^c quit", "asking"],
  ["  t trust all · enter review · esc close", "asking"],
  ["│ Press Enter to continue │\n╰──────╯", "asking"],
  ["The installer says: press Enter to continue\n────\n❯\n────", "idle"],
  ["› 1. add tax\n  2. add tests\n• Done.\n› Ask anything", "idle"],
  ["I have fixed it. Do you want to add tests?\n────\n❯\n────", "idle"],
  ["Left to do:\n* more tests...\n❯", "idle"],
  [`esc to interrupt${"\nmore".repeat(20)}`, "idle"],
])("the screen %j is %s", (screen, state) => {
  expect(nextActivity({ state: "idle", inferred: true, since: 0 }, pane(screen)).state).toBe(state);
});

test("a menu that is answered before any work has finished nothing", () => {
  const after = (...screens: string[]) =>
    screens.reduce((last, screen) => nextActivity(last, pane(screen)), { state: "idle", inferred: true, since: 0 })
      .state;
  expect(after("enter confirm · esc skip", "›")).toBe("idle");
  expect(after("enter confirm · esc skip", "esc to interrupt", "›")).toBe("finished");
  expect(after("esc to interrupt", "enter confirm · esc skip", "›")).toBe("finished");
});

test("a hook's word gives way only to an exit, an interruption or an answer", () => {
  const reported = (state: string) => ({ state, inferred: false, since: 0, reporter: { pane: "%1", time: 5 } });
  expect(nextActivity(reported("working"), pane("❯"))).toEqual(reported("working"));
  expect(nextActivity(reported("finished"), pane("esc to interrupt"))).toEqual(reported("finished"));
  expect(nextActivity(reported("working"), pane("$", "nothing"))).toMatchObject({ state: "idle", inferred: true });
  expect(nextActivity(reported("working"), pane("⎿ Interrupted\n❯"))).toMatchObject({ state: "idle" });
  const successor = pane("esc to interrupt", "agent", 9);
  expect(nextActivity(reported("finished"), successor)).toMatchObject({ state: "working", inferred: true });
  expect(nextActivity(reported("asking"), pane("esc to interrupt"))).toMatchObject({ state: "working" });
});

import { describe, expect, test } from "bun:test";
import { binary } from "../../support/binary";
import { TempHome } from "../../support/home";
import { TerminalRun } from "../../support/terminal";
import { until } from "../../support/until";

const WAITS = 'console.log("agent is up"); process.stdin.once("data", () => process.exit())';
const recent = (user: string) => ({ start: Date.now() - 3600e3, steps: [{ user }, { reply: "Done." }] });
const deadPid = () => Bun.spawnSync([process.execPath, "--version"]).pid;
const listed = async (home: TempHome) => (await home.json("reopen")).map(({ title }) => title);

function leaveMarker(home: TempHome, sessionId: string, pid = deadPid()) {
  home.write(`.claude/sessions/${pid}.json`, JSON.stringify({ sessionId }));
}

test("a marker that a crash left is listed, and its command printed", async () => {
  using home = new TempHome();
  expect(await home.cw("reopen")).toMatchObject({ code: 0, stdout: "", stderr: expect.stringContaining("No session") });
  const [crashed, open] = ["crashed", "open", "closed"].map((title) => home.session("claude", recent(title)));
  leaveMarker(home, crashed.id);
  leaveMarker(home, open.id, process.pid);
  expect((await home.cw("reopen")).stdout).toContain("crashed");
  expect(await listed(home)).toEqual(["crashed"]);
  const line = `cw resume claude ${crashed.id}\n`;
  expect((await home.cw("reopen", "1", "--print")).stdout).toBe(line);
  expect((await home.run(["reopen", "all"], { env: { PATH: home.bin } })).stdout).toBe(line);

  home.fakeProgram("claude");
  await home.cw("resume", crashed.id);
  expect(await listed(home)).toEqual([]);
});

describe.if(process.platform === "linux")("on Linux", () => {
  const shellRunning = (home: TempHome, line: string) =>
    new TerminalRun(home, ["-c", `${line}; echo shell is back; read line`], { program: "/bin/sh" });

  async function hangUp(home: TempHome, shell: TerminalRun) {
    shell.child.kill("SIGHUP");
    await shell.child.exited;
    await until(async () => (await home.json("full")).every(({ running }) => !running));
  }

  test("a session that went down with its terminal is listed, and one that was quit is not", async () => {
    using home = new TempHome();
    home.fakeProgram("pi", WAITS);
    const [quit, lost] = ["quit", "lost"].map((title) => home.session("pi", recent(title)));
    using first = shellRunning(home, `'${binary()}' resume ${quit.id}`);
    using second = shellRunning(home, `'${binary()}' resume ${lost.id}`);
    await Promise.all([first.waitFor("agent is up"), second.waitFor("agent is up")]);
    first.type("\r");
    await first.waitFor("shell is back");
    expect(await listed(home)).toEqual([]);
    await hangUp(home, second);
    await hangUp(home, first);
    expect(await listed(home)).toEqual(["lost"]);
  });

  test("a session that was opened without cw counts once cw has seen it, unless its process moved on", async () => {
    using home = new TempHome();
    home.fakeProgram("claude", 'console.log("pid " + process.pid + "."); process.stdin.resume()');
    const [cleared, lost] = ["cleared", "lost"].map((title) => home.session("claude", recent(title)));
    using shell = shellRunning(home, "claude");
    const pid = Number(/pid (\d+)\./.exec(await shell.waitFor(/pid \d+\./))?.[1]);
    for (const { id } of [cleared, lost]) {
      leaveMarker(home, id, pid);
      expect(await listed(home)).toEqual([]);
    }
    // Claude Code clears its marker when its terminal hangs up.
    home.write(`.claude/sessions/${pid}.json`, "{}");
    await hangUp(home, shell);
    await until(async () => (await listed(home)).length > 0);
    expect(await listed(home)).toEqual(["lost"]);
  });

  test.if(!!Bun.which("tmux"))("the chosen ones open in tmux windows, where a second resume finds them", async () => {
    using home = new TempHome();
    const register = `require("fs").writeFileSync(process.env.HOME + "/.claude/sessions/" + process.pid + ".json", JSON.stringify({ sessionId: process.argv[3] }));`;
    home.fakeProgram("claude", register + WAITS);
    const sessions = ["a #(b)", "c", "d"].map((name, at) =>
      home.session("claude", { ...recent(name), start: Date.now() - (at + 1) * 3600e3, cwd: home.mkdir(name) }),
    );
    for (const { id } of sessions) leaveMarker(home, id);
    using run = new TerminalRun(home, ["reopen"], { cols: 160 });
    await run.waitFor("Reopen which?");
    run.type("1, 3\r");
    await run.waitFor("agent is up");
    await until(async () => (await listed(home)).length === 1);
    expect(await listed(home)).toEqual(["c"]);
    expect(
      home
        .calls("claude")
        .map(({ cwd }) => cwd)
        .sort(),
    ).toEqual([home.path("a #(b)"), home.path("d")]);
    expect((await home.cw("resume", sessions[2].id)).stderr).toMatch(/open already \(tmux cw:1\.0, pts\/\d+, pid/);
    const names = Bun.spawnSync(["tmux", "list-windows", "-F", "#W"], { env: home.env }).stdout.toString();
    expect(names).toBe("claude:a #(b)\nclaude:d\n");
  });
});

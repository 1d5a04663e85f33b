import { expect, test } from "bun:test";
import { writeDemoHome } from "../../../scripts/made-up/demo-home";
import { TempHome } from "../../support/home";
import { ctrl, KEY, openPicker } from "./support";

/** An agent that waits for a line, as proof that it has the keyboard to itself. */
const CONVERSING = `console.log("agent is listening");
  process.stdin.once("data", (line) => { console.log("agent heard " + line); process.exit(Number(line)); });`;

test("Enter resumes the selected session in its own directory, and the exit code is the agent's", async () => {
  using home = new TempHome();
  const [, session] = writeDemoHome(home.dir);
  home.fakeProgram("codex", CONVERSING);
  using ui = await openPicker(home);
  await ui.press("/redis", "1 match");
  await ui.press(KEY.enter, "agent is listening");
  expect(ui.emulator.buffer.active.type).toBe("normal");
  await ui.press("7\r", "agent heard 7");
  expect(await ui.child.exited).toBe(7);
  expect(home.calls("codex")).toMatchObject([{ args: ["resume", session.id], cwd: session.cwd }]);
});

test("the rows on show become the last listing", async () => {
  using home = new TempHome();
  const sessions = writeDemoHome(home.dir);
  using ui = await openPicker(home);
  await ui.press("\t", "2 sessions");
  ui.type("q");
  await ui.child.exited;
  expect((await home.json("show", "2")).id).toBe(sessions[5].id);
});

test("r renames and comes back to the same session; Esc cancels", async () => {
  using home = new TempHome();
  const sessions = writeDemoHome(home.dir);
  using ui = await openPicker(home);
  await ui.press(`${KEY.end}rdropped`, "New title: dropped");
  await ui.press(KEY.escape, "? keys");
  await ui.moveTo("r--布局 $HOME & 'more'\r", "--布局 $HOME & 'more'");
  expect(ui.selected).toMatch(/ 6 +claude/);
  expect((await home.json("show", sessions[5].id)).title).toBe("--布局 $HOME & 'more'");
});

test("d asks in the plain terminal, and comes back to the row that took the place", async () => {
  using home = new TempHome();
  const [, doomed] = writeDemoHome(home.dir);
  using ui = await openPicker(home);
  await ui.press(`${KEY.down}d`, "[y/N]");
  expect(ui.screen).toContain(doomed.id);
  await ui.press("n\r", "Press any key");
  await ui.moveTo("x", "rate limiter");
  expect(home.exists(doomed.path)).toBe(true);
  await ui.press("d", /\[y\/N\]$/);
  await ui.press("y\r", "5 sessions");
  expect(home.exists(doomed.path)).toBe(false);
  expect(ui.selected).toContain("排查 USB");
});

test("h offers the other agents on PATH, hands off, and comes back", async () => {
  using home = new TempHome();
  const [, source] = writeDemoHome(home.dir);
  home.fakeProgram("codex");
  using ui = await openPicker(home);
  await ui.press("/redis", "1 match");
  await ui.press(`${ctrl("f")}h`, "No other agent that takes a handoff is on PATH.");
  home.fakeProgram("claude", CONVERSING);
  expect(await ui.press("h", "Hand off to which agent?")).toMatch(/ 1 claude *$/);
  await ui.press("x", "? keys");
  await ui.press("h1", "agent is listening");
  await ui.press("0\r", "2 matches");
  expect(home.calls("claude")).toMatchObject([{ args: ["--resume", expect.any(String)], cwd: source.cwd }]);
  expect(ui.selected).toContain("codex");
});

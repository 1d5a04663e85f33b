import { expect, test } from "bun:test";
import { writeDemoHome } from "../../../scripts/made-up/demo-home";
import { TempHome } from "../../support/home";
import { alt, ctrl, KEY, openPicker, PickerRun } from "./support";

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
  ui.type(KEY.escape);
  await ui.child.exited;
  expect((await home.json("show", "2")).id).toBe(sessions[5].id);
});

test("Alt-R renames and comes back to the same session; Esc cancels", async () => {
  using home = new TempHome();
  const sessions = writeDemoHome(home.dir);
  using ui = await openPicker(home);
  await ui.press(`${KEY.end}${alt("r")}dropped`, "New title: dropped");
  await ui.press(KEY.escape, "? keys");
  await ui.moveTo(`${alt("r")}--布局 $HOME & 'more'\r`, "--布局 $HOME & 'more'");
  expect(ui.selected).toMatch(/ 6 +claude/);
  expect((await home.json("show", sessions[5].id)).title).toBe("--布局 $HOME & 'more'");
});

test("d asks in the plain terminal, and comes back to the row that took the place", async () => {
  using home = new TempHome();
  const [, doomed] = writeDemoHome(home.dir);
  using ui = await openPicker(home);
  await ui.press(`${ctrl("f")}jd`, "[y/N]");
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
  await ui.press("0\r", /claude +.* codex → claude: Design/);
  expect(home.calls("claude")).toMatchObject([{ args: ["--resume", expect.any(String)], cwd: source.cwd }]);
});

test.each([
  ["a word that is only inside it", "redis"],
  ["a word of its title", "limiter"],
  ["a leading slash", "/redis"],
])("typing %s and Enter resumes a session, however fast the keys come", async (_, typed) => {
  using home = new TempHome();
  const [newest, session] = writeDemoHome(home.dir);
  home.fakeProgram("codex");
  using ui = new PickerRun(home);
  await ui.press("", "filter by title");
  ui.type(`${typed}\r`);
  expect(await ui.child.exited).toBe(0);
  expect(home.calls("codex")).toMatchObject([{ args: ["resume", session.id] }]);
  expect((await home.json("show", newest.id)).title).toBe("Checkout charges twice when the client retries");
});

test("Enter never takes a hit of an earlier text, and does nothing when there is no match", async () => {
  using home = new TempHome();
  home.session("codex", { steps: [{ user: "One" }, { reply: "A walrus." }] });
  const wanted = home.session("codex", {
    steps: [{ user: "Two" }, { reply: "A walrus and some other words, then a tusk." }],
  });
  home.fakeProgram("codex");
  using ui = await openPicker(home);
  await ui.press("zeppelin\r", "No session matches.");
  await ui.press(`${ctrl("u")}walrus`, "2 matches");
  expect(ui.selected).toContain("One");
  ui.type(" tusk\r");
  await ui.child.exited;
  expect(home.calls("codex")).toMatchObject([{ args: ["resume", wanted.id] }]);
});

test("sessions that are selected over several searches are deleted together, after one question", async () => {
  using home = new TempHome();
  const sessions = writeDemoHome(home.dir);
  using ui = await openPicker(home);
  await ui.press(
    `${alt("x")}${ctrl("x")}${KEY.up}${alt("x")}`,
    /1 selected[\s\S]*✓ +claude[\s\S]* 2 +codex[\s\S]*握手/,
  );
  await ui.press("hero", "1 match");
  await ui.press(alt("x"), "2 selected");
  await ui.press(alt("d"), "Move 2 sessions to the trash?");
  await ui.press("n\r", "Press any key");
  await ui.press("x", "2 selected");
  await ui.press(alt("d"), /\[y\/N\]$/);
  await ui.press("y\r", "All 4");
  expect(ui.screen).not.toContain("selected");
  expect(sessions.map(({ path }) => home.exists(path))).toEqual([false, true, true, true, true, false]);
});

test("Esc clears the filter, then the selection, and then quits", async () => {
  using home = new TempHome();
  writeDemoHome(home.dir);
  using ui = await openPicker(home);
  await ui.press(`cron${alt("x")}${ctrl("f")}`, "1 selected · 1 match");
  await ui.press(KEY.escape, "1 selected · 6 sessions");
  await ui.press("redis", "/ redis");
  await ui.press(KEY.escape, "1 selected · 6 sessions");
  await ui.press(KEY.escape, / {2}6 sessions/);
  ui.type(KEY.escape);
  expect(await ui.child.exited).toBe(0);
});

test("pinning and hiding show at once, can be undone, and are written before the picker ends", async () => {
  using home = new TempHome();
  const sessions = writeDemoHome(home.dir);
  using ui = await openPicker(home);
  await ui.moveTo(KEY.end + alt("p"), "★ Why does");
  expect(ui.rows[0]).toContain("★ Why does");
  await ui.press(KEY.down + alt("x") + alt("x") + alt("i"), /4 sessions[\s\S]*Hidden\. To undo/);
  await ui.press(alt("a"), /Checkout.*\[hidden\] *\n.*Design.*\[hidden\]/);
  await ui.moveTo(KEY.home + KEY.down, "Checkout");
  ui.type(alt("i") + ctrl("c"));
  await ui.child.exited;
  const marked = (await home.json("sessions")).map(({ id, pinned, hiddenByUser }) => [id, pinned, hiddenByUser]);
  expect(marked).toEqual(sessions.map(({ id }, at) => [id, at === 5, at === 1]));
});

import { expect, test } from "bun:test";
import { closeSync, openSync, rmSync, writeFileSync } from "node:fs";
import { writeDemoHome } from "../../../scripts/made-up/demo-home";
import { TempHome } from "../../support/home";
import { alt, ctrl, KEY, openPicker, paste } from "./support";

test("it lists every tool's sessions, newest first, and previews the selected one", async () => {
  using home = new TempHome();
  const [newest] = writeDemoHome(home.dir);
  using ui = await openPicker(home);
  const tools = ui.rows.map((row) => row.match(/[a-z]+/)[0]);
  expect(tools).toEqual(["claude", "codex", "kimi", "codebuddy", "step", "claude"]);
  expect(ui.screen).toContain(`${newest.id} · 2 turns`);
  expect(ui.screen).toContain("~/projects/shop-api · main");
  expect(ui.screen).toContain("All 14 checkout tests pass");
  const titleColumns = [ui.rows[0].split("Checkout")[0], ui.rows[2].split("排查")[0]].map((s) => Bun.stringWidth(s));
  expect(titleColumns[0]).toBe(titleColumns[1]);
});

test("arrows wrap around; Home, End, the page keys, the wheel and a click move", async () => {
  using home = new TempHome();
  for (let row = 450; row > 0; row--) home.session("claude", `Task ${row}.`);
  using ui = await openPicker(home);
  expect(ui.screen).toContain("450 sessions");
  const page = ui.rows.length;
  await ui.moveTo(KEY.up, "Task 450");
  await ui.moveTo(KEY.down, "Task 1.");
  await ui.moveTo(KEY.pageDown, `Task ${1 + page}.`);
  await ui.moveTo(KEY.end, "Task 450");
  await ui.moveTo(KEY.pageUp, `Task ${450 - page}`);
  await ui.moveTo(KEY.home, "Task 1.");
  // tmux sends these for End and Home.
  await ui.moveTo("\x1b[4~", "Task 450");
  await ui.moveTo("\x1b[1~", "Task 1.");
  await ui.moveTo(KEY.wheelDown, "Task 2.");
  await ui.moveTo(KEY.wheelUp, "Task 1.");
  await ui.moveTo("\x1b[<0;20;8M\x1b[<0;20;8m", "Task 5.");
});

test("every word of the filter has to be in the title, directory or tool, or start the id", async () => {
  using home = new TempHome();
  const sessions = writeDemoHome(home.dir);
  using ui = await openPicker(home);
  const cases = [
    ["SHOP codex", "Design a rate limiter"],
    ["握手", "排查 USB"],
    ["ｗｅｂｓｉｔｅ", "Why does the home page"],
    [sessions[4].id.slice(0, 8), "Write a cron line"],
  ];
  for (const [text, title] of cases) {
    await ui.press(`/${text}`, new RegExp(`/ ${text} +1 match$`, "m"));
    expect(ui.rows).toEqual([expect.stringContaining(title)]);
    await ui.press(KEY.escape, "6 sessions");
    expect(ui.selected).toContain(title);
  }
  await ui.press(sessions[4].id.slice(9, 18), "No session matches.");
  await ui.press(KEY.escape, "6 sessions");
  await ui.press("/c++ (nothing", "No session matches.");
});

test("title matches come first, then content hits, and the preview shows the hit", async () => {
  using home = new TempHome();
  writeDemoHome(home.dir);
  using ui = await openPicker(home);
  await ui.press(`/${paste("connection\nrefused")}`, "2 matches");
  expect(ui.rows).toEqual([
    expect.stringContaining("The nightly backup"),
    expect.stringContaining("Design a rate limiter"),
  ]);
  expect(ui.screen).toMatch(/Design a rate limiter.*\n.*6379: Connection refused/);
  await ui.moveTo("\x1b[<0;20;6M\x1b[<0;20;6m", "Design a rate limiter");
  await ui.waitFor(/redis-cli ping[\s\S]*6379: Connection refused/);
});

test("reaching the last content hit fetches more", async () => {
  using home = new TempHome();
  for (let count = 0; count < 130; count++)
    home.session("codex", { steps: [{ user: "Look" }, { reply: "A quokka." }] });
  using ui = await openPicker(home);
  await ui.press("/quokka", "100+ matches");
  await ui.press(KEY.end, "130 matches");
});

test("Tab steps through the tools, and . keeps to this directory, content hits included", async () => {
  using home = new TempHome();
  const [newest] = writeDemoHome(home.dir);
  using ui = await openPicker(home, [], { cwd: newest.cwd });
  await ui.press("\t", "2 sessions");
  expect(ui.rows.every((row) => row.includes("claude"))).toBe(true);
  await ui.moveTo("\t", "rate limiter");
  await ui.press(KEY.shiftTab + KEY.shiftTab, "6 sessions");
  await ui.press(alt("."), /in ~\/projects\/shop-api\n.*2 sessions/);
  await ui.press("/refused", / 1 match$/m);
  expect(ui.selected).toContain("codex");
  await ui.press(`${ctrl("f")}.`, "2 matches");
});

test("it starts from the command line's filters and text", async () => {
  using home = new TempHome();
  writeDemoHome(home.dir);
  using ui = await openPicker(home, ["--tool", "claude", "--since", "1w", "tests"]);
  expect(ui.rows).toEqual([expect.stringContaining("Checkout charges")]);
});

test("Alt-A shows hidden sessions, and Ctrl-R picks up new ones without moving the selection", async () => {
  using home = new TempHome();
  home.session("claude", "The first task");
  home.session("codex", { steps: [] });
  using ui = await openPicker(home);
  expect(ui.rows).toHaveLength(1);
  await ui.press(alt("a"), "[empty]");
  await ui.press(alt("a"), /1 session$/m);
  home.session("codex", "A later task");
  await ui.press(ctrl("r"), "A later task");
  expect(ui.selected).toContain("The first task");
});

test("running, kept and unrestorable sessions are marked", async () => {
  using home = new TempHome();
  const gone = [home.session("claude", "Can return"), home.session("workbuddy", "Cannot return")];
  const running = home.session("codex", "Is open");
  home.session("claude", { start: Date.now() - 5000, steps: [{ user: "Just spoke" }] });
  await home.cw("index");
  for (const { path } of gone) rmSync(path);
  const held = openSync(running.path, "a");
  using ui = await openPicker(home, [], { cols: 100 });
  closeSync(held);
  expect(ui.rows).toEqual([
    expect.stringMatching(/^ ○.*Just spoke/),
    expect.stringMatching(process.platform === "linux" ? /^ ●.*Is open/ : /Is open/),
    expect.stringContaining("Cannot return [unrestorable]"),
    expect.stringContaining("Can return [kept]"),
  ]);
});

test("escapes in a session or a paste never reach the terminal, nor do secrets", async () => {
  using home = new TempHome();
  const hostile = "\x1b]0;owned\x07\x1b[31;5m";
  const key = `ghp_${"a1B2".repeat(9)}`;
  home.session("claude", { cwd: `/tmp/x${hostile}`, steps: [{ user: `Hello${hostile} ${key} tail` }] });
  using ui = await openPicker(home);
  await ui.press(`/${paste(`tail${hostile}`)}`, "1 match");
  await ui.press(ctrl("t"), "hit 1 of 1");
  for (const text of ["]0;owned", "[31;5m", key]) expect(ui.raw).not.toContain(text);
});

test("an empty home says so, and its keys do no harm", async () => {
  using home = new TempHome();
  using ui = await openPicker(home);
  expect(ui.screen).toContain("No sessions yet");
  await ui.press(`${KEY.down}${KEY.end}\t\r ${[..."hrdxipnjv"].map(alt).join("")}?`, "In the list");
});

test("? lists every key and mark on one 80x24 screen", async () => {
  using home = new TempHome();
  using ui = await openPicker(home);
  const screen = await ui.press("?", "Any key goes back.");
  for (const entry of [
    /Alt-H +hand off/,
    /Alt-P +pin/,
    /After Ctrl-F, the letters work without Alt/,
    /● ○ +running now; active/,
    /✎ ⌗ +has a note/,
  ])
    expect(screen).toMatch(entry);
  await ui.press("x", "0 sessions");
});

test("a slash and a question mark are text once the filter has begun", async () => {
  using home = new TempHome();
  home.session("claude", "Why is /etc/hosts ignored?");
  using ui = await openPicker(home);
  await ui.press("//etc/hosts ignored?", /\/ \/etc\/hosts ignored\? +1 match/);
  await ui.press(`${ctrl("u")}?`, "In the list");
});

test("runs by a script are folded into a line with no number, which Enter opens and a search looks into", async () => {
  using home = new TempHome();
  const own = home.session("claude", "My own work");
  for (let count = 0; count < 30; count++) {
    const { path } = home.session("claude", `Classify ticket ${count}`);
    writeFileSync(path, home.read(path).replaceAll('"type":"user"', '"entrypoint":"sdk-py","type":"user"'));
  }
  using ui = await openPicker(home);
  const folded = [
    expect.stringMatching(/\+ +claude.*30 runs by a script/),
    expect.stringMatching(/ 1 +claude.*My own/),
  ];
  expect(ui.rows).toEqual(folded);
  await ui.press(alt("x"), "30 selected · 31 sessions");
  await ui.moveTo("ticket 17", "Classify ticket 17");
  await ui.press(KEY.escape, "30 runs by a script");
  await ui.moveTo(KEY.enter, "Classify ticket 29");

  using again = await openPicker(home);
  again.type(KEY.escape);
  await again.child.exited;
  expect((await home.json("show", "1")).id).toBe(own.id);
});

test("a title that matches past its cut shows the match", async () => {
  using home = new TempHome();
  home.session("claude", `Rewrite the parser, ${"and keep its tests green, ".repeat(3)}then tune the walrus cache`);
  using ui = await openPicker(home);
  expect(ui.rows[0]).not.toContain("walrus");
  await ui.press("walrus", "1 match");
  expect(ui.rows[0]).toMatch(/Rewrite the parser.*…walrus cache/);
});

test("a search that follows a pause finds what has been said since the last one", async () => {
  using home = new TempHome();
  const session = home.session("claude", { steps: [{ user: "Count the birds." }, { reply: "One heron." }] });
  using ui = await openPicker(home);
  await ui.press(`/${paste("heron")}`, "1 match");
  session.add({ user: "And now?" }, { reply: "Two plovers." });
  await Bun.sleep(2500);
  await ui.press(ctrl("u") + paste("plovers"), "Two plovers.");
  expect(ui.screen).toContain("1 match");
});

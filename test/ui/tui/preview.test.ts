import { expect, test } from "bun:test";
import { TempHome } from "../../support/home";
import { withRun } from "../../support/places";
import { alt, KEY, openPicker } from "./support";

const WIDE = { cols: 140, rows: 30 };

function longSession(home: TempHome) {
  const turn = (number: number) => [
    { user: `Question ${number}.` },
    { run: "make", output: number === 40 ? "a segfault" : "built" },
    { reply: `Answer ${number}.${number === 70 ? " A needle." : ""}` },
  ];
  return home.session("claude", { steps: Array.from({ length: 200 }, (_, at) => turn(at + 1)).flat() });
}

test("a wide window has the conversation beside the list, at its end, and it scrolls back to the start", async () => {
  using home = new TempHome();
  home.session("codex", "An older task");
  longSession(home);
  using ui = await openPicker(home, [], WIDE);
  await ui.showsBeside("", "Question 199.");
  expect(ui.beside).toContain("Answer 200.");
  expect(ui.beside).not.toContain("make");
  await ui.showsBeside(KEY.shiftUp, "Question 196.");
  await ui.showsBeside("\x1b[<65;120;9M".repeat(9), "Answer 200.");
  await ui.waitUntil(() => {
    ui.type(alt("k").repeat(5));
    return ui.beside.includes("Answer 1.");
  });
  expect(ui.selected).toContain("Question 1.");
  await ui.showsBeside(KEY.down, "An older task");
  await ui.waitUntil(() => !ui.beside.includes("Answer"));
  ui.type(alt("v"));
  await ui.waitUntil(() => ui.beside === "");
});

test("it opens at the hit, in what was said, in tool output or in a subagent's run", async () => {
  using home = new TempHome();
  longSession(home);
  withRun(home, [{ reply: "A race condition." }]);
  using ui = await openPicker(home, [], WIDE);
  await ui.showsBeside("needle", "Question 71.");
  expect(ui.beside).toMatch(/Question 70\.[\s\S]*Answer 70\. A needle\./);
  await ui.press(KEY.escape, "2 sessions");
  await ui.showsBeside("segfault", "Answer 40.");
  expect(ui.beside).toMatch(/make[\s\S]*a segfault/);
  await ui.press(KEY.escape, "2 sessions");
  await ui.showsBeside("race condition", "Assistant");
  await ui.waitUntil(() => /\[in a subagent's run\][\s\S]*A race condition\./.test(ui.beside));
});

test("a reply's headings, bold and code lose their marks, and a prompt and a fence keep theirs", async () => {
  using home = new TempHome();
  const reply = "## Cause\nThe **lock in `a.ts`** takes *args, **kwargs.\n```\n# a **comment**\n```";
  home.session("claude", { steps: [{ user: "Look" }, { user: "Is `x` **set**?" }, { reply }] });
  using ui = await openPicker(home, [], WIDE);
  await ui.showsBeside("", "Assistant");
  for (const line of ["Is `x` **set**?", "\n Cause", "The lock in a.ts takes *args, **kwargs.", "# a **comment**"])
    expect(ui.beside).toContain(line);
});

test("a prompt that has had no answer is not given as the agent's words", async () => {
  using home = new TempHome();
  home.session("claude", { steps: [{ user: "Start" }, { reply: "Done." }, { user: "And the docs?" }] });
  using ui = await openPicker(home, [], { rows: 18 });
  expect(ui.screen).toMatch(/You +And the docs\?/);
  expect(ui.screen).not.toContain("Agent");
});

test("under a short list, the conversation takes the empty lines", async () => {
  using home = new TempHome();
  longSession(home);
  using ui = await openPicker(home, [], { rows: 40 });
  await ui.waitFor(/Question 198\.[\s\S]*Answer 200\./);
});

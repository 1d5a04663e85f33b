import { expect, test } from "bun:test";
import { TerminalRun } from "../../../support/terminal";
import { noBrowser, serve, useBrowser } from "../../../ui/web/support";
import { JudgeHome, NOTE } from "./support";

const openTab = useBrowser();
const SUMMARY = "Repaired the <b>zeppelin</b> mooring.";
const summarizeAll = (_: string, items: [string, string][]) =>
  items.map(([number]) => `${number}: Repaired the <b>zeppelin</b> mooring.`).join("\n");

test("a summary is kept, shown and found", async () => {
  using home = new JudgeHome();
  home.judge(summarizeAll);
  const { id } = home.session("claude", "fix the lock");
  expect((await home.cw("summarize", id)).stdout).toContain(SUMMARY);
  expect((await home.cw("show", id)).stdout).toContain("- Summary: Repaired the \\<b>zeppelin");
  expect(await home.json("sessions")).toMatchObject([{ summary: SUMMARY }]);
  expect(await home.json("search", "zeppelin")).toMatchObject([
    { id, match: "exact", where: "summary", snippet: SUMMARY },
  ]);
  expect(await home.json("search", "mooring lock")).toMatchObject([{ id, match: "words" }]);
});

test("--recent asks only about sessions with no summary, or that have moved on", async () => {
  using home = new JudgeHome();
  home.judge(summarizeAll);
  const [, moved] = ["oldest task", "middle task", "newest task"].map((prompt) => home.session("claude", prompt));
  expect(await home.json("summarize", "--recent", "2")).toHaveLength(2);
  expect(await home.json("summarize", "--recent", "2")).toHaveLength(2);
  moved.add({ user: "one more thing" });
  await home.cw("summarize", "--recent", "2");
  expect(home.prompts().map((prompt) => prompt.match(/(?<=title: )\w+/g))).toEqual([["newest", "middle"], ["middle"]]);
});

test("a session and its unchanged copies are read once, and all get the summary", async () => {
  using home = new JudgeHome();
  home.judge(summarizeAll);
  const { id } = home.session("claude", "fix the lock");
  for (const folder of ["one", "two"]) await home.cw("migrate", id, home.mkdir(folder));
  expect(await home.json("summarize", "--recent", "2")).toHaveLength(2);
  expect((await home.json("sessions")).map(({ summary }) => summary)).toEqual([SUMMARY, SUMMARY, SUMMARY]);
  await home.cw("summarize", "--recent", "all");
  expect(
    home
      .prompts()
      .join()
      .match(/^Number /gm),
  ).toHaveLength(1);
});

test("a session and its unchanged copy are given one title for one reading", async () => {
  using home = new JudgeHome();
  home.judge("1: Repair the mooring");
  const { id } = home.session("claude", { start: Date.now() - 9e6, steps: [{ user: "hi" }, { reply: "Moored." }] });
  await home.cw("migrate", id, home.mkdir("new"));
  expect((await home.cw("rename", "--auto", "--trivial", "-y")).stderr).toContain("Renamed 2 sessions");
  expect(
    home
      .prompts()
      .join()
      .match(/^Number /gm),
  ).toHaveLength(1);
});

test("an error is never a summary, and a session that the reply leaves out is reported", async () => {
  using home = new JudgeHome();
  home.judge("Credit balance is too low");
  for (const prompt of ["first task", "second task"]) home.session("claude", prompt);
  expect((await home.cw("summarize", "--recent", "2")).code).toBe(1);
  home.judge("2: Did the first.");
  expect(await home.cw("summarize", "--recent", "2")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("no answer for it"),
  });
  expect((await home.json("sessions")).map(({ summary }) => summary)).toEqual([null, "Did the first."]);
});

test("forget erases the summary, and names the note", async () => {
  using home = new JudgeHome();
  const session = home.session("claude", "fix the lock");
  home.judge(NOTE);
  const path = await home.note(session);
  home.judge(summarizeAll);
  await home.cw("summarize", session.id);
  expect((await home.cw("forget", session.id, "-y")).stderr).toContain(path);
  expect(home.read(".local/share/cw/summaries.json")).not.toContain("zeppelin");
});

test.skipIf(process.platform === "win32")(
  "the picker writes a summary, a note and a title, and shows each",
  async () => {
    using home = new JudgeHome();
    home.session("claude", "fix the lock");
    home.judge(summarizeAll);
    using run = new TerminalRun(home, ["ui"]);
    await run.waitFor("fix the lock");
    run.type("\x06s");
    await run.waitFor(/Summary +Repaired/);
    home.judge(NOTE);
    run.type("n");
    await run.waitFor("fix the lock ✎");
    home.judge("1: Lock repair");
    run.type("r");
    await run.waitFor("New title");
    run.type("\r");
    await run.waitFor("Lock repair ✎");
  },
);

test.skipIf(process.platform === "win32")("the picker writes a note for each selected row", async () => {
  using home = new JudgeHome();
  for (const title of ["left alone", "second pick", "first pick"]) home.session("claude", title);
  home.judge(NOTE);
  using run = new TerminalRun(home, ["ui"]);
  await run.waitFor("3 sessions");
  run.type("\x06xxn");
  expect(await run.waitFor(/first pick ✎[\s\S]*second pick ✎/)).not.toContain("left alone ✎");
});

test.skipIf(noBrowser)("the web page shows a summary as text, in the list and over the transcript", async () => {
  using home = new JudgeHome();
  home.judge(summarizeAll);
  await home.cw("summarize", home.session("claude", "fix the lock").id);
  await using web = await serve(home);
  await using tab = await openTab(web.link);
  await tab.page.getByText(SUMMARY).first().click();
  expect(await tab.page.locator(".synopsis").textContent()).toBe(SUMMARY);
});

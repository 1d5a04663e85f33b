import { expect, test } from "bun:test";
import { isTrivialTitle } from "../../../../src/features/knowledge/judge/titles";
import { JudgeHome } from "./support";

const titles = async (home: JudgeHome) =>
  Object.fromEntries((await home.json("full", "--all")).map(({ id, title }) => [id, title]));
const titleAll = (_: string, items: [string, string][]) =>
  items.map(([number]) => `${number}: "USB timeout"`).join("\n");

test.each([
  "hi",
  "中文",
  "(no title)",
  "(handoff) ok",
  "https://example.com/a",
  "ann@box:~/app$ make",
  "drwxr-xr-x 2 ann ann",
  "╭──────── Welcome",
  "2026-11-02 09:30:01 INFO up",
  "From: ann",
  "[cron:nightly] run",
  "<system-reminder>x",
  "aB3".repeat(15),
])("%j is a trivial title", (title) => expect(isTrivialTitle(title)).toBe(true));

test.each(["fix CI", "握手超时", "see https://example.com/a for why"])("%j is a real title", (title) =>
  expect(isTrivialTitle(title)).toBe(false),
);

test("with no title, the judge's is applied at once", async () => {
  using home = new JudgeHome();
  home.judge(titleAll);
  const { id } = home.session("claude", "look at this");
  expect(await home.cw(id, "rename")).toMatchObject({ code: 0, stdout: "look at this -> USB timeout\n" });
  expect((await titles(home))[id]).toBe("USB timeout");
});

test("quotes that do not enclose the whole title stay", async () => {
  using home = new JudgeHome();
  home.judge("1: `map` against `flatMap`");
  const { id } = home.session("claude", "look at this");
  expect((await home.cw("rename", id)).stdout).toEndWith("-> `map` against `flatMap`\n");
});

test.each([
  ["1: Look at this!", 0],
  ["1: hello", 0],
  ["Invalid API key", 1],
  ["To sign in:\n1. Open the browser\n2) Paste the code", 1],
  ["01:15:07 ERROR quota exceeded", 1],
  ["1.0.35 is available", 1],
  ["2: another row", 1],
  [`1: ${"long ".repeat(40)}`, 1],
])("the reply %j is not written", async (reply, code) => {
  using home = new JudgeHome();
  home.judge(reply);
  const { id, path } = home.session("claude", "look at this");
  const before = home.read(path);
  expect((await home.cw("rename", id)).code).toBe(code);
  expect(home.read(path)).toBe(before);
});

test("the sweep takes trivial titles alone, counts empty and live sessions, and waits for a yes", async () => {
  using home = new JudgeHome();
  home.judge(titleAll);
  const trivial = home.session("claude", "hi");
  home.session("claude", "fix the login loop");
  home.session("claude", { steps: [{ user: "hi" }, { reply: "Hello." }, { title: "v2" }] });
  home.session("claude", { start: Date.now() - 5000, steps: [{ user: "hello" }, { reply: "Hello." }] });
  const empty = home.session("codex", { steps: [] });
  const before = await titles(home);

  const asked = await home.cw("rename", "--trivial");
  expect(asked.code).toBe(2);
  expect(asked.stdout).toMatch(/BEFORE +AFTER\nclaude +\w+ +hi +USB timeout\n$/);
  expect(asked.stderr).toContain("1 session: nothing said");
  expect(asked.stderr).toContain("1 session: active in the last five minutes");
  expect(await titles(home)).toEqual(before);

  await home.cw("rename", "--auto", "--trivial", "-y");
  expect(await titles(home)).toEqual({ ...before, [trivial.id]: "USB timeout" });
  expect((await home.cw("rename", "--auto", empty.id)).stderr).toContain(`Skipped codex  ${empty.id}`);
  expect((await home.cw("rename", empty.id)).stderr).toContain("nothing was said");
  expect(home.prompts()).toHaveLength(2);
});

test("--auto titles the named rows, and shows a restatement as kept", async () => {
  using home = new JudgeHome();
  home.judge(titleAll);
  const [same, other, unnamed] = ["usb timeout", "look at this", "hi"].map((prompt) => home.session("claude", prompt));
  await home.cw();
  expect((await home.cw("rename", "--auto", "2", "3", "-y")).stdout).toMatch(/usb timeout +\(kept\)/);
  expect(await titles(home)).toEqual({ [same.id]: "usb timeout", [other.id]: "USB timeout", [unnamed.id]: "hi" });
});

test("a run takes sixty sessions, twenty to a call", async () => {
  using home = new JudgeHome();
  home.judge(titleAll);
  for (let at = 0; at < 62; at++) home.session("claude", "hi");
  expect((await home.cw("rename", "--trivial", "-y")).stderr).toContain("Renamed 60 sessions");
  expect(home.prompts()).toHaveLength(3);
});

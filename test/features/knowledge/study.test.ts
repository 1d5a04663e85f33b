import { expect, test } from "bun:test";
import { appendFileSync, readdirSync } from "node:fs";
import { JudgeHome, NOTE } from "./judge/support";

/** Answers each task that the prompt has, under its marker if there are several. */
function diligent(prompt: string) {
  const answers = [
    ["TITLE", "a title that", "1: Lock ordering"],
    ["SUMMARY", "Summarize each", "1: The lock was fixed."],
    ["NOTE", "short note", "## Done\n- Fixed the lock\n## Why\n- It raced\n## Open"],
    ["MEMORIES", "weeks after", "patterns: Take locks in name order"],
  ].filter(([, words]) => prompt.includes(words));
  return answers.length > 1
    ? answers.map(([name, , text]) => `**=== ${name} ===**\n${text}`).join("\n")
    : answers[0][2];
}

function studied() {
  const home = new JudgeHome();
  const cwd = home.repository("app");
  home.judge(diligent);
  home.configure({ judges: ["claude"], memory: { background: true } });
  const steps = ["hi", "ok", "thanks"].flatMap((user) => [{ user }, { reply: "The lock is fixed." }]);
  const session = home.session("claude", { cwd, steps });
  const commands = {
    note: ["note", session.id],
    extract: ["memory", "extract"],
    summarize: ["summarize", session.id],
    rename: ["rename", "--trivial", "-y"],
  };
  const run = async (...names: string[]) => {
    for (const name of names) expect(await home.cw(...commands[name])).toMatchObject({ code: 0 });
  };
  const state = async () => {
    const [{ title, summary }] = await home.json("sessions");
    const memories = (await home.json("memory search", "--all")).length;
    return { title, summary, notes: home.vaultFiles().length, memories, calls: home.prompts().length };
  };
  return Object.assign(home, { made: session, use: run, state });
}

const ALL = { title: "Lock ordering", summary: "The lock was fixed.", notes: 1, memories: 1 };

test.each([
  ["note", "extract", { notes: 1, memories: 0 }],
  ["extract", "note", { notes: 0, memories: 1 }],
])("the call for %s gives all four, and each of the others waits to be asked for", async (first, second, counts) => {
  using home = studied();
  await home.use(first);
  expect(await home.state()).toEqual({ ...ALL, ...counts, title: "hi", calls: 1 });
  await home.use(second, "summarize", "rename");
  expect(await home.state()).toEqual({ ...ALL, calls: 1 });
  await home.use("note");
  expect(home.prompts()).toHaveLength(2);
  expect(home.prompts()[1]).not.toContain("===");
});

test("a summary brings a title, and never the long answers", async () => {
  using home = studied();
  await home.use("summarize", "rename");
  expect(await home.state()).toEqual({ ...ALL, notes: 0, memories: 0, calls: 1 });
  expect(home.prompts()[0].match(/^=== \w+/gm)).toEqual(["=== SUMMARY", "=== TITLE"]);
});

test("a user with no vault and no extraction is asked for neither a note nor memories", async () => {
  using home = studied();
  home.configure({ judges: ["claude"] });
  await home.use("note");
  expect(home.prompts()[0]).not.toContain("MEMORIES");
  home.longSession("another task");
  await home.run(["memory", "extract", "--limit", "1"], { env: { CW_VAULT: "" } });
  expect(home.prompts()[1].match(/^=== \w+/gm)).toEqual(["=== MEMORIES", "=== SUMMARY"]);
});

test("an answer is not used by another judge or after a new turn, and is erased by cw forget", async () => {
  using home = studied();
  await home.use("note");
  home.stub("codebuddy", "1: Another view.");
  expect((await home.cw("summarize", home.made.id, "--judge", "codebuddy")).stdout).toContain("Another view.");
  const turn = { type: "user", timestamp: new Date(Date.now() - 600e3), message: { role: "user", content: "ok" } };
  appendFileSync(home.made.path, `${JSON.stringify(turn)}\n`);
  await home.use("extract");
  expect(home.prompts()).toHaveLength(2);
  expect(readdirSync(home.path(".cache/crossweave/answers"))).toHaveLength(1);
  await home.cw("forget", home.made.id, "-y");
  expect(home.exists(".cache/crossweave/answers")).toBe(false);
});

test("a botched extra costs nothing, and a reply without the wanted answer fails", async () => {
  using home = studied();
  home.stub("claude", "=== SUMMARY ===\n1: Only this.");
  expect((await home.cw("note", home.made.id)).code).toBe(1);
  home.stub("claude", `\`\`\`\n${NOTE}\n=== SUMMARY ===\nno number\n\`\`\``);
  expect(home.read(await home.note(home.made))).not.toMatch(/no number|===/);
  expect((await home.state()).summary).toBeFalsy();
});

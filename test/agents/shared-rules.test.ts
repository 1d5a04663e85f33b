// What every reader of a JSON Lines store must get right, whatever its format.
import { describe, expect, test } from "bun:test";
import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { found, hits, listed, messages } from "../support/catalog";
import { TempHome } from "../support/home";

const STEPS = [
  { injected: "house rules about quokkas" },
  { user: "hi" },
  { reply: "Hello." },
  { user: "fix the lock in 枚举.c" },
  { run: 'grep -n "lock" a.c', output: "no such file\u2028", failed: true },
  { edit: "src/a.c", from: "= 3", to: "= 7" },
  { reply: "Fixed." },
];

describe.each(["claude", "codex", "kimi", "codebuddy", "workbuddy", "workbuddy-ai", "step"] as const)("%s", (tool) => {
  test("gives the summary and the messages", async () => {
    using home = new TempHome();
    const { id, clock } = home.session(tool, { cwd: "/work/my.app 数据", steps: STEPS });
    const [session] = await listed(home);
    expect(session).toMatchObject({
      id,
      cwd: "/work/my.app 数据",
      title: "fix the lock in 枚举.c",
      turns: 2,
      firstPrompt: "hi",
      lastWords: "Fixed.",
      hidden: null,
    });
    expect(clock - session.updated).toBeLessThanOrEqual(100);
    expect(await messages(home, id)).toMatchObject([
      { role: "user", text: "hi" },
      { role: "assistant" },
      { role: "user" },
      { role: "call", action: "shell", text: 'grep -n "lock" a.c' },
      { role: "result", failed: true },
      { role: "call", action: "edit", files: ["/work/my.app 数据/src/a.c"] },
      { role: "result" },
      { role: "assistant", text: "Fixed." },
    ]);
    expect(await found(home, "quokkas")).toEqual([]);
  });

  test("leaves out rewound turns, also when the rewind comes after a first read", async () => {
    using home = new TempHome();
    const session = home.session(tool, {
      steps: [{ user: "pick a cache" }, { reply: "LRU." }, { user: "try walrus" }, { reply: "Slow." }],
    });
    expect(await found(home, "walrus")).toEqual([session.id]);
    session.add({ rewind: 1 }, { user: "try valkey" }, { reply: "It fits." });
    expect(await listed(home)).toMatchObject([{ turns: 2, lastWords: "It fits." }]);
    expect(await found(home, "walrus")).toEqual([]);
    expect(await hits(home, "walrus")).toMatchObject([{ aside: "branch", place: { branch: 2 } }]);
    session.add({ rewind: 2 }, { user: "start over" });
    expect(await listed(home)).toMatchObject([{ turns: 1, title: "start over" }]);
  });

  test("carries on through a compaction, whose recap is no turn and is found as an aside", async () => {
    using home = new TempHome();
    const { id } = home.session(tool, {
      steps: [{ user: "plan it" }, { reply: "Planned." }, { recap: "zeppelin" }, { user: "go on" }],
    });
    expect(await listed(home)).toMatchObject([{ turns: 2, title: "plan it" }]);
    expect((await messages(home, id)).map(({ role }) => role)).toEqual(["user", "assistant", "recap", "user"]);
    expect(await found(home, "zeppelin")).toEqual([]);
    expect(await hits(home, "zeppelin")).toMatchObject([{ aside: "recap" }]);
  });

  test.each([
    ["CRLF and a BOM", (text: string) => `\ufeff${text.replaceAll("\n", "\r\n")}`, 0],
    ["no final newline", (text: string) => text.trimEnd(), 0],
    ["blank lines", (text: string) => text.replaceAll("\n", "\n\n"), 0],
    ["a half-written last line", (text: string) => `${text}{"type":"user","mess`, 0],
    ["all records on one line", (text: string) => `${text.replaceAll("\n", "")}\n`, 0],
    ["a cut record before a whole one", (text: string) => text.replace(/.+\n$/, (last) => last.slice(0, 40) + last), 1],
    ["NULs on both sides of a record", (text: string) => text.replace(/(.+)\n$/, "\0\0\0$1\0\0\0\n"), 2],
    ["broken lines", (text: string) => text.replace("\n", '\n{"oops\nnull\n\0\0\n7\n'), 4],
  ])("reads the same with %s", async (_, spoil, skipped) => {
    using home = new TempHome();
    const { id, path } = home.session(tool, { steps: STEPS });
    const [{ source, ...clean }] = await listed(home);
    const cleanMessages = await messages(home, id);
    writeFileSync(path, spoil(readFileSync(path, "utf8")));
    expect(await listed(home)).toMatchObject([{ ...clean, skipped }]);
    expect(await messages(home, id)).toEqual(cleanMessages);
  });

  test("reads a half-written line once it is finished", async () => {
    using home = new TempHome();
    const session = home.session(tool, {
      steps: [{ user: "first" }, { reply: "One." }, { user: "second" }, { reply: "Two." }],
    });
    const whole = readFileSync(session.path);
    writeFileSync(session.path, whole.subarray(0, whole.indexOf("Two.")));
    expect(await listed(home)).toMatchObject([{ lastWords: "second" }]);
    appendFileSync(session.path, whole.subarray(whole.indexOf("Two.")));
    expect(await listed(home)).toMatchObject([{ lastWords: "Two.", turns: 2, skipped: 0 }]);
  });
});

test("a line of inline images is read, and none of its data is kept", async () => {
  using home = new TempHome();
  const image = "iVBORw0K".repeat(600_000);
  const { id } = home.session("claude", {
    steps: [
      { user: "[Image #1] what is this?", image },
      { run: "cat x", output: `data:image/png;base64,${image}` },
    ],
  });
  expect(await listed(home)).toMatchObject([{ title: "what is this?", turns: 1 }]);
  expect(JSON.stringify(await messages(home, id))).not.toContain("iVBORw0K");
});

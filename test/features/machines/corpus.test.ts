import { expect, test } from "bun:test";
import { utimesSync } from "node:fs";
import { TempHome } from "../../support/home";
import { jsonl } from "../../support/jsonl";
import { exec } from "../upkeep/support";
import { SECRET } from "./support";

const pairsIn = (home, path) => Bun.JSONL.parse(home.read(path));
const pair = (q, minute, a = "Done.") => ({
  sessionId: "s1",
  folder: "/app",
  q,
  a,
  time: `2026-01-01T10:0${minute}:00Z`,
});

function busyHome() {
  const home = new TempHome();
  const run = { run: "npm test", output: `1 failed\nGITHUB_TOKEN=${SECRET}` };
  const steps = [
    { user: "修复 the lock" },
    { reply: "Looking." },
    run,
    { reply: "Fixed." },
    { user: "go on" },
    { user: "go on" },
  ];
  for (const tool of ["claude", "codex", "kimi"]) home.session(tool, { cwd: home.mkdir(tool), steps });
  return home;
}

test("export writes a masked line for each question, for one directory or all", async () => {
  using home = busyHome();
  expect(await home.json("export", "claude")).toMatchObject({ sessions: 1, pairs: 3 });
  expect(pairsIn(home, "claude/.crossmem/qa.jsonl")[0]).toEqual({
    sessionId: expect.any(String),
    folder: home.path("claude"),
    q: "修复 the lock",
    a: "Looking.\n\nFixed.",
    time: expect.stringMatching(/Z$/),
    messages: [
      { role: "user", content: "修复 the lock" },
      { role: "assistant", content: "Looking." },
      { role: "tool", name: "Bash", content: expect.stringContaining("npm test") },
      { role: "tool", content: "1 failed\nGITHUB_TOKEN=[redacted]" },
      { role: "assistant", content: "Fixed." },
    ],
  });
  expect((await home.cw("export", "claude")).stderr).toContain("Replace");
  expect(await home.json("export", "--out", "all", "--no-redact")).toMatchObject({ sessions: 3, pairs: 9 });
  expect(home.read("all/qa.jsonl")).toContain(SECRET);
});

test("export, import and export again give the same bytes, on another machine or the same", async () => {
  using first = busyHome();
  using second = new TempHome();
  await first.cw("export", "--out", "one");
  for (const home of [second, first]) {
    await home.cw("import", "--in", first.path("one"));
    await home.cw("export", "--out", "two");
    expect(home.read("two/qa.jsonl")).toBe(first.read("one/qa.jsonl"));
    expect(await home.json("sessions")).toHaveLength(3);
  }
  expect(await second.json("search", "1 failed")).toMatchObject(
    Array(3).fill({ tool: "imported", title: "修复 the lock", turns: 3 }),
  );
});

test("--merge adds only what is new; without it, dropping pairs needs consent; --dry-run writes nothing", async () => {
  using home = new TempHome();
  const first = home.write("first.jsonl", jsonl(pair("one", 1), pair("three", 3, "Part")));
  const second = home.write("second.jsonl", jsonl(pair("two", 2), pair("three", 3, "Part, and the rest")));
  expect(await home.json("import", "--in", first, "--dry-run")).toMatchObject({ sessions: 1, added: 2 });
  expect(await home.json("sessions")).toEqual([]);
  await home.cw("import", "--in", first);
  expect(await home.cw("import", "--in", second)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("--merge"),
  });
  expect(await home.json("import", "--in", second, "--merge")).toMatchObject({ added: 2, dropped: 0 });
  expect(await home.json("import", "--in", first, "--merge")).toMatchObject({ added: 0, known: 2 });
  expect((await home.json("show", "s1")).messages.map(({ text }) => text).join("|")).toBe(
    "one|Done.|two|Done.|three|Part, and the rest",
  );
  await home.cw("import", "--in", second, "-y");
  expect(await home.json("sessions")).toMatchObject([{ turns: 2 }]);
});

test("with a directory, the pairs go to its .crossmem/qa.jsonl, whose other lines stay", async () => {
  using home = new TempHome();
  const other = { ...pair("mine", 1), sessionId: "s2", rating: 5 };
  const first = home.write("first.jsonl", jsonl(pair("one", 1), pair("three", 3)));
  const second = home.write("second.jsonl", jsonl(pair("two", 2)));
  const held = () => pairsIn(home, ".crossmem/qa.jsonl");
  expect(await home.json("import", ".", "--in", first)).toMatchObject({ added: 2 });
  home.write(".crossmem/qa.jsonl", jsonl(other, ...held()));
  expect(await home.json("import", ".", "--in", second, "--dry-run")).toMatchObject({ added: 1, dropped: 2 });
  expect((await home.cw("import", ".", "--in", second)).code).toBe(2);
  await home.cw("import", ".", "--in", second, "--merge");
  expect(held()).toMatchObject([other, { q: "one" }, { q: "two" }, { q: "three" }]);
  expect(await home.json("sessions")).toEqual([]);
  home.write(".crossmem/qa.jsonl", "my notes\n");
  expect((await home.cw("import", ".", "--in", first, "-y")).stderr).toContain("would lose them");
});

test("a BOM, CRLF, bad lines, a secret and an id that is a path cost nothing else", async () => {
  using home = new TempHome();
  const odd = {
    ...pair(`push with ${SECRET}`, 1),
    sessionId: "../../escape",
    messages: [{ role: "thinking", content: "pondering" }],
  };
  const text = `\ufeff${jsonl(odd, { q: 1 })}not json\n${jsonl(pair("two", 2))}{"sessionId":"cut`;
  const { stderr } = await home.cw("import", "--in", home.write("qa.jsonl", text.replaceAll("\n", "\r\n")));
  expect(stderr).toContain("skipped 3 unreadable lines");
  const [hit] = await home.json("search", "pondering");
  expect(hit).toMatchObject({ title: "push with [redacted]", path: expect.stringMatching(/v1.qa-\w+-escape\.jsonl$/) });
  expect(home.read(hit.path)).not.toContain(SECRET);
  expect(await home.json("sessions")).toHaveLength(2);
  expect((await home.cw("import", "--in", home.write("wide.jsonl", Buffer.from(text, "utf16le")))).stderr).toContain(
    "UTF-8",
  );
  expect((await home.cw("import", "--in", "missing")).stderr).toContain("there is no file");
});

test("an imported session can be handed off, and once forgotten is erased and not imported again", async () => {
  using home = new TempHome();
  const file = home.write("qa.jsonl", jsonl(pair("plan the trip", 1)));
  await home.cw("import", "--in", file);
  const [{ path }] = await home.json("sessions");
  home.fakeProgram("claude");
  expect((await home.cw("s1", "claude", "--cwd", ".")).code).toBe(0);
  await home.cw("forget", "s1", "-y");
  expect(home.exists(path)).toBe(false);
  expect(await home.json("import", "--in", file)).toMatchObject({ added: 0, passedOver: 1 });
});

test("a project's own qa.jsonl is never ready to commit", async () => {
  using home = new TempHome();
  const [cwd, other] = [home.mkdir("app/api"), home.mkdir("app/web")];
  const git = async (...args) => (await exec(home, ["git", ...args], { cwd: home.path("app") })).stdout;
  await git("init", "-q");
  home.session("claude", { cwd, steps: [{ user: "fix the lock" }] });
  expect((await home.run(["export", "."], { cwd })).code).toBe(0);
  expect((await home.cw("import", other, "--in", cwd)).code).toBe(0);
  expect(await git("status", "--porcelain")).toBe("");
  await git("add", "--force", "api/.crossmem/qa.jsonl");
  expect(await home.run(["export", ".", "-y"], { cwd })).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("git tracks"),
  });
  expect((await home.run(["export", ".", "--out", ".crossmem", "-y"], { cwd })).code).toBe(0);
});

test("an old Codex session keeps its date, also when it is merged into what 0.1.0 exported of it", async () => {
  using first = new TempHome();
  using second = new TempHome();
  const [id, timestamp] = [crypto.randomUUID(), "2025-08-01T10:00:00.000Z"];
  const said = (role, text) => ({
    type: "message",
    role,
    content: [{ type: role === "user" ? "input_text" : "output_text", text }],
  });
  const turns = ["fix the lock", "go on", "go on"].flatMap((prompt) => [
    said("user", prompt),
    said("assistant", "Done."),
  ]);
  first.write(
    `.codex/sessions/2025/08/01/rollout-2025-08-01T10-00-00-${id}.jsonl`,
    jsonl({ id, timestamp, instructions: null }, ...turns),
  );
  await first.cw("export", "--out", "new");
  const pairs = pairsIn(first, "new/qa.jsonl");
  expect(pairs.map(({ time }) => time)).toEqual([timestamp, timestamp, timestamp]);

  const timeless = first.write("old/qa.jsonl", jsonl(...pairs.map((one) => ({ ...one, time: "" }))));
  const exported = new Date("2026-03-01T00:00:00Z");
  utimesSync(timeless, exported, exported);
  await second.cw("import", "--in", timeless);
  expect(await second.json("sessions")).toMatchObject([{ turns: 3, updated: exported.toISOString() }]);
  await second.cw("import", "--in", first.path("new"), "--merge");
  expect(await second.json("sessions")).toMatchObject([{ turns: 3, updated: timestamp }]);
});

test("a session whose store records no times keeps its age through an import, a merge and another export", async () => {
  using there = new TempHome();
  using here = new TempHome();
  const carry = async (prompts: string[], date: Date, ...flags: string[]) => {
    const history = prompts.map((content) => ({ message: { role: "user", content } }));
    const path = there.write(".continue/sessions/one.json", JSON.stringify({ sessionId: "one", history }));
    utimesSync(path, date, date);
    await there.cw("export", "--out", "out", "-y");
    await here.cw("import", "--in", there.path("out"), ...flags);
    expect(await here.json("sessions")).toMatchObject([{ turns: prompts.length, updated: date.toISOString() }]);
    await here.cw("export", "--out", "out", "-y");
    expect(here.read("out/qa.jsonl")).toBe(there.read("out/qa.jsonl"));
  };
  await carry(["dig"], new Date("2025-03-01"));
  await carry(["dig", "line it"], new Date("2025-04-01"), "--merge");
});

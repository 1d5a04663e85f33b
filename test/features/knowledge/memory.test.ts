import { expect, test } from "bun:test";
import { extractInBackground } from "../../../src/features/knowledge/memory/background";
import { hotness } from "../../../src/features/knowledge/memory/recall";
import { loadHost } from "../../../src/platform/host";
import { Background } from "../../support/background";
import { TempHome } from "../../support/home";
import { repository, SECRET } from "../context/hooks/support";

/** A claude that keeps its prompts, and replies with what the first matching key of `replies` has. */
function judge(home: TempHome, replies: Record<string, string>) {
  home.write(".config/crossweave/config.json", '{"judges":["claude"]}');
  home.fakeProgram(
    "claude",
    `const fs = require("fs"), prompt = fs.readFileSync(0, "utf8");
    fs.appendFileSync(${JSON.stringify(home.path("prompts"))}, prompt);
    const session = prompt.split("\\nNumber 1\\n")[1];
    console.log(Object.entries(${JSON.stringify(replies)}).find(([key]) => session.includes(key))[1]);`,
  );
}

async function texts(home: TempHome, ...args: string[]) {
  return (await home.json("memory search", ...args)).map((memory) => memory.text);
}

test("extracted memories are scoped, cited, de-duplicated and extracted once", async () => {
  using home = new TempHome();
  const { main, side } = repository(home, "api");
  judge(home, {
    first:
      "Here they are:\n- **cases**: The lock hung on NFS.\npreferences: Use tabs, not spaces.\ngossip: no\nsame: 99",
    second: "cases: lock hung on nfs\npreferences: Use spaces, not tabs.\nevents: none",
    third: "NONE",
  });
  const first = home.session("codex", { cwd: main, steps: [{ user: `first task ${SECRET}` }] });
  const second = home.session("claude", { cwd: side, steps: [{ user: "second task" }] });
  home.session("kimi", "third task");
  await home.run(["memory", "extract", "--tool", "codex"], { cwd: main });
  expect((await home.run(["memory", "extract", "--cwd"], { cwd: side })).stdout).toContain(
    "1 session. Memories: 1 new, 1 confirmed",
  );
  expect(home.read("prompts")).not.toMatch(new RegExp(`${SECRET}|third`));

  const [hottest] = await home.json("memory search", "--cwd", side);
  expect(hottest).toMatchObject({ category: "cases", text: "The lock hung on NFS.", project: main, mentions: 2 });
  expect(hottest.sessions.map(({ id }) => id).sort()).toEqual([first.id, second.id].sort());
  expect(await texts(home)).toEqual(["Use spaces, not tabs.", "Use tabs, not spaces."]);
  expect(await texts(home, "--all", "nfs")).toEqual(["The lock hung on NFS."]);
  expect((await home.cw("memory", "search", "nfs")).code).toBe(1);

  await home.cw("memory", "extract");
  expect((await home.cw("memory", "extract")).stderr).toContain("No session is waiting");
  expect(home.calls("claude")).toHaveLength(3);
  expect(await home.json("memory status", "--cwd", main)).toMatchObject({
    categories: { cases: 1, preferences: 2, events: 0 },
    extractedSessions: 3,
    recent: [{ title: "second task", messages: 1 }, {}],
  });
});

test("a later session replaces a memory, an earlier one does not, and an error is never a memory", async () => {
  using home = new TempHome();
  judge(home, {
    oldest: "events (replaces 1): The port is 70.",
    middle: "events: The port is 80.",
    newest: "events (replaces 1): The port is 90.",
    broken: "Error: overloaded",
  });
  const [oldest, middle, newest, broken] = ["oldest", "middle", "newest", "broken"].map((word) =>
    home.session("codex", `the ${word} task`),
  );
  for (const { id } of [middle, newest, oldest]) await home.cw("memory", "extract", "--session", id);
  expect(await home.cw("memory", "extract", "--session", broken.id)).toMatchObject({ code: 1 });
  expect(await texts(home)).toEqual(["The port is 90."]);
  expect((await home.json("memory status")).extractedSessions).toBe(3);
});

test("what is forgotten leaves the disk and does not come back", async () => {
  using home = new TempHome();
  judge(home, { first: "cases: The heron flew.", second: "cases: The egret stood." });
  const first = home.session("codex", "first task");
  home.session("codex", "second task");
  await home.cw("memory", "extract");
  const [{ id }] = await home.json("memory search", "egret");
  expect((await home.cw("memory", "forget", id.slice(0, 6))).stderr).toContain("pass -y");
  await home.cw("memory", "forget", id.slice(0, 6), "-y");
  expect(await texts(home)).toEqual(["The heron flew."]);
  await home.cw("forget", first.id, "-y");
  await home.cw("memory", "extract", "--all");
  expect(await texts(home)).toEqual([]);
  expect(home.read(".local/share/cw/memory.db")).not.toMatch(/heron|egret/);
});

test("the background reads finished sessions only after enable, and within the daily limit", async () => {
  using home = new TempHome();
  judge(home, { task: "patterns: Run the linter." });
  for (const at of [1, 2, 3]) home.session("kimi", `task ${at}`);
  home.session("kimi", { cwd: home.mkdir("other"), steps: [{ user: "a task of another project" }] });
  home.session("claude", { start: Date.now() - 5000, steps: [{ user: "a task still under way" }] });
  await home.cw("hooks", "run", "upkeep");
  expect(home.calls("claude")).toEqual([]);

  const background = new Background(home);
  expect((await home.cw("memory", "enable", "--daily-limit", "2", "-y")).code).toBe(0);
  await background.done();
  home.env.CW_BACKGROUND = "off";
  expect(await home.json("memory status")).toMatchObject({ extractedSessions: 2 });
  await home.cw("hooks", "run", "upkeep");
  expect(home.calls("claude")).toHaveLength(2);
  expect(home.read("prompts")).not.toMatch(/under way|another project/);

  await home.cw("config", "set", "memory.dailyLimit", "9");
  const startedEarlier = await loadHost(home.host);
  await home.cw("memory", "disable");
  await home.cw("hooks", "run", "upkeep");
  await extractInBackground(startedEarlier, home.dir);
  expect(home.calls("claude")).toHaveLength(2);
});

test("saving refuses an empty or overlong memory, and tells apart those that differ in a symbol", async () => {
  using home = new TempHome();
  for (const text of [" ", "x".repeat(501)]) expect((await home.cw("memory", "save", text)).code).toBe(2);
  expect((await home.cw("memory", "save", "--cwd", "mistyped", "Lost")).stderr).toContain("not a directory");
  for (const text of ["Built in C", "Built in C++", "built in the c."]) await home.cw("memory", "save", text);
  expect(await texts(home)).toEqual(["Built in C", "Built in C++"]);
});

test("hotness is 0.3 recency, 0.4 frequency and 0.3 relevance", () => {
  const month = 30 * 86400e3;
  expect(hotness({ stated: month, mentions: 10 }, 1, month)).toBeCloseTo(1);
  expect(hotness({ stated: 0, mentions: 50 }, 0.5, month)).toBeCloseTo(0.15 + 0.4 + 0.15);
});

test("memory search forgives word forms and typos, as a search of sessions does", async () => {
  using home = new TempHome();
  judge(home, { invoices: "preferences: Totals are rounded half-up\npreferences: Use tabs" });
  home.session("claude", "fix the invoices");
  await home.cw("memory", "extract");
  for (const query of ["rounding", "how do we round a total?", "ronuded"])
    expect(await texts(home, query)).toEqual(["Totals are rounded half-up"]);
});

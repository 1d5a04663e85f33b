import { expect, test } from "bun:test";
import { found, hits, ranked } from "../support/catalog";
import { TempHome } from "../support/home";
import { withRun } from "../support/places";

test.each([
  ["握", true],
  ["握手", true],
  ["usb", true],
  ["USB枚举", true],
  ['"quoted"', true],
  ["c++", true],
  ["a/b.ts", true],
  ["todo: X", true],
  ["(x|y)*", true],
  ["ПРИВЕТ", true],
  ["raft", true],
  ["pll", true],
  ["😀", true],
  ["=>", true],
  ["cra", false],
  ["a.b.ts", false],
  ["手握", false],
])("%j is plain text: found is %p", async (query, expected) => {
  using home = new TempHome();
  const output = '排查USB枚举握手 "quoted" c++ a/b.ts TODO: x (x|y)* привет craft ERR_PLL_4 😀 =>';
  const { id } = home.session("claude", { steps: [{ user: "look" }, { run: "cat", output }] });
  for (const search of [found, ranked]) expect(await search(home, query)).toEqual(expected ? [id] : []);
});

test.each([
  ["istanbul", "İstanbul"],
  ["STRASSE", "Straße"],
  ["lodz", "Łódź"],
  ["soren", "Søren"],
  ["da nang", "Đà Nẵng"],
  ["oeuvre", "Œuvre"],
  ["don't", "donʼt"],
  ["non-blocking", "non\u2011blocking"],
  ["10-20", "10–20"],
  ["hyphenated", "hyphen\u00adated"],
  ["zerowidth", "zero\u200bwidth"],
  ["كتاب", "كِتَاب"],
  ["שלום", "שָׁלוֹם"],
  ["API", "ＡＰＩ"],
  ["елка", "Ёлка"],
  ["doesn't", "doesn’t"],
  ["résumé", "résumé".normalize("NFD")],
  ["보고서", "보고서".normalize("NFD")],
  ["ガイド", "ガイド".normalize("NFD")],
  ["ガイド".normalize("NFD"), "ｶﾞｲﾄﾞ"],
])("%j is an exact match for %j, and marks it", async (query, written) => {
  using home = new TempHome();
  const text = `… ß ${written} ß`;
  home.session("claude", { steps: [{ user: "look" }, { run: "cat", output: text }] });
  home.session("claude", { steps: [{ user: "look" }, { reply: text }] });
  const both = await hits(home, query);
  expect(both.map(({ match }) => match)).toEqual(["exact", "exact"]);
  for (const { snippet, highlights, place } of both)
    expect([snippet.slice(...highlights[0]), text.slice(place.start, place.end)]).toEqual([written, written]);
});

test("--exact gives every substring match, newest first, and --in holds a search to one part", async () => {
  using home = new TempHome();
  const session = (id: string, ...steps) => home.session("claude", { id, steps: [{ user: "start" }, ...steps] });
  session("asked", { user: "a token bucket?" });
  session("replied", { reply: "Token Buckets" });
  session("apart", { reply: "the bucket holds a token" });
  session("seen", { run: "cat", output: "token bucket" });
  const ids = async (...args: string[]) => (await home.json("search", "token bucket", ...args)).map(({ id }) => id);
  expect(await ids("--exact")).toEqual(["seen", "replied", "asked"]);
  expect(await ids("--in", "prompts")).toEqual(["asked"]);
  expect(await ids("--in", "replies")).toEqual(["replied", "apart"]);
  expect(await ids("--in", "tools")).toEqual(["seen"]);
  expect(await ids("--in", "replies", "--exact")).toEqual(["replied"]);
  expect(await home.cw("search", "x", "--in", "logs")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("prompts"),
  });
});

test("the command lists ten hits, numbers them for cw N, filters, and exits 1 with none", async () => {
  using home = new TempHome();
  const sessions = Array.from({ length: 12 }, (_, at) => home.session(at % 2 ? "codex" : "claude", `needle ${at}`));
  const { stdout, stderr } = await home.cw("search", "needle");
  expect(stdout.match(/↳/g)).toHaveLength(10);
  expect(stderr).toContain("--all");
  expect((await home.cw("2", "--dry-run")).stdout).toContain(sessions[10].id);
  expect(await home.json("search", "needle", "--all")).toHaveLength(12);
  expect(await home.json("search", "needle", "--tool", "codex", "--cwd")).toHaveLength(6);
  expect(await home.cw("search", "--json", "--", "--absent")).toMatchObject({ code: 1, stdout: "[]\n" });
  expect(await home.cw("search", " ")).toMatchObject({ code: 2 });
  expect(await home.cw("search", "x".repeat(2001))).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("limit is 2000"),
  });
});

test("a filter that leaves few of many hits finds them all, even in a run that worked in another folder", async () => {
  using home = new TempHome();
  const [project, cwd] = [home.dir, home.path("web")];
  // These are the oldest and say the least, so every other session is looked at first.
  const wanted = home.session("claude", { cwd: project, steps: [{ user: "look" }, { reply: "Needle here." }] });
  const parent = withRun(home, [{ reply: "Needle there." }], cwd);
  for (let at = 0; at < 400; at++) home.session("claude", { cwd, steps: [{ user: `needle needle ${at}` }] });
  for (const search of [found, ranked])
    expect((await search(home, "needle", { project })).sort()).toEqual([wanted.id, parent.id].sort());
});

test("a question finds the session that has its telling words, and a long passage is found whole", async () => {
  using home = new TempHome();
  const passage = Array.from({ length: 150 }, (_, at) => `${(at * 7919).toString(36)}word`).join(" ");
  const { id } = home.session("claude", { steps: [{ user: "sockets hang" }, { run: "cat", output: passage }] });
  expect(await ranked(home, "Why does the socket hang?")).toEqual([id]);
  expect(await ranked(home, passage)).toEqual([id]);
});

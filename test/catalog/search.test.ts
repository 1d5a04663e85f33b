import { expect, test } from "bun:test";
import { found, hits } from "../support/catalog";
import { TempHome } from "../support/home";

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
  expect(await found(home, query)).toEqual(expected ? [id] : []);
});

test("exact matches come first, dialogue above tool output, then newest first; word matches follow by relevance", async () => {
  using home = new TempHome();
  const session = (id: string, ...steps) => home.session("claude", { id, steps: [{ user: "start" }, ...steps] });
  session("said-old", { reply: "a Token Bucket" });
  session("together", { reply: "the bucket holds a token" });
  session("said-new", { user: "token bucket?" });
  session("apart", { reply: "a token" }, { reply: "a bucket" });
  session("output", { run: "cat", output: "token bucket" });
  session("half-said", { reply: "a token" }, { run: "ls", output: "bucket" });
  session("unsaid", { run: "ls", output: "bucket, token" });
  session("one-word", { reply: "token" });
  const ranked = await hits(home, "token bucket");
  expect(ranked.map(({ match, session }) => `${match} ${session.id}`)).toEqual([
    "exact said-new",
    "exact said-old",
    "exact output",
    "words together",
    "words apart",
    "words half-said",
    "words unsaid",
  ]);
  expect(ranked[1]).toMatchObject({ snippet: "a Token Bucket", highlights: [[2, 14]] });
  expect(await found(home, "token bucket", { limit: 4 })).toEqual(ranked.slice(0, 4).map(({ session }) => session.id));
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

test("a question finds the session that has its telling words, and a long passage is found whole", async () => {
  using home = new TempHome();
  const passage = Array.from({ length: 150 }, (_, at) => `${(at * 7919).toString(36)}word`).join(" ");
  const { id } = home.session("claude", { steps: [{ user: "sockets hang" }, { run: "cat", output: passage }] });
  expect(await found(home, "Why does the socket hang?")).toEqual([id]);
  expect(await found(home, passage)).toEqual([id]);
});

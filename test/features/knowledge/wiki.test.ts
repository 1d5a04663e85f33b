import { expect, test } from "bun:test";
import { KEEP_MARKER } from "../../../src/features/knowledge/wiki/page";
import { JudgeHome, NOTE } from "./judge/support";

function answer(prompt: string) {
  if (prompt.includes("Pick the numbered sessions")) return "NONE";
  if (prompt.includes("propose up to")) return "1: Redis | has a page\n2: eviction | came up twice\n3: no reason given";
  return [
    "# A title\n## Summary\nAbout eviction and `eviction` [S1].\n## Key points\n- Real [S1, S2] [S40]\n  - under it",
    "- Invented [S9]\n- Uncited\n- See [[Imagined page]] and `a[S7]` [S1]\n## Sources\n- S1: made up",
  ].join("\n");
}

async function wikiHome() {
  const home = new JudgeHome();
  const start = Date.parse("2026-11-02T09:00:00Z");
  const plain = home.longSession("Redis cluster setup", { start }, "codex");
  const noted = home.longSession("Redis eviction", { start: start + 3600e3 });
  home.judge(NOTE);
  await home.note(noted);
  home.judge(answer);
  expect(await home.cw("wiki", "Redis")).toMatchObject({ code: 0, stderr: "" });
  return Object.assign(home, { plain, noted, page: home.path("vault/_wiki/Redis.md") });
}

test("a page cites only real sources, which cw lists itself", async () => {
  using home = await wikiHome();
  const [, front, body] = home.read(home.page).split("---\n");
  expect(Bun.YAML.parse(front)).toMatchObject({
    kind: "cw-wiki",
    topic: "Redis",
    judge: "claude",
    sources: [`claude ${home.noted.id}`, `codex ${home.plain.id}`],
  });
  const cite = "[[2026-11-02 Redis eviction|S1]]";
  expect(body).toContain(
    `## Key points\n\n- Real ${cite} [S2]\n  - under it\n- See Imagined page and \`a[S7]\` ${cite}\n\n## 来源 / Sources`,
  );
  expect(body).toContain(`- **S2** · Redis cluster setup · codex · 2026-11-02 · \`cw resume codex ${home.plain.id}\``);
  expect(body).not.toContain("made up");
  // One source is read by its note, and the other by its conversation.
  expect(home.prompts().at(-1)).toMatch(/\[S1\].*lock\.ts.*\[S2\].*now the tests/s);
  expect(home.read("vault/_wiki/_index.md")).toContain("- [[Redis]] · 2 sources");
  expect((await home.cw()).stdout).toMatch(/Redis eviction ✎ ⌗\n.*Redis cluster setup ⌗\n/s);
});

test("a stale page is listed, and rebuilt in one call with the user's part kept", async () => {
  using home = await wikiHome();
  expect(await home.json("wiki", "--stale")).toEqual([]);
  home.write(
    home.page,
    `${home
      .read(home.page)
      .replace(/^built: .*/m, "built: 2026-11-02T09:30")
      .replace(/^title: .*/m, "title: Caching")}Mine, with $& in it.\n`,
  );
  expect((await home.cw("wiki")).stdout).toMatch(/^Redis +2 sources .* stale\n$/);
  const calls = home.prompts().length;
  expect((await home.cw("wiki", "--rebuild")).code).toBe(2);
  expect((await home.cw("wiki", "--rebuild", "-y")).code).toBe(0);
  expect(home.prompts()).toHaveLength(calls + 1);
  expect(home.read(home.page)).toEndWith(`${KEEP_MARKER}\n\n## My notes\nMine, with $& in it.\n`);
  expect(home.read(home.page)).toContain('title: "Caching"');
  expect(await home.json("wiki")).toMatchObject([{ topic: "Redis", stale: false }]);
});

test("--discover builds the topics that have no page, and pages link to each other", async () => {
  using home = await wikiHome();
  expect(await home.json("wiki", "--discover")).toEqual([{ topic: "eviction", why: "came up twice" }]);
  expect((await home.cw("wiki", "--discover", "-y")).code).toBe(0);
  await home.cw("wiki", "eviction");
  expect(home.read(home.page)).toContain("About [[eviction]] and `eviction`");
  expect(home.read(home.page).match(/## 相关.*\n\n.*/g)).toEqual([
    "## 相关 / Related pages\n\n- [[eviction]] · 1 shared session",
  ]);
  expect(home.read("vault/_wiki/eviction.md")).toContain("- [[Redis]] · 1 shared session");
});

test("a rebuild keeps what was typed above the marker, and none of the lines or links that cw wrote", async () => {
  using home = await wikiHome();
  await home.cw("wiki", "eviction");
  const rebuilt = async (change: (text: string) => string) => {
    home.write(home.page, change(home.read(home.page)));
    await home.cw("wiki", "Redis");
    return home.read(home.page).split(KEEP_MARKER)[1];
  };
  const kept = "\n\n## My notes\n\n  - under it, as I checked\n- One of mine\n";
  expect(await rebuilt((text) => text.replace("under it", "under it, as I checked\n- One of mine"))).toBe(kept);
  expect(await rebuilt((text) => text)).toBe(kept);
  expect(await rebuilt((text) => text.replace(/<!-- cw wrote.*/, "Unsigned"))).toMatch(/Earlier version.*> Unsigned/s);
});

test("a failing judge, or a topic that nothing is about, changes nothing", async () => {
  using home = await wikiHome();
  const before = home.read(home.page);
  expect((await home.cw("wiki", "zeppelins")).stderr).toContain('no session is about "zeppelins"');
  home.judge((prompt) => (prompt.includes("Pick the numbered") ? "NONE" : "## Summary\nError: overloaded [S8]"));
  expect((await home.cw("wiki", "redis")).code).toBe(1);
  expect(home.read(home.page)).toBe(before);
  expect(await home.json("wiki")).toHaveLength(1);
});

test("a topic cannot leave the folder, or take another file's name; --max limits the sources", async () => {
  using home = await wikiHome();
  home.write("vault/_wiki/index.md", "The user's own file.");
  home.judge((prompt) => (prompt.includes("Pick the numbered") ? "2: one\n1: two" : "## Summary\nText [S1]"));
  for (const topic of ["../Redis", "_index"]) await home.cw("wiki", topic, "--max", "1");
  expect(home.vaultFiles().filter((path) => !path.startsWith("_home"))).toEqual([
    "_wiki/Redis 2.md",
    "_wiki/Redis.md",
    "_wiki/index 2.md",
    "_wiki/index.md",
  ]);
  expect((await home.json("wiki")).map(({ sources }) => sources.length).sort()).toEqual([1, 1, 2]);
});

test("an old page, with bare ids and no topic, is understood", async () => {
  using home = new JudgeHome();
  const { id } = home.longSession("Redis eviction");
  home.write(
    "vault/_wiki/缓存.md",
    `---\ntitle: "缓存"\nkind: cw-wiki\nbuilt: 2020-01-01T00:00\nsources: ["${id}", "gone"]\n---\n# 缓存\n`,
  );
  expect(await home.json("wiki", "--stale")).toMatchObject([{ topic: "缓存" }]);
  expect(await home.json("sessions")).toMatchObject([{ pages: ["缓存"] }]);
  expect((await home.cw("wiki", "--discover")).stderr).toContain("cw note --all");
});

test("a session with only some of the topic's words, or with it only in a log, is a source only if the judge picks it", async () => {
  using home = new JudgeHome();
  const named = home.session("claude", "set up Redis eviction");
  const partial = home.session("claude", "install Redis");
  home.session("claude", { steps: [{ user: "read the log" }, { run: "cat log", output: "Redis eviction" }] });
  home.mkdir("vault");
  const sources = async () => {
    await home.cw("wiki", "Redis eviction", "--vault", "vault");
    return Bun.YAML.parse(home.read("vault/_wiki/Redis eviction.md").split("---\n")[1]).sources;
  };
  home.judge(answer);
  expect(await sources()).toEqual([`claude ${named.id}`]);
  home.judge((prompt, items) =>
    prompt.includes("Pick the numbered sessions")
      ? `${items.find(([, text]) => text.includes("install Redis"))[0]}: sets it up`
      : "## Summary\nIt evicts [S1].",
  );
  expect(await sources()).toEqual([`claude ${partial.id}`, `claude ${named.id}`]);
});

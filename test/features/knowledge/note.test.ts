import { expect, test } from "bun:test";
import { readdirSync, readFileSync, rmSync, utimesSync } from "node:fs";
import { dirname, join } from "node:path";
import { JudgeHome, NOTE } from "./judge/support";

const START = Date.parse("2026-11-02T09:29:00Z");

function pythonNote(id: string, cwd: string, noted = "2026-11-02T10:00") {
  const front = `title: "Fix login"\ntool: "claude"\nsession: "${id}"\ncwd: ${JSON.stringify(cwd)}\nproject: "app"\nupdated: 2026-11-02T09:30\nnoted: ${noted}`;
  return `---\n${front}\ntags: [ai-session, claude]\n---\n# Fix login\n\n## 做了什么\n- an old finding\n\n## 还剩什么\n* an old item\n`;
}

test("a note has the frontmatter and sections of the format, and its project an index", async () => {
  using home = new JudgeHome();
  home.judge(`Here is the note:\n\n${NOTE}`);
  const cwd = home.repository("code/app");
  const { id } = home.longSession("Fix login", { cwd: join(cwd, "src"), start: START });
  expect((await home.cw(id, "note")).code).toBe(0);
  const text = home.read("vault/app/2026-11-02 Fix login.md");
  expect(text).toContain(`\nsession: "${id}"\n`);
  expect(text).toContain(`---\n# Fix login\n\n## Done\n\n- Fixed the lock in lock.ts\n\n## Why\n`);
  expect(Bun.YAML.parse(text.split("---\n")[1])).toMatchObject({
    title: "Fix login",
    project: "app",
    updated: "2026-11-02T09:29",
    resume: `cw resume claude ${id}`,
    tags: ["ai-session", "claude"],
  });
  const index = home.read("vault/app/_index.md");
  expect(index).toContain("From [[2026-11-02 Fix login]]:\n- Add a test\n");
  expect(index).toContain(`| 2026-11-02 09:29 | claude | [[2026-11-02 Fix login]] | \`cw resume claude ${id}\` |`);

  rmSync(home.path("vault/app/2026-11-02 Fix login.md"));
  await home.cw("note", "--index");
  expect(home.read("vault/app/_index.md")).not.toContain(id);
});

test.each(["Not logged in · Please run /login", "## Done\n- only one section", "## Done\n## Why\n## Open"])(
  "the reply %j is no note",
  async (reply) => {
    using home = new JudgeHome();
    const session = home.longSession("Fix login");
    home.judge(NOTE);
    const path = await home.note(session);
    const before = home.read(path);
    home.judge(reply);
    expect((await home.cw("note", session.id)).code).toBe(1);
    expect(home.read(path)).toBe(before);
  },
);

test("titles and replies are only ever text", async () => {
  using home = new JudgeHome();
  home.judge(
    `\`\`\`markdown\n${NOTE}\n- <script>x</script> ![](http://example.com/a.png)\n~~~dataviewjs\nx\n~~~\n\`\`\``,
  );
  const title = '../a|b [[c]] <img src=x> "q": #tag %%';
  const text = home.read(await home.note(home.longSession(title, { start: START })));
  expect(home.vaultFiles()).toEqual(["_home/2026-11-02 a b c img src=x q tag.md"]);
  const [, front, body] = text.split("---\n");
  expect(Bun.YAML.parse(front).title).toBe(title);
  expect(body).not.toMatch(/(?<!\\)(?:<img|<script|!\[|\[\[)|dataview/);
});

test("a rewrite keeps what the user typed, wherever they typed it, and only once", async () => {
  using home = new JudgeHome();
  home.judge(NOTE);
  const session = home.longSession("Fix login");
  const path = await home.note(session);
  const edited = home
    .read(path)
    .replace('title: "Fix login"', "title: My name for it\nrating: 5\ndc:a: 1\ndc:b: 2")
    .replace(`session: "${session.id}"`, `session: ${session.id}`)
    .replace("tags: [ai-session, claude]", "tags:\n  - ai-session\n  - mine")
    .replace("] -->", "] --> ")
    .replace("- It raced", "- It raced, under load\n\nAsk about the pool.");
  home.write(path, `\ufeff${edited}\nMy own paragraph.\n`.replaceAll("\n", "\r\n"));
  home.judge("## Done\n- Something new\n## Why\n- Because\n## Open");
  for (const _ of [1, 2]) expect(await home.note(session)).toBe(path);
  const text = home.read(path);
  expect(text).toEndWith("-->\n\nMy own paragraph.\n\n- It raced, under load\n\nAsk about the pool.\n");
  expect(text).not.toContain("lock.ts");
  expect(Bun.YAML.parse(text.split("---\n")[1])).toMatchObject({
    title: "My name for it",
    rating: 5,
    "dc:a": 1,
    "dc:b": 2,
    tags: ["ai-session", "mine"],
  });
});

test("a vault of the Python crossweave is marked, read, and rewritten in place without loss", async () => {
  using home = new JudgeHome();
  const cwd = home.repository("app");
  const session = home.longSession("Fix login", { cwd, start: START });
  const path = home.write("vault/app/old name.md", pythonNote(session.id, cwd));
  expect((await home.cw()).stdout).toMatch(/Fix login ✎$/m);
  expect((await home.cw("context", cwd)).stdout).toContain("### 做了什么\n- an old finding");
  await home.cw("note", "--index");
  expect(home.read("vault/app/_index.md")).toContain("From [[old name]]:\n- an old item");

  home.judge(NOTE);
  expect(await home.note(session)).toBe(path);
  expect(home.read(path)).toContain("> - an old finding");
  expect((await home.cw("context", cwd)).stdout + home.read("vault/app/_index.md")).not.toContain("an old");
});

test.each([
  ["Fix login", "Renamed since"],
  ["My name for it", "My name for it"],
])("a note of the Python crossweave titled %j is rewritten as %j", async (before, after) => {
  using home = new JudgeHome();
  home.judge(NOTE);
  const session = home.longSession("Renamed since");
  home.write("vault/app/old.md", pythonNote(session.id, home.dir).replace('"Fix login"', before));
  expect(home.read(await home.note(session))).toContain(`title: "${after}"`);
});

test("the user's own files are neither replaced nor shown to a judge", async () => {
  using home = new JudgeHome();
  home.judge(NOTE);
  home.write("vault/app/_index.md", "My folder note on the ai-project.");
  home.write("vault/Therapy/Monday.md", "---\nsession: 12\n---\nPrivate thoughts");
  await home.note(home.longSession("Fix login", { cwd: home.repository("app") }));
  await home.cw("note", "--index");
  expect(home.read("vault/app/_index.md")).toBe("My folder note on the ai-project.");
  expect(home.exists("vault/Therapy/_index.md")).toBe(false);
  home.judge("NONE");
  await home.cw("wiki", "--discover");
  expect(home.prompts().at(-1)).toContain("lock.ts");
  expect(home.prompts().at(-1)).not.toContain("Private");
});

test("a secret typed into a note is not copied into the index", async () => {
  using home = new JudgeHome();
  const secret = `ghp_${"aB3".repeat(12)}`;
  home.write("vault/app/old.md", `${pythonNote("a1", home.dir)}- rotate ${secret}\n`);
  await home.cw("note", "--index");
  expect(home.read("vault/app/_index.md")).toContain("- rotate ");
  expect(home.read("vault/app/_index.md")).not.toContain(secret);
});

test("a note stays fresh in another time zone", async () => {
  using home = new JudgeHome();
  home.judge(NOTE);
  await home.note(home.longSession("Fix login", { start: Date.now() - 3600e3 }));
  const { stdout } = await home.run(["sessions", "--json"], { env: { TZ: "Asia/Tokyo" } });
  expect(JSON.parse(stdout)).toMatchObject([{ note: "fresh" }]);
});

test("the marks follow the session and the vault, cached or not", async () => {
  using home = new JudgeHome();
  home.judge(NOTE);
  const session = home.longSession("Fix login");
  const path = await home.note(session);
  utimesSync(dirname(path), 1000, 1000);
  expect(await home.json("sessions")).toMatchObject([{ note: "fresh", pages: [] }]);
  session.add({ user: "one more thing" });
  expect((await home.cw()).stdout).toContain("Fix login ✎+");
  rmSync(path);
  expect((await home.cw()).stdout).not.toContain("✎");
  const gone = await home.run([], { env: { CW_VAULT: home.path("nowhere") } });
  expect(gone).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("Fix login"),
    stderr: expect.stringContaining("nowhere is not a folder"),
  });
});

test("a cache of the notes that is damaged, or cannot be made, changes no mark", async () => {
  using home = new JudgeHome();
  home.judge(NOTE);
  utimesSync(dirname(await home.note(home.longSession("Fix login"))), 1000, 1000);
  const isMarked = async () =>
    expect(await home.cw()).toMatchObject({ stdout: expect.stringContaining("Fix login ✎"), stderr: "" });
  const vaults = home.path(".cache/crossweave/vaults");
  await isMarked();
  const cache = join(
    vaults,
    readdirSync(vaults).find((name) => name.endsWith(".db")),
  );
  for (const page of [0, 1, 2, 3]) {
    home.write(cache, readFileSync(cache).fill(7, page * 4096, (page + 1) * 4096));
    await isMarked();
    await isMarked();
    expect(readFileSync(cache)[page * 4096]).not.toBe(7);
  }
  rmSync(vaults, { recursive: true });
  home.write(vaults, "");
  await isMarked();
});

test("two repositories of one name share no notes, and a worktree shares its repository's", async () => {
  using home = new JudgeHome();
  home.judge(NOTE);
  const [work, oss] = [home.repository("work/api"), home.repository("oss/api")];
  home.write("work/api/.git/worktrees/fix/commondir", "../..");
  const worktree = dirname(home.write("trees/fix/.git", `gitdir: ${join(work, ".git/worktrees/fix")}`));
  for (const [prompt, cwd] of [
    ["At work", work],
    ["For fun", oss],
    ["At work", worktree],
    ["More fun", oss],
  ])
    await home.note(home.longSession(prompt, { cwd, start: START }));
  expect(home.vaultFiles()).toEqual([
    "api (oss)/2026-11-02 For fun.md",
    "api (oss)/2026-11-02 More fun.md",
    expect.stringMatching(/^api\/2026-11-02 At work \w{8}\.md$/),
    "api/2026-11-02 At work.md",
  ]);
  expect((await home.json("context", worktree)).map(({ title }) => title)).toEqual(["At work", "At work"]);
});

test("--all leaves out short, live and noted sessions, asks first, and pays once beside a second run", async () => {
  using home = new JudgeHome();
  home.judge(NOTE);
  home.session("claude", "too short");
  home.longSession("still going", { start: Date.now() - 10_000 });
  home.longSession("long ago", { start: Date.now() - 9 * 86400e3 });
  const [moved] = ["first task", "second task"].map((prompt) => home.longSession(prompt));
  expect(await home.cw("note", "--all")).toMatchObject({ code: 2, stderr: expect.stringContaining("3 sessions") });
  const runs = await Promise.all([1, 2].map(() => home.cw("note", "--since", "2d", "-y")));
  expect(runs.map(({ code }) => code)).toEqual([0, 0]);
  expect([home.prompts().length, home.vaultFiles().length]).toEqual([2, 2]);
  moved.add({ user: "one more thing" });
  await home.cw("note", "--all", "-y");
  expect([home.prompts().length, home.vaultFiles().length]).toEqual([4, 3]);
});

test("a vault has to be named, and to exist", async () => {
  using home = new JudgeHome();
  const { id } = home.longSession("Fix login");
  expect(await home.run(["note", id], { env: { CW_VAULT: undefined } })).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("CW_VAULT"),
  });
  expect((await home.cw("note", id, "--vault", "typo")).code).toBe(1);
  expect(home.exists("typo")).toBe(false);
});

test("a note that was saved in another encoding is not rewritten", async () => {
  using home = new JudgeHome();
  home.judge(NOTE);
  const { id } = home.longSession("Fix login", { cwd: home.repository("code/app"), start: START });
  await home.cw(id, "note");
  const path = "vault/app/2026-11-02 Fix login.md";
  const saved = Buffer.from(`${home.read(path)}\ncafé\n`, "latin1");
  home.write(path, saved);
  expect(await home.cw(id, "note")).toMatchObject({ code: 1, stderr: expect.stringContaining("not UTF-8") });
  expect(await Bun.file(home.path(path)).bytes()).toEqual(new Uint8Array(saved));
});

import { expect, test } from "bun:test";
import { readFileSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { changesOf } from "../../../../src/session/diffs";
import { onWindows } from "../../../support/catalog";
import { TempHome } from "../../../support/home";
import { call, git, HOUR, repository, result, START } from "./support";

const editing = (cwd: string, file: string, to = "two") => ({
  cwd,
  steps: [{ user: "change it" }, { edit: file, from: "one", to }],
});
const traced = async (home: TempHome, ...args: string[]) => (await home.json("trace", ...args)).map((row) => row.id);

test("lists the sessions that edited a file in any worktree, and no namesake", async () => {
  using home = new TempHome();
  const [root, other, tree] = [repository(home), repository(home, "other"), home.path("tree")];
  git(home, root, ["worktree", "add", "-q", tree]);
  const first = home.session("claude", editing(root, join(root, "src/lock.ts"), "two\nthree"));
  const second = home.session("codex", editing(tree, "src/lock.ts"));
  const removed = home.session("pi", editing(join(root, ".claude/worktrees/gone"), "src/lock.ts"));
  home.session("claude", editing(other, "src/lock.ts"));
  home.session("kimi", editing(root, "old/src/lock.ts"));
  home.session("kimi", editing(root, "src-old/lock.ts"));
  const longer = home.session("codebuddy", editing(root, "src/lock.tsx"));

  const rows = await home.json("trace", "shop/src/lock.ts");
  expect(rows.map((row) => row.id)).toEqual([removed.id, second.id, first.id]);
  expect(rows[2]).toMatchObject({ row: 3, edits: 1, added: 2, removed: 1, files: [join(root, "src/lock.ts")] });
  expect((await home.cw("show", "3")).stdout).toContain(first.id);
  expect(await traced(home, "tree/src/lock.ts", "--tool", "claude")).toEqual([first.id]);
  expect(await traced(home, "shop/src/")).toEqual([longer.id, removed.id, second.id, first.id]);
  git(home, root, ["worktree", "remove", tree]);
  expect(await traced(home, "shop/src/lock.ts", "--limit", "2")).toEqual([removed.id, second.id]);
  expect(await home.cw("trace", "shop/none.ts")).toMatchObject({ code: 1, stdout: "" });
  expect((await home.cw("trace")).code).toBe(2);
});

test("search --file keeps the hits of sessions that edited it", async () => {
  using home = new TempHome();
  const wanted = home.session("codex", editing(home.dir, "a.ts"));
  home.session("claude", editing(home.dir, "b.ts"));
  home.session("claude", "change it in a.ts");
  expect(await home.json("search", "change it", "--file", "a.ts")).toMatchObject([{ id: wanted.id, match: "exact" }]);
  expect(await home.json("search", "absent", "--file", "a.ts")).toEqual([]);
  expect(await home.json("search", "--file", "a.ts")).toMatchObject([{ id: wanted.id, edits: 1 }]);
  expect((await home.cw("search", "change", "--file", "a.ts", "--machines")).code).toBe(2);
});

test("a worktree of cw's counts even if it was removed before its sessions were indexed", async () => {
  using home = new TempHome();
  const root = repository(home);
  const run = (...args: string[]) => home.run(["work", ...args], { cwd: root, env: { PATH: process.env.PATH } });
  const { path } = JSON.parse((await run("new", "task", "--json")).stdout);
  const session = home.session("claude", editing(path, "src/lock.ts"));
  home.session("claude", editing(path, "other/src/lock.ts"));
  git(home, root, ["worktree", "remove", "--force", path]);
  expect(await traced(home, "shop/src/lock.ts")).toEqual([session.id]);
  expect(await traced(home, "shop/src")).toEqual([session.id]);
});

test("a failed or rewound edit is none, even when it was indexed before that was known", async () => {
  using home = new TempHome();
  const failing = home.session("claude", "try");
  failing.addRecords([call("a", { file_path: home.path("a.ts"), old_string: "x", new_string: "y" }, failing.clock)]);
  const rewound = home.session("claude", { steps: [{ user: "hello there" }, { reply: "Yes?" }] });
  rewound.add(...editing(home.dir, "a.ts").steps);
  expect(await traced(home, "a.ts")).toEqual([rewound.id, failing.id]);
  failing.addRecords([result("a", true)]);
  rewound.add({ rewind: 1 }, { user: "no, the other" }, { edit: "b.ts", from: "x", to: "y" });
  expect(await traced(home, "a.ts")).toEqual([]);
  expect(await traced(home, "b.ts")).toEqual([rewound.id]);
});

test("a subagent's edit is its parent's, and a fork does not inherit one", async () => {
  using home = new TempHome();
  const parent = home.session("claude", { ...editing(home.dir, "a.ts"), start: START });
  const later = call("b", { file_path: home.path("b.ts"), content: "new" }, START + HOUR);
  const transcript = `${readFileSync(parent.path, "utf8")}${JSON.stringify(later)}\n`;
  home.write(parent.path.replace(parent.id, "00000000-0000-4000-8000-000000000000"), transcript);
  const delegated = call("c", { file_path: home.path("c.ts"), content: "new" }, START);
  home.write(parent.path.replace(".jsonl", "/subagents/agent-a1.jsonl"), `${JSON.stringify(delegated)}\n`);
  expect(await traced(home, "a.ts")).toEqual([parent.id]);
  expect(await traced(home, "c.ts")).toEqual([parent.id]);
  expect(await traced(home, "c.ts", "--hidden")).toEqual(["agent-a1"]);
});

test("edits follow a session that is kept, deleted, restored and forgotten", async () => {
  using home = new TempHome();
  const session = home.session("claude", editing(home.dir, "private-name.ts"));
  await home.cw("index");
  session.add({ edit: "b.ts", from: "x", to: "y" }, { edit: "private-name.ts", from: "two", to: "three" });
  await home.cw("index");
  expect(await home.json("trace", "private-name.ts")).toMatchObject([{ edits: 2, added: 2, removed: 2 }]);
  expect(await home.json("trace", "b.ts")).toMatchObject([{ edits: 1 }]);
  expect((await home.json("trace", "."))[0].files).toEqual([home.path("private-name.ts"), home.path("b.ts")]);
  rmSync(session.path);
  expect(await home.json("trace", "private-name.ts")).toMatchObject([{ kept: true, edits: 2 }]);
  await home.cw("delete", session.id, "-y");
  expect(await traced(home, "private-name.ts")).toEqual([]);
  await home.cw("restore", session.id, "-y");
  expect(await home.json("trace", "private-name.ts")).toMatchObject([{ edits: 2 }]);
  await home.cw("forget", session.id, "-y");
  expect(readFileSync(home.path(".local/share/cw/archive.db"), "latin1")).not.toContain("private-name");
});

test.skipIf(onWindows)("a link and its target are one file", async () => {
  using home = new TempHome();
  symlinkSync(home.write("说明 1.md", "one"), home.path("CLAUDE.md"));
  const session = home.session("claude", editing(home.dir, "CLAUDE.md"));
  expect(await traced(home, "说明 1.md")).toEqual([session.id]);
  expect(await traced(home, "CLAUDE.md")).toEqual([session.id]);
});

test("a patch of several files gives each its own lines", () => {
  const text = `*** Begin Patch
*** Add File: a.ts
+first
*** Update File: b.ts
*** Move to: c.ts
@@
 same
-old
+new
*** End Patch`;
  expect([...changesOf({ text, files: ["/p/a.ts", "/p/b.ts", "/p/c.ts"] }).values()]).toEqual([
    { added: ["first"], removed: [], whole: true },
    { added: [], removed: [], whole: false },
    { added: ["new"], removed: ["old"], whole: false },
  ]);
  const events = changesOf({ text: "/p/a\n@@ -1 +1 @@\n-x\n+y\n\n/p/b\n+z", files: ["/p/a", "/p/b"] });
  expect([...events.values()].map((change) => change.added)).toEqual([["y"], ["z"]]);
});

import { describe, expect, test } from "bun:test";
import { readdirSync, utimesSync } from "node:fs";
import { found, listed, messages, onWindows } from "../support/catalog";
import { TempHome } from "../support/home";
import { ZcodeStore } from "../support/zcode";
import { parents } from "./fixtures/stores";

test("reads the newest rows beside a live writer, and a closed store without leaving side files", async () => {
  using home = new TempHome();
  using store = new ZcodeStore(home);
  store.session("sess_1");
  store.message("sess_1", { role: "user", synthetic: true }, { type: "text", text: "todo reminder" });
  expect(await found(home, "make: ok")).toEqual([]);
  const tool = {
    type: "tool",
    tool: "Bash",
    state: { status: "completed", input: { command: "make" }, output: "make: ok" },
  };
  store.message("sess_1", { role: "assistant" }, tool, { type: "text", text: "It builds." });
  expect(await found(home, "make: ok")).toEqual(["sess_1"]);
  store.db.close();
  expect(await listed(home)).toMatchObject([{ title: "Build hang", turns: 1, lastWords: "It builds." }]);
  expect(await found(home, "todo reminder")).toEqual([]);
  if (process.platform === "linux") expect(readdirSync(home.path(".zcode/cli/db"))).toEqual(["db.sqlite"]);
});

test("hides subagents and archived sessions but not forks, and leaves out deleted ones", async () => {
  using home = new TempHome();
  using store = new ZcodeStore(home);
  store.session("child", { parent_id: "x", task_type: "subagent_child" });
  store.session("fork", { parent_id: "x", task_type: "fork", title_source: "default" });
  store.session("archived", { time_archived: 1 });
  store.session("deleted", { time_deleted: 1 });
  expect(await listed(home, { hidden: true })).toMatchObject([
    { id: "archived", hidden: "archived" },
    { id: "fork", hidden: null, title: "why does the build hang?" },
    { id: "child", hidden: "subagent" },
  ]);
  expect(await parents(home, "zcode")).toEqual({ child: "x" });
});

test("follows a rewind", async () => {
  using home = new TempHome();
  using store = new ZcodeStore(home);
  store.session("sess_1");
  const say = (text: string) => store.message("sess_1", { role: "assistant" }, { type: "text", text });
  const [kept, cut] = [say("kept"), say("rewound"), say("after")];
  store.db.run("UPDATE session SET revert = ?", [
    JSON.stringify({ keptMessageIDs: [kept], branchCutAfterMessageID: cut }),
  ]);
  expect((await messages(home, "sess_1")).map(({ text }) => text)).toEqual(["kept", "after"]);
});

test.each([false, true])("renames in the database (old schema: %p), and refuses to delete from it", async (old) => {
  using home = new TempHome();
  using store = new ZcodeStore(home, { old });
  store.session("sess_1");
  const before = store.db.query("SELECT time_updated FROM session").get();
  await home.cw("rename", "sess_1", "It's mine");
  expect(store.db.query("SELECT * FROM session").get()).toMatchObject({
    ...before,
    title: "It's mine",
    ...(!old && { title_source: "custom" }),
  });
  expect(await home.cw("delete", "sess_1", "-y")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("own database"),
  });
});

describe.skipIf(onWindows)("opening", () => {
  test("the CLI resumes, and takes words headlessly only with -y", async () => {
    using home = new TempHome();
    using store = new ZcodeStore(home);
    store.session("sess_1");
    home.fakeProgram("zcode");
    await home.cw("resume", "zcode", "sess_1", "go", "on");
    await home.cw("resume", "zcode", "sess_1", "-y", "go", "on");
    expect(home.calls("zcode").map(({ args }) => args)).toEqual([
      ["--resume", "sess_1"],
      ["--resume", "sess_1", "-p", "go on"],
    ]);
  });

  test("a CLI with no TUI gets a hint, remembered until it is upgraded", async () => {
    using home = new TempHome();
    using store = new ZcodeStore(home);
    store.session("sess_1");
    const cli = home.fakeProgram(
      "zcode",
      `console.error("Error: Cannot find package '@zcode/tui'\\n  at trace"); process.exit(1)`,
    );
    for (const starts of [1, 1]) {
      const { stderr, code } = await home.cw("sess_1");
      expect([code, home.calls("zcode").length]).toEqual([1, starts]);
      expect(stderr).toMatch(/^cw: .*task list.*cw resume zcode sess_1.*\n$/);
    }
    utimesSync(cli, 1, 1);
    await home.cw("sess_1");
    expect(home.calls("zcode")).toHaveLength(2);
  });

  test("the desktop app alone gets the workspace link, and no handoff", async () => {
    using home = new TempHome();
    using store = new ZcodeStore(home);
    store.session("sess_1", { directory: "/my app/x" });
    home.write(".test-bin/zcode", "\x7fELF", 0o755);
    expect((await home.cw("sess_1", "--dry-run")).stdout).toBe("zcode 'zcode://workspace/open?path=%2Fmy%20app%2Fx'\n");
    const { id } = home.session("claude", "fix it");
    expect(await home.cw(id, "zcode")).toMatchObject({ code: 1, stderr: expect.stringContaining("desktop app") });
    expect(home.exists(".cache/crossweave/handoffs")).toBe(false);
  });
});

// An edit in place can slip past stamps and samples. The background process and `cw index` read such sessions whole.
import { Database } from "bun:sqlite";
import { expect, test } from "bun:test";
import { editorPath, START, writeTables } from "../agents/documented-support";
import { GuiStores } from "../features/cb/support";
import { found } from "../support/catalog";
import { TempHome } from "../support/home";

test.each(["claude", "codex"])(
  "an edit that keeps the length of a large %s transcript, with an append",
  async (tool) => {
    using home = new TempHome();
    const filler = (kilobytes: number) => ({ run: "cat", output: "log line\n".repeat(kilobytes * 100) });
    const session = home.session(tool, { steps: [{ user: "start" }, filler(20), { user: "old words" }, filler(4000)] });
    await found(home, "start");
    home.write(session.path, home.read(session.path).replaceAll("old words", "new words"));
    session.add({ user: "go on" });
    expect(await found(home, "new words")).toEqual([]);
    await home.cw("hooks", "run", "upkeep");
    expect([await found(home, "old words"), await found(home, "new words")]).toEqual([[], [session.id]]);
    expect(await home.json("index")).toMatchObject({ refreshed: 0 });
  },
);

test("a message that changes in Cursor's editor", async () => {
  using home = new TempHome();
  const rows = {
    "composerData:c1": { lastUpdatedAt: START, fullConversationHeadersOnly: [{ bubbleId: "b1" }] },
    "bubbleId:c1:b1": { type: 1, text: "add retry" },
  };
  const path = editorPath(home, "Cursor", "globalStorage/state.vscdb");
  writeTables(home, path, { cursorDiskKV: Object.entries(rows).map(([key, value]) => ({ key, value })) });
  expect(await found(home, "retry")).toEqual(["c1"]);
  {
    using db = new Database(home.path(path));
    db.run("UPDATE cursorDiskKV SET value = replace(value, 'retry', 'cache')");
  }
  await home.cw("hooks", "run", "upkeep");
  expect([await found(home, "retry"), await found(home, "cache")]).toEqual([[], ["c1"]]);
});

test("a message that changes in CodeBuddy's GUI", async () => {
  using home = new TempHome();
  const gui = new GuiStores(home);
  gui.transcript("c1", "VSCode", [["user", "add retry"]]);
  await home.cw("index");
  const message = `${gui.data}/user/VSCode/account/history/5d41/c1/messages/m0.json`;
  home.write(message, home.read(message).replace("retry", "cache"));
  expect(await home.json("index")).toMatchObject({ refreshed: 1 });
  expect(await found(home, "cache", { tools: ["codebuddy-vscode"] })).toEqual(["c1"]);
  expect(await home.json("index")).toMatchObject({ refreshed: 0 });
});

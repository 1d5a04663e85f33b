import { Database } from "bun:sqlite";
import { describe, expect, test } from "bun:test";
import { storedTime, uriPath } from "../../src/agents/kit/documents";
import { TempHome } from "../support/home";
import { jsonl } from "../support/jsonl";
import { chat, OUTPUT, PROMPT, REPLY, stores, TITLE, workspace } from "./documented-stores";
import { conversation, expectDamageReported, iso, resumed, SECONDS, START, writeTables } from "./documented-support";

for (const { tool, form = "", write, resume, ownFiles = false, title = TITLE, updated = iso() } of stores) {
  describe(`${tool} ${form}`.trim(), () => {
    test("is read, listed, searched and resumed, and is deleted only where it is files", async () => {
      using home = new TempHome();
      const cwd = home.mkdir("my app");
      const path = write(home, cwd);
      expect(await conversation(home, tool, "T-1")).toEqual([
        `user: ${PROMPT}`,
        `assistant: ${REPLY}`,
        "shell: make",
        `result: ${OUTPUT}`,
      ]);
      expect(await home.json("sessions")).toMatchObject([{ tool, id: "T-1", title, cwd, turns: 1, updated }]);
      expect(await home.json("search", "zebra")).toMatchObject([{ tool, id: "T-1" }]);
      expect((await home.cw("doctor")).code).toBe(0);
      if (resume) expect(await resumed(home, resume[0], "T-1")).toEqual([{ args: [...resume.slice(1), "T-1"], cwd }]);
      const { code } = await home.cw("delete", "-y", "--force", "T-1");
      expect([code, home.exists(path)]).toEqual(ownFiles ? [0, false] : [1, true]);
      if (!ownFiles) return;
      expect(await home.json("sessions")).toEqual([]);
      await home.cw("restore", "-y", "T-1");
      expect(await home.json("sessions")).toMatchObject([{ tool, id: "T-1", title, cwd, turns: 1, kept: false }]);
    });

    test("when damaged, costs one warning line and a doctor failure", async () => {
      using home = new TempHome();
      await expectDamageReported(home, (garbage) => home.write(write(home, home.mkdir("app")), garbage));
    });
  });
}

test("a message that grows within one second is read again", async () => {
  using home = new TempHome();
  using db = new Database(stores.find(({ tool }) => tool === "crush").write(home, home.mkdir("app")));
  await home.cw("index");
  db.run("UPDATE messages SET parts = replace(parts, 'zebra', 'aardvark')");
  expect(await home.json("search", "aardvark")).toHaveLength(1);
});

test("an encrypted Antigravity conversation is listed by its title", async () => {
  using home = new TempHome();
  writeTables(home, ".gemini/antigravity/conversation_summaries.db", {
    conversation_summaries: [
      { conversation_id: "T-2", title: TITLE, last_modified_time: iso(), workspace_uris: ["file:///work/app"] },
    ],
  });
  expect(await home.json("sessions")).toMatchObject([{ title: TITLE, cwd: "/work/app", updated: iso() }]);
  expect((await home.cw("1")).stderr).toContain("only the Antigravity app");
});

test("a change log cannot reach a prototype", async () => {
  using home = new TempHome();
  const changes = [
    ["__proto__", "reached"],
    ["constructor", "prototype", "reached"],
  ].map((k) => ({ kind: 1, k, v: true }));
  home.write(`${workspace(home, home.dir)}/T-1.jsonl`, jsonl({ kind: 0, v: chat }, ...changes));
  expect(await conversation(home, "copilot-chat")).toHaveLength(4);
  expect({}.reached).toBeUndefined();
});

test("stored times and URIs", () => {
  for (const time of [SECONDS, START, String(START), iso(), "2026-09-21 14:13:20"])
    expect(storedTime(time)).toBe(START);
  expect(storedTime(null)).toBe(0);
  expect(
    ["vscode-remote://wsl%2Bubuntu/home/a%20b", "file://server/share/x", "file:///100%", "C:\\app"].map(uriPath),
  ).toEqual(["/home/a b", "\\\\server\\share\\x", "/100%", "C:\\app"]);
});

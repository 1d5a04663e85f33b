import { expect, test } from "bun:test";
import { basename, dirname } from "node:path";
import { TempHome } from "../support/home";
import { jsonl } from "../support/jsonl";
import { argsOf, at, handOff, ID, OTHER_ID, parents, records, said } from "./fixtures/stores";

const message = (id: string, parentId: string | null, role: string, text: string) => ({
  type: "message",
  id,
  parentId,
  timestamp: at(1),
  message: { role, content: [{ type: "text", text }] },
});

const TALK = [
  message("a", null, "user", "tune the antenna"),
  message("b", "a", "assistant", "Tuned."),
  message("c", "b", "user", "a wrong turn"),
  message("d", "b", "user", "now the filter"),
  message("e", "d", "assistant", "Filtered."),
];

function write(home: TempHome, folder: string, id = ID, header = {}, entries: object[] = TALK) {
  const opening = { type: "session", version: 3, id, timestamp: at(0), cwd: home.mkdir("radio"), ...header };
  return home.write(`${folder}/2025-05-01T09-00-00-000Z_${id}.jsonl`, jsonl(opening, ...entries));
}

test.each([
  ["pi", ".pi/agent/sessions/--radio--"],
  ["step", ".stepcode/agent/sessions/--radio--"],
])("%s: reads the live branch, resumes by path, renames, migrates, deletes and restores", async (tool, folder) => {
  using home = new TempHome();
  const path = write(home, folder);
  home.fakeProgram(tool);
  expect(await said(home, ID)).toEqual([
    "user: tune the antenna",
    "assistant: Tuned.",
    "user: now the filter",
    "assistant: Filtered.",
  ]);
  expect(await argsOf(home, tool, ID, "@next")).toEqual([["--session", path, " @next"]]);

  await home.cw("rename", ID, "Radio work");
  expect(records(home, path).at(-1)).toMatchObject({ type: "session_info", parentId: "e", name: "Radio work" });
  expect(await home.json("full")).toMatchObject([{ tool, title: "Radio work", turns: 2, updated: at(1) }]);

  const copy = await home.json("migrate", ID, home.mkdir("new.radio 2"));
  expect(copy).toMatchObject({ cwd: home.path("new.radio 2"), turns: 2 });
  expect(basename(dirname(copy.path))).toEndWith("-new.radio 2--");

  const bytes = home.read(path);
  await home.cw("delete", ID, "-y");
  expect(home.exists(path)).toBe(false);
  await home.cw("restore", ID);
  expect(home.read(path)).toBe(bytes);
});

test("a fork is marked, and Step Code's child runs belong to their parent", async () => {
  using home = new TempHome();
  const parentSession = write(home, ".stepcode/agent/sessions/--radio--");
  write(home, ".stepcode/agent/sessions/--radio--", OTHER_ID, { parentSession });
  write(home, ".stepcode/agent/sessions/--radio--", "workflow-1", { parentSession });
  const byId = Object.fromEntries((await home.json("full", "--all")).map((row) => [row.id, row]));
  expect(byId[OTHER_ID].title).toBe("(fork) tune the antenna");
  expect(byId["workflow-1"]).toMatchObject({ hidden: "subagent", parent: ID });
  expect(await parents(home, "step")).toEqual({ "workflow-1": ID });
});

test("a handoff goes straight into a session folder that the settings name", async () => {
  using home = new TempHome();
  home.write(".pi/agent/settings.json", JSON.stringify({ sessionDir: "~/talks" }));
  const session = await handOff(home, "pi", home.mkdir("kite"));
  expect(session).toMatchObject({ title: "(handoff) plan the kite", turns: 1 });
  expect(dirname(session.path)).toBe(home.path("talks"));
  for (const { message } of records(home, session.path).filter(({ message }) => message?.role === "assistant"))
    expect(message.usage.cost.total).toBe(0);
});

test("the flags become pi's own", async () => {
  using home = new TempHome();
  home.fakeProgram("pi");
  expect(await argsOf(home, "pi", "pi", "-y", "-c", "-m", "big", "-p", "go")).toEqual([
    ["-p", "-c", "--model", "big", "go"],
  ]);
  expect(await home.cw("pi", "--add-dir", "x")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("--add-dir"),
  });
});

// What cw forget does about the agents' own histories. The contract suite holds these files against the real agents.
import { expect, test } from "bun:test";
import {
  appendFileSync,
  chmodSync,
  closeSync,
  lstatSync,
  openSync,
  renameSync,
  statSync,
  symlinkSync,
  writeSync,
} from "node:fs";
import { codexHistory } from "../../../src/agents/adapters/codex/history";
import { copilotTraces } from "../../../src/agents/adapters/copilot/history";
import { geminiTraces } from "../../../src/agents/formats/gemini-history";
import { removeEntries } from "../../../src/features/tidy/histories";
import { onWindows } from "../../support/catalog";
import { TempHome } from "../../support/home";
import { jsonl } from "../../support/jsonl";
import { TerminalRun } from "../../support/terminal";

const HISTORY = ".claude/history.jsonl";

function claudeHome() {
  const home = new TempHome();
  const { id } = home.session("claude", "xyzzy");
  const paste = (contentHash: string) => ({ 1: { contentHash } });
  for (const name of ["own", "shared"]) home.write(`.claude/paste-cache/${name}.txt`, name);
  const others = [
    Buffer.from(
      `\ufeff{ "display" : "xyzzy", "sessionId": "other", "pastedContents": ${JSON.stringify(paste("shared"))} }\r\n`,
    ),
    Buffer.from([0xff, 0xfe, 0x7b, 0x0a]),
    Buffer.from('{"display":"no line break","sessionId":"other"}'),
  ];
  const own = ["own", "shared"].map((hash) =>
    Buffer.from(jsonl({ display: "xyzzy", sessionId: id, pastedContents: paste(hash) })),
  );
  const whole = Buffer.concat([others[0], own[0], others[1], own[1], others[2]]);
  home.write(HISTORY, whole, 0o640);
  const bytes = async () => Buffer.from(await Bun.file(home.path(HISTORY)).bytes());
  return Object.assign(home, { id, whole, rest: Buffer.concat(others), bytes });
}

test("-y leaves a history as it is and names it, and --history takes out only the session's records", async () => {
  using home = claudeHome();
  home.write(`.claude/file-history/${home.id}/a@v1`, "");
  await home.cw("delete", home.id, "-y");
  const { stderr } = await home.cw("forget", home.id, "-y");
  expect(stderr).toContain(`2 records in ~/${HISTORY}, ~/.claude/paste-cache/own.txt (cw forget ${home.id} --history`);
  expect(stderr).toContain(`~/.claude/file-history/${home.id}`);
  expect(await home.bytes()).toEqual(home.whole);
  expect((await home.cw("forget", home.id, "--history", "-y")).stdout).toContain(`Removed 2 records from ~/${HISTORY}`);
  expect(await home.bytes()).toEqual(home.rest);
  expect(["own", "shared"].map((name) => home.exists(`.claude/paste-cache/${name}.txt`))).toEqual([false, true]);
});

test.skipIf(onWindows).each([
  ["y", "rest"],
  ["n", "whole"],
])("on a terminal it asks, and for %s a linked history keeps its link and its mode", async (answer, expected) => {
  using home = claudeHome();
  renameSync(home.path(HISTORY), home.path("elsewhere.jsonl"));
  chmodSync(home.path("elsewhere.jsonl"), 0o664);
  symlinkSync(home.path("elsewhere.jsonl"), home.path(HISTORY));
  using run = new TerminalRun(home, ["forget", home.id]);
  await run.waitFor("for good?");
  run.type("y\r");
  await run.waitFor(/history\.jsonl {2}\(2\)\nAlso remove/);
  run.type(`${answer}\r`);
  expect(await run.child.exited).toBe(0);
  expect(await home.bytes()).toEqual(home[expected]);
  expect([lstatSync(home.path(HISTORY)).isSymbolicLink(), statSync(home.path(HISTORY)).mode & 0o777]).toEqual([
    true,
    0o664,
  ]);
});

test.each(["live", "deleted"])("a history without ids is matched by the text of a %s session", async (state) => {
  using home = new TempHome();
  const prompts = ["first", "xyzzy\nin two lines", "last"];
  const { id } = home.session("kimi", { steps: prompts.flatMap((user) => [{ user }, { reply: "Done." }]) });
  const lines = (...texts: string[]) => jsonl(...texts.map((content) => ({ content })));
  const own = home.write(`.kimi-code/user-history/${Bun.MD5.hash(home.dir, "hex")}.jsonl`, lines("other", ...prompts));
  const elsewhere = home.write(".kimi-code/user-history/0.jsonl", lines("first"));
  for (const suffix of ["", "-wal"]) home.write(`.kimi-code/database/index.sqlite${suffix}`, "");
  if (state === "deleted") await home.cw("delete", id, "-y");
  const { stderr } = await home.cw("forget", id, "--history", "-y");
  expect([home.read(own), home.read(elsewhere)]).toEqual([lines("other"), lines("first")]);
  expect(stderr).toMatch(/perhaps .*user-history.*\n.*index\.sqlite and .*index\.sqlite-wal\n/);
});

test("a document loses its items and nothing else, and one that is not JSON is left whole", async () => {
  using home = new TempHome();
  const isOwn = ({ id, text }) => (id === "a" || text === "xyzzy" ? "own" : "other");
  const logs = (...ids: string[]) =>
    JSON.stringify(
      ids.map((sessionId) => ({ sessionId, message: "hi" })),
      null,
      2,
    );
  const path = home.write(".gemini/tmp/app/logs.json", logs("a", "b", "a", "c", "a"));
  const [gemini] = geminiTraces(home.path(".gemini")).histories;
  expect(await removeEntries(gemini, isOwn)).toMatchObject({ own: 3 });
  expect(home.read(path)).toBe(logs("b", "c"));
  const [copilot] = copilotTraces(home.dir).histories;
  home.write(copilot.path, '\ufeff{ "n": 1.0, "commandHistory": ["\\u0061", "xyzzy"] }\r\n');
  await removeEntries(copilot, isOwn);
  expect(home.read(copilot.path)).toBe('\ufeff{ "n": 1.0, "commandHistory": ["\\u0061"] }\r\n');
  for (const broken of ["<html>", '[{"sessionId":"b"}, {"sessionId":"a"}, {"sess']) {
    home.write(path, broken);
    await expect(removeEntries(gemini, isOwn)).rejects.toThrow("not the JSON");
    expect(home.read(path)).toBe(broken);
  }
});

test.skipIf(onWindows)(
  "lines that the agent appends meanwhile are kept, even through a file that it had open",
  async () => {
    using home = new TempHome();
    const line = (session_id: string) => jsonl({ session_id, ts: 1, text: "hi" });
    const history = codexHistory(home.dir);
    home.write(history.path, line("own") + line("before"));
    const open = openSync(history.path, "a");
    const removing = removeEntries(history, ({ id }) => {
      if (id === "before") appendFileSync(history.path, line("during"));
      return id === "own" ? "own" : "other";
    });
    writeSync(open, line("late"));
    closeSync(open);
    await removing;
    expect(home.read(history.path)).toBe(["before", "during", "late"].map(line).join(""));
  },
);

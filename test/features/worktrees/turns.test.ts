import { expect } from "bun:test";
import { rmSync } from "node:fs";
import { TerminalRun } from "../../support/terminal";
import { until } from "../../support/until";
import { Repo, test } from "./support";

async function withTurns() {
  const repo = new Repo();
  const path = await repo.add("a");
  const turn = async (prompt: string, files: Record<string, string>, session_id = "s") => {
    await repo.turn(path, "prompt", { prompt, session_id });
    repo.write(path, files);
    await repo.turn(path, "stop");
  };
  await turn("add tax", { "tax.ts": "tax", "b.txt": "with tax\n" });
  await turn(`now round it\nwith ghp_${"a1B2".repeat(9)}`, { "tax.ts": "rounded", "round.ts": "round" });
  return Object.assign(repo, { path, takeTurn: turn });
}

test("the list has a row for each turn, with its prompt and its files", async () => {
  using repo = await withTurns();
  await repo.turn(repo.path, "prompt", { prompt: "interrupted" });
  repo.write(repo.path, { "half.ts": "" });
  await repo.turn(repo.path, "prompt", { prompt: "go on" });
  await repo.ok("checkpoint save a -m safe");
  const rows = (await repo.ok("checkpoint list a")).trim().split("\n");
  expect(rows.map((row) => row.split(/ {2,}/).toSpliced(2, 2))).toEqual([
    ["BEFORE", "AFTER", "PROMPT", "CHANGED"],
    ["1", "2", "add tax", "b.txt, tax.ts"],
    ["3", "4", "now round it with [redacted]", "round.ts, tax.ts"],
    ["5", "6", "interrupted", "half.ts"],
    ["6", "-", "go on", "(the turn has not ended)"],
    ["-", "7", "(saved: safe)", "-"],
  ]);
  expect(repo.read(repo.path, "../.cw/worktrees/a/checkpoints.json")).not.toContain("ghp_");
});

test("a prompt that no hook reported comes from the session, and a forgotten one is erased", async () => {
  using repo = new Repo();
  const path = await repo.add("a");
  await repo.turn(path, "prompt");
  const { id, clock } = repo.home.session("codex", {
    cwd: path,
    steps: [{ user: "mend the lock" }],
    start: Date.now(),
  });
  // The made-up session's clock runs ahead.
  await until(() => Date.now() > clock);
  await repo.turn(path, "prompt", { prompt: "and the latch", session_id: id });
  const prompts = async () => (await repo.json("checkpoint list a")).map(({ prompt }) => prompt);
  expect(await prompts()).toEqual(["mend the lock", "and the latch"]);
  await repo.ok(`forget ${id} -y`);
  expect(await prompts()).toEqual([null, null]);
});

test("a checkpoint that is slow to save does not claim the next turn's prompt", async () => {
  using repo = new Repo();
  const { home } = repo;
  const path = await repo.add("a");
  await repo.turn(path, "prompt");
  const held = home.read(`${home.bin}/git`).replace("exec", 'while test -e "$HOME/hold"; do sleep 0.05; done; exec');
  home.write(`${home.bin}/git`, held, 0o755);
  home.write("hold", "");
  await repo.ok("notify stop", { cwd: path });
  const { clock } = home.session("codex", { cwd: path, steps: [{ user: "mend the lock" }], start: Date.now() });
  await until(() => Date.now() > clock);
  rmSync(home.path("hold"));
  await until(async () => (await repo.json("checkpoint list a")).length === 2);
  await repo.turn(path, "prompt");
  expect((await repo.json("checkpoint list a")).map(({ prompt }) => prompt)).toEqual([null, null, "mend the lock"]);
});

test("undo takes back the last turn that changed a file, and nothing that came after it", async () => {
  using repo = await withTurns();
  const { path } = repo;
  await repo.takeTurn("what does it do?", {});
  repo.write(path, { "b.txt": "my own edit\n" });
  const files = () => ["tax.ts", "round.ts", "b.txt"].map((file) => repo.read(path, file));
  expect(await repo.json("checkpoint undo a")).toMatchObject({ checkpoint: 3, applied: false });
  repo.write(path, { "tax.ts": "my own edit" });
  await repo.refuses("checkpoint undo a -y", "tax.ts changed again after that turn");
  repo.write(path, { "tax.ts": "rounded" });

  using run = new TerminalRun(repo.home, ["checkpoint", "undo"], { cwd: path });
  expect(await run.waitFor("Make these changes?")).toMatch(/now round it.*\ndelete {2}round\.ts\nmodify {2}tax\.ts/);
  run.type("y\r");
  await run.waitFor("cw checkpoint restore a 7 --apply undoes it");
  expect(files()).toEqual(["tax", undefined, "my own edit\n"]);
  await repo.refuses("checkpoint undo a -y", "None of its changes is left", 0);
  await repo.ok("checkpoint restore a 7 --apply");
  expect(files()).toEqual(["rounded", "round", "my own edit\n"]);
});

import { describe, expect, test } from "bun:test";
import { rmSync } from "node:fs";
import { handoffOpening } from "../../../src/session/handoff-text";
import { binary } from "../../support/binary";
import { onWindows } from "../../support/catalog";
import { TempHome } from "../../support/home";
import { TerminalRun } from "../../support/terminal";

const table = async (home: TempHome, args: string[] = [], env = {}) =>
  (await home.run(args, { env })).stdout.trimEnd().split("\n");

function scriptRuns(home: TempHome, count: number) {
  for (let run = 0; run < count; run++) {
    const { path } = home.session("codex", `classify ticket ${run}`);
    home.write(path, home.read(path).replace('"source":"cli"', '"source":"exec"'));
  }
}

describe.skipIf(onWindows)("projects", () => {
  test("a worktree is shown with its project, also once it is gone, and a link to a project is none", async () => {
    using home = new TempHome();
    const script = `git init -q shop && cd shop && git -c user.name=a -c user.email=a@example.com commit -qm a --allow-empty
      for tree in ../109 .claude/worktrees/tax ../.codex/worktrees/ab12/shop; do git worktree add -q --detach $tree; done
      mkdir src ../109/src && ln -s shop ../link`;
    expect(Bun.spawnSync(["sh", "-ec", script], { cwd: home.dir, env: home.env }).success).toBe(true);
    for (const folder of [
      "link",
      ".codex/worktrees/ab12/shop",
      "shop/.claude/worktrees/tax",
      "109/src",
      "109",
      "shop/src",
    ])
      home.session("claude", { cwd: home.path(folder), steps: [{ user: "a task" }] });
    const projects = async () => (await table(home)).slice(1).map((line) => /(\S+) +1 {2}a task/.exec(line)?.[1]);
    expect(await projects()).toEqual(["shop", "shop:109", "shop:109", "shop:tax", "shop:ab12", "shop"]);
    for (const folder of ["shop/.claude", ".codex"]) rmSync(home.path(folder), { recursive: true });
    expect(await projects()).toEqual(["shop", "shop:109", "shop:109", "shop:tax", "shop:ab12", "shop"]);
  });

  test("one that every row shares is named once, and two of one name are told apart", async () => {
    using home = new TempHome();
    const user = "Make the checkout retry a payment that timed out, with the same idempotency key";
    home.session("claude", { cwd: home.mkdir("work/api"), steps: [{ user }] });
    const [header, row] = await table(home, [], { COLUMNS: "80" });
    expect(header).toEndWith("ID        TITLE (in api)");
    expect(row).toEndWith(`${user.slice(0, 50)}…`);
    home.session("claude", { cwd: home.mkdir("oss/api"), steps: [{ user }] });
    expect((await table(home, [], { COLUMNS: "80" })).join()).toMatch(/PROJECT.* oss\/api .* work\/api /);
  });
});

test("long ids do not move the other rows", async () => {
  using home = new TempHome();
  for (const id of ["1", "2", "3", "4", "5", "6", "7"])
    home.session("claude", { id: id.repeat(12), steps: [{ user: "short" }] });
  const titleAt = async () => (await table(home)).at(-1).indexOf("short");
  const before = await titleAt();
  for (const end of ["a", "b"]) home.session("claude", { id: `2027-01-02-10-30-${end}`, steps: [{ user: "long" }] });
  expect(await titleAt()).toBe(before);
  expect((await table(home))[1]).toContain("2027-01-02-10-30-b ");
});

test("a narrow table cuts a shared prompt before its clue, and shows last words without Markdown", async () => {
  using home = new TempHome();
  const user = "Go through the whole payment service and bring its logging into line with the house style";
  const reply = "**All** of `pay.ts` now logs through one function.\n\n## Details\n\n- more";
  for (const edit of ["pay.ts", "tax.ts"])
    home.session("claude", { steps: [{ user }, { edit, from: "a", to: "b" }, { user: "yes" }, { reply }] });
  const [, first, leftOff, second] = await table(home, [], { COLUMNS: "80" });
  expect([first, second].map((line) => line.slice(-10))).toEqual(["… · tax.ts", "… · pay.ts"]);
  expect(leftOff).toEndWith(" All of pay.ts now logs through one function.");
});

test.skipIf(onWindows)("a thread shows its route in place of the handoff mark", async () => {
  using home = new TempHome();
  const { id } = home.session("claude", "Design a rate limiter");
  home.session("codex", { steps: [{ user: handoffOpening("claude", id) }, { reply: "Done." }] });
  for (const COLUMNS of ["80", "120"])
    expect((await table(home, [], { COLUMNS })).slice(1)).toEqual([
      expect.stringMatching(/ 1 +claude → codex .*\d {2}Design a rate limiter$/),
    ]);
});

test("a session that is open says so in place of its age, and a pinned one has a mark", async () => {
  using home = new TempHome();
  const [pinned, open] = [home.session("claude", "pinned work"), home.session("claude", "open work")];
  home.write(`.claude/sessions/${process.pid}.json`, JSON.stringify({ pid: process.pid, sessionId: open.id }));
  await home.cw("pin", pinned.id);
  expect((await table(home)).slice(1)).toEqual([
    expect.stringMatching(/ ago .* [★*] pinned work/),
    expect.stringMatching(/claude +running .* open work/),
  ]);
});

describe.skipIf(onWindows)("a bare cw in a window", () => {
  async function screen(home: TempHome, rows: number, env = {}) {
    using run = new TerminalRun(home, ["-c", '"$0"; printf prompt', binary()], {
      program: "/bin/sh",
      cols: 80,
      rows,
      env,
    });
    await run.waitFor("prompt");
    const count = (mark: string) => run.screen.split(mark).length - 1;
    return { scrolled: run.emulator.buffer.active.baseY > 0, rows: count("Task"), leftOff: count("↳") };
  }

  test("gives up left-off lines and then rows, but none of the rows that were asked for", async () => {
    using home = new TempHome();
    for (let task = 0; task < 20; task++)
      home.session("claude", { steps: [{ user: `Task ${task}` }, { user: "yes" }, { reply: "Done." }] });
    expect(await screen(home, 40)).toEqual({ scrolled: false, rows: 15, leftOff: 15 });
    expect(await screen(home, 24)).toEqual({ scrolled: false, rows: 15, leftOff: 6 });
    expect(await screen(home, 10)).toEqual({ scrolled: false, rows: 7, leftOff: 0 });
    expect(await screen(home, 10, { CW_LIMIT: "18" })).toMatchObject({ rows: 18 });
    expect(JSON.parse((await home.run(["--json"], { env: { LINES: "10" } })).stdout)).toHaveLength(15);
  });
});

describe("runs by a script", () => {
  test("take one line and no row number, until they are unfolded; JSON is whole", async () => {
    using home = new TempHome();
    const { id } = home.session("claude", "my own work");
    scriptRuns(home, 70);
    expect((await table(home)).slice(1)).toEqual([
      expect.stringMatching(/\+ +70 runs by a script \(codex, .*--unfold/),
      expect.stringMatching(/ 1 .*my own work/),
    ]);
    expect((await home.json("show", "1")).id).toBe(id);
    for (const args of [["--unfold"], ["full"]]) expect(await table(home, args)).toHaveLength(72);
    expect((await home.json("show", "71")).id).toBe(id);
    expect((await home.json("sessions")).map(({ scripted }) => scripted)).toEqual(Array(20).fill(true));
  });

  test("are rows when they are few, or are all that there is", async () => {
    using home = new TempHome();
    scriptRuns(home, 20);
    expect(await table(home)).toHaveLength(16);
    home.session("claude", "my own work");
    scriptRuns(home, 2);
    expect((await table(home)).slice(1).join()).toMatch(/ticket 1.*ticket 0.*my own work.*20 runs/);
  });
});

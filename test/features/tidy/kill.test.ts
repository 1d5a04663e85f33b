// strace kills cw on entering its Nth call of one kind, for every N, so each step of a change is interrupted in turn.
import { describe, expect, test } from "bun:test";
import { canKill, killedAt, runUnder, STEPS } from "../../faults/faults";
import { listed, snapshot } from "../../support/catalog";
import { TempHome } from "../../support/home";

type Killed = (...args: string[]) => Promise<boolean>;

/** Calls `scenario` once for each point at which the command can be killed. */
async function atEveryStep(scenario: (home: TempHome, killed: Killed) => Promise<boolean>) {
  let kills = 0;
  for (const calls of STEPS) {
    for (let nth = 1, wasKilled = true; wasKilled; nth++) {
      using home = new TempHome();
      const killed: Killed = async (...args) => (await runUnder(home, killedAt(calls, nth), args)).signal === "SIGKILL";
      wasKilled = await scenario(home, killed);
      kills += Number(wasKilled);
    }
  }
  expect(kills).toBeGreaterThan(2);
}

async function prepare(home: TempHome) {
  const session = home.session("claude", "fix the cart");
  home.write(session.path.replace(".jsonl", "/tool-results/a.txt"), "gargoyle");
  await home.cw("index");
  return { id: session.id, path: session.path, before: snapshot(home.path(".claude")) };
}

describe.if(canKill)("a kill at any step loses nothing", () => {
  test.each(["delete", "restore"])(
    "of %s",
    (verb) =>
      atEveryStep(async (home, killed) => {
        const { id, before } = await prepare(home);
        if (verb === "restore") await home.cw("delete", id, "-y");
        const wasKilled = await killed(verb, id, "-y");
        await home.cw("restore", id);
        expect(snapshot(home.path(".claude"))).toEqual(before);
        expect(await home.json("search", "gargoyle")).toMatchObject([{ id, kept: false }]);
        return wasKilled;
      }),
    300_000,
  );

  test(
    "of a delete that is then done again",
    () =>
      atEveryStep(async (home, killed) => {
        const { id } = await prepare(home);
        const wasKilled = await killed("delete", id, "-y");
        await home.cw("delete", id, "-y");
        expect(await listed(home)).toEqual([]);
        return wasKilled;
      }),
    300_000,
  );

  test("of rename", () =>
    atEveryStep(async (home, killed) => {
      const { id, path, before } = await prepare(home);
      const wasKilled = await killed("rename", id, "New name");
      expect(home.read(path)).toStartWith(before[path]);
      expect(await listed(home)).toMatchObject([
        { turns: 1, skipped: 0, title: expect.stringMatching(/^(fix the cart|New name)$/) },
      ]);
      return wasKilled;
    }));
});

import { expect, test } from "bun:test";
import { TempHome } from "../support/home";

const ids = (sessions) => sessions.map(({ id }) => id);
const rowsIn = ({ stdout }) => [...stdout.matchAll(/^. +\d+ +\S+ .*?\b([\da-f]{8})/gm)].map(([, id]) => id);
const short = (...sessions) => sessions.map(({ id }) => id.slice(0, 8));

async function handOver(home, from, tool) {
  home.fakeProgram(tool);
  const before = ids(await home.json("full"));
  await home.cw(from.id, tool);
  return (await home.json("full")).find(({ id }) => !before.includes(id));
}

async function threeHops(home) {
  const cwd = home.mkdir("shop");
  const other = home.session("claude", "unrelated chores");
  const steps = [{ user: "add the sales tax" }, { reply: "The tax is rounded." }];
  const first = home.session("claude", { cwd, steps });
  const second = await handOver(home, first, "codex");
  const third = await handOver(home, second, "qwen");
  return { other, first, second, third };
}

test("a table has a thread once, as its newest session, and JSON has every session", async () => {
  using home = new TempHome();
  const { other, first, second, third } = await threeHops(home);
  expect(rowsIn(await home.cw())).toEqual(short(third, other));
  expect(rowsIn(await home.cw("sessions", "--limit", "2"))).toEqual(short(third, other));
  expect(rowsIn(await home.cw("sessions", "--all"))).toEqual(short(third, second, first, other));
  expect(rowsIn(await home.cw("sessions", "--tool", "claude,codex"))).toEqual(short(second, other));
  expect((await home.json("sessions")).map(({ id, thread, continuedIn }) => [id, thread, continuedIn])).toEqual([
    [third.id, first.id, null],
    [second.id, first.id, third.id],
    [first.id, first.id, second.id],
    [other.id, other.id, null],
  ]);
});

test("a search has a thread once, in the newest session that carries the hit", async () => {
  using home = new TempHome();
  const { first, second, third } = await threeHops(home);
  expect(rowsIn(await home.cw("search", "rounded tax"))).toEqual(short(third));
  expect((await home.cw("show", "1")).stdout).toContain("The tax is rounded.");
  expect(rowsIn(await home.cw("search", "rounded tax", "--all"))).toHaveLength(3);
  expect(ids(await home.json("search", "rounded tax")).sort()).toEqual(ids([first, second, third]).sort());
});

test("an earlier session stands for its thread once the later ones are deleted", async () => {
  using home = new TempHome();
  const { other, second, third } = await threeHops(home);
  await home.cw("delete", third.id, "-y", "--force");
  expect(rowsIn(await home.cw())).toEqual(short(second, other));
  expect((await home.json("sessions"))[0].continuedIn).toBeNull();
});

test("a migrated copy stands for its original, though both have the same times", async () => {
  using home = new TempHome();
  const original = home.session("claude", { cwd: home.mkdir("old"), steps: [{ user: "tax" }, { reply: "Done." }] });
  const copy = await home.json("migrate", original.id, home.mkdir("new"));
  expect(copy.thread).toBe(original.id);
  expect(rowsIn(await home.cw())).toEqual(short(copy));
  expect(rowsIn(await home.cw("search", "tax"))).toEqual(short(copy));
  expect(rowsIn(await home.cw("sessions", "--cwd", "old"))).toEqual(short(original));
});

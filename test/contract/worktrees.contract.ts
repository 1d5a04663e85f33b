import { expect, test } from "bun:test";
import { Repo } from "../features/worktrees/support";
import { until } from "../support/until";
import { claude } from "./agents/claude";
import { World } from "./world";

test.each([
  { route: "its hooks", inferred: false },
  { route: "its screen", inferred: true },
])("worktrees: claude moves a row through a turn, by $route", async ({ inferred }) => {
  await using world = await World.start(claude);
  const { home } = world;
  using repo = new Repo(undefined, { home, folder: world.project, tmux: true });
  home.write(".claude/settings.json", JSON.stringify({ permissions: { defaultMode: "default" } }));
  if (!inferred) await world.cw("hooks", "install", "claude", "-y");

  const call = claude.shellCall("echo egret > made.txt");
  const thinking = Promise.withResolvers();
  world.respond = ({ tools, messages }) =>
    tools?.length && !messages.some(({ role }) => role === "tool")
      ? thinking.promise.then(() => ({ toolCalls: [{ name: call.name, arguments: JSON.stringify(call.arguments) }] }))
      : undefined;

  const { path, tmux } = await repo.json("work new heron --launch claude");
  const screen = () => repo.tmux("capture-pane", "-p", "-t", tmux);
  const shows = (text: RegExp) => until(() => text.test(screen()), screen);
  const press = (...keys: string[]) => repo.tmux("send-keys", "-t", tmux, ...keys);
  // A question takes no answer until the keyboard has been still for a moment.
  const answer = (key: string, taken: () => unknown) =>
    until(async () => {
      if (taken()) return true;
      press(key);
      await Bun.sleep(1500);
    }, screen);
  await shows(/auto mode.*\?/i);
  await answer("Escape", () => !/auto mode.*\?/i.test(screen()));
  press("-l", "make a file ask-heron");
  await shows(/ask-heron/);
  expect((await repo.row("heron")).state).toBe("idle");
  press("Enter");

  await repo.rowBecomes("heron", { state: "working", inferred });
  await until(async () => (await repo.json("checkpoint list heron")).length === 1);
  thinking.resolve();
  await shows(/Do you want to/);
  await repo.rowBecomes("heron", { state: "asking" });
  await answer("Enter", () => repo.read(path, "made.txt"));
  await shows(/reply-heron/);
  await repo.rowBecomes("heron", { state: "finished", inferred, uncommitted: 1, session: { tool: "claude" } });

  await until(async () => (await repo.json("checkpoint list heron")).length >= 2);
  expect(await repo.json("checkpoint list heron")).toMatchObject([{ kind: "turn-start" }, { kind: "turn-end" }]);
  expect(await repo.ok("checkpoint diff heron 1 2")).toContain("+egret");
  await repo.ok("checkpoint restore heron 1 --apply");
  expect(repo.read(path, "made.txt")).toBeUndefined();
});

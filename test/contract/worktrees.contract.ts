import { expect, test } from "bun:test";
import { Repo } from "../features/worktrees/support";
import { until } from "../support/until";
import { claude } from "./agents/claude";
import { codex } from "./agents/codex";
import { type Request, World } from "./world";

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
  // A menu at start-up has checkpoints of its own.
  const lastKind = async () => (await repo.json("checkpoint list heron")).at(-1)?.kind;
  await until(async () => (await lastKind()) === "turn-start");
  thinking.resolve();
  await shows(/Do you want to/);
  await repo.rowBecomes("heron", { state: "asking" });
  await answer("Enter", () => repo.read(path, "made.txt"));
  await shows(/reply-heron/);
  await repo.rowBecomes("heron", { state: "finished", inferred, uncommitted: 1, session: { tool: "claude" } });

  await until(async () => (await lastKind()) === "turn-end");
  expect(await repo.ok("checkpoint list heron")).toMatch(/CHANGED\n.*make a file ask-heron +made\.txt\n$/);
  await repo.ok("checkpoint undo heron -y");
  expect(repo.read(path, "made.txt")).toBeUndefined();
});

/** Each agent runs one command for each prompt. Codex's sandbox cannot write to git's folder, so neither commits. */
const COMMANDS = {
  claude: { "ask-tax": "sed -i s/add/plus/ lib.sh use.sh && echo claude > NOTES" },
  codex: {
    "ask-tax": "cp use.sh use-tax.sh && echo codex > NOTES",
    "stopped at conflicts": "printf 'claude\\ncodex\\n' > NOTES",
    "ask-mend": "sed -i s/add/plus/ use-tax.sh",
  },
};

function nextCall({ tools, messages }: Request) {
  const agent = JSON.stringify(tools ?? []).includes('"exec_command"') ? codex : claude;
  const prompts = Object.entries(COMMANDS[agent.name]);
  const at = messages.findLastIndex(
    ({ role, content }) => role === "user" && prompts.some(([words]) => JSON.stringify(content).includes(words)),
  );
  if (!tools?.length || at < 0 || messages.slice(at).some(({ role }) => role === "tool")) return undefined;
  const [, command] = prompts.find(([words]) => JSON.stringify(messages[at].content).includes(words));
  const call = agent.shellCall(command);
  return { toolCalls: [{ name: call.name, arguments: JSON.stringify(call.arguments) }] };
}

test("worktrees: two agents go from one task, through a conflict and a failing combination, to a base that passes", async () => {
  await using world = await World.start(claude, codex);
  const { home } = world;
  const files = { "lib.sh": "add() { :; }\n", "use.sh": ". ./lib.sh; add\n", NOTES: "none\n" };
  using repo = new Repo(files, { home, folder: world.project, tmux: true });
  const testCommand = 'for use in use*.sh; do sh -e "$use" || exit 1; done';
  repo.configure({ converge: { testCommand } });
  await repo.ok("config trust -y");
  home.write(".claude/settings.json", JSON.stringify({ skipDangerousModePermissionPrompt: true }));
  for (const tool of ["claude", "codex"]) await world.cw("hooks", "install", tool, "-y");
  world.respond = nextCall;

  const made = await repo.json("work new tax --launch claude,codex -y add tax ask-tax");
  const [ours, theirs] = made;
  const screens = () => made.map(({ tmux }) => repo.tmux("capture-pane", "-p", "-t", tmux)).join("\n");
  for (const menu of ["Hooks need review", "Use existing model"]) {
    await until(() => screens().includes(menu), screens);
    await repo.rowBecomes("tax-codex", { state: "asking" });
    await until(async () => {
      await Bun.sleep(1500);
      // A number only selects in one menu, and also confirms in the other.
      if (screens().includes(menu))
        repo.tmux("send-keys", "-t", theirs.tmux, screens().includes("› 2.") ? "Enter" : "2");
      await Bun.sleep(500);
      return !screens().includes(menu);
    }, screens);
  }
  const finishes = async ({ name, path }, file: string, text: string) => {
    await until(() => repo.read(path, file) === text, screens);
    await repo.rowBecomes(name, { state: "finished", inferred: false });
  };
  await finishes(ours, "NOTES", "claude\n");
  await finishes(theirs, "NOTES", "codex\n");
  expect(await repo.ok("work diff tax-codex")).toContain("+codex");
  expect(await repo.json("check all")).toMatchObject([{ passed: true }, { passed: true }]);

  const first = await repo.run("land all --commit -y");
  expect(first.stdout).toContain("Landed tax-claude");
  expect(first.stderr).toContain("tax-codex cannot land: conflicts with master + tax-claude in NOTES");
  expect(first.stderr).toContain("(cw work update --commit tax-codex)");
  expect(await repo.ok("work update tax-codex --commit -y")).toContain("Handed the conflict to codex");
  await finishes(theirs, "NOTES", "claude\ncodex\n");

  await repo.refuses("land tax-codex --commit -y", "fails the check");
  expect((await repo.row("tax-codex")).obstacles).toContainEqual({ kind: "fails" });
  await repo.ok("work open tax-codex the check fails ask-mend");
  await finishes(theirs, "use-tax.sh", ". ./lib.sh; plus\n");
  await repo.ok("land all --commit -y");
  expect([repo.read(repo.root, "NOTES"), repo.read(repo.root, "use-tax.sh")]).toEqual([
    "claude\ncodex\n",
    ". ./lib.sh; plus\n",
  ]);
  expect(Bun.spawnSync(["sh", "-c", testCommand], { cwd: repo.root }).success).toBe(true);
  expect(await repo.ok("checkpoint list tax-codex")).toMatch(
    /add tax ask-tax +NOTES, use-tax\.sh[\s\S]*ask-mend +use-tax\.sh/,
  );
  await repo.ok("work rm all -y");
  expect(await repo.json("work list")).toEqual([]);
});

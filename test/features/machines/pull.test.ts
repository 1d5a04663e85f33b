import { describe, expect, test } from "bun:test";
import { rmSync } from "node:fs";
import { at } from "../../agents/fixtures/stores";
import { messages, onWindows, snapshot } from "../../support/catalog";
import { TempHome } from "../../support/home";
import { jsonl } from "../../support/jsonl";
import { reachWithoutSsh, SECRET } from "./support";

const STEPS = [{ user: "fix the lock" }, { run: "make", output: `built with ${SECRET}` }, { reply: "Fixed." }];
const roles = async (home: TempHome, id: string) => (await messages(home, id)).map(({ role }) => role);

/** Two homes with the same project. `filter` is a shell command that each answer of the laptop's goes through. */
async function twoMachines(tool: string, filter?: string) {
  const [here, laptop] = [new TempHome(), new TempHome()];
  here.mkdir("app");
  const session = laptop.session(tool, { cwd: laptop.mkdir("app"), steps: STEPS });
  reachWithoutSsh(here, laptop);
  await here.cw("sessions", "--machines", "laptop");
  if (filter) reachWithoutSsh(here, laptop, filter);
  const dispose = () => [here, laptop].map((home) => home[Symbol.dispose]());
  return { here, laptop, session, [Symbol.dispose]: dispose };
}

describe.skipIf(onWindows)("cw pull", () => {
  test.each(["claude", "codex", "kimi", "pi"])(
    "brings %s's own records, masked, into the directory here",
    async (tool) => {
      using both = await twoMachines(tool);
      const { here, session } = both;
      const pulled = await here.json("pull", "1");
      expect(pulled).toMatchObject({ id: session.id, cwd: here.path("app"), title: "fix the lock", original: true });
      expect(await roles(here, session.id)).toEqual(["user", "call", "result", "assistant"]);
      expect(here.read(pulled.path)).toContain("built with [redacted]");
    },
  );

  test("gives a Codex session the provider of this machine, without which Codex locks its chat", async () => {
    using both = await twoMachines("codex");
    const { here, laptop, session } = both;
    laptop.write(session.path, laptop.read(session.path).replace('"payload":{', '$&"model_provider":"theirs",'));
    here.write(".codex/config.toml", 'model_provider = "ours"');
    expect(here.read((await here.json("pull", "1")).path)).toContain('"model_provider":"ours"');
  });

  test("brings side files and runs, also of a session that only the other machine's archive has", async () => {
    using both = await twoMachines("claude");
    const { here, laptop, session } = both;
    const folder = session.path.replace(/\.jsonl$/, "");
    const task = { type: "user", uuid: "r1", sessionId: session.id, timestamp: at(1), message: { content: "survey" } };
    laptop.write(`${folder}/subagents/agent-a1.jsonl`, jsonl(task));
    laptop.write(`${folder}/tool-results/big.txt`, "spilled");
    laptop.write(`${folder}/tool-results/empty.txt`, "");
    await laptop.cw("index");
    rmSync(laptop.path(".claude"), { recursive: true });
    const pulled = await here.json("pull", "1");
    expect(pulled).toMatchObject({ original: true, children: ["agent-a1"] });
    const results = pulled.path.replace(/\.jsonl$/, "/tool-results");
    expect(Object.values(snapshot(results))).toEqual(["spilled", ""]);
  });

  test.each([
    ["sends only messages, as 0.1.0 does", `grep -v '^{"\\(file\\|pieces\\)"'`],
    ["breaks off in the original", `grep -v '^{"pieces"'`],
  ])("rebuilds the session when the other machine %s", async (_, filter) => {
    using both = await twoMachines("claude", filter);
    expect(await both.here.json("pull", "1")).toMatchObject({ id: both.session.id, turns: 1, original: false });
  });

  test.each([
    "../../../../../stray",
    "/stray",
    "projects/../settings.json",
    "settings.json",
    "projects/other/b.jsonl",
    "a\\\\\\\\b",
  ])("does not use an original that has a file at %s", async (path) => {
    // The first line of a file is empty, and this gives it another path.
    using both = await twoMachines("claude", `sed 's|^{"file":"[^"]*","data":""|{"file":"${path}","data":""|'`);
    const { here, session } = both;
    const { stdout, stderr } = await here.cw("pull", "1", "--json");
    expect(stderr).toContain("the original from");
    expect(JSON.parse(stdout)).toMatchObject({ id: session.id, original: false });
    const written = Object.keys(snapshot(here.dir)).filter((file) => /stray|\.claude/.test(file));
    expect(written).toEqual([JSON.parse(stdout).path]);
  });
});

import { describe, expect, test } from "bun:test";
import { readFileSync, rmSync } from "node:fs";
import { dirname } from "node:path";
import { findAgent } from "../../src/agents/registry";
import { listFiles, unlessMissing } from "../../src/platform/files";
import { contractAgents } from "./agents";
import { World } from "./world";

const WORD = "zqxjwombat";

describe.each(contractAgents)("$name", (agent) => {
  const { name } = agent;

  test("after delete and forget, cw has named every file that still has what was typed", async () => {
    await using world = await World.start(agent);
    const { home } = world;
    await world.typeInto(agent, [`typed ${WORD} ask-heron`, `${`pasted ${WORD}\n`.repeat(100)} ask-tern`]);
    const [{ id }] = await world.sessions(name);
    // Copilot CLI removes its marker a moment after its screen has closed.
    const hasWord = (path: string) => unlessMissing(() => readFileSync(path))?.includes(WORD);
    const holding = () => listFiles(home.dir).flatMap((path) => (hasWord(path) ? path.replace(home.dir, "~") : []));
    const forget = async (...flags: string[]) => {
      const { stdout, stderr, code } = await home.cw("forget", name, id, "-y", ...flags);
      expect(code, stderr).toBe(0);
      // A folder of logs is named as a whole.
      const named = stderr.split(/,? (?=~)| \(|\n|, where| and/);
      const isNamed = (path: string) => path !== "~" && (named.includes(path) || isNamed(dirname(path)));
      expect(
        holding().filter((path) => !isNamed(path)),
        stderr,
      ).toEqual([]);
      return stdout;
    };
    await forget();
    await world.cw("delete", name, id, "--force", "-y");
    const removed = [...(await forget("--history")).matchAll(/^Removed .* from (.*)\.$/gm)].map(([, path]) => path);
    expect(removed.length > 0).toBe(Boolean(findAgent(name)?.traces));
    expect(holding().filter((path) => removed.includes(path) || /history.*\.json|paste-cache/.test(path))).toEqual([]);
    await world.typeInto(agent, ["it still works ask-plover"]);
  });

  test.if(!!findAgent(name)?.promptHistory)("the prompts of a session that has gone are handed off", async () => {
    await using world = await World.start(agent);
    await world.typeInto(agent, [`typed ${WORD} ask-heron`, `${"a pasted line\n".repeat(100)} ask-tern`]);
    const [{ id, path, updated }] = await world.sessions(name);
    rmSync(path);
    const [found] = JSON.parse(await world.cw("search", WORD, "--json"));
    expect(found).toMatchObject({ id, hidden: "prompts-only", turns: 2 });
    expect(Math.abs(Date.parse(found.updated) - Date.parse(updated))).toBeLessThan(60e3);
    const { sent } = await world.converse(agent, [id, name, "--cwd", world.project], "plover");
    for (const text of [WORD, "a pasted line"]) expect(sent).toContain(text);
  });
});

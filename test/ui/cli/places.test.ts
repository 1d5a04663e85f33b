import { expect, test } from "bun:test";
import { agents } from "../../../src/agents/registry";
import { TempHome } from "../../support/home";

const linesOf = (text: string, tool: string) => text.split("\n").filter((line) => line.includes(`${tool} `));

test("scan and config give a tool one line, however many stores it has", async () => {
  using home = new TempHome();
  home.session("codex", "at home");
  for (const id of "abcde") home.mkdir(`.companion/codex-home/${id}`);
  const { stdout } = await home.cw("scan");
  expect(stdout.trim().split("\n")).toHaveLength(1 + agents.length);
  expect(stdout.split("\n")[1]).toMatch(/^codex +1 .* and 3 more$/);
  expect(linesOf((await home.cw("scan", "--tool", "codex")).stdout, "codex")).toHaveLength(6);
  const config = (await home.cw("config")).stdout;
  expect(config.match(/^stores\.\S+/gm)).toEqual(["stores.codex"]);
  expect(config).toContain(`${agents.length - 1} tools with no store`);
});

test("an empty home is explained on one screen", async () => {
  using home = new TempHome();
  const { stderr } = await home.cw();
  expect(stderr).toMatch(/No sessions yet[\s\S]*claude +~.\.claude[\s\S]*more, which cw scan lists/);
  expect(stderr.split("\n").length).toBeLessThan(20);
});

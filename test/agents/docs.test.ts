import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { currentPage, PAGE } from "../../scripts/agents-doc";
import { agents } from "../../src/agents/registry";

test.skipIf(process.platform === "win32")("docs/agents.md is what npm run docs:agents writes", async () => {
  const page = readFileSync(PAGE, "utf8");
  expect(page).toBe(await currentPage());
  for (const { name } of agents) expect(page).toContain(`| \`${name}\` `);
});

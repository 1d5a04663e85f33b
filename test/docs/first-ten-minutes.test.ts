import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { writeDemoHome } from "../../scripts/made-up/demo-home";
import { TempHome } from "../support/home";

test("the commands in docs/first-ten-minutes.md work, one after another", async () => {
  using home = new TempHome();
  writeDemoHome(home.dir);
  for (const agent of ["claude", "codex", "codebuddy"]) home.fakeProgram(agent);
  const page = readFileSync(join(import.meta.dir, "../../docs/first-ten-minutes.md"), "utf8");
  const examples = [...page.matchAll(/^```sh\n(.*?)\n```$/gms)].flatMap(([, block]) => block.split("\n"));
  expect(examples.length).toBeGreaterThan(5);

  for (const example of examples) {
    const [, ...words] = [...example.replace(/#.*/, "").matchAll(/"(.*?)"|\S+/g)].map(([word, text]) => text ?? word);
    // A reader answers setup's question on a terminal, which this run lacks.
    const answer = words.join(" ") === "setup" ? ["-y"] : [];
    const { code, stderr } = await home.run([...words, ...answer], { cwd: home.path("projects/shop-api") });
    expect(code, `${example}\n${stderr}`).toBe(0);
  }

  const started = (agent: string) => home.calls(agent).map(({ args, cwd }) => [args[0], cwd]);
  expect(started("codebuddy")).toContainEqual(["-r", home.path("projects/infra")]);
  expect(started("codex")).toContainEqual(["resume", home.path("projects/infra")]);
});

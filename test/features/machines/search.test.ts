import { describe, expect, test } from "bun:test";
import { snapshot } from "../../support/catalog";
import type { TempHome } from "../../support/home";
import { inTwoTerminals, withRun } from "../../support/places";
import { namedHome, reachWithoutSsh } from "./support";

async function pair(filter?: (here: TempHome) => string) {
  const [here, there] = [namedHome("desk"), namedHome("laptop")];
  reachWithoutSsh(here, there, filter?.(here));
  await here.cw("machines", "laptop");
  const search = (...args: string[]) => here.json("search", "--machines", ...args);
  const titles = async (...args: string[]) => (await search(...args)).map(({ title }) => title);
  const dispose = () => {
    for (const home of [here, there]) home[Symbol.dispose]();
  };
  return { here, there, search, titles, [Symbol.dispose]: dispose };
}

describe.skipIf(process.platform === "win32")("cw search --machines", () => {
  test("merges by score, and takes --exact and --in there", async () => {
    using fleet = await pair();
    const { here, there, titles } = fleet;
    there.session("claude", "postgres migration fails");
    here.session("claude", "postgres migrations, and much else besides that has to be seen to");
    there.session("claude", { steps: [{ user: "newest" }, { reply: "postgres" }] });
    const hits = await fleet.search("postgres migration fails");
    expect(hits.map(({ machine }) => machine)).toEqual(["laptop", undefined, "laptop"]);
    expect(hits.map(({ score }) => score)).toEqual(hits.map(({ score }) => score).sort((a, b) => b - a));
    expect(await titles("postgres", "--in", "replies")).toEqual(["newest"]);
    expect(await titles("postgres migration", "--exact")).toEqual([hits[1].title, hits[0].title]);
  });

  test("names the other machine's corrections, and puts a word that one machine has before another's guess", async () => {
    using fleet = await pair();
    const { here, there } = fleet;
    there.session("claude", { steps: [{ user: "a webhook" }, { run: "ls", output: "dockr" }] });
    here.session("claude", "docker");
    expect((await here.cw("search", "--machines", "wehbook")).stderr).toContain('"webhook" instead of "wehbook"');
    expect(await fleet.titles("dockr")).toEqual(["a webhook", "docker"]);
  });

  test("opens a remote hit in its run, and on its branch", async () => {
    using fleet = await pair();
    const { here, there } = fleet;
    withRun(there, [{ reply: "a race condition" }]);
    inTwoTerminals(there);
    expect(await fleet.search("race condition")).toMatchObject([{ place: { run: "agent-a1" } }]);
    expect((await here.cw("show", "1")).stdout).toMatch(/subagent's run.*a race condition/s);
    expect(await fleet.search("walrus")).toMatchObject([{ aside: "branch", highlights: [[4, 10]] }]);
    expect((await here.cw("show", "1")).stdout).toMatch(/another branch.*walrus.*tusks/s);
    expect(JSON.stringify(snapshot(here.path(".cache")))).not.toContain("walrus");
  });

  test("--project means the same project there, wherever the home folder is", async () => {
    using fleet = await pair();
    const { here, there } = fleet;
    there.session("claude", { cwd: there.mkdir("app"), steps: [{ user: "a deadlock in the app" }] });
    there.session("claude", { cwd: there.mkdir("site"), steps: [{ user: "deadlock" }] });
    expect(await fleet.titles("deadlock", "--limit", "1", "--project", here.mkdir("app"))).toEqual([
      "a deadlock in the app",
    ]);
    expect(await fleet.titles("deadlock", "--project", here.mkdir("other"))).toEqual([]);
  });

  test("an answer as cw 0.1.0 gives it takes turns, is filtered here, and says what it could not do", async () => {
    const asOld = `for await (const line of console) {
      const hits = line.startsWith('{"hits"') && JSON.parse(line).hits;
      console.log(hits ? JSON.stringify({ hits: hits.map(({ score, aside, place, highlights, ...hit }) => hit) }) : line);
    }`;
    using fleet = await pair((here) => `"${process.execPath}" "${here.write("old.mjs", asOld)}"`);
    const { here, there } = fleet;
    for (const at of [1, 2, 3]) here.session("claude", `deadlock ${at}`);
    there.session("claude", "a deadlock there");
    expect(await fleet.search("deadlock", "--limit", "2")).toContainEqual(
      expect.objectContaining({ machine: "laptop", score: 0, place: null, highlights: [[2, 10]] }),
    );
    const { stderr } = await here.cw("search", "--machines", "deadlock", "--in", "prompts", "--project", there.dir);
    expect(stderr).toContain("laptop is too old for --in and --project");
  });
});

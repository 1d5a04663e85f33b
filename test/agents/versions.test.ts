import { expect, test } from "bun:test";
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Format } from "../../src/agents/agent";
import { contentBlocksFormat } from "../../src/agents/formats/content-blocks";
import { formatsOf, readAppended, readerVersion, readWhole } from "../../src/agents/read";
import { agents, requireAgent } from "../../src/agents/registry";
import { listed } from "../support/catalog";
import { TempHome } from "../support/home";

const AGENTS = join(import.meta.dir, "../../src/agents");
const transpiler = new Bun.Transpiler({ loader: "ts" });

function revised(format: Format) {
  const { revision } = format;
  format.revision = (revision ?? 0) + 1;
  return { [Symbol.dispose]: () => void Object.assign(format, { revision }) };
}

/** A module, and those in its own folder or in formats/ that it loads, at once or lazily. */
function loadedBy(entry: string) {
  const paths = new Set([entry]);
  for (const path of paths) {
    for (const { path: name } of transpiler.scanImports(readFileSync(path, "utf8")))
      if (name.startsWith("./") || name.includes("/formats/")) paths.add(Bun.resolveSync(name, dirname(path)));
  }
  return [...paths];
}

test.each(readdirSync(join(AGENTS, "adapters")))("%s names every shared format that it loads", async (folder) => {
  const modules = await Promise.all(loadedBy(join(AGENTS, "adapters", folder, "index.ts")).map((path) => import(path)));
  const exported = modules.flatMap(Object.values);
  const shared = exported.filter((value) => value.revision !== undefined && !agents.includes(value));
  const own = agents.filter((agent) => exported.includes(agent));
  expect(own).not.toBeEmpty();
  for (const agent of own) expect(shared.filter((format) => !formatsOf(agent).includes(format))).toEqual([]);
});

test("a revision raises the version of the agents that use the format, and of no others", () => {
  const raisedBy = (format: Format) => {
    const before = agents.map(({ name }) => readerVersion(name));
    using _ = revised(format);
    return agents.filter(({ name }, at) => readerVersion(name) > before[at]).map(({ name }) => name);
  };
  expect(raisedBy(requireAgent("kimi"))).toEqual(["kimi"]);
  expect(raisedBy(contentBlocksFormat)).toEqual(["claude", "cline", "roo", "kilo", "cursor", "amp", "droid"]);
});

test("a checkpoint is void after a revision of its own agent's reader only", async () => {
  using home = new TempHome();
  home.session("claude", "fix the lock");
  const [{ source }] = await listed(home);
  const reading = await readWhole(source);
  using _other = revised(requireAgent("codex"));
  expect(await readAppended(source, reading.checkpoint)).toBeDefined();
  using _own = revised(requireAgent("claude"));
  expect(await readAppended(source, reading.checkpoint)).toBeUndefined();
});

// Indexed search must equal a plain scan of what the test itself wrote, whatever happens to the files in between.
import { expect, test } from "bun:test";
import { rmSync } from "node:fs";
import { Random } from "../../scripts/made-up/random";
import { BLOCK_CHARS } from "../../src/catalog/archive/blocks";
import { hits, listed } from "../support/catalog";
import { TempHome } from "../support/home";

const PIECES =
  "lock Lock cra craft c++ a/b.ts 404 é É ß Привет 握 手 枚举 USB to of => ( ) _ - . 😀 retry budget".split(" ");
const TOOLS = ["claude", "codex", "kimi", "codebuddy", "step"] as const;

function plainMatch(text: string, query: string) {
  const [haystack, needle] = [text.toLowerCase(), query.toLowerCase()];
  if (!/^[a-z]{1,3}$/.test(needle)) return haystack.includes(needle);
  return haystack.split(/[^a-z0-9éß]+/).includes(needle);
}

test.each([1, 2, 3])("seed %i", async (seed) => {
  using home = new TempHome();
  const random = new Random(seed);
  const word = () => (random.chance(0.3) ? random.uuid().slice(0, 2 + random.below(6)) : random.pick(PIECES));
  const text = (words: number) =>
    `w ${Array.from({ length: words }, () => word() + random.pick([" ", " ", "", "\n"])).join("")}z`;
  // Each turn's texts, for the sessions that search should know of.
  const model = new Map<string, { session; turns: string[][]; live: boolean }>();

  const addTurn = ({ session, turns }) => {
    // Padding puts the last words near the edge of a block's window.
    const padding = random.chance(0.15) ? " ".repeat(BLOCK_CHARS - random.below(200)) : "";
    const [user, output, reply] = [text(6), `${padding}${text(30)}`, text(12)];
    session.add({ user }, { run: "true", output }, { reply });
    turns.push([
      user,
      "true",
      session.tool === "codex" ? `Process exited with code 0\nOutput:\n${output}` : output,
      reply,
    ]);
  };
  const create = (tool = random.pick(TOOLS), script = {}) => {
    const start = Date.now() - 86400e3 - random.below(1e9);
    const entry = { session: home.session(tool, { start, ...script }), turns: [], live: true, start };
    model.set(entry.session.id, entry);
    addTurn(entry);
  };
  // Enough blocks to seal a segment, so that both halves of the index are searched.
  for (let count = seed === 1 ? 520 : 8; count > 0; count--) create();

  for (let round = 0; round < 25; round++) {
    // What is deleted stays searchable only if it was indexed first, as it is by the end of each round.
    const entry = random.pick([...model.values()].filter(({ live }) => live));
    const action = round === 0 ? 0 : random.below(8);
    if (action < 3) addTurn(entry);
    else if (action === 3) {
      entry.session.add({ rewind: 1 });
      entry.turns.pop();
      addTurn(entry);
    } else if (action === 4) create(entry.session.tool, { id: entry.session.id, start: entry.start });
    else if (action === 5) {
      rmSync(entry.session.path);
      entry.live = false;
      create();
    } else if (action === 6) rmSync(home.path(".cache/crossweave/index.db"));
    else create();
    if (random.chance(0.5)) {
      const turns = Object.fromEntries((await listed(home)).map((session) => [session.id, session.turns]));
      expect(turns).toEqual(Object.fromEntries([...model].map(([id, one]) => [id, one.turns.length])));
    }

    for (let queries = seed === 1 ? 2 : 6; queries > 0; queries--) {
      const source = [...random.pick(random.pick(random.pick([entry, ...model.values()].slice(0, 9)).turns)).trim()];
      const from = random.below(source.length);
      const query =
        source
          .slice(from, from + 1 + random.below(14))
          .join("")
          .trim() || "lock";
      const results = await hits(home, query);
      const ids = (match: string) =>
        results
          .filter((hit) => hit.match === match)
          .map(({ session }) => session.id)
          .sort();
      const titles = new Map((await listed(home)).map(({ id, title }) => [id, title]));
      const holding = (needle: string) =>
        [...model]
          .filter(([id, { turns }]) => [titles.get(id), ...turns.flat()].some((one) => plainMatch(one, needle)))
          .map(([id]) => id);
      expect({ query, ids: ids("exact") }).toEqual({ query, ids: holding(query).sort() });

      const words = [random.pick(["lock", "craft", "枚举"]), random.pick(["budget", "404", "cra"])];
      const everyWord = new Set(holding(words[0])).intersection(new Set(holding(words[1])));
      const both = [...everyWord.union(new Set(holding(words.join(" "))))];
      expect((await hits(home, words.join(" "))).map(({ session }) => session.id).sort()).toEqual(both.sort());
    }
  }
});

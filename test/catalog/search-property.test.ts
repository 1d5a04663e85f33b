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
  const [haystack, needle] = [text, query].map((one) => one.toLowerCase().replaceAll("é", "e").replaceAll("ß", "ss"));
  if (!/^[a-z]{1,3}$/.test(needle)) return haystack.includes(needle);
  return haystack.split(/[^a-z0-9]+/).includes(needle);
}

test.each([1, 2, 3])("seed %i", async (seed) => {
  using home = new TempHome();
  const random = new Random(seed);
  const word = () => (random.chance(0.3) ? random.uuid().slice(0, 2 + random.below(6)) : random.pick(PIECES));
  const text = (words: number) =>
    `w ${Array.from({ length: words }, () => word() + random.pick([" ", " ", "", "\n"])).join("")}z`;
  // Each turn's texts, for the sessions that search should know of.
  const model = new Map<string, { session; turns: string[][]; rewound: string[]; live: boolean }>();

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
    const entry = { session: home.session(tool, { start, ...script }), turns: [], rewound: [], live: true, start };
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
      entry.rewound.push(...entry.turns.pop());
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
      const exactIds = (results) => results.flatMap((hit) => (hit.match === "exact" ? hit.session.id : [])).sort();
      const titles = new Map((await listed(home)).map(({ id, title }) => [id, title]));
      const holding = (needle: string, withRewound = true) =>
        [...model]
          .filter(([id, { turns, rewound }]) =>
            [titles.get(id), ...turns.flat(), ...(withRewound ? rewound : [])].some((one) => plainMatch(one, needle)),
          )
          .map(([id]) => id)
          .sort();
      const exact = await hits(home, query, { exact: true });
      expect({ query, ids: exact.map(({ session }) => session.id).sort() }).toEqual({ query, ids: holding(query) });
      expect({ query, ids: exactIds(exact.filter(({ aside }) => !aside)) }).toEqual({
        query,
        ids: holding(query, false),
      });
      expect({ query, ids: exactIds(await hits(home, query, { hidden: true })) }).toEqual({
        query,
        ids: holding(query),
      });

      // The word index too must have followed every change: it has the sessions that say a word, and no others.
      const word = random.pick(["craft", "budget", "retry"]);
      const said = [...model].filter(([, { turns, rewound }]) =>
        [...turns.flat(), ...rewound].some((one, at) => at % 4 === 0 && one.split(/\s/).includes(word)),
      );
      const prompted = await hits(home, word, { in: "prompts", hidden: true });
      const scored = prompted.flatMap(({ score, session }) => (score > 0 ? session.id : []));
      expect(scored).toEqual(expect.arrayContaining(said.map(([id]) => id)));
      expect(holding(word)).toEqual(expect.arrayContaining(scored));
    }
  }
});

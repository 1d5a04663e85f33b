import { expect, test } from "bun:test";
import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { TempHome } from "../support/home";
import { ZcodeStore } from "../support/zcode";
import { ROUNDS, seeded, TIMEOUT_MS } from "./faults";

const PROCESSES = 8;
const TURNS = 3000;

test(
  "eight cw at once, from a first run, beside two agents that are writing",
  async () => {
    using home = new TempHome();
    using store = new ZcodeStore(home);
    store.session("sess_live", {}, "gargoyle 0");
    const log = home.session("claude", "gargoyle 0");
    const opening = readFileSync(log.path);
    for (let turn = 1; turn <= TURNS; turn++) log.add({ user: `gargoyle ${turn}` }, { reply: `carved ${turn}` });
    const script = readFileSync(log.path);
    writeFileSync(log.path, opening);
    const idle = Array.from({ length: PROCESSES }, (_, at) => home.session("step", `idle ${at}`));

    // The log grows by pieces that end in mid-line.
    const random = seeded("crowd");
    let [written, prompts] = [opening.length, 1];
    const agents = setInterval(() => {
      const piece = script.subarray(written, written + random.below(2000));
      appendFileSync(log.path, piece);
      written += piece.length;
      store.message("sess_live", { role: "user" }, { type: "text", text: `gargoyle ${prompts++}` });
    }, 20);

    async function user(at: number) {
      const { id } = idle[at];
      const commands = [
        ["sessions"],
        ["search", "gargoyle"],
        ["index"],
        ["show", log.id],
        ["rename", id, `named ${at}`],
        ["memory", "save", `Fact number ${at} is about ${idle[at].id}`],
      ];
      for (let step = 0; step < commands.length * ROUNDS; step++) {
        const args = commands[(at + step) % commands.length];
        const { code, stdout, stderr } = await home.cw(...args);
        expect([code, /could not|locked|damaged/.test(stderr)], `${args}: ${stderr}`).toEqual([0, false]);
        if (args[0] === "search") for (const tool of ["claude", "zcode"]) expect(stdout).toContain(tool);
      }
    }
    const results = await Promise.allSettled(idle.map((_, at) => user(at)));
    clearInterval(agents);
    expect(results.flatMap(({ reason }) => reason?.message ?? [])).toEqual([]);

    appendFileSync(log.path, script.subarray(written));
    const prompted = async (id: string) =>
      (await home.json("show", id, "--full")).messages.flatMap(({ role, text }) => (role === "user" ? text : []));
    const gargoyles = (length: number) => Array.from({ length }, (_, turn) => `gargoyle ${turn}`);
    expect(await prompted(log.id)).toEqual(gargoyles(TURNS + 1));
    expect(await prompted("sess_live")).toEqual(gargoyles(prompts));
    expect(await home.json("search", "named", "--all")).toHaveLength(PROCESSES);
    expect(await home.json("memory search", "--all")).toHaveLength(PROCESSES);
    expect(await home.json("restore")).toEqual([]);
    expect((await home.cw("doctor")).code).toBe(0);
  },
  TIMEOUT_MS,
);

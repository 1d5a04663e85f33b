import { expect, test } from "bun:test";
import { UsageError } from "../../src/platform/errors";
import { parseArguments } from "../../src/ui/cli/arguments";
import { commands } from "../../src/ui/cli/commands";
import { onWindows, snapshot } from "../support/catalog";
import { TempHome } from "../support/home";
import { ROUNDS, seeded, TIMEOUT_MS } from "./faults";

/** Words that a careless parser turns into numbers, keys or patterns. */
const WORDS = [
  "0123",
  "12e4",
  "1",
  "0x1f",
  "true",
  "null",
  "__proto__",
  "constructor",
  "a=b",
  "a b",
  "数据",
  "(",
  "%s",
  "",
];
const DASHED = ["-", "--", "-y", "-yy", "-1", "--=", "---", "--no-json", "--json=1", "--__proto__", "--limit", "--cwd"];
const loaded = await Promise.all(
  commands.all.map(async (entry) => ({ name: entry.name, command: await entry.load() })),
);

test("every command is given its values and words exactly as they were typed, in any order", () => {
  const random = seeded("round trip");
  for (const { name, command } of loaded) {
    for (let round = 0; round < 30 * ROUNDS; round++) {
      const [flags, words, args] = [{}, [], []];
      for (const [flag, { value, short, multiple, optionalDirectory }] of Object.entries(command.options)) {
        // Options stand before a prompt, which keeps whatever is inside it.
        if (command.usage && !command.promptAt && random.chance(0.3))
          args.push(words[words.push(random.pick(WORDS)) - 1]);
        if (random.chance(0.6)) continue;
        const typed = random.pick(WORDS);
        flags[flag] = value ? (multiple ? [typed] : typed) : true;
        if (value && (optionalDirectory || random.chance(0.5))) args.push(`--${flag}=${typed}`);
        else args.push(short && random.chance(0.5) ? `-${short}` : `--${flag}`, ...(value ? [typed] : []));
      }
      const passed = command.promptAt ? ["--own", random.pick(DASHED)] : [];
      if (command.promptAt) {
        words.push("1", "codex", "add", random.pick(DASHED.filter((word) => word !== "--")), "a", "flag");
        args.push(...words, "--", ...passed);
      } else if (command.usage) args.push("--", words[words.push(random.pick(DASHED)) - 1]);
      expect(parseArguments(name, command, args), `cw ${name} ${args}`).toEqual({ flags, words, passed });
    }
  }
});

test("any other command line is parsed, or is a usage error", () => {
  const random = seeded("noise");
  let refused = 0;
  for (let round = 0; round < 5000 * ROUNDS; round++) {
    const { name, command } = random.pick(loaded);
    const own = Object.keys(command.options).map((flag) => `--${flag}`);
    const args = Array.from({ length: random.below(5) }, () => random.pick([...WORDS, ...DASHED, ...own]));
    try {
      parseArguments(name, command, args);
    } catch (error) {
      expect(error, `cw ${name} ${args}`).toBeInstanceOf(UsageError);
      refused++;
    }
  }
  expect(refused).toBeGreaterThan(1000);
});

test.skipIf(onWindows)(
  "the binary answers a random command line with a result or one clear line, and changes no store",
  async () => {
    using home = new TempHome();
    home.session("claude", "carve the gargoyle");
    home.env.PATH = home.bin;
    await home.cw();
    const before = snapshot(home.path(".claude"));
    const reading = ["sessions", "full", "search", "show", "stats", "trace", "blame", "cb", "help", "resume", "claude"];
    const random = seeded("binary");
    for (let round = 0; round < 40 * ROUNDS; round++) {
      const word = () => random.pick([...WORDS, ...DASHED, "--since", "--tool", "--grep", "--json", "memory", "show"]);
      const args = [
        random.chance(0.7) ? random.pick(reading) : word(),
        ...Array.from({ length: random.below(4) }, word),
      ];
      const { code, stderr } = await home.cw(...args);
      const context = `cw ${JSON.stringify(args)}: ${stderr}`;
      expect([0, 1, 2], context).toContain(code);
      expect(stderr, context).not.toMatch(/^\s+at |is not (a function|an object|iterable)|undefined|Invalid \w+/m);
      if (code === 2) expect(stderr, context).toMatch(/^cw: .+; .+\n$/);
    }
    expect(snapshot(home.path(".claude"))).toEqual(before);
  },
  TIMEOUT_MS,
);

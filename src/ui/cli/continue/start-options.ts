// `cw resume`, `cw handoff` and `cw last` share these options.
import type { Start } from "../../../agents/agent";
import { UsageError } from "../../../platform/errors";
import { expandPath } from "../../../platform/host";
import type { Flags, Invocation, Options } from "../command";
import { warn } from "../output";

const MIN_BUDGET = 1000;

export const startOptions = {
  model: { short: "m", value: "MODEL", help: "use this model, in place of the one that it last had" },
  yolo: { short: "y", help: "have the agent ask less, as in cw TOOL; where cw has a question, -y only agrees" },
  print: { short: "p", help: "print the reply and exit" },
  "add-dir": { value: "DIR", multiple: true, help: "let the agent work in this directory too" },
  fork: { help: "go on in a copy, and leave the session as it is" },
  force: { help: "resume it even if it is open elsewhere" },
  yes: { help: "agree to cw's own questions, and leave the agent's permissions alone" },
  cwd: { value: "DIR", help: "continue in another directory, as a new session", followsPrompt: true },
  via: {
    value: "ROUTE",
    help: "hand off by native (a written session) or prompt (an export and a seed prompt)",
    followsPrompt: true,
  },
  budget: { value: "TOKENS", help: "how much history a native handoff carries (40k)", followsPrompt: true },
  "dry-run": { help: "print what would be done, and do nothing", followsPrompt: true },
  json: { help: "with --dry-run, print JSON", followsPrompt: true },
} as const satisfies Options;

export type StartFlags = Flags<typeof startOptions>;

export function hasAgreed({ yes, yolo }: StartFlags): boolean {
  return Boolean(yes || yolo);
}

/** Other commands take -y for --yes, so only the long name is sure to mean both. */
export function startFlags<Given extends StartFlags>(
  { flags, words }: { flags: Given; words: string[] },
  args: string[],
): Given {
  return flags.yolo && args.includes("--yolo") && !words.includes("--yolo") ? { ...flags, yes: true } : flags;
}

export function routeFrom({ via }: StartFlags): "native" | "prompt" | undefined {
  if (via === undefined || via === "native" || via === "prompt") return via;
  throw new UsageError(`--via cannot be "${via}"`, "use native or prompt");
}

export function budgetFrom({ budget }: StartFlags): number | undefined {
  if (budget === undefined) return undefined;
  const tokens = Number(budget.replace(/[,_]/g, "").replace(/k$/i, "e3"));
  if (Number.isFinite(tokens) && tokens >= MIN_BUDGET) return tokens;
  throw new UsageError(`--budget cannot be "${budget}"`, `give at least ${MIN_BUDGET} tokens, as in 20000 or 20k`);
}

function isOption(word: string): boolean {
  return Object.entries<Options[string]>(startOptions).some(
    ([name, { short }]) => word === `--${name}` || word === `-${short}`,
  );
}

export function startFrom(
  { host, flags, passed }: Pick<Invocation<typeof startOptions>, "host" | "flags" | "passed">,
  words: string[],
): Start {
  const { model, print = false, yolo = false } = flags;
  if (flags.json && !flags["dry-run"]) throw new UsageError("only a dry run prints JSON", "add --dry-run");
  if (model === "" || model?.startsWith("-")) throw new UsageError("-m needs a value", "put it right after -m");
  const flag = words.slice(1).find(isOption);
  if (flag) warn(`${flag} is sent as a part of the prompt; an option goes before the words`);
  // The agent starts in the session's directory, where a relative path would mean another folder.
  const addDirs = (flags["add-dir"] ?? []).map((dir) => expandPath(host, dir));
  return { model, print, yolo, addDirs, prompt: words.join(" "), own: passed };
}

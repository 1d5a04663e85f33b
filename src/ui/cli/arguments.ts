import type { ParseArgsOptionsConfig, parseArgs } from "node:util";
import { UsageError } from "../../platform/errors";
import { isDirectory } from "../../platform/files";
import { suggestion } from "../../platform/suggest";
import type { Command, Flags, Invocation, Options } from "./command";

/** Other session tools have these names for cw's commands and options. They earn a hint, and are never run. */
const SYNONYMS = new Map([
  ["install", "setup"],
  ["mcp-server", "mcp"],
  ["memory-status", "memory status"],
  ["memory-search", "memory search"],
  ["enable-memory", "memory enable"],
  ["disable-memory", "memory disable"],
  ["extract-memory", "memory extract"],
  ["--provider", "--tool"],
  ["--agent", "--tool"],
  ["--folder", "--cwd"],
]);

/** Gives "did you mean X?" when the word is another tool's name for one of those known. */
export function synonymHint(typed: string, known: string[]): string | undefined {
  const name = SYNONYMS.get(typed);
  return name && known.includes(name) ? `did you mean ${name}?` : undefined;
}

/**
 * `--cwd` takes the next word only when that is a directory, so `cw search --cwd lock` searches for "lock". `--project`
 * also takes a name, unless the command needs words and has no other.
 */
function fillOptionalDirectories(args: string[], { options, usage = "" }: Command): string[] {
  const hasOtherWords = (flag: number): boolean =>
    tokenize(args.toSpliced(flag, 2), options).tokens.some(({ kind }) => kind === "positional");
  const end = args.includes("--") ? args.indexOf("--") : args.length;
  return args.map((arg, at) => {
    if (at >= end || !arg.startsWith("--") || !options[arg.slice(2)]?.optionalDirectory) return arg;
    const next = args[at + 1] ?? "-";
    const isPath = !next.startsWith("-") && (/^([~/\\]|\.\.?[/\\]|\w:[/\\])/.test(next) || isDirectory(next));
    const isName =
      options[arg.slice(2)]?.takesName && !next.startsWith("-") && (!/^[A-Z]/.test(usage) || hasOtherWords(at));
    return isPath || isName ? arg : `${arg}=.`;
  });
}

type Token = NonNullable<ReturnType<typeof parseArgs>["tokens"]>[number];

export function isHelpFlag(arg: string | undefined): boolean {
  return arg === "--help" || arg === "-h";
}

/** cac turns an id such as 012e4 into a number, so values come from `parseArgs`, which leaves strings alone. */
function tokenize(args: string[], options: Options): { values: object; tokens: Token[] } {
  // A command with no option starts sooner without node:util.
  if (!args.some((arg) => arg.startsWith("-")))
    return { values: {}, tokens: args.map((value, index) => ({ kind: "positional", index, value })) };
  const util: typeof import("node:util") = require("node:util");
  const config: ParseArgsOptionsConfig = {};
  for (const [flag, { value, short, multiple }] of Object.entries(options)) {
    config[flag] = { type: value ? "string" : "boolean", multiple: multiple ?? false, ...(short && { short }) };
  }
  return util.parseArgs({ args, options: config, strict: false, tokens: true });
}

/** Gives the arguments that are neither an option nor its value. */
export function plainWords(args: string[], options: Options): string[] {
  return tokenize(args, options).tokens.flatMap((token) => (token.kind === "positional" ? token.value : []));
}

function spellingHint(typed: string, options: Options): string | undefined {
  const known = Object.keys(options).map((flag) => `--${flag}`);
  return synonymHint(typed, known) ?? suggestion(typed, known);
}

/**
 * Gives the positions of the arguments that are words. In `cw search the -h flag` those include the `-h`, because it stands
 * inside a title or query. The command's own options, and misspellings of them, are options wherever they stand.
 */
function wordPositions({ usage = "", options }: Command, args: string[]): Set<number> {
  const { tokens } = tokenize(args, options);
  const plain = tokens.flatMap(({ kind, index }) => (kind === "positional" ? [index] : []));
  const beforeText = /^(.*?)\[?\b(?:words|TEXT|TITLE|TOPIC)\b/.exec(usage)?.[1];
  const first = plain[beforeText?.replace(/\[\w+\]/g, "").match(/\w+/g)?.length ?? 0];
  if (beforeText === undefined || first === undefined) return new Set(plain);
  const last = plain.at(-1) ?? first;
  const isOption = (arg: string): boolean =>
    Object.entries(options).some(([name, { short }]) => arg === `-${short}` || arg.split("=")[0] === `--${name}`);
  const inText = tokens.flatMap(({ kind, index }) => {
    const arg = args[index] as string;
    return kind === "option" && index > first && index < last && !isOption(arg) && !spellingHint(arg, options)
      ? [index]
      : [];
  });
  return new Set([...plain, ...inText]);
}

/** Splits off the agent's own flags. Words after `--` that do not open with a flag are a prompt. */
function splitPassed({ promptAt }: Command, args: string[]): [own: string[], passed: string[]] {
  const at = args.indexOf("--");
  const passes = promptAt && at >= 0 && /^--?\w[\w-]*(?:=|$)/.test(args[at + 1] ?? "");
  return passes ? [args.slice(0, at), args.slice(at + 1)] : [args, []];
}

/**
 * Gives the positions of the words, if they end with a prompt that was typed without quotes. Such a prompt keeps all
 * that stands in it, as in `cw 3 add a -y flag`. After its last word, only the options that may follow it are taken.
 */
function promptPositions({ promptAt, options }: Command, args: string[]): Set<number> | undefined {
  if (!promptAt) return undefined;
  const { tokens } = tokenize(args, options);
  const plain = tokens.flatMap(({ kind, index }) => (kind === "positional" ? [index] : []));
  const [first, ...later] = plain.slice(promptAt(plainWords(args, options)));
  const last = later.at(-1);
  if (first === undefined || last === undefined) return undefined;
  const positions = new Set([...plain, ...args.keys().filter((at) => at >= first)]);
  const following = Object.fromEntries(Object.entries(options).filter(([, { followsPrompt }]) => followsPrompt));
  for (const token of tokens) {
    if (token.kind !== "option" || token.index < last) continue;
    // A mistyped --dry-run must be refused, and not start the agent.
    if (!isHelpFlag(args[token.index]) && !spellingHint(token.rawName, following)) continue;
    positions.delete(token.index);
    if (token.value !== undefined && !token.inlineValue) positions.delete(token.index + 1);
  }
  return positions;
}

/** Gives undefined when the arguments ask for the command's help. */
export function parseArguments(
  name: string,
  command: Command,
  typed: string[],
): Omit<Invocation<Options>, "host"> | undefined {
  const help = `see cw ${name} --help`;
  const [own, passed] = splitPassed(command, typed);
  const args = fillOptionalDirectories(own, command);
  const wordsAt = promptPositions(command, args) ?? wordPositions(command, args);
  const words = args.filter((_, at) => wordsAt.has(at));
  const flagArgs = args.filter((_, at) => !wordsAt.has(at));
  const { values, tokens } = tokenize(flagArgs, command.options);
  const given = tokens.filter((token) => token.kind === "option");
  // --help is obeyed after an option that lacks its value too, where -h is that value.
  const asksForHelp = given.some(
    ({ index, value, inlineValue }) => isHelpFlag(flagArgs[index]) || (value === "--help" && !inlineValue),
  );
  if (asksForHelp) return undefined;
  for (const token of given) {
    const option = Object.hasOwn(command.options, token.name) ? command.options[token.name] : undefined;
    if (!option) {
      const fallback = command.usage ? `put -- before words that start with a dash, or ${help}` : help;
      const passing = command.promptAt && `put the agent's own flags after --, and a prompt in quotes, or ${help}`;
      // Every option of one letter is one edit from every other.
      const hint = (token.rawName.length > 2 && spellingHint(token.rawName, command.options)) || passing || fallback;
      throw new UsageError(`cw ${name} has no option ${token.rawName}`, hint);
    }
    const swallowedOption = !token.inlineValue && token.value?.startsWith("--");
    if (option.value && (token.value === undefined || swallowedOption)) {
      throw new UsageError(`${token.rawName} needs a value (${option.value})`, help);
    }
    if (!option.value && token.value !== undefined) throw new UsageError(`${token.rawName} takes no value`, help);
  }
  if (!command.usage && words.length > 0) throw new UsageError(`cw ${name} does not take "${words[0]}"`, help);
  return { flags: values as Flags<Options>, words, passed };
}

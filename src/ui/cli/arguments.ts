import { type ParseArgsOptionsConfig, parseArgs } from "node:util";
import { UsageError } from "../../platform/errors";
import { isDirectory } from "../../platform/files";
import { suggestion } from "../../platform/suggest";
import type { Command, Flags, Options } from "./command";
import { synonymHint } from "./synonyms";

/** `--cwd` takes the next word only when that is a directory, so `cw search --cwd lock` searches for "lock". */
function fillOptionalDirectories(args: string[], options: Options): string[] {
  const end = args.includes("--") ? args.indexOf("--") : args.length;
  return args.map((arg, at) => {
    if (at >= end || !arg.startsWith("--") || !options[arg.slice(2)]?.optionalDirectory) return arg;
    const next = args[at + 1] ?? "-";
    const isPath = !next.startsWith("-") && (/^([~/\\]|\.\.?[/\\]|\w:[/\\])/.test(next) || isDirectory(next));
    return isPath ? arg : `${arg}=.`;
  });
}

/** cac turns an id such as 012e4 into a number, so values come from `parseArgs`, which leaves strings alone. */
export function parseArguments(
  name: string,
  command: Command,
  args: string[],
): { flags: Flags<Options>; words: string[] } {
  const help = `see cw ${name} --help`;
  const options: ParseArgsOptionsConfig = {};
  for (const [flag, { value, short, multiple }] of Object.entries(command.options)) {
    options[flag] = { type: value ? "string" : "boolean", multiple: multiple ?? false, ...(short && { short }) };
  }
  const { values, positionals, tokens } = parseArgs({
    args: fillOptionalDirectories(args, command.options),
    options,
    strict: false,
    tokens: true,
  });
  for (const token of tokens) {
    if (token.kind !== "option") continue;
    const option = Object.hasOwn(command.options, token.name) ? command.options[token.name] : undefined;
    if (!option) {
      const known = Object.keys(command.options).map((flag) => `--${flag}`);
      const fallback = command.usage ? `put -- before words that start with a dash, or ${help}` : help;
      const hint = synonymHint(token.rawName, known) ?? suggestion(token.rawName, known) ?? fallback;
      throw new UsageError(`cw ${name} has no option ${token.rawName}`, hint);
    }
    const swallowedOption = !token.inlineValue && token.value?.startsWith("--");
    if (option.value && (token.value === undefined || swallowedOption)) {
      throw new UsageError(`${token.rawName} needs a value (${option.value})`, help);
    }
    if (!option.value && token.value !== undefined) throw new UsageError(`${token.rawName} takes no value`, help);
  }
  if (!command.usage && positionals.length > 0)
    throw new UsageError(`cw ${name} does not take "${positionals[0]}"`, help);
  return { flags: values as Flags<Options>, words: positionals };
}

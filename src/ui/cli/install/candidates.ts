// This works out what can come next on a command line, read from the command table and each command's usage line.
import { agents, findAgent } from "../../../agents/registry";
import { Catalog } from "../../../catalog/catalog";
import { idMatches, listSessions, shortIds } from "../../../catalog/sessions";
import { aliasNames } from "../../../features/upkeep/install/aliases";
import { type Host, loadHost } from "../../../platform/host";
import type { Command, CommandEntry, CommandTable } from "../command";

export type Candidate = [word: string, description?: string];

const RECENT_SESSIONS = 30;
const SEARCHED_SESSIONS = 500;

function tools(): Candidate[] {
  return agents.map(({ name, label }) => [name, label]);
}

async function sessions(host: Host, typed: string, tool: string | undefined): Promise<Candidate[]> {
  using catalog = new Catalog(await loadHost(host));
  const limit = typed ? SEARCHED_SESSIONS : RECENT_SESSIONS;
  const listed = await listSessions(catalog, { limit, tools: tool ? [tool] : undefined });
  const matching = listed.filter(({ id }) => idMatches(id, typed));
  const short = shortIds(catalog, matching);
  return matching.map(({ id, tool, title }) => {
    const prefix = short.get(id) ?? id;
    return [prefix.startsWith(typed) ? prefix : id, `${tool}: ${title}`];
  });
}

/** Gives the values of a placeholder such as REF, or of a choice such as `tools|all`. */
async function valuesOf(host: Host, placeholder: string, typed: string, tool?: string): Promise<Candidate[]> {
  const choices = placeholder.replace(/[[\].]/g, "").split("|");
  const values = choices.map(async (choice): Promise<Candidate[]> => {
    if (choice === "TOOL") return tools();
    if (choice === "REF") return sessions(host, typed, tool);
    if (choice === "ALIAS") return aliasNames(host).map((name) => [name]);
    return choices.length > 1 && /^[a-z]/.test(choice) ? [[choice]] : [];
  });
  return (await Promise.all(values)).flat();
}

function optionNamed(command: Command, word = ""): string | undefined {
  const found = Object.entries(command.options).find(([name, { short }]) => [`--${name}`, `-${short}`].includes(word));
  return found?.[1].value && (found[0] === "tool" ? "TOOL" : found[1].value);
}

/** Gives the placeholders of a usage line that the next word could fill. */
function openPlaceholders(usage: string, words: string[]): string[] {
  const open = usage.match(/\[[^\]]*\]\S*|\S+/g) ?? [];
  for (const word of words) {
    if (open[0] === "[TOOL]" && !findAgent(word)) open.shift();
    if (!open[0]?.includes("...")) open.shift();
  }
  return open.slice(0, open[0] === "[TOOL]" ? 2 : 1);
}

async function withinCommand(host: Host, entry: CommandEntry, args: string[], typed: string): Promise<Candidate[]> {
  const command = await entry.load();
  const [, option, inline = ""] = typed.match(/^(--[\w-]+)=(.*)/) ?? [];
  const placeholder = optionNamed(command, option ?? args.at(-1));
  if (placeholder) {
    const values = await valuesOf(host, placeholder, option ? inline : typed);
    return values.map(([value, description]) => [option ? `${option}=${value}` : value, description]);
  }
  if (typed.startsWith("-")) {
    return [...Object.entries(command.options).map(([name, { help }]): Candidate => [`--${name}`, help]), ["--help"]];
  }
  const words = args.filter((word, at) => !word.startsWith("-") && !optionNamed(command, args[at - 1]));
  const open = openPlaceholders(command.usage ?? "", words);
  return (await Promise.all(open.map((next) => valuesOf(host, next, typed, findAgent(words[0])?.name)))).flat();
}

async function possibleWords(
  host: Host,
  commands: CommandTable,
  before: string[],
  typed: string,
): Promise<Candidate[]> {
  const [first, second, ...rest] = before;
  if ((first ?? typed).startsWith("-")) return withinCommand(host, commands.bare, before, typed);
  if (first === undefined) {
    const named = commands.words().map((word): Candidate => [word, commands.find(word)?.summary]);
    // An id has a digit early on; without one, the stores are not worth reading.
    return [...named, ...tools(), ...(/[\d_]/.test(typed) ? await sessions(host, typed, undefined) : [])];
  }
  if (first === "help") return possibleWords(host, commands, before.slice(1), typed);
  const subcommand = commands.find(`${first} ${second}`);
  if (subcommand) return withinCommand(host, subcommand, rest, typed);
  const command = commands.find(first);
  const own = command ? await withinCommand(host, command, before.slice(1), typed) : [];
  if (second !== undefined || findAgent(first)) return own;
  const subcommands = commands
    .subcommandsOf(first)
    .map(({ name, summary }): Candidate => [name.slice(first.length + 1), summary]);
  if (command || subcommands.length > 0) return [...subcommands, ...own];
  const verbs = commands.all.filter((entry) => entry.followsReference);
  return [...verbs.map(({ name, summary }): Candidate => [name, summary]), ...tools()];
}

/** Gives the words that could complete `typed`, given the words between `cw` and it. */
export async function candidates(
  host: Host,
  commands: CommandTable,
  before: string[],
  typed: string,
): Promise<Candidate[]> {
  const possible = await possibleWords(host, commands, before, typed);
  // An id comes from a file name, and bash would put it on the command line unquoted.
  return possible.filter(([word]) => word.startsWith(typed) && /^[\w.:@=-]+$/.test(word));
}

import { versionLine } from "../../features/upkeep/install/build-info";
import { CwError, describeError, UsageError } from "../../platform/errors";
import { requireHome, withHomes } from "../../platform/homes";
import { bareHost, type Host, loadHost } from "../../platform/host";
import { debug } from "../../platform/log";
import { suggestion } from "../../platform/suggest";
import { isHelpFlag, parseArguments, plainWords, synonymHint } from "./arguments";
import {
  type Command,
  type CommandEntry,
  type Flags,
  type homeOption,
  looksLikeReference,
  takesReference,
} from "./command";
import { commands } from "./commands";
import { print, warn } from "./output";

async function hostFor(
  own: Host,
  command: Command,
  { home = [] }: Flags<typeof homeOption>,
  words: string[],
): Promise<Host> {
  const host = withHomes(
    own,
    home.map((typed) => requireHome(own, typed)),
  );
  const namesSession = takesReference(command) && words.length > 0;
  return namesSession ? (await import("./sessions")).withListedHomes(host) : host;
}

async function runCommand(entry: CommandEntry, args: string[]): Promise<number> {
  const command = await entry.load();
  let own: Host | undefined;
  try {
    const parsed = parseArguments(entry.name, command, args);
    if (!parsed) {
      (await import("./help")).printCommandHelp(entry, command);
      return 0;
    }
    debug("command", { name: entry.name });
    own = command.ignoresConfig ? bareHost() : await loadHost();
    const host = await hostFor(own, command, parsed.flags as Flags<typeof homeOption>, parsed.words);
    return (await command.run({ host, ...parsed }, { commands, args, run: runCli })) ?? 0;
  } catch (error) {
    if (!command.isHook) throw error;
    warn(describeError(error));
    return 0;
  } finally {
    if (own && !command.ignoresConfig && !entry.internal && !command.leavesNoProcess)
      await (await import("./keeping")).keepInBackground(own);
  }
}

async function runGroup(name: string, word: string | undefined): Promise<number> {
  if (word === undefined || isHelpFlag(word)) {
    (await import("./help")).printSubcommands(name);
    return 0;
  }
  const known = commands.subcommandsOf(name).map((entry) => entry.name);
  throw new UsageError(`cw ${name} has no command "${word}"`, suggestion(`${name} ${word}`, known) ?? `see cw ${name}`);
}

/** Tells `cw REF TOOL` from `cw REF words`, whatever options stand between the two. */
async function continuingCommand(ref: string, rest: string[]): Promise<"resume" | "handoff"> {
  const [{ findAgent }, { isPleasantry }, { resume }] = await Promise.all([
    import("../../agents/registry"),
    import("../../session/titles"),
    import("./continue/resume"),
  ]);
  const beforeDashes = rest.includes("--") ? rest.slice(0, rest.indexOf("--")) : rest;
  const [word = "", ...others] = plainWords(beforeDashes, resume.options);
  // A name such as Continue's is also what people say to a session, and stays a prompt when it can take no handoff.
  const named = findAgent(word);
  if (named && (named.write || named.seed || !isPleasantry(word))) return "handoff";
  if (word) await (await import("./continue/near-miss")).refuseNearMiss(commands, ref, [word, ...others]);
  return "resume";
}

/** Routes `cw TOOL ...` and `cw REF ...`. */
async function routeShorthand(first: string, rest: string[]): Promise<number> {
  const { agents, findAgent } = await import("../../agents/registry");
  const agent = findAgent(first);
  if (agent) return (await import("./continue/launch")).launchAgent(await loadHost(), agent, rest);
  const synonym = synonymHint(
    first,
    commands.listed.map(({ name }) => name),
  );
  if (synonym || !looksLikeReference(first)) {
    const known = [...commands.words(), ...agents.map(({ name }) => name)];
    const hint = synonym ?? suggestion(first, known) ?? "see cw --help, or try cw search";
    throw new UsageError(`unknown command "${first}"`, hint);
  }
  const [verb = "", ...others] = rest;
  const follows = commands.find(verb)?.followsReference;
  if (follows === true || (follows && others.length === 0)) return route([verb, first, ...others]);
  return route([await continuingCommand(first, rest), first, ...rest]);
}

/** `cb` is a program of its own to its users, with cw's shorthands: `cb 3`, `cb help` and `cb --version`. */
function expandCb([first = "", ...rest]: string[]): string[] | undefined {
  if (first === "--version" || first === "-v") return [first];
  if (first === "help") return ["cb", ...rest, "--help"];
  return first === "" || first.startsWith("-") ? undefined : ["cb", "resume", first, ...rest];
}

async function route(args: string[]): Promise<number> {
  const [first = "", ...rest] = args;
  if (first === "--version" || first === "-v") {
    print(versionLine());
    return 0;
  }
  if ((first === "help" || isHelpFlag(first)) && ["--all", "-a", "all"].includes(rest[0] ?? "")) {
    (await import("./help")).printEveryCommand();
    return 0;
  }
  if (first === "help" && rest.length > 0) return route([...rest, "--help"]);
  if (first === "help" || isHelpFlag(first)) {
    (await import("./help")).printOverview();
    return 0;
  }
  const subcommand = commands.find(`${first} ${rest[0]}`);
  if (subcommand) return runCommand(subcommand, rest.slice(1));
  const expanded = first === "cb" && expandCb(rest);
  if (expanded) return route(expanded);
  const command = commands.find(first);
  if (command) return runCommand(command, rest);
  if (commands.subcommandsOf(first).length > 0) return runGroup(first, rest[0]);
  if (args.length === 0 || first.startsWith("-") || first === ".") return runCommand(commands.bare, args);
  return routeShorthand(first, rest);
}

/** Runs a command line. This is the one place where an error becomes a message and an exit code. */
export async function runCli(args: string[]): Promise<number> {
  try {
    const code = await route(args);
    debug("exit", { code });
    return code;
  } catch (error) {
    warn(describeError(error));
    if (error instanceof CwError) return error.exitCode;
    // Only the frames are logged, because the message may quote a transcript.
    if (error instanceof Error) debug("failure", { frames: error.stack?.match(/^\s+at .*/gm)?.join("") });
    return 1;
  }
}

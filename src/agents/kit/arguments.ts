import { CwError, UsageError } from "../../platform/errors";
import type { Session } from "../../session/model";
import type { LaunchFlags, LaunchPlan, SharedFlags, Start } from "../agent";

export function when(condition: unknown, ...args: (string | undefined)[]): string[] {
  return condition ? (args as string[]) : [];
}

/**
 * A prompt ends the command line, where a leading dash would make it an option. A lone word such as `update` would be
 * run as a subcommand, even after `--`, so it gets a trailing space.
 */
export function promptArguments(prompt: string): string[] {
  if (/^[a-z][\w-]*$/.test(prompt)) return [`${prompt} `];
  return prompt.startsWith("-") ? ["--", prompt] : when(prompt, prompt);
}

export function plainStart(prompt = ""): Start {
  return { print: false, addDirs: [], yolo: false, prompt, own: [] };
}

/** The agent's own arguments may end with an option that takes a list, and `--` keeps the prompt out of it. */
export function ownThenPrompt({ own, prompt }: Pick<Start, "own" | "prompt">): string[] {
  const words = promptArguments(prompt);
  return [...own, ...when(own.length > 0 && words.length === 1, "--"), ...words];
}

export function refuseFlag(tool: string, flag: string, given: unknown, hint = "leave it out"): void {
  if (given) throw new UsageError(`${tool} has no equivalent of ${flag}`, hint);
}

/** Refuses each of the shared flags, for a program of which cw knows none. */
export function refuseSharedFlags(tool: string, { print, model, addDirs, yolo }: SharedFlags, hint?: string): void {
  const given = { "-p": print, "-m": model, "--add-dir": addDirs.length > 0, "-y": yolo };
  for (const [flag, value] of Object.entries(given)) refuseFlag(tool, flag, value, hint);
}

/** A desktop app is opened by a link, which carries no flag. */
export function refuseAllFlags(app: string, start: Start): void {
  refuseSharedFlags(app, start);
  refuseFlag(app, start.own[0] ?? "", start.own.length > 0);
}

/** A download broke off if curl complained and no line of `success` came after. */
export function curlFailed(output: string, success: RegExp): boolean {
  const complaint = output.lastIndexOf("curl: (");
  return complaint >= 0 && !success.test(output.slice(complaint));
}

/** This is `Agent.instructions` for the many agents that took the flag from Claude Code. */
export function appendSystemPrompt(text: string, rest: string[]): string[] {
  return when(!rest.some((word) => /^--(?:append-)?system-prompt/.test(word)), "--append-system-prompt", text);
}

/** One plain word may be a subcommand or a folder. Several words, or another script, can only be a prompt. */
const PROSE = /[^!-~]/;

/** The prompt is among the words that cw did not recognise: after -p, else first, else last. */
export function splitPrompt({ print, rest, printAt }: LaunchFlags): { prompt: string; others: string[] } {
  const at = [print ? printAt : 0, 0, rest.length - 1].find((index) => {
    const word = rest[index];
    const isValue = !(print && index === printAt) && /^-[^=]*$/.test(rest[index - 1] ?? "");
    if (word === undefined || isValue || /^--?\w\S*(?:=|$)/.test(word)) return false;
    return print || (PROSE.test(word) && (index === 0 || rest[0]?.startsWith("-")));
  });
  return at === undefined ? { prompt: "", others: rest } : { prompt: rest[at] ?? "", others: rest.toSpliced(at, 1) };
}

export function startOf(flags: LaunchFlags): Start {
  const { prompt, others } = splitPrompt(flags);
  return { ...flags, prompt, own: others };
}

/** The flag is joined with `=`, so that a prompt that opens with a dash is not taken for an option. */
export function promptFlag(flag: string, prompt: string): string[] {
  return prompt ? [`${flag}=${prompt}`] : [];
}

/** Some agents document how to reopen a session, but no way to pass a prompt as it opens. */
export function resumeById(command: string[], session: Session, start: Start): LaunchPlan {
  if (start.prompt) throw new CwError(`cw cannot pass ${command[0]} a prompt`, "resume without one, and type it there");
  refuseSharedFlags(command[0] as string, start, "put its own flags after --");
  return { argv: [...command, session.id, ...start.own] };
}

/** A session that belongs to an agent's editor or app cannot be opened from a terminal. */
export function refuseResume(session: Session, client: string): never {
  throw new CwError(`only ${client} can reopen this session`, `cw ${session.id} claude continues it in another agent`);
}

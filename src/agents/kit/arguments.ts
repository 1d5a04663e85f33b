import { CwError, UsageError } from "../../platform/errors";
import type { Session } from "../../session/model";
import type { LaunchFlags, LaunchPlan } from "../agent";

export function when(condition: unknown, ...args: (string | undefined)[]): string[] {
  return condition ? (args as string[]) : [];
}

/**
 * A prompt as the last arguments of a command line, where a leading dash would make it an option. A lone word such as
 * `update` would be run as a subcommand, even after `--`, so it gets a trailing space.
 */
export function promptArguments(prompt: string): string[] {
  if (/^[a-z][\w-]*$/.test(prompt)) return [`${prompt} `];
  return prompt.startsWith("-") ? ["--", prompt] : when(prompt, prompt);
}

export function refuseFlag(tool: string, flag: string, given: unknown, hint = "leave it out"): void {
  if (given) throw new UsageError(`${tool} has no equivalent of ${flag}`, hint);
}

/** A download that broke off: curl complained, and no line of `success` came after. */
export function curlFailed(output: string, success: RegExp): boolean {
  const complaint = output.lastIndexOf("curl: (");
  return complaint >= 0 && !success.test(output.slice(complaint));
}

/** `Agent.instructions` for the many agents that took this flag from Claude Code. */
export function appendSystemPrompt(text: string, rest: string[]): string[] {
  return when(!rest.some((word) => /^--(?:append-)?system-prompt/.test(word)), "--append-system-prompt", text);
}

/** One plain word may be a subcommand or a folder. Several words, or another script, can only be a prompt. */
const PROSE = /[^!-~]/;

/** Finds the prompt among the words that cw did not recognise: after -p, else first, else last. */
export function splitPrompt({ print, rest, printAt }: LaunchFlags): { prompt: string; others: string[] } {
  const at = [print ? printAt : 0, 0, rest.length - 1].find((index) => {
    const word = rest[index];
    const isValue = !(print && index === printAt) && /^-[^=]*$/.test(rest[index - 1] ?? "");
    if (word === undefined || isValue || /^--?\w\S*(?:=|$)/.test(word)) return false;
    return print || (PROSE.test(word) && (index === 0 || rest[0]?.startsWith("-")));
  });
  return at === undefined ? { prompt: "", others: rest } : { prompt: rest[at] ?? "", others: rest.toSpliced(at, 1) };
}

/** Joined with `=`, so that a prompt that opens with a dash is not taken for an option. */
export function promptFlag(flag: string, prompt: string): string[] {
  return prompt ? [`${flag}=${prompt}`] : [];
}

/** For an agent that documents how to reopen a session, and no way to pass it a prompt as it opens. */
export function resumeById(command: string[], session: Session, prompt: string): LaunchPlan {
  if (prompt) throw new CwError(`cw cannot pass ${command[0]} a prompt`, "resume without one, and type it there");
  return { argv: [...command, session.id] };
}

/** For an agent of which only the command-line client can be told to open a session. */
export function refuseResume(session: Session, client: string): never {
  throw new CwError(`only ${client} can reopen this session`, `cw ${session.id} claude continues it in another agent`);
}

import { UsageError } from "../../platform/errors";
import type { LaunchFlags } from "../agent";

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

/** The launch flags that Claude Code and CodeBuddy Code share. */
export function claudeStyleArguments(flags: LaunchFlags, continueFlag: string): string[] {
  return [
    ...when(flags.print, "-p"),
    ...when(flags.continue, continueFlag),
    ...when(flags.model, "--model", flags.model),
    // Without the `=` it would take the prompt for a further directory.
    ...flags.addDirs.map((dir) => `--add-dir=${dir}`),
    ...when(flags.yolo, "--dangerously-skip-permissions"),
    ...flags.rest,
  ];
}

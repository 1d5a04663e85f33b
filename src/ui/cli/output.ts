import { writeSync } from "node:fs";
import { CwError, UsageError } from "../../platform/errors";
import type { Host } from "../../platform/host";
import { isTerminal } from "../../platform/terminal";

/** Data, to stdout. `console.log` alone both waits for a slow reader and survives a closed pipe. */
export function print(text: string): void {
  console.log(text);
}

export function printJson(value: unknown): void {
  print(JSON.stringify(value, null, isTerminal(1) ? 2 : undefined));
}

/** Raw text to stderr, which `console.error` would colour red. */
export function writeStderr(text: string): void {
  try {
    writeSync(2, text);
  } catch {
    // A closed stderr leaves nowhere to report to.
  }
}

/** Anything that is not data. It may quote a path or a title, so control characters are taken out. */
export function tell(text: string): void {
  writeStderr(`${text.replace(/[^\P{Cc}\n\t]/gu, "")}\n`);
}

export function warn(text: string): void {
  tell(`cw: ${text}`);
}

/** The columns to fit; a pipe has no limit unless COLUMNS sets one. */
export function outputWidth(host: Host): number {
  return (isTerminal(1) && process.stdout.columns) || Number(host.env.COLUMNS) || Number.POSITIVE_INFINITY;
}

/** Reads one line from the terminal. Ctrl-C and Ctrl-D give an empty one. */
export async function askLine(question: string): Promise<string> {
  const { createInterface } = await import("node:readline/promises");
  const input = createInterface({ input: process.stdin, output: process.stderr });
  try {
    return (await input.question(question)).trim();
  } catch {
    return "";
  } finally {
    input.close();
  }
}

/** Asks a yes-or-no question whose default is no. `yes` is the -y flag, which stands in for a terminal. */
export async function confirm(question: string, yes: boolean | undefined): Promise<boolean> {
  if (yes) return true;
  if (!isTerminal(0)) throw new UsageError(`there is no terminal to ask "${question}"`, "pass -y to agree");
  const { answers } = (await (await import("./words")).userWords()).strings;
  // An input method for Chinese or Japanese may type a full-width y.
  const answer = (await askLine(`${question} ${answers.choices} `)).normalize("NFKC").toLowerCase();
  return ["y", "yes", ...answers.yes.split(" ")].includes(answer);
}

/** As `confirm`, for a command that ends when the answer is no. */
export async function confirmOrStop(
  question: string,
  yes: boolean | undefined,
  refusal = "nothing was changed",
): Promise<void> {
  if (!(await confirm(question, yes))) throw new CwError(refusal);
}

import { writeSync } from "node:fs";
import type { Host } from "../../platform/host";
import { isTerminal, windowSize } from "../../platform/terminal";

/** Prints data to stdout. `console.log` alone both waits for a slow reader and survives a closed pipe. */
export function print(text: string): void {
  console.log(text);
}

export function printJson(value: unknown): void {
  print(JSON.stringify(value, null, isTerminal(1) ? 2 : undefined));
}

/** Writes raw text to stderr, which `console.error` would colour red. */
export function writeStderr(text: string): void {
  try {
    writeSync(2, text);
  } catch {
    // A closed stderr leaves nowhere to report to.
  }
}

/** Prints anything that is not data to stderr. It may quote a path or a title, so control characters are taken out. */
export function tell(text: string): void {
  writeStderr(`${text.replace(/[^\P{Cc}\n\t]/gu, "")}\n`);
}

export function warn(text: string): void {
  tell(`cw: ${text}`);
}

/** Gives the columns to fit; a pipe has no limit unless COLUMNS sets one. */
export function outputWidth(host: Host): number {
  return windowSize()[0] || Number(host.env.COLUMNS) || Number.POSITIVE_INFINITY;
}

/** Gives the lines to fit; a pipe has no limit unless LINES sets one. */
export function outputHeight(host: Host): number {
  return windowSize()[1] || Number(host.env.LINES) || Number.POSITIVE_INFINITY;
}

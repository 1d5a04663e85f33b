// For agents that take a prompt as the value of a flag, where cw's users type it as a plain word.
import type { LaunchFlags } from "../agent";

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

import { win32 } from "node:path";

/** A `ShimTarget` is what a `.cmd` file would run, before the caller's arguments. */
export interface ShimTarget {
  /** Each choice is the program and its leading arguments, in the order that the shim tries them. */
  choices: string[][];
  /** `nodePath` holds the folders that pnpm's shims put in front of NODE_PATH. */
  nodePath?: string;
}

// These are the lines of npm's, pnpm's and yarn's shims that only find the program.
const SCAFFOLDING =
  /^(|echo off|setlocal|endlocal|(rem |::).*|goto start|:start|(call )?:find_dp0|exit \/b( %errorlevel%)?|set "?(dp0|_prog|pathext|node_path)=.*|if (exist ".*"|not defined node_path) \(|\)( else \()?)$/i;
const CALL = /^(?:endlocal & goto #_undefined_# 2>nul \|\| title %comspec% & )?(.+) %\*$/i;

/**
 * Reads a batch file that does nothing but hand its arguments to a program. Any other gives undefined,
 * since going around it would skip what else it does.
 */
export function readShim(path: string, text: string): ShimTarget | undefined {
  const lines = text.split("\n").map((line) => line.trim().replace(/^@/, ""));
  const settings = (name: string): string[] =>
    lines.flatMap((line) => line.match(new RegExp(`^set "${name}=(.*)"$`, "i"))?.[1] ?? []);
  const calls = lines.filter((line) => !SCAFFOLDING.test(line)).map((line) => line.match(CALL)?.[1]);
  const isOneCall = calls.length === 1 || (calls.length === 2 && lines.some((line) => /^\) else \($/i.test(line)));
  if (!isOneCall || !calls.every((call) => call !== undefined)) return undefined;

  const commands = calls.flatMap((call) =>
    call.includes("%_prog%") ? settings("_prog").map((program) => call.replace("%_prog%", () => program)) : [call],
  );
  const ownFolder = /^(%~dp0|%dp0%)/i;
  const choices = commands.map((command) => command.match(/"[^"]*"(?!\S)|\S+/g) ?? []);
  const isPlain = (word: string): boolean => /^("[^"%]*"|[^"%&|<>^]+)$/.test(word.replace(/%~dp0|%dp0%/i, ""));
  if (choices.length === 0 || !choices.flat().every(isPlain)) return undefined;

  const expand = (quoted: string): string => {
    const word = quoted.replaceAll('"', "");
    return ownFolder.test(word) ? win32.join(win32.dirname(path), word.replace(ownFolder, "")) : word;
  };
  return { choices: choices.map((words) => words.map(expand)), nodePath: settings("node_path")[0] };
}

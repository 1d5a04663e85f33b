// These are the command lines that ssh hands to the shell at the other end.
import { CwError } from "../../platform/errors";

export const SHELLS = ["posix", "cmd", "powershell"] as const;
export type Shell = (typeof SHELLS)[number];

/** Only cmd.exe expands the first word, and only PowerShell the second. */
export const SHELL_PROBE = "echo pre%OS%post $env:OS";

export function shellFromProbe(output: string): Shell {
  if (output.includes("preWindows_NTpost")) return "cmd";
  return output.includes("Windows_NT") ? "powershell" : "posix";
}

/** The mark is printed just before cw starts, so that whatever a startup file printed can be cut off. */
export const OUTPUT_MARK = "--cw-output--";
export const NO_CW_EXIT = 93;

/** Quotes a word for sh, fish and csh alike, which disagree on backslashes and `!` inside single quotes. */
function quote(word: string): string {
  if (/^[\w./-]+$/.test(word)) return word;
  return `'${word.replace(/['\\!]/g, "'\\$&'")}'`;
}

/** Runs a script in sh, whatever the login shell is. */
export function inSh(script: string, ...args: string[]): string {
  return ["sh", "-c", script, "sh", ...args].map(quote).join(" ");
}

/**
 * - `query`: output that cw parses. An interactive shell, which may be slow, is the last resort for finding cw.
 * - `batch`: output for a person, with the PATH that they would have at a prompt.
 * - `terminal`: the same, on the user's terminal.
 */
export type Mode = "query" | "batch" | "terminal";

const MODES: Record<Mode, { shellFlags: string[]; start: string }> = {
  query: { shellFlags: ["-lc", "-ilc", "-ic"], start: `echo; echo ${OUTPUT_MARK}; exec cw "$@"` },
  batch: { shellFlags: ["-ilc", "-ic"], start: `echo; echo ${OUTPUT_MARK}; exec cw "$@" 2>&1` },
  terminal: { shellFlags: ["-ilc"], start: 'exec cw "$@"' },
};

function posixCommand(args: string[], mode: Mode): string {
  const { shellFlags, start } = MODES[mode];
  const findCw = [
    // /etc/profile may drop what the shell that sshd started had added to PATH.
    'PATH="$PATH:$CW_SSH_PATH:$HOME/.local/bin"; unset CW_SSH_PATH',
    `command -v cw >/dev/null || { echo "cw is not installed here" >&2; exit ${NO_CW_EXIT}; }`,
    start,
  ];
  const login = [
    'export CW_SSH_PATH="$PATH"',
    // csh takes -l only by itself.
    'case $SHELL in ""|*csh) shell=/bin/sh;; *) shell=$SHELL;; esac',
    ...shellFlags
      .slice(0, -1)
      .map((flags) => `"$shell" ${flags} "$1"; code=$?; [ $code = ${NO_CW_EXIT} ] || exit $code`),
    `exec "$shell" ${shellFlags.at(-1)} "$1"`,
  ];
  return inSh(login.join("; "), `exec ${inSh(findCw.join("; "), ...args)}`);
}

/** No quoting carries every character through cmd.exe and a batch file, so the rest are refused. */
function windowsWords(args: string[]): string[] {
  const words = args.flatMap((arg) => arg.split(" ")).filter(Boolean);
  const unsafe = words.join("").match(/[^\w.:@+=,/-]/u)?.[0];
  if (unsafe === undefined) return words;
  throw new CwError(
    `${JSON.stringify(unsafe)} cannot be passed safely to a Windows host`,
    "resume without words, and type them there",
  );
}

export function cwCommand(shell: Shell, args: string[], mode: Mode): string {
  if (shell === "posix") return posixCommand(args, mode);
  const words = windowsWords(args);
  if (shell === "cmd") return ['"%USERPROFILE%\\.local\\bin\\cw.cmd"', ...words].join(" ");
  return ["& ($env:USERPROFILE + '\\.local\\bin\\cw.cmd')", ...words.map((word) => `'${word}'`)].join(" ");
}

import { fstatSync } from "node:fs";

/** The cheap test comes first: loading node:tty, like touching `process.stdout`, costs several milliseconds. */
export function isTerminal(fd: 0 | 1 | 2): boolean {
  return fstatSync(fd).isCharacterDevice() && require("node:tty").isatty(fd);
}

/** Names the terminal that cw runs in or, with none, the process that started cw. */
export function terminalId(): string {
  const fd = process.platform === "win32" ? undefined : ([0, 1, 2] as const).find(isTerminal);
  return fd === undefined ? `pid-${process.ppid}` : `tty-${fstatSync(fd).rdev}`;
}

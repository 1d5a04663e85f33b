import { fstatSync } from "node:fs";

interface TtyBinding {
  isTTY(fd: number): boolean;
  TTY: new (fd: number) => { getWindowSize(size: number[]): boolean };
}

/** This is what node:tty is built on. Loading that and making `process.stdout` would take a fifth of a listing's time. */
function ttyBinding(): TtyBinding {
  return (process as unknown as { binding(name: string): TtyBinding }).binding("tty_wrap");
}

export function isTerminal(fd: 0 | 1 | 2): boolean {
  if (!fstatSync(fd).isCharacterDevice()) return false;
  return process.platform === "win32" ? require("node:tty").isatty(fd) : ttyBinding().isTTY(fd);
}

/** Gives the size of the window that stdout goes to. It is 0 by 0 when there is none, or its size is unknown. */
export function windowSize(): [columns: number, rows: number] {
  const size: [number, number] = [0, 0];
  if (!isTerminal(1)) return size;
  if (process.platform === "win32") return [process.stdout.columns, process.stdout.rows];
  new (ttyBinding().TTY)(1).getWindowSize(size);
  return size;
}

/** Names the terminal that cw runs in or, with none, the process that started cw. */
export function terminalId(): string {
  const fd = process.platform === "win32" ? undefined : ([0, 1, 2] as const).find(isTerminal);
  return fd === undefined ? `pid-${process.ppid}` : `tty-${fstatSync(fd).rdev}`;
}

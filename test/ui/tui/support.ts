import type { TempHome } from "../../support/home";
import { TerminalRun } from "../../support/terminal";

export const KEY = {
  up: "\x1b[A",
  down: "\x1b[B",
  home: "\x1b[H",
  end: "\x1b[F",
  pageUp: "\x1b[5~",
  pageDown: "\x1b[6~",
  shiftTab: "\x1b[Z",
  shiftUp: "\x1b[1;2A",
  shiftDown: "\x1b[1;2B",
  escape: "\x1b",
  enter: "\r",
  wheelUp: "\x1b[<64;10;6M",
  wheelDown: "\x1b[<65;10;6M",
};

export const ctrl = (letter: string) => String.fromCharCode(letter.charCodeAt(0) & 31);
export const alt = (key: string) => `\x1b${key}`;
export const paste = (text: string) => `\x1b[200~${text}\x1b[201~`;

/** `cw ui` in an 80x24 terminal. */
export class PickerRun extends TerminalRun {
  constructor(home: TempHome, args: string[] = [], options: ConstructorParameters<typeof TerminalRun>[2] = {}) {
    super(home, ["ui", ...args], { cols: 80, rows: 24, ...options });
  }

  /** The rows of the list, without the preview. */
  get rows() {
    const lines = this.screen.split("\n").map((line) => line.split("│")[0].trimEnd());
    return lines.filter((line) => /^ . +[\d+✓]+ {2}\w+ +(\d+\w+ ago|just now)/.test(line));
  }

  get selected() {
    const buffer = this.emulator.buffer.active;
    const lines = Array.from({ length: buffer.length }, (_, row) => buffer.getLine(row));
    return (
      lines
        .find((line) => line.getCell(0).isInverse())
        ?.translateToString(true)
        .split("│")[0] ?? ""
    );
  }

  /** This is the preview, when that is beside the list. */
  get beside() {
    return this.screen
      .split("\n")
      .flatMap((line) => line.split("│").slice(1))
      .join("\n");
  }

  showsBeside(keys: string, text: string) {
    this.type(keys);
    return this.waitUntil(() => this.beside.includes(text), `"${text}" never appeared beside the list`);
  }

  press(keys: string, shown: string | RegExp) {
    this.type(keys);
    return this.waitFor(shown);
  }

  moveTo(keys: string, title: string) {
    this.type(keys);
    return this.waitUntil(() => this.selected.includes(title), `"${title}" was never selected`);
  }
}

export async function openPicker(...args: ConstructorParameters<typeof PickerRun>) {
  const run = new PickerRun(...args);
  await run.waitFor(/\d (sessions?|match(es)?)$/m);
  return run;
}

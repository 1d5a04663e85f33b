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
  escape: "\x1b",
  enter: "\r",
  wheelUp: "\x1b[<64;10;6M",
  wheelDown: "\x1b[<65;10;6M",
};

export const ctrl = (letter: string) => String.fromCharCode(letter.charCodeAt(0) & 31);
export const paste = (text: string) => `\x1b[200~${text}\x1b[201~`;

/** `cw ui` in an 80x24 terminal. */
export class PickerRun extends TerminalRun {
  constructor(home: TempHome, args: string[] = [], options: ConstructorParameters<typeof TerminalRun>[2] = {}) {
    super(home, ["ui", ...args], { cols: 80, rows: 24, ...options });
  }

  /** The rows of the list, without the preview. */
  get rows() {
    return this.screen.split("\n").filter((line) => /^ . +\d+ {2}\w+ +(\d+\w+ ago|just now)/.test(line));
  }

  get selected() {
    const buffer = this.emulator.buffer.active;
    const lines = Array.from({ length: buffer.length }, (_, row) => buffer.getLine(row));
    return lines.find((line) => line.getCell(0).isInverse())?.translateToString(true) ?? "";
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

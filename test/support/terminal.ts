import { Terminal } from "@xterm/headless";
import { BINARY } from "../../scripts/build";
import type { RunOptions, TempHome } from "./home";

/** The compiled binary in a real pseudo-terminal, with an emulator to read its screen. Declare it with `using`. */
export class TerminalRun {
  readonly emulator: Terminal;
  readonly child: Bun.Subprocess;
  /** Everything written so far, escapes included. */
  raw = "";

  constructor(
    home: TempHome,
    args: string[],
    options: RunOptions & { cols?: number; rows?: number; program?: string } = {},
  ) {
    const { cols = 100, rows = 30, cwd = home.dir, env, program = BINARY } = options;
    const decoder = new TextDecoder();
    this.emulator = new Terminal({ cols, rows, allowProposedApi: true });
    this.child = Bun.spawn([program, ...args], {
      cwd,
      env: { ...home.env, TERM: "xterm-256color", ...env },
      terminal: {
        cols,
        rows,
        data: (_, bytes) => {
          const text = decoder.decode(bytes, { stream: true });
          this.raw += text;
          this.emulator.write(text);
        },
      },
    });
  }

  get screen() {
    const buffer = this.emulator.buffer.active;
    const lines = Array.from({ length: buffer.length }, (_, row) => buffer.getLine(row)?.translateToString(true));
    return lines.join("\n").trimEnd();
  }

  type(keys: string) {
    this.child.terminal?.write(keys);
  }

  async waitFor(text: string | RegExp) {
    const shown = () => (typeof text === "string" ? this.screen.includes(text) : text.test(this.screen));
    for (const deadline = Date.now() + 30_000; !shown(); await Bun.sleep(10)) {
      if (Date.now() > deadline) throw new Error(`${text} never appeared on:\n${this.screen}`);
    }
    return this.screen;
  }

  [Symbol.dispose]() {
    this.child.kill("SIGKILL");
    this.child.terminal?.close();
  }
}

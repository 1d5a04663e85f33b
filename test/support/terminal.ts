import { Terminal } from "@xterm/headless";
import { binary } from "./binary";
import type { RunOptions, TempHome } from "./home";

/**
 * A `TerminalRun` is the compiled binary in a real pseudo-terminal, with an emulator to read its screen. Declare it
 * with `using`.
 */
export class TerminalRun {
  readonly emulator: Terminal;
  readonly child: Bun.Subprocess;
  /** `raw` holds everything written so far, escapes included. */
  raw = "";

  constructor(
    home: Pick<TempHome, "dir" | "env">,
    args: string[],
    options: RunOptions & { cols?: number; rows?: number; program?: string } = {},
  ) {
    const { cols = 100, rows = 30, cwd = home.dir, env, program = binary() } = options;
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

  resize(cols: number, rows: number) {
    this.emulator.resize(cols, rows);
    this.child.terminal?.resize(cols, rows);
    this.child.kill("SIGWINCH");
  }

  async waitUntil(holds: () => boolean, failure = `${holds} never held`) {
    for (const deadline = Date.now() + 30_000; !holds(); await Bun.sleep(10)) {
      if (Date.now() > deadline) throw new Error(`${failure} on:\n${this.screen}`);
    }
    return this.screen;
  }

  waitFor(text: string | RegExp) {
    const shown = () => (typeof text === "string" ? this.screen.includes(text) : text.test(this.screen));
    return this.waitUntil(shown, `${text} never appeared`);
  }

  [Symbol.dispose]() {
    this.child.kill("SIGKILL");
    this.child.terminal?.close();
  }
}

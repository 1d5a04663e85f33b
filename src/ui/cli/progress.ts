import { isTerminal } from "../../platform/terminal";
import { tell, writeStderr } from "./output";

const QUIET_MS = 300;
const BAR_WIDTH = 24;

export interface Progress extends Disposable {
  update(done: number, total: number, detail?: string): void;
}

/** Shows a bar on stderr once the work has proved slow. Without a terminal it is a line every few seconds. */
export function showProgress(label: string): Progress {
  let nextDraw = performance.now() + QUIET_MS;
  let drawn = false;
  const clear = (): void => {
    if (drawn) writeStderr("\r\x1b[K");
    drawn = false;
  };
  return {
    update(done, total, detail = "") {
      if (done >= total) return clear();
      if (performance.now() < nextDraw) return;
      const share = done / total;
      const status = `${Math.floor(share * 100)}% ${detail}`.trimEnd();
      drawn = isTerminal(2) && process.env.TERM !== "dumb";
      nextDraw = performance.now() + (drawn ? 100 : 5000);
      const bar = "#".repeat(Math.round(share * BAR_WIDTH)).padEnd(BAR_WIDTH, ".");
      if (drawn) writeStderr(`\r${label} [${bar}] ${status}\x1b[K`);
      else tell(`${label}: ${status}`);
    },
    [Symbol.dispose]: clear,
  };
}

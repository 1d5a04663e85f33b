// This times `cw ui` in a pseudo-terminal, from the key to the bytes of the frame that answers it.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type Env, median, quantile, type Timings } from "./timing";

export interface PickerQueries {
  /** This text is inside a few sessions and in no title. */
  rare: string;
  /** This text is inside most sessions. */
  common: string;
}

const RUNS = 5;
const KEY_PRESSES = 60;
const PATIENCE_MS = 60_000;
const DOWN = "\x1b[B";
const CLEAR_LINE = "\x15";
const FRAME_END = "\x1b[?2026l";
const A_ROW = / ago |just now/;
const LOADED = /([\d,]+) sessions?\b/;
/** With fewer sessions than this, indexing ends before the keys do. */
const SESSIONS_TO_TIME_INDEXING = 100;
/** Neither a count of matches nor their absence is drawn before the search has answered. */
const HITS = /\d\+? match|No session matches/;

class PickerRun {
  private readonly child: Bun.Subprocess;
  private output = "";
  private onOutput: () => void = () => {};
  private since = performance.now();

  constructor(binary: string, env: Env) {
    this.child = Bun.spawn([binary, "ui"], {
      cwd: env.HOME,
      env: { ...env, TERM: "xterm-256color", LANG: "C.UTF-8" },
      terminal: {
        cols: 120,
        rows: 40,
        data: (_, bytes) => {
          this.output += Buffer.from(bytes).toString();
          this.onOutput();
        },
      },
    });
  }

  /** Gives the milliseconds from the start, or the last key, to the end of a frame that has drawn `text`. */
  drawn(text: RegExp): Promise<number> {
    const { promise, resolve, reject } = Promise.withResolvers<number>();
    const timer = setTimeout(() => reject(new Error(`cw ui never drew ${text}`)), PATIENCE_MS);
    this.onOutput = () => {
      const at = this.output.search(text);
      if (at >= 0 && this.output.includes(FRAME_END, at)) resolve(performance.now() - this.since);
    };
    this.onOutput();
    return promise.finally(() => clearTimeout(timer));
  }

  press(keys: string, answer: RegExp): Promise<number> {
    this.output = "";
    this.since = performance.now();
    this.child.terminal?.write(keys);
    return this.drawn(answer);
  }

  /** Waits for the whole list, and gives its length. */
  async loaded(): Promise<number> {
    await this.drawn(LOADED);
    return Number(LOADED.exec(Bun.stripANSI(this.output))?.[1]?.replaceAll(",", ""));
  }

  /** Moves down the list from its top, and gives the time until each next row was drawn as the selected one. */
  async walk(presses: number = KEY_PRESSES): Promise<number[]> {
    const times: number[] = [];
    for (let row = 2; row < 2 + presses; row++) {
      times.push(await this.press(DOWN, new RegExp(`\\[7m . +${row}  `)));
      await Bun.sleep(20);
    }
    return times;
  }

  async find(text: string): Promise<number> {
    const time = await this.press(`\x1b[200~${text}\x1b[201~`, HITS);
    await this.press(CLEAR_LINE, LOADED);
    await Bun.sleep(100);
    return time;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.child.kill();
    await this.child.exited;
    this.child.terminal?.close();
  }
}

/** Times key presses with no cache and no index, while the listing and the index are both being built. */
async function timeCold(binary: string, env: Env): Promise<Timings> {
  const scratch = mkdtempSync(join(tmpdir(), "cw-picker-"));
  try {
    const empty = { XDG_CACHE_HOME: join(scratch, "cache"), XDG_DATA_HOME: join(scratch, "data") };
    await using run = new PickerRun(binary, { ...env, ...empty });
    const firstRows = await run.drawn(A_ROW);
    await run.drawn(new RegExp(`All (?:[1-9]\\d\\d|\\d+,\\d+)|${LOADED.source}`));
    // The index is built from here on, since a search is about to follow.
    await run.press("/", /F1|Ctrl-F/);
    const keys = await run.walk();
    return {
      "first rows, no cache": firstRows,
      "key press while indexing": median(keys),
      "key press while indexing, 95th percentile": quantile(keys, 0.95),
    };
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

/** Gives medians, unless a name says otherwise. `env` is the whole environment of a home that is indexed. */
export async function timePicker(
  binary: string,
  env: Env,
  queries: PickerQueries = { rare: "connection refused", common: "error" },
): Promise<Timings> {
  const times = { first: [] as number[], keys: [] as number[], rare: [] as number[], common: [] as number[] };
  let sessions = 0;
  for (let round = 0; round < RUNS; round++) {
    await using run = new PickerRun(binary, env);
    times.first.push(await run.drawn(A_ROW));
    sessions = await run.loaded();
    if (round === 0) times.keys = await run.walk(Math.min(KEY_PRESSES, sessions - 1));
    await run.press("/", /F1|Ctrl-F/);
    // A person takes about this long from / to the second letter of a word.
    await Bun.sleep(300);
    times.rare.push(await run.find(queries.rare));
    times.common.push(await run.find(queries.common));
  }
  return {
    "first frame with rows": median(times.first),
    "key press": median(times.keys),
    "key press, 95th percentile": quantile(times.keys, 0.95),
    "content hits, rare text": median(times.rare),
    "content hits, common word": median(times.common),
    ...(sessions >= SESSIONS_TO_TIME_INDEXING && (await timeCold(binary, env))),
  };
}

// Checks many files, on several cores where there are enough of them. Bun's asynchronous `stat` is no help with that: its
// promise costs this thread more than the whole call would.
import { lstatSync, type Stats } from "node:fs";
import { stampOf } from "./cursor";

export interface FileFacts {
  stamp: number;
  mtime: number;
  size: number;
}

interface Batch {
  paths: string[];
  /** It has a number for each path, which is set once its facts are in, and last how many paths have been taken. */
  marks: Int32Array;
  facts: Float64Array;
}

const FACTS = 3;
const BATCH_PATHS = 512;
const LEAST_BATCH_PATHS = 32;
/** Fewer files are checked before a worker has started. */
const SHARED_PATHS = 2048;
const MAX_WORKERS = 3;
/** No path holds it. One string passes to a worker sooner than a list does. */
const SEPARATOR = "\0";

export function factsOf(stats: Stats): FileFacts {
  return { stamp: stampOf(stats), mtime: stats.mtimeMs, size: stats.size };
}

/** Checks the paths that no other thread has taken. */
function checkRest({ paths, marks, facts }: Batch): void {
  const count = paths.length;
  for (let at = Atomics.add(marks, count, 1); at < count; at = Atomics.add(marks, count, 1)) {
    try {
      const stats = lstatSync(paths[at] as string);
      if (!stats.isFile() || stats.nlink > 1) continue;
      facts[at * FACTS] = stampOf(stats);
      facts[at * FACTS + 1] = stats.mtimeMs;
      facts[at * FACTS + 2] = stats.size;
      Atomics.store(marks, at, 1);
    } catch {
      // The caller looks for itself, and reports the cause.
    }
  }
}

/** The worker's side. */
export function serveChecks(): void {
  (globalThis as unknown as Worker).onmessage = ({ data }: MessageEvent<[string, Int32Array, Float64Array]>) =>
    checkRest({ paths: data[0].split(SEPARATOR), marks: data[1], facts: data[2] });
}

let workers: Worker[] | undefined;

/** Starts the workers if so many files are worth their help. They take some milliseconds to be ready. */
export function expectChecks(files: number): void {
  if (workers || files < SHARED_PATHS) return;
  const length = Math.min(navigator.hardwareConcurrency - 1, MAX_WORKERS);
  workers = Array.from({ length }, () => new Worker(Bun.main, { argv: ["checks"], ref: false, smol: true }));
}

export function areChecksShared(): boolean {
  return Boolean(workers?.length);
}

/** No thread ever waits for another, so a worker that is slow or has failed costs nothing but its help. */
export class StatQueue {
  private readonly batches: Batch[] = [];
  private paths: string[] = [];
  private shared = 0;

  add(path: string): void {
    if (this.paths.push(path) < BATCH_PATHS) return;
    this.closeBatch();
    expectChecks(this.batches.length * BATCH_PATHS);
    this.share();
  }

  /** Gives the workers all that they have not had, if there are any and it is worth a message. */
  share(): void {
    if (!workers) return;
    if (this.paths.length >= LEAST_BATCH_PATHS) this.closeBatch();
    for (const { paths, marks, facts } of this.batches.slice(this.shared))
      for (const worker of workers) worker.postMessage([paths.join(SEPARATOR), marks, facts]);
    this.shared = this.batches.length;
  }

  /** Visits each path in the order added. There are facts only for a plain file that has no other name, and not always. */
  forEach(visit: (facts: FileFacts | undefined, at: number) => void): void {
    this.closeBatch();
    let index = 0;
    for (const batch of this.batches) {
      checkRest(batch);
      const { paths, marks, facts } = batch;
      for (let at = 0; at < paths.length; at++) {
        const from = at * FACTS;
        visit(
          Atomics.load(marks, at) === 0
            ? undefined
            : { stamp: facts[from] as number, mtime: facts[from + 1] as number, size: facts[from + 2] as number },
          index++,
        );
      }
    }
  }

  private closeBatch(): void {
    const { paths } = this;
    const factBytes = paths.length * FACTS * 8;
    const buffer = new SharedArrayBuffer(factBytes + (paths.length + 1) * 4);
    const facts = new Float64Array(buffer, 0, paths.length * FACTS);
    this.batches.push({ paths, marks: new Int32Array(buffer, factBytes), facts });
    this.paths = [];
  }
}

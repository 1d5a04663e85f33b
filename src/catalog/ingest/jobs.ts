// Reading jobs, run in this thread when they are small and on every core when they are not.
import { type Reading, readAppended, readWhole } from "../../agents/read";
import { describeError, isMissing } from "../../platform/errors";
import type { Source } from "../../session/model";
import type { Packed, PackedBatch, PackJob } from "./pack";

interface Jobs {
  overview: { input: { source: Source; checkpoint?: Reading["checkpoint"] }; result: Reading };
  pack: { input: PackJob; result: Packed };
}
type Kind = keyof Jobs;

/** `failure` is empty when the file has gone since the scan, which is no fault. */
export type Outcome<K extends Kind> = { result: Jobs[K]["result"] } | { failure: string };
type Reply = Outcome<Kind> | { batch: PackedBatch };

export interface Job<K extends Kind> {
  /** About how much there is to read. */
  bytes: number;
  /** Called just before the job runs. */
  input(): Jobs[K]["input"];
  onBatch?(batch: PackedBatch): void;
  onDone(outcome: Outcome<K>): void;
}

/** Below this, starting workers costs more than it saves. */
const WORKER_BYTES = 48 << 20;
/** Each worker holds a heap of its own, and one thread does all the writing. */
const MAX_WORKERS = 4;
/** This much is read in a few hundredths of a second. */
const BRIEF_BYTES = 2 << 20;
const WATCH_MS = 20;

async function perform(
  kind: Kind,
  input: Jobs[Kind]["input"],
  onBatch: (batch: PackedBatch) => void,
): Promise<Outcome<Kind>> {
  try {
    if (kind === "pack") return { result: await (await import("./pack")).packSession(input as PackJob, onBatch) };
    const { source, checkpoint } = input as Jobs["overview"]["input"];
    return { result: (checkpoint && (await readAppended(source, checkpoint))) ?? (await readWhole(source)) };
  } catch (error) {
    // A JSON parser's message quotes the text that it stopped at.
    if (error instanceof SyntaxError) return { failure: "it is not valid JSON" };
    return { failure: isMissing(error) ? "" : describeError(error) };
  }
}

/** The worker's side. cw's entry point calls it when it finds itself off the main thread. */
export function serveJobs(): void {
  const port = globalThis as unknown as Worker;
  const reply = (message: Reply): void => port.postMessage(message);
  port.onmessage = async ({ data }) => reply(await perform(data.kind, data.input, (batch) => reply({ batch })));
}

function runInWorker<K extends Kind>(worker: Worker, kind: K, job: Job<K>): Promise<Outcome<Kind>> {
  return new Promise((resolve, reject) => {
    worker.onerror = ({ message }) => reject(new Error(message));
    worker.onmessage = ({ data }: MessageEvent<Reply>) => {
      try {
        if ("batch" in data) job.onBatch?.(data.batch);
        else resolve(data);
      } catch (error) {
        reject(error);
      }
    };
    worker.postMessage({ kind, input: job.input() });
  });
}

export interface Stops {
  /** No job starts after this has aborted. */
  signal?: AbortSignal;
  /** This is asked often, and when it gives true the jobs under way are dropped too, with no outcome. */
  mustDrop?(): boolean;
}

/** Runs jobs in order until they are done or stopped. */
export async function runJobs<K extends Kind>(
  kind: K,
  jobs: Job<K>[],
  { signal, mustDrop }: Stops = {},
): Promise<void> {
  const bytes = jobs.reduce((sum, job) => sum + job.bytes, 0);
  // One more than the cores, since a worker waits while this thread writes what it sent.
  const sharers = bytes < WORKER_BYTES ? 1 : Math.min(navigator.hardwareConcurrency + 1, MAX_WORKERS, jobs.length);
  // Only a job in a worker can be dropped part way.
  const inWorkers = sharers > 1 || (mustDrop && bytes > BRIEF_BYTES);
  const workers = inWorkers ? Array.from({ length: sharers }, () => new Worker(Bun.main, { smol: true })) : [undefined];
  const queue = jobs.toReversed();
  const work = async (worker: Worker | undefined): Promise<void> => {
    for (let job = queue.pop(); job && !signal?.aborted; job = mustDrop?.() ? undefined : queue.pop()) {
      const { onBatch = () => {} } = job;
      job.onDone((await (worker ? runInWorker(worker, kind, job) : perform(kind, job.input(), onBatch))) as Outcome<K>);
    }
  };
  const dropped = Promise.withResolvers<void>();
  const watch = mustDrop && inWorkers ? setInterval(() => mustDrop() && dropped.resolve(), WATCH_MS) : undefined;
  try {
    await Promise.race([Promise.all(workers.map(work)), dropped.promise]);
  } finally {
    clearInterval(watch);
    queue.length = 0;
    for (const worker of workers.filter((one) => one !== undefined)) {
      worker.onmessage = null;
      worker.terminate();
    }
  }
}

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
  /** Called when the job is handed over to be run. */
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
/** Workers are given this much ahead between them, so that they have work while this thread commits. */
const AHEAD_BYTES = 32 << 20;
/** Any job counts as this much, which bounds how many small ones are given. */
const LEAST_JOB_BYTES = 256 << 10;
/** So many ordinary heaps fit in 500 MB. More workers get small heaps, which take longer to collect. */
const MAX_ORDINARY_HEAPS = 2;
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
  let last = Promise.resolve();
  port.onmessage = ({ data }) => {
    last = last.then(async () => reply(await perform(data.kind, data.input, (batch) => reply({ batch }))));
  };
}

type NextJob<K extends Kind> = () => Job<K> | undefined;

async function runHere<K extends Kind>(kind: K, next: NextJob<K>): Promise<void> {
  for (let job = next(); job; job = next())
    job.onDone((await perform(kind, job.input(), job.onBatch ?? (() => {}))) as Outcome<K>);
}

/** The worker does its jobs in the order given, and gets another whenever it has no more than `aheadBytes` to read. */
function runInWorker<K extends Kind>(worker: Worker, kind: K, next: NextJob<K>, aheadBytes: number): Promise<void> {
  const given: Job<K>[] = [];
  const bytesGiven = (): number => given.reduce((sum, { bytes }) => sum + Math.max(bytes, LEAST_JOB_BYTES), 0);
  return new Promise((resolve, reject) => {
    const giveMore = (): void => {
      while (bytesGiven() <= aheadBytes) {
        const job = next();
        if (!job) break;
        given.push(job);
        worker.postMessage({ kind, input: job.input() });
      }
      if (given.length === 0) resolve();
    };
    worker.onerror = ({ message }) => reject(new Error(message));
    worker.onmessage = ({ data }: MessageEvent<Reply>) => {
      try {
        if ("batch" in data) return given[0]?.onBatch?.(data.batch);
        given.shift()?.onDone(data as Outcome<K>);
        giveMore();
      } catch (error) {
        worker.onmessage = null;
        reject(error);
      }
    };
    giveMore();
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
  // A job that has been given cannot be taken back. Workers that get none ahead wait for this thread, so one more helps.
  const [aheadBytes, spare] = signal ? [0, 1] : [AHEAD_BYTES, 0];
  const sharers = bytes < WORKER_BYTES ? 1 : Math.min(navigator.hardwareConcurrency + spare, MAX_WORKERS, jobs.length);
  // Only a job in a worker can be dropped part way.
  const inWorkers = sharers > 1 || (mustDrop && bytes > BRIEF_BYTES);
  const workers = inWorkers
    ? Array.from({ length: sharers }, () => new Worker(Bun.main, { smol: sharers > MAX_ORDINARY_HEAPS }))
    : [];
  const queue = jobs.toReversed();
  // The first job is always begun, so that a caller that is often asked to give way still gets on.
  const next: NextJob<K> = () =>
    signal?.aborted || (queue.length < jobs.length && mustDrop?.()) ? undefined : queue.pop();
  const dropped = Promise.withResolvers<void>();
  const watch = mustDrop && inWorkers ? setInterval(() => mustDrop() && dropped.resolve(), WATCH_MS) : undefined;
  try {
    const runs = inWorkers
      ? workers.map((worker) => runInWorker(worker, kind, next, aheadBytes / sharers))
      : [runHere(kind, next)];
    await Promise.race([Promise.all(runs), dropped.promise]);
  } finally {
    clearInterval(watch);
    queue.length = 0;
    for (const worker of workers) {
      worker.onmessage = null;
      worker.terminate();
    }
  }
}

import { describeError } from "../../../platform/errors";
import type { Order, Report, TaskContext, TaskKind, Tasks } from "./tasks";

type Runner<K extends TaskKind> = (request: Tasks[K]["request"], context: TaskContext<K>) => Promise<void>;

const RUNNERS: { [K in TaskKind]: () => Promise<Runner<K>> } = {
  list: async () => (await import("./list")).list,
  search: async () => (await import("./search")).searchInside,
  transcript: async () => (await import("./transcript")).transcript,
  conversation: async () => (await import("./conversation")).conversation,
  rail: async () => (await import("./rail")).watchRail,
};

const port = globalThis as unknown as Worker;

async function perform<K extends TaskKind>({ id, job }: Order<K>, signal: AbortSignal): Promise<void> {
  if (!job || signal.aborted) return;
  const report = (message: Report<K>): void => port.postMessage(message);
  try {
    const run = await RUNNERS[job.kind]();
    await run(job.request, {
      host: job.host,
      signal,
      send: (update) => report({ id, update }),
      delayed: (delay) => report({ id, delay }),
    });
    report({ id, done: true });
  } catch (error) {
    report({ id, done: true, failure: describeError(error) });
  }
}

/** Runs the worker's side, which does one task at a time, and only the newest. */
export function serveTasks(): void {
  let controller = new AbortController();
  let queue = Promise.resolve();
  port.onmessage = ({ data }: MessageEvent<Order<TaskKind>>) => {
    controller.abort();
    controller = new AbortController();
    const { signal } = controller;
    // Orders that piled up during the last task are all taken in first, so that the outdated ones never start.
    queue = queue.then(() => new Promise(setImmediate)).then(() => perform(data, signal));
  };
}

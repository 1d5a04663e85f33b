import { truncateSync, utimesSync } from "node:fs";
import { errorCode } from "./errors";
import { statOf } from "./files";
import { isCorruption, openOwnDatabase } from "./sqlite";

const POLL_MS = 20;
/** A waiter touches the lock's file at each try, and is taken to be waiting for this long after. */
const WANTED_MS = 200;

/**
 * Takes a lock between processes, or gives undefined when another holds it. SQLite's file lock serves because it works
 * on every OS and is released when its holder is killed.
 */
export function tryLock(path: string): Disposable | undefined {
  const db = openOwnDatabase(path);
  try {
    db.run("PRAGMA busy_timeout = 0; PRAGMA journal_mode = OFF; BEGIN IMMEDIATE");
    return { [Symbol.dispose]: () => db.close() };
  } catch (error) {
    db.close();
    if (errorCode(error) === "SQLITE_BUSY") return undefined;
    if (!isCorruption(error)) throw error;
    truncateSync(path);
    return tryLock(path);
  }
}

/** Waits for the lock, and gives undefined if `signal` aborts first. `onWait` is called once if the wait is noticeable. */
export async function lockUnlessAborted(
  path: string,
  onWait?: () => void,
  signal?: AbortSignal,
): Promise<Disposable | undefined> {
  for (let waited = 0; ; waited += POLL_MS) {
    const held = tryLock(path);
    if (held || signal?.aborted) return held;
    utimesSync(path, new Date(), new Date());
    if (waited === 50 * POLL_MS) onWait?.();
    await Bun.sleep(POLL_MS);
  }
}

export function lock(path: string, onWait?: () => void): Promise<Disposable> {
  return lockUnlessAborted(path, onWait) as Promise<Disposable>;
}

/** Tells whether another process is waiting for the lock. */
export function isWanted(path: string): boolean {
  return Math.abs(Date.now() - (statOf(path)?.mtimeMs ?? 0)) < WANTED_MS;
}

/** Waits until the lock is free and no other process wants it. */
export async function lockWhenUnwanted(path: string): Promise<Disposable> {
  for (; ; await Bun.sleep(WANTED_MS / 2)) {
    const held = isWanted(path) ? undefined : tryLock(path);
    if (held) return held;
  }
}

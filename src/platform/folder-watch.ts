// Tells a program that keeps running what has happened in some folders, so that it need not check each file again.
//
// Only Linux's inotify, on a local disk, reports every write in order and as it happens. macOS and Windows may hold back
// the writes to a file that is still open, and a network disk reports none of another machine's.
import { type FSWatcher, lstatSync, readFileSync, rmSync, watch, writeFileSync } from "node:fs";
import { basename, dirname, join, sep } from "node:path";
import { errorCode } from "./errors";
import { isOnLocalDisk, makePrivateDir, statOf } from "./files";
import { debug } from "./log";

/** All of the user's programs share a limited number of watches. */
const SHARE_OF_WATCHES = 1 / 20;
/** Bun drops an event that is like one just before it, so a file counts as written for this long. */
const LINGER_MS = 100;
const PATIENCE_MS = 1000;
/** An idle program then gives its watches back. This also bounds the wait for the one change with no event, a new hard link. */
const LIFETIME_MS = 10 * 60e3;

function maxFolders(): number {
  return Number(readFileSync("/proc/sys/fs/inotify/max_user_watches", "utf8")) * SHARE_OF_WATCHES;
}

function identityOf(folder: string): string | undefined {
  const stats = statOf(folder);
  return stats && `${stats.dev} ${stats.ino} ${stats.birthtimeMs}`;
}

/** Makes an event, and waits for it. All of a process's watches share one queue. */
async function echo(scratch: string): Promise<void> {
  const name = crypto.randomUUID();
  const heard = Promise.withResolvers<void>();
  makePrivateDir(scratch);
  const watcher = watch(scratch, (_, changed) => changed === name && heard.resolve()).on("error", heard.reject);
  const timer = setTimeout(() => heard.reject(new Error("no event came")), PATIENCE_MS);
  try {
    writeFileSync(join(scratch, name), "");
    rmSync(join(scratch, name));
    await heard.promise;
  } finally {
    clearTimeout(timer);
    watcher.close();
  }
}

/** Gives true once every watch has heard of all that happened before the call. `scratch` is a folder of cw's own. */
export async function catchUpWithEvents(scratch: string): Promise<boolean> {
  try {
    // Bun hands over the events of one reading in no set order, so only the second echo is sure to come after them.
    await echo(scratch);
    await echo(scratch);
    return true;
  } catch (error) {
    debug("events not heard", { code: errorCode(error) });
    return false;
  }
}

export class FolderWatch {
  /** A watch that has closed tells nothing more. */
  isOpen = process.platform === "linux";
  private readonly watchers = new Map<string, FSWatcher>();
  /** Another folder can take the place of one of these without an event. */
  private readonly tops = new Map<string, string | undefined>();
  private readonly written = new Map<string, number>();
  private maxFolders: number | undefined;
  private expiry: Timer | undefined;

  /** Call it before the folder is read. The folder need not exist. */
  add(folder: string): void {
    if (!this.isOpen || this.watchers.has(folder)) return;
    try {
      const identity = identityOf(folder);
      if (!identity || !this.watchers.has(dirname(folder)) || lstatSync(folder).isSymbolicLink())
        this.tops.set(folder, identity);
      if (!identity) return;
      this.maxFolders ??= maxFolders();
      this.expiry ??= setTimeout(() => this.close(), LIFETIME_MS).unref();
      if (this.watchers.size >= this.maxFolders || !isOnLocalDisk(folder)) this.close();
      else {
        const watcher = watch(folder, { persistent: false }, (event, name) => this.hear(folder, event, name));
        this.watchers.set(
          folder,
          watcher.on("error", () => this.close()),
        );
      }
    } catch (error) {
      debug("folder not watched", { code: errorCode(error) });
      this.close();
    }
  }

  /**
   * Gives the files that were written since the last call, or undefined if anything else may have happened. A write is
   * reported only to the folder through which it was made, so a file that has another name needs a check of its own.
   */
  writtenFiles(): string[] | undefined {
    if (!this.isOpen || this.tops.entries().some(([folder, known]) => identityOf(folder) !== known)) return undefined;
    const paths = [...this.written.keys()];
    for (const [path, time] of this.written) if (performance.now() - time > LINGER_MS) this.written.delete(path);
    return paths;
  }

  close(): void {
    this.isOpen = false;
    clearTimeout(this.expiry);
    for (const watcher of this.watchers.values()) watcher.close();
    this.watchers.clear();
  }

  /** An event has no name when others were lost, and the folder's own name when the folder itself has changed. */
  private hear(folder: string, event: string, name: string | null): void {
    if (event === "rename" || !name || name === basename(folder)) this.close();
    else this.written.set(folder + sep + name, performance.now());
  }
}

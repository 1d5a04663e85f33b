// Remembers the names in a tree of folders from one run to the next, since checking a folder takes one call and reading
// it takes four. On Linux's own file systems, a folder's ctime moves whenever a name in it comes or goes.
import { readdirSync, type Stats } from "node:fs";
import { SETTLED_MS, stampOf } from "./cursor";
import { errorCode } from "./errors";
import { isOnLocalDisk, readJsonIfValid, statOf, writeAtomic } from "./files";
import { debug } from "./log";

type Listing = [folder: string, inode: number, stamp: number, names: string];

/** Fewer names are read from their folders about as soon as from a file. */
const MIN_NAMES = 256;
/** No name holds it. One string is parsed sooner than a list is. */
const SEPARATOR = "/";

export class FolderListings {
  private readonly earlier = new Map<string, Listing>();
  private readonly unchanged: Listing[] = [];
  private readonly read: [folder: string, before: Stats, names: string[]][] = [];
  private names = 0;

  constructor(private readonly file: string) {
    const saved = readJsonIfValid<Listing[]>(file);
    for (const listing of Array.isArray(saved) ? saved : [])
      if (typeof listing?.[3] === "string") this.earlier.set(listing[0], listing);
  }

  /** Gives what `readdirSync` would, or nothing if there is no such folder. */
  list(folder: string): string[] | undefined {
    const stats = statOf(folder);
    if (!stats?.isDirectory()) return undefined;
    const known = this.earlier.get(folder);
    const isSame = known?.[1] === stats.ino && known[2] === stampOf(stats);
    if (isSame) this.unchanged.push(known);
    const isSettled = !isSame && Date.now() - stats.ctimeMs > SETTLED_MS;
    const names = isSame ? (known[3] ? known[3].split(SEPARATOR) : []) : readdirSync(folder);
    if (isSettled) this.read.push([folder, stats, names]);
    this.names += names.length;
    return names;
  }

  /** Keeps the folders that were listed, and drops every other. */
  save(): void {
    const hasLoss = this.unchanged.length < this.earlier.size;
    if (!hasLoss && this.names < MIN_NAMES) return;
    try {
      const isLocal = new Map<number, boolean>();
      const added = this.read
        .filter(([folder, { dev }]) => isLocal.getOrInsertComputed(dev, () => isOnLocalDisk(folder)))
        .map(([folder, stats, names]): Listing => [folder, stats.ino, stampOf(stats), names.join(SEPARATOR)]);
      if (hasLoss || added.length > 0)
        writeAtomic(this.file, JSON.stringify([...this.unchanged, ...added]), { disposable: true });
    } catch (error) {
      debug("folders not remembered", { code: errorCode(error) });
    }
  }
}

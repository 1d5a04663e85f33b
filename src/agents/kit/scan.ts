import { existsSync, lstatSync, readdirSync, realpathSync, type Stats } from "node:fs";
import { basename, dirname, join, sep } from "node:path";
import { SETTLED_MS, stampOf } from "../../platform/cursor";
import { describeError, errorCode, isMissing } from "../../platform/errors";
import { listDir, readJsonIfValid, statOf, writeAtomic } from "../../platform/files";
import { FolderListings } from "../../platform/folder-listings";
import type { FolderWatch } from "../../platform/folder-watch";
import type { Host } from "../../platform/host";
import { cachePath } from "../../platform/own-files";
import { type FileFacts, factsOf, StatQueue } from "../../platform/stat-queue";
import type { Problem, Source } from "../../session/model";
import { timeOf } from "../../session/text";
import { FOLDERS } from "./remembered-folders";

/** A shared source is one of several sessions in a file. */
export type SharedSource = Pick<Source, "id" | "stamp" | "mtime" | "size" | "hints">;

/** Raise this version when an adapter changes what it gives to `addShared`. */
const SHARED_VERSION = 2;
/** A listing puts this character for bytes that are not UTF-8, and the name that results leads nowhere. */
const UNDECODED = "\ufffd";

/** Text that lives outside a transcript, such as its name, is folded into the stamp with this number. */
export function textStamp(text: string | null | undefined): number {
  return text ? Bun.hash.crc32(String(text)) : 0;
}

/** This is `join` without the normalising, whose cost shows over thousands of paths. */
export function child(folder: string, name: string): string {
  return folder + sep + name;
}

/** This is `Agent.parentOf` for an adapter whose scan finds a run's parent in an index, and keeps it as a hint. */
export async function hintedParent({ hints }: Source): Promise<string | undefined> {
  return typeof hints?.parent === "string" ? hints.parent : undefined;
}

/** A link that leads to itself, or to a folder that holds it, has no target worth following. */
function linkTarget(link: string): string | undefined {
  try {
    const target = join(realpathSync(link), sep);
    return join(realpathSync(dirname(link)), sep).startsWith(target) ? undefined : target;
  } catch (error) {
    if (errorCode(error) === "ELOOP") return undefined;
    throw error;
  }
}

function fillIn(source: Source, { stamp, mtime, size }: FileFacts): Source {
  source.stamp += stamp;
  source.mtime = mtime;
  source.size = size;
  return source;
}

/** A scan is one look at one store. What cannot be read becomes a problem, and the rest is still found. */
export class StoreScan {
  readonly problems: Problem[] = [];
  /** The root and its extra folders are listed here if they exist. */
  readonly folders: string[];
  private readonly deferred = new Map<string | undefined, (() => void)[]>();
  private readonly linkTargets = new Set<string>();
  private readonly found: Source[] = [];
  private readonly dropped = new Set<Source>();
  /** For each watched file, its place among the sources, and what its adapter added to its stamp. */
  private readonly listed = new Map<string, [at: number, stamp: number]>();
  private inputs: (() => boolean)[] = [];
  private unchecked: Source[] = [];
  private queue = new StatQueue();
  private listings: FolderListings | undefined;

  constructor(
    readonly host: Host,
    readonly tool: string,
    readonly root: string,
    extraFolders: string[] = [],
    private readonly watch?: FolderWatch,
  ) {
    this.folders = [...new Set([root, ...extraFolders])].filter((folder) => this.stat(folder));
  }

  /** The files of `addListed` are checked at this point, so ask for the sources before the problems. */
  get sources(): Source[] {
    const { unchecked, queue, found, dropped } = this;
    if (unchecked.length === 0) return found;
    [this.unchecked, this.queue] = [[], new StatQueue()];
    queue.forEach((checked, at) => {
      const source = unchecked[at] as Source;
      const facts = dropped.size > 0 && dropped.has(source) ? undefined : (checked ?? this.factsAt(source.path));
      if (!facts) return;
      if (this.watch) this.listed.set(source.path, [found.length, source.stamp]);
      found.push(fillIn(source, facts));
    });
    return found;
  }

  /**
   * Brings a watched scan up to date if files have only been written to, and gives the sources that it has replaced and
   * their successors. If anything else has changed it gives undefined, and the store needs a new scan.
   */
  update(): [old: Source, current: Source][] | undefined {
    const written = this.attempt(this.root, () => this.watch?.writtenFiles());
    // Reading an input again may note others.
    const inputs = this.inputs.splice(0);
    const isSame = written && inputs.every((isAsBefore) => isAsBefore());
    this.inputs = inputs;
    if (!isSame || this.problems.length > 0) return undefined;
    const replaced: [Source, Source][] = [];
    for (const path of written) {
      const [at = -1, stamp = 0] = this.listed.get(path) ?? [];
      const [old, stats] = [this.found[at], this.attempt(path, () => statOf(path))];
      if (!old || !stats) return undefined;
      this.found[at] = fillIn({ ...old, stamp }, factsOf(stats));
      replaced.push([old, this.found[at]]);
    }
    return replaced;
  }

  /** An adapter that is `watchable` reads through this whatever `list` and `stat` do not give it. */
  input<Value>(read: () => Value): Value {
    const value = read();
    if (this.watch) this.inputs.push(() => Bun.deepEquals(read(), value));
    return value;
  }

  /** When `read` fails, the result is undefined, and the cause is recorded unless the file is simply not there. */
  attempt<Result>(path: string, read: () => Result): Result | undefined {
    try {
      return read();
    } catch (error) {
      if (!isMissing(error)) this.problems.push({ tool: this.tool, path, message: describeError(error) });
      return undefined;
    }
  }

  /** While `walk` runs, a folder that has not changed since an earlier run of cw is not read again. */
  rememberingFolders(walk: () => void): void {
    if (process.platform === "linux") this.listings = new FolderListings(this.cacheFile(FOLDERS, Bun.hash(this.root)));
    walk();
    this.listings?.save();
    this.listings = undefined;
  }

  /** Lets workers check the last of the listed files too, before the sources are asked for. */
  shareChecks(): void {
    this.queue.share();
  }

  /** A folder that is missing, or is a file, has no names. */
  list(folder: string): string[] {
    this.watch?.add(folder);
    const read = (): string[] => this.listings?.list(folder) ?? readdirSync(folder);
    return this.attempt(folder, read) ?? this.reportUndecodedName(folder) ?? [];
  }

  stat(path: string): Stats | undefined {
    const read = (): Stats | undefined => this.attempt(path, () => statOf(path));
    const stats = read();
    // A folder's times change with files that the scan never looked at.
    const state = (one: Stats | undefined): number | boolean => one?.isDirectory() || stampOf(one);
    if (this.watch) this.inputs.push(() => state(read()) === state(stats));
    return stats ?? this.reportUndecodedName(path);
  }

  /** A path that leads nowhere is a problem if the cause is a name in it that is listed but cannot be opened. */
  private reportUndecodedName(missing: string): undefined {
    for (let path = missing; path.includes(UNDECODED) && !existsSync(path); path = dirname(path)) {
      const isListed = this.attempt(path, () => listDir(dirname(path)).includes(basename(path)));
      if (isListed && !this.problems.some((problem) => problem.path === path))
        this.problems.push({ tool: this.tool, path, message: "its name is not UTF-8; rename it" });
    }
  }

  /**
   * A walk with no limit of depth asks this before it goes into a folder. A link is followed unless it leads in a
   * circle, back to a folder that holds it, or to where another link led.
   */
  mayEnter(folder: string): boolean {
    if (!this.attempt(folder, () => lstatSync(folder).isSymbolicLink())) return true;
    const target = this.attempt(folder, () => linkTarget(folder));
    if (!target || this.linkTargets.has(target)) return false;
    this.linkTargets.add(target);
    return true;
  }

  /**
   * `deferRuns` puts off the search for a session's subagent runs until `findRuns` asks for them, since most commands
   * show none. With no `parentId`, `find` runs before any session's runs are looked for, and may itself defer more.
   */
  deferRuns(parentId: string | undefined, find: () => void): void {
    this.deferred.set(parentId, [...(this.deferred.get(parentId) ?? []), find]);
  }

  /** The deferred work for one session's runs, or for all, is done once. The result is what this call added. */
  findRuns(parentId?: string): Source[] {
    const known = this.sources.length;
    for (const id of parentId === undefined ? this.deferred.keys() : [undefined, parentId]) {
      const pending = this.deferred.get(id) ?? [];
      this.deferred.delete(id);
      for (const find of pending) this.attempt(this.root, find);
    }
    return this.sources.slice(known);
  }

  /** The fields may come straight from a database's row, where a column can hold anything. */
  add(source: Omit<Source, "tool" | "root">): void {
    const { tool, root } = this;
    const { id, path, stamp, mtime, size, parent } = source;
    if (typeof id !== "string" || !id) {
      this.problems.push({ tool, path, message: "one of its sessions has no id" });
      return;
    }
    this.found.push({
      tool,
      root,
      ...source,
      stamp: Number.isFinite(stamp) ? stamp : textStamp(String(stamp)),
      mtime: timeOf(mtime),
      size: Number(size) || 0,
      parent: typeof parent === "string" ? parent : undefined,
    });
  }

  /**
   * Several sessions may share a file or a database. `find` runs only when the file has changed since an earlier run of
   * cw, and is given what it found then. That is stored unmasked, so it must hold no session's text.
   */
  addShared(path: string, find: (stats: Stats, earlier: SharedSource[]) => SharedSource[]): void {
    const stats = this.stat(path);
    if (!stats?.isFile()) return;
    const log = this.stat(`${path}-wal`);
    const settled = Date.now() - Math.max(stats.mtimeMs, log?.mtimeMs ?? 0) > SETTLED_MS;
    const stamp = `${stampOf(stats)} ${stampOf(log)}`;
    const file = this.cacheFile(this.tool, Bun.hash(path, SHARED_VERSION));
    const saved = readJsonIfValid<{ stamp?: string; sources?: SharedSource[] }>(file);
    const known = saved?.stamp === stamp ? saved.sources : undefined;
    const sources = known ?? this.attempt(path, () => find(stats, saved?.sources ?? []));
    for (const source of sources ?? []) this.add({ ...source, path });
    if (known || !sources) return;
    try {
      writeAtomic(file, JSON.stringify({ stamp: settled ? stamp : undefined, sources }), { disposable: true });
    } catch {
      // With no cache, the next run looks again.
    }
  }

  /** The first group of `pattern` captures the id in the name of a session's file. */
  addFiles(folder: string, pattern: RegExp, parent?: string): Source[] {
    return this.list(folder).flatMap((name) => {
      const id = pattern.exec(name)?.[1];
      return id ? this.addListed(id, folder, name, parent) : [];
    });
  }

  /**
   * This is the quick way to add a session whose file `list` has just named. The file is checked later, with many others,
   * and its source is dropped if it is none. Until then the adapter may add to the stamp, but not read it.
   */
  addListed(id: string, folder: string, name: string, parent?: string): Source {
    const source = this.blankSource(id, child(folder, name), parent);
    this.unchecked.push(source);
    this.queue.add(source.path);
    return source;
  }

  /** Takes back a source of `addListed` that a later file has turned out to replace. */
  drop(source: Source): void {
    this.dropped.add(source);
  }

  /** The source of a session that is one file is returned, so that the adapter can add to it. */
  addFile(id: string, path: string, parent?: string): Source | undefined {
    const source = this.fileSource(id, path, parent);
    if (source) this.found.push(source);
    return source;
  }

  fileSource(id: string, path: string, parent?: string): Source | undefined {
    const facts = this.factsAt(path);
    return facts && fillIn(this.blankSource(id, path, parent), facts);
  }

  private cacheFile(kind: string, hash: number | bigint): string {
    return cachePath(this.host, "scans", `${kind}-${hash.toString(36)}.json`);
  }

  private blankSource(id: string, path: string, parent: string | undefined): Source {
    const source: Source = { tool: this.tool, root: this.root, id, path, stamp: 0, mtime: 0, size: 0 };
    if (parent) source.parent = parent;
    return source;
  }

  private factsAt(path: string): FileFacts | undefined {
    const stats = this.stat(path);
    return stats?.isFile() ? factsOf(stats) : undefined;
  }
}

import { existsSync } from "node:fs";
import { agents } from "../agents/registry";
import { checkConfiguredStores } from "../agents/stores";
import { describeError } from "../platform/errors";
import { expandPath, type Host } from "../platform/host";
import { debug } from "../platform/log";
import { copyInMemory } from "../platform/sqlite";
import type { Message, Overview, Problem, Session, Source } from "../session/model";
import { Archive, archivePath, explainArchiveError } from "./archive/archive";
import { type Store, scanStores } from "./sessions/inventory";
import { ListingCache } from "./sessions/listing-cache";
import { namesPath, readNames } from "./sessions/names";
import { readSummaries, type Summary, summariesPath } from "./sessions/summaries";

/** The callbacks through which an interface hears of long work, to show its progress. */
export interface Observer {
  progress?(doneBytes: number, totalBytes: number): void;
  /** Another cw holds the index. */
  waiting?(): void;
}

/**
 * One look at every store, with cw's caches and archive beside it. Stores are scanned once, when first needed, so a
 * long-running interface opens a new catalog for each request. Declare it with `using`.
 */
export class Catalog {
  /** What could not be read so far. Every interface reports these beside its results. */
  readonly problems: Problem[] = [];
  /** What the user should hear although no file here was unreadable, such as that a machine did not answer. */
  readonly notices = new Set<string>();
  /** The messages of sessions that have been fetched from other machines, by key. */
  readonly fetched = new Map<string, Message[]>();
  detached = false;
  private readonly scans = new Map<string, { stores: Store[]; subagents: boolean }>();
  private openArchive: Archive | undefined;
  private archiveFailed = false;
  private openCache: ListingCache | undefined;
  private keptSummaries: Record<string, Summary> | undefined;
  private keptNames: Map<string, string> | undefined;

  constructor(
    readonly host: Host,
    readonly observer: Observer = {},
  ) {
    checkConfiguredStores(host);
  }

  /** The stores of some tools, or all. Subagent runs may be left out unless asked for. */
  stores({ tools, subagents = false }: { tools?: string[]; subagents?: boolean } = {}): Store[] {
    return agents.flatMap((agent) => {
      if (tools && !tools.includes(agent.name)) return [];
      const known = this.scans.get(agent.name);
      if (known && (known.subagents || !subagents)) return known.stores;
      const stores = scanStores(this.host, agent, subagents, (problem) => this.report(problem));
      this.scans.set(agent.name, { stores, subagents });
      for (const problem of stores.flatMap((store) => store.problems)) this.report(problem);
      return stores;
    });
  }

  /** For after cw itself has changed a store. */
  rescan(): void {
    this.scans.clear();
  }

  report(problem: Problem): void {
    if (this.problems.some(({ path, message }) => path === problem.path && message === problem.message)) return;
    debug("problem", { tool: problem.tool, path: problem.path });
    this.problems.push(problem);
  }

  get cache(): ListingCache {
    this.openCache ??= new ListingCache(this.host);
    return this.openCache;
  }

  /** Names that cw keeps for sessions whose agent has nowhere to put one, by key. */
  get names(): Map<string, string> {
    try {
      this.keptNames ??= readNames(this.host);
    } catch (error) {
      this.keptNames = new Map();
      this.report({ path: namesPath(this.host), message: describeError(error) });
    }
    return this.keptNames;
  }

  /** What `cw summarize` has kept, by key. */
  get summaries(): Record<string, Summary> {
    try {
      this.keptSummaries ??= readSummaries(this.host);
    } catch (error) {
      this.keptSummaries = {};
      this.report({ path: summariesPath(this.host), message: describeError(error) });
    }
    return this.keptSummaries;
  }

  /** The archive, created if there is none. */
  get archive(): Archive {
    this.openArchive ??= new Archive(this.host);
    return this.openArchive;
  }

  /** From here on the archive is a copy in memory, so nothing that is added to it lasts. */
  detachArchive(): void {
    this.openArchive?.close();
    this.openArchive = undefined;
    this.openArchive = new Archive(this.host, archivePath(this.host), copyInMemory);
    this.detached = true;
  }

  /** For work that can do without the archive: undefined when there is none, or it is damaged, which is reported. */
  fromArchive<Result>(read: (archive: Archive) => Result): Result | undefined {
    const path = archivePath(this.host);
    if (this.archiveFailed || !(this.openArchive || existsSync(path))) return undefined;
    try {
      return read(this.archive);
    } catch (error) {
      this.archiveFailed = true;
      this.report({ path, message: describeError(explainArchiveError(this.host, error)) });
      return undefined;
    }
  }

  /**
   * An archived session as it stands now: live, kept (no source), or undefined when it belongs to a profile that is
   * still on disk and that this run was not asked to look at.
   */
  archivedSession(
    key: string,
    { overview, source: last }: { overview: Overview; source: Source },
  ): Session | undefined {
    const { tool, id } = last;
    const root = expandPath(this.host, last.root);
    const stores = this.stores({ tools: [tool], subagents: last.parent !== undefined });
    const store = stores.find((candidate) => candidate.root === root);
    if (!store && existsSync(root)) return undefined;
    const unseen = store?.problems.length ? { ...last, root } : null;
    return { ...overview, key, tool, root, id, source: store?.sources.get(key) ?? unseen };
  }

  [Symbol.dispose](): void {
    this.openCache?.close();
    this.openArchive?.close();
    this.openCache = this.openArchive = undefined;
  }
}

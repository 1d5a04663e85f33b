import type { Database } from "bun:sqlite";
import { existsSync } from "node:fs";
import type { Agent } from "../agents/agent";
import { agents } from "../agents/registry";
import { checkConfiguredStores } from "../agents/stores";
import { describeError } from "../platform/errors";
import type { Host } from "../platform/host";
import { isWanted, lockUnlessAborted, lockWhenUnwanted, tryLock } from "../platform/lock";
import { debug } from "../platform/log";
import { dataPath } from "../platform/own-files";
import { removeDatabase } from "../platform/sqlite";
import type { Message, Problem } from "../session/model";
import type { Archive } from "./archive/archive";
import { archivePath, explainArchiveError, openDatabase, openInMemory } from "./database";
import { Forgotten, forgottenPath, readForgotten } from "./forgotten";
import type { Refreshed, RefreshOptions } from "./ingest/refresh";
import type { SearchIndex } from "./search/search-index";
import type { CopyLink } from "./sessions/copy-links";
import { copyLinksPath, readCopyLinks } from "./sessions/copy-links";
import { type Place, sessionKey } from "./sessions/ids";
import type { Mark } from "./sessions/labels";
import {
  marksPath,
  namesPath,
  readMarks,
  readNames,
  readSummaries,
  type Summary,
  summariesPath,
} from "./sessions/labels";
import { projectFinder } from "./sessions/project";
import { isPromptHistory } from "./sessions/prompt-stores";
import { settleKeptRows } from "./sessions/reading";
import { beginScans, type Store, scanPromptStores } from "./sessions/store";
import { StoreNames } from "./sessions/store-names";
import { SessionTable } from "./sessions/table";
import type { WatchedStores } from "./sessions/watched-stores";

// A listing of live sessions needs neither of these, and starts sooner without their code.
const archiveModule = (): typeof import("./archive/archive") => require("./archive/archive");
const indexModule = (): typeof import("./search/search-index") => require("./search/search-index");

/** The callbacks through which an interface hears of long work, to show its progress. */
export interface Observer {
  progress?(doneBytes: number, totalBytes: number): void;
  /** Called when another cw has held the writer's lock for long enough to notice. */
  waiting?(): void;
}

/**
 * One look at every store, with cw's own data beside it. Stores are scanned once, when first needed, so a long-running
 * interface opens a new catalog for each request. Declare it with `using`, and pass it to the functions of the entry
 * modules: `db`, `table`, `archive` and `index` are for the catalog's own parts.
 *
 * Sessions enter through the stores and the table, and both leave out the forgotten ones, so no caller checks for them.
 * Neither gives anything while the list of forgotten sessions cannot be read.
 */
export class Catalog {
  /** What could not be read so far. Every interface reports these beside its results. */
  readonly problems: Problem[] = [];
  /** What the user should hear although no file here was unreadable, such as that a machine did not answer. */
  readonly notices = new Set<string>();
  /** The messages of sessions that have been fetched from other machines, by key. */
  readonly fetched = new Map<string, Message[]>();
  readonly projectAt = projectFinder();
  /** The database is a copy in memory, so nothing that is added to it lasts. */
  inMemory = false;
  /** The table has a row for every session that the scan found and that can be read. */
  isRefreshed = false;
  /** This is the background process, which lets go of the lock as soon as another cw wants it. */
  givesWay = false;
  /** Forgotten sessions are in view, for a command that erases their agents' copies. They are still never stored. */
  includesForgotten = false;
  /** The scans that it may take over from earlier catalogs of this process. */
  watched: WatchedStores | undefined;
  private readonly nobody: Forgotten;
  private hiding: Forgotten | undefined;
  private readonly scans = new Map<string, Store[]>();
  private readonly begunScans = new Map<string, Store[]>();
  private readonly promptScans = new Map<string, Store[]>();
  private opened: { db: Database; table: SessionTable; archive?: Archive } | undefined;
  private openIndex: SearchIndex | undefined;
  private unreadable = false;
  private keptSummaries: Record<string, Summary> | undefined;
  private knownNames: StoreNames | undefined;
  private keptMarks: Map<string, Mark> | undefined;
  private keptLinks: CopyLink[] | undefined;
  private keptNames: Map<string, string> | undefined;

  constructor(
    readonly host: Host,
    readonly observer: Observer = {},
  ) {
    checkConfiguredStores(host);
    this.nobody = new Forgotten(host);
  }

  /** The sessions that the user had cw forget, as of this moment. */
  get forgotten(): Forgotten {
    return readForgotten(this.host);
  }

  /** Gives the list as it would be with this session alone on it. */
  wouldForget(session: Place): Forgotten {
    return new Forgotten(this.host, [sessionKey(this.host, session)]);
  }

  /** Takes any sessions that another cw has just forgotten out of view, and gives all those that are left out. */
  hideForgotten(): Forgotten {
    const list = this.includesForgotten ? this.nobody : this.forgotten;
    if (list !== this.hiding)
      for (const store of [...this.begunScans.values(), ...this.promptScans.values()].flat()) store.hide(list);
    this.opened?.table.hide(list);
    this.hiding = list;
    return list;
  }

  /** Lets a command whose output only the user reads go on, with a warning, when that list cannot be read. */
  forUserAlone(): void {
    if (!this.attempt(forgottenPath(this.host), () => this.forgotten)) this.includesForgotten = true;
  }

  /** The stores of some tools, or all. Subagent runs may be left out unless asked for. */
  stores({ tools, subagents = false }: { tools?: string[]; subagents?: boolean } = {}): Store[] {
    const wanted = tools ? agents.filter(({ name }) => tools.includes(name)) : agents;
    this.listStores(wanted);
    const stores = wanted.flatMap(({ name }) =>
      this.scans.getOrInsertComputed(name, () => (this.begunScans.get(name) ?? []).map((store) => store.finishScan())),
    );
    if (subagents) for (const store of stores) store.findRuns();
    return stores;
  }

  /** Lists the stores' files. Workers may then check them while this thread does other work, until `stores` is called. */
  listStores(wanted: readonly Agent[] = agents): void {
    const hidden = this.hideForgotten();
    for (const agent of wanted) this.begunScans.getOrInsertComputed(agent.name, () => beginScans(this, agent, hidden));
  }

  /** The prompt histories of some tools, or all, as stores of the sessions that cw has nothing else of. */
  promptStores(tools?: string[]): Store[] {
    const hidden = this.hideForgotten();
    return agents
      .filter(({ name, promptHistory }) => promptHistory && (!tools || tools.includes(name)))
      .flatMap((agent) =>
        this.promptScans.getOrInsertComputed(agent.name, () => scanPromptStores(this, agent, hidden)),
      );
  }

  /** The store that a session is in, if this run looks there. The root may be any of its names. */
  storeOf({ tool, root }: { tool: string; root: string }): Store | undefined {
    const stores = isPromptHistory({ tool, root })
      ? (this.promptScans.get(tool) ?? this.promptStores([tool]))
      : (this.scans.get(tool) ?? this.stores({ tools: [tool] }));
    const [name] = this.storeNames.of(tool, root);
    return stores.find((store) => store.root === name);
  }

  get storeNames(): StoreNames {
    this.knownNames ??= new StoreNames(this.host, (read) => this.ifReadable(() => read(this.table)));
    return this.knownNames;
  }

  /** The stores that have been scanned so far, and whether those are all. */
  get look(): { stores: Store[]; whole: boolean } {
    return { stores: [...this.scans.values()].flat(), whole: this.scans.size === agents.length };
  }

  /** Call it after cw itself has changed a store. */
  rescan(): void {
    this.scans.clear();
    this.begunScans.clear();
    this.isRefreshed = false;
    this.promptScans.clear();
    this.knownNames = this.keptMarks = this.keptLinks = this.watched = undefined;
  }

  report = (problem: Problem): void => {
    if (this.problems.some(({ path, message }) => path === problem.path && message === problem.message)) return;
    debug("problem", { tool: problem.tool, path: problem.path });
    this.problems.push(problem);
  };

  /** Names that cw keeps for sessions whose agent has nowhere to put one, by key. */
  get names(): Map<string, string> {
    const read = (): [string, string][] => [...readNames(this.host)];
    this.keptNames ??= this.storeNames.underEveryName(this.attempt(namesPath(this.host), read) ?? []);
    return this.keptNames;
  }

  /** The sessions that the user has pinned or hidden, by key. */
  get marks(): Map<string, Mark> {
    const read = (): [string, Mark][] => [...readMarks(this.host)];
    this.keptMarks ??= this.storeNames.underEveryName(this.attempt(marksPath(this.host), read) ?? []);
    return this.keptMarks;
  }

  /** The sessions that cw made as copies of others. */
  get copyLinks(): CopyLink[] {
    this.keptLinks ??= this.attempt(copyLinksPath(this.host), () => readCopyLinks(this.host)) ?? [];
    return this.keptLinks;
  }

  /** What `cw summarize` has kept, by key. */
  get summaries(): Record<string, Summary> {
    const read = (): [string, Summary][] => Object.entries(readSummaries(this.host));
    this.keptSummaries ??= Object.fromEntries(
      this.storeNames.underEveryName(this.attempt(summariesPath(this.host), read) ?? []),
    );
    return this.keptSummaries;
  }

  /** Brings the archive and the search index up to date with the stores. */
  async refresh(options: RefreshOptions = {}): Promise<Refreshed> {
    if (!options.sources) settleKeptRows(this);
    const counts = await (await import("./ingest/refresh")).refresh(this, options);
    this.isRefreshed ||= !options.sources && counts.remaining === 0;
    return counts;
  }

  /** Whoever writes to the archive, the index, the trash or the names holds this lock. Readers take none. */
  lock(): Promise<Disposable>;
  lock(signal: AbortSignal | undefined): Promise<Disposable | undefined>;
  lock(signal?: AbortSignal): Promise<Disposable | undefined> {
    const path = dataPath(this.host, "archive.lock");
    return this.givesWay ? lockWhenUnwanted(path) : lockUnlessAborted(path, this.observer.waiting, signal);
  }

  /** Long work under the lock asks this often, and stops when it is true. */
  mustGiveWay(): boolean {
    return this.givesWay && isWanted(dataPath(this.host, "archive.lock"));
  }

  tryLock(): Disposable | undefined {
    return tryLock(dataPath(this.host, "archive.lock"));
  }

  /** Runs reads that must agree with one another, whatever another cw commits meanwhile. */
  snapshot<Result>(read: () => Result): Result {
    this.hideForgotten();
    const { db } = this;
    if (db.inTransaction) return read();
    // `db.transaction` would first prepare nine statements, which shows in the time of a short listing.
    db.query("BEGIN").run();
    try {
      return read();
    } finally {
      if (db.inTransaction) db.query("COMMIT").run();
    }
  }

  /** For work that can do without the database: gives undefined when there is none, or it is damaged, which is reported. */
  ifReadable<Result>(read: () => Result): Result | undefined {
    const path = archivePath(this.host);
    if (this.unreadable || !(this.opened || existsSync(path))) return undefined;
    // A list that cannot be read must stop the caller, and not pass for a damaged database.
    this.hideForgotten();
    const outcome = this.attempt(path, () => ({ result: this.snapshot(read) }));
    this.unreadable = !outcome;
    return outcome?.result;
  }

  /** The database, which is created if there is none. */
  get db(): Database {
    return this.open().db;
  }

  get table(): SessionTable {
    return this.open().table;
  }

  get archive(): Archive {
    const opened = this.open();
    opened.archive ??= new (archiveModule().Archive)(opened.db, opened.table, this.host);
    return opened.archive;
  }

  get index(): SearchIndex {
    this.openIndex ??= new (indexModule().SearchIndex)(this.host, this.inMemory);
    return this.openIndex;
  }

  /** Removes a damaged index, so that the next refresh builds it again. The caller holds the lock. */
  discardIndex(): void {
    this.openIndex?.close();
    this.openIndex = undefined;
    if (!this.inMemory) removeDatabase(indexModule().indexPath(this.host));
  }

  moveToMemory(): void {
    this[Symbol.dispose]();
    this.inMemory = true;
    this.unreadable = false;
  }

  [Symbol.dispose](): void {
    this.opened?.db.close();
    this.openIndex?.close();
    this.opened = this.openIndex = undefined;
  }

  private open(): NonNullable<Catalog["opened"]> {
    if (this.opened) return this.opened;
    const hidden = this.hideForgotten();
    const db = this.inMemory ? openInMemory(this.host) : openDatabase(this.host);
    const table = new SessionTable(db, this.host);
    table.hide(hidden);
    this.opened = { db, table };
    return this.opened;
  }

  private attempt<Result>(path: string, read: () => Result): Result | undefined {
    try {
      return read();
    } catch (error) {
      // A bug in cw must not pass for a file that cannot be read.
      if (error instanceof TypeError || error instanceof ReferenceError) throw error;
      this.report({ path, message: describeError(explainArchiveError(this.host, error)) });
      return undefined;
    }
  }
}

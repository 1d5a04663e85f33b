import type { Agent } from "../../agents/agent";
import { StoreScan } from "../../agents/kit/scan";
import { readerVersion } from "../../agents/read";
import { extraFoldersOf, homeOf } from "../../agents/stores";
import type { FolderWatch } from "../../platform/folder-watch";
import { type Host, tildePath } from "../../platform/host";
import { debug } from "../../platform/log";
import type { Problem, Source } from "../../session/model";
import type { Catalog } from "../catalog";
import type { Forgotten } from "../forgotten";
import { projectRoots } from "./project-stores";
import { supersededTest } from "./prompt-stores";

/** It is far more than an edit adds to a file's stamp, so the two cannot cancel out. */
const STAMP_PER_READER_VERSION = 2 ** 36;

/** What one look at one of an agent's stores found, without reading any transcript. */
export class Store {
  readonly tool: string;
  /** The root as the session table has it, written from `~`. */
  readonly storedRoot: string;
  readonly exists: boolean;
  /** Its sessions by id. Subagent runs that have folders of their own are here only after `findRuns`. */
  readonly sources = new Map<string, Source>();
  /** Older copies of those sessions, in the store's other folders. Each would take its session's place if that went. */
  readonly superseded: Source[] = [];
  /** In a prompt history, these ids are left out, because cw has more of those sessions or they were deleted. */
  withholds: (id: string) => boolean = () => false;
  /** It grows whenever a source is added or replaced. */
  revision = 0;
  private readonly scan: StoreScan;
  private isScanned = false;

  constructor(
    host: Host,
    agent: Agent,
    /** The root is the name that keys have, and `given` is the one by which this run came to the store. */
    readonly root: string,
    given: string,
    private report: (problem: Problem) => void,
    private hidden: Forgotten,
    watch?: FolderWatch,
  ) {
    this.tool = agent.name;
    this.storedRoot = tildePath(host, root);
    this.scan = new StoreScan(homeOf(agent, given, host), agent.name, root, extraFoldersOf(agent, given, host), watch);
    this.exists = this.scan.folders.length > 0;
    const discover = (): void => this.scan.attempt(root, () => agent.discover(this.scan));
    if (this.exists && agent.watchable) this.scan.rememberingFolders(discover);
    else if (this.exists) discover();
    this.scan.shareChecks();
  }

  /** A store is empty until this is called. Workers check its files meanwhile, so it pays to list other stores first. */
  finishScan(): this {
    if (this.isScanned) return this;
    this.add(this.scan.sources);
    this.isScanned = true;
    if (this.exists) debug("scan", { tool: this.tool, root: this.root, sessions: this.sources.size });
    return this;
  }

  /** With any problem the store was not seen whole, and a session that is missing from `sources` may still be there. */
  get problems(): Problem[] {
    return this.scan.problems;
  }

  get hasForgotten(): boolean {
    return this.scan.sources.some(this.hidden.has);
  }

  /** Adds one session's subagent runs to `sources`, or every session's. */
  findRuns(parent?: string): void {
    this.add(this.scan.findRuns(parent));
  }

  find(id: string): Source | undefined {
    if (!this.sources.has(id)) this.findRuns();
    return this.sources.get(id);
  }

  /** Makes a watched store serve a later catalog, as a new scan would find it now. Gives false if it takes a new scan. */
  update(report: (problem: Problem) => void, hidden: Forgotten): boolean {
    const replaced = this.isScanned && Bun.deepEquals(hidden.keys, this.hidden.keys) ? this.scan.update() : undefined;
    const isContested = (id: string): boolean => this.superseded.some((other) => other.id === id);
    if (!replaced || replaced.some(([{ id }]) => isContested(id))) return false;
    this.report = report;
    for (const [{ id }] of replaced) this.sources.delete(id);
    this.add(replaced.map(([, current]) => current));
    return true;
  }

  /** Takes out the sessions that have been forgotten since the scan. */
  hide(list: Forgotten): void {
    this.hidden = list;
    for (const source of this.sources.values()) if (list.has(source)) this.sources.delete(source.id);
  }

  private add(found: Source[]): void {
    for (const problem of this.problems) this.report(problem);
    if (found.length === 0) return;
    this.revision++;
    // To everything that compares stamps, a new reader looks like a change to each of its agent's sessions.
    const readerStamp = (readerVersion(this.tool) - 1) * STAMP_PER_READER_VERSION;
    const hidesSome = this.hidden.keys.length > 0;
    for (const source of found) {
      if (hidesSome && this.hidden.has(source)) continue;
      source.stamp += readerStamp;
      // An agent may copy a session to another project's folder. It is one session, and the newer file is current.
      const other = this.sources.get(source.id);
      const isCurrent = !other || source.mtime >= other.mtime;
      if (isCurrent) this.sources.set(source.id, source);
      if (other) this.superseded.push(isCurrent ? other : source);
    }
  }
}

/** The caller finishes the scans. */
export function beginScans(catalog: Catalog, agent: Agent, hidden: Forgotten): Store[] {
  const { host, storeNames, report, watched } = catalog;
  const named = storeNames.givenFor(agent.name);
  const stores = new Map<string, Store>();
  for (const given of agent.projectFile ? projectRoots(host, agent.projectFile, named, report) : named) {
    const [root = given] = storeNames.of(agent.name, given);
    const scan = (watch?: FolderWatch): Store => new Store(host, agent, root, given, report, hidden, watch);
    stores.getOrInsertComputed(root, () =>
      watched && agent.watchable ? watched.store(catalog, { tool: agent.name, root }, hidden, scan) : scan(),
    );
  }
  return [...stores.values()];
}

export function scanPromptStores(catalog: Catalog, agent: Agent, hidden: Forgotten): Store[] {
  const { host, storeNames, report } = catalog;
  const { discoverPrompts }: typeof import("../../agents/kit/prompts-only") = require("../../agents/kit/prompts-only");
  let test: ((id: string) => boolean) | undefined;
  const isSuperseded = (id: string): boolean => {
    test ??= supersededTest(catalog, agent.name);
    return test(id);
  };
  const stores = new Map<string, Store>();
  for (const { root, problems } of catalog.stores({ tools: [agent.name] })) {
    const history = agent.promptHistory?.(root);
    // A transcript that could not be looked for may still be there.
    if (!history || problems.length > 0) continue;
    const [path = history.path] = storeNames.of(agent.name, history.path);
    const discover = (scan: StoreScan): void => discoverPrompts(scan, { ...history, path }, (id) => !isSuperseded(id));
    const store = stores.getOrInsertComputed(path, () =>
      new Store(host, { ...agent, discover }, path, path, report, hidden).finishScan(),
    );
    store.withholds = isSuperseded;
  }
  return [...stores.values()];
}

// The background process notes what it saw, so that a command can tell from a few numbers whether it is needed again.
import { accessSync, constants, existsSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import type { Catalog } from "../../catalog/catalog";
import type { Store } from "../../catalog/sessions";
import { stampOf } from "../../platform/cursor";
import { errorCode } from "../../platform/errors";
import { readJsonIfValid, statOf, writeAtomic } from "../../platform/files";
import type { Host } from "../../platform/host";
import { debug } from "../../platform/log";
import { cachePath, dataPath } from "../../platform/own-files";
import { mayDetach, startUpkeep } from "./background";
import { versionLine } from "./install/build-info";

interface LastRun extends RunOutcome {
  /** Another cw, or another archive, may have work to do in the same stores. */
  setting: string;
  /** Each store that holds sessions has a sum of their stamps. */
  stores: Record<string, number>;
  /** The newest transcripts and their folders have their stamps here, for a command that has scanned nothing. */
  watched: Record<string, number>;
  began: number;
  /** A run that is under way, or was killed, has no end. */
  ended?: number;
}

export interface RunOutcome {
  /** The next audit is not to come before this time. */
  auditAt?: number;
  /** Some work is left, and is due from this time. */
  againAt?: number;
  /** After a failure, such as a full disk, not even a change starts a run sooner. */
  failed?: boolean;
}

/** What a command has already seen of the stores. */
type StoresSeen = Catalog["look"];

const WATCHED_SESSIONS = 8;
/** A session in a project that is not watched waits no longer than this for a command that scans. */
const BLIND_MS = 86400e3;

export function readLastRun(host: Host): LastRun | undefined {
  const run = readJsonIfValid<LastRun>(cachePath(host, "upkeep.json"));
  return run?.stores && run.watched ? run : undefined;
}

const archiveInode = (host: Host): number | undefined => statOf(dataPath(host, "archive.db"))?.ino;
const settingOf = (host: Host): string => `${versionLine()} ${archiveInode(host)} ${host.config.originals}`;
const stampAt = (path: string): number => stampOf(statOf(path));
const nameOf = ({ tool, storedRoot }: Store): string => `${tool}:${storedRoot}`;

/** Subagent runs are left out, because most commands do not look for them. Their parents change with them. */
function sumOfStamps({ sources }: Store): number {
  let sum = 0;
  for (const { stamp, parent } of sources.values()) if (!parent) sum = (sum + ((stamp * 64) | 0)) | 0;
  return sum;
}

function watchedPaths(stores: Store[]): Set<string> {
  const sources = stores.flatMap(({ sources }) => [...sources.values()]).filter(({ parent }) => !parent);
  const paths = new Set<string>();
  for (const { root, path } of sources.sort((a, b) => b.mtime - a.mtime).slice(0, WATCHED_SESSIONS)) {
    paths.add(path).add(`${path}-wal`);
    for (let folder = dirname(path); folder.length > root.length; folder = dirname(folder))
      if (folder.startsWith(root)) paths.add(folder);
  }
  return paths;
}

/** Notes that a run has begun on what it saw of the stores. The result is to be called when the run ends. */
export function beginRun(host: Host, stores: Store[]): (outcome?: RunOutcome) => void {
  // Stores that only another shell's variables name stay as an earlier run saw them.
  const last = readLastRun(host);
  const sums = new Map(Object.entries(last?.stores ?? {}));
  for (const store of stores) sums.set(nameOf(store), sumOfStamps(store));
  const run = {
    stores: Object.fromEntries([...sums].filter(([, sum]) => sum !== 0)),
    watched: Object.fromEntries([...watchedPaths(stores)].map((path) => [path, stampAt(path)])),
    began: Date.now(),
    auditAt: last?.auditAt,
  };
  const save = (end: Partial<LastRun>): void => {
    const text = JSON.stringify({ ...run, ...end, setting: settingOf(host) });
    writeAtomic(cachePath(host, "upkeep.json"), text, { disposable: true });
  };
  save({});
  return (outcome) => save({ ...outcome, ended: Date.now() });
}

/** Tells whether there may be anything that the last run did not see. */
function hasChangedSince(host: Host, run: LastRun | undefined, { stores, whole }: StoresSeen): boolean {
  if (!run) return !whole || stores.some(({ sources }) => sources.size > 0) || archiveInode(host) !== undefined;
  if (run.ended && run.setting !== settingOf(host)) return true;
  if (stores.some((store) => sumOfStamps(store) !== (run.stores[nameOf(store)] ?? 0))) return true;
  if (whole) return false;
  return (
    Date.now() - run.began > BLIND_MS || Object.entries(run.watched).some(([path, stamp]) => stampAt(path) !== stamp)
  );
}

/** Tells, from a few files' stamps, whether the stores may hold something that the archive lacks. */
export function mayArchiveLag(host: Host): boolean {
  const run = readLastRun(host);
  return !run?.ended || run.failed || hasChangedSince(host, run, { stores: [], whole: false });
}

/** It throws where cw's folders cannot be written, and so a process would be started in vain. */
async function isHeld(path: string): Promise<boolean> {
  using held = (await import("../../platform/lock")).tryLock(path);
  return !held;
}

async function isDue(host: Host, look: StoresSeen): Promise<boolean> {
  const run = readLastRun(host);
  const isPutOff = run?.againAt !== undefined && Date.now() < run.againAt;
  if (run?.failed && isPutOff) return false;
  const hasWork = hasChangedSince(host, run, look) || (run?.againAt !== undefined && !isPutOff);
  if (!hasWork && (!run || run.ended || (await isHeld(cachePath(host, "upkeep.lock"))))) return false;
  if (existsSync(host.dataDir)) accessSync(host.dataDir, constants.W_OK);
  return !(await isHeld(cachePath(host, "upkeep-next.lock")));
}

/**
 * Starts the background process if it has work that no process is about to do, and says if it did. It never fails,
 * since the next command tries again.
 */
export async function startKeepingIfDue(host: Host, look: StoresSeen = { stores: [], whole: false }): Promise<boolean> {
  try {
    return mayDetach(host) && (await isDue(host, look)) && startUpkeep(host, "keep");
  } catch (error) {
    debug("background not started", { code: errorCode(error) });
    return false;
  }
}

/** Gives true once, for the interface to tell the user about the background process. */
export function isFirstStart(host: Host): boolean {
  try {
    writeFileSync(cachePath(host, "upkeep-announced"), "", { flag: "wx", mode: 0o600 });
    return true;
  } catch {
    return false;
  }
}

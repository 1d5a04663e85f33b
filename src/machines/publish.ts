import { join } from "node:path";
import { READER_VERSION } from "../agents/read";
import { archivePath } from "../catalog/archive";
import type { Catalog } from "../catalog/catalog";
import { type ListOptions, listSessions } from "../catalog/listing";
import { namesPath } from "../catalog/names";
import { buildInfo } from "../install/build-info";
import { stampOf } from "../platform/cursor";
import { describeError } from "../platform/errors";
import { readJsonIfValid, statOf, writeAtomic } from "../platform/files";
import type { Host } from "../platform/host";
import { debug } from "../platform/log";
import type { Session } from "../session/model";
import { sanitize } from "../session/text";
import { machineId, machineName, syncDirectory } from "./identity";

export const INDEX_SESSIONS = 1000;
const REFRESH_MS = 86400e3;

export interface IndexEntry {
  tool: string;
  id: string;
  title: string;
  cwd: string;
  /** Epoch seconds. */
  ts: number;
  turns: number;
  branch?: string;
}

/** Schema 1 of the Python crossweave, which ignores the fields that it does not know. */
export interface IndexJson {
  schema: 1;
  machine: string;
  machine_id: string;
  generated_at: string;
  cw_version: string;
  sessions: IndexEntry[];
}

export function forgottenKeys(catalog: Catalog): Set<string> {
  // Without the archive there is no telling what was forgotten, so a damaged one stops the caller.
  return statOf(archivePath(catalog.host)) ? catalog.archive.forgottenKeys() : new Set();
}

/** The sessions that may leave this machine, newest first: neither hidden nor forgotten. */
export async function shareableSessions(catalog: Catalog, options: ListOptions = {}): Promise<Session[]> {
  const forgotten = forgottenKeys(catalog);
  const { limit = Number.POSITIVE_INFINITY } = options;
  const sessions = await listSessions(catalog, { ...options, limit: limit + forgotten.size });
  return sessions.filter(({ key }) => !forgotten.has(key)).slice(0, limit);
}

/** What tells sessions apart between machines, whose roots differ. */
export function fleetKey({ tool, id }: Pick<Session, "tool" | "id">): string {
  return `${tool} ${id}`;
}

/** Keeps the first of the sessions that have one tool and id. */
export function distinct<Item extends Pick<Session, "tool" | "id">>(sessions: Item[]): Item[] {
  return [...Map.groupBy(sessions, fleetKey).values()].map(([first]) => first as Item);
}

export function indexEntry({ tool, id, title, cwd, updated, turns, branch }: Session): IndexEntry {
  return { tool, id, title, cwd: sanitize(cwd) || "?", ts: updated / 1000, turns, branch: branch ?? undefined };
}

export function indexOf(host: Host, sessions: Session[]): IndexJson {
  return {
    schema: 1,
    machine: machineName(host),
    machine_id: machineId(host),
    // Python before 3.11 cannot parse a Z.
    generated_at: `${new Date().toISOString().slice(0, 19)}+00:00`,
    cw_version: buildInfo.version,
    sessions: distinct(sessions).map(indexEntry),
  };
}

export async function ownIndex(catalog: Catalog): Promise<IndexJson> {
  return indexOf(catalog.host, await shareableSessions(catalog, { limit: INDEX_SESSIONS }));
}

/** Writes an index, unless the file says the same and is fresh: each write is traffic for the sync tool. */
export function writeIndex(path: string, index: IndexJson): void {
  const old = readJsonIfValid<IndexJson>(path);
  const age = Date.now() - Date.parse(old?.generated_at ?? "");
  const same = JSON.stringify({ ...index, generated_at: old?.generated_at }) === JSON.stringify(old);
  if (!(same && age >= 0 && age < REFRESH_MS)) writeAtomic(path, JSON.stringify(index), { disposable: true });
}

/** Changes whenever the index could, and costs no more than the scan that a listing has made already. */
function inputsStamp(catalog: Catalog, path: string): string {
  const { host } = catalog;
  const stamps: number[] = [READER_VERSION, Math.floor(Date.now() / REFRESH_MS)];
  for (const file of [path, namesPath(host), archivePath(host)]) stamps.push(stampOf(statOf(file)));
  for (const store of catalog.stores()) for (const source of store.sources.values()) stamps.push(source.stamp);
  return `${buildInfo.version} ${machineId(host)} ${Bun.hash(new Float64Array(stamps))}`;
}

/** Refreshes this machine's file in the sync directory, if there is one. A failure is reported, not thrown. */
export async function publishIndex(catalog: Catalog, { force = false } = {}): Promise<void> {
  const { host } = catalog;
  const folder = syncDirectory(host);
  if (!folder) return;
  const path = join(folder, `${machineName(host)}.json`);
  const stampFile = join(host.cacheDir, "published.json");
  try {
    if (!force && readJsonIfValid<string>(stampFile) === inputsStamp(catalog, path)) return;
    writeIndex(path, await ownIndex(catalog));
    writeAtomic(stampFile, JSON.stringify(inputsStamp(catalog, path)), { disposable: true });
    debug("published", { path });
  } catch (error) {
    catalog.report({ tool: "cw", path, message: `could not publish ${path} (${describeError(error)})` });
  }
}

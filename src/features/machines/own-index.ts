// This builds the index in which this machine tells others of its sessions.
import type { Catalog } from "../../catalog/catalog";
import { listSessions } from "../../catalog/sessions";
import { readJsonIfValid, writeAtomic } from "../../platform/files";
import type { Host } from "../../platform/host";
import type { Session } from "../../session/model";
import { sanitize } from "../../session/text";
import { buildInfo } from "../upkeep/install/build-info";
import { distinctBy, fleetKey, machineId, machineName } from "./identity";

export const INDEX_SESSIONS = 1000;
export const REFRESH_MS = 86400e3;

export interface IndexEntry {
  tool: string;
  id: string;
  title: string;
  cwd: string;
  /** The time is in epoch seconds. */
  ts: number;
  turns: number;
  branch?: string;
}

/** An `IndexJson` is schema 1 of the Python crossweave, which ignores the fields that it does not know. */
export interface IndexJson {
  schema: 1;
  machine: string;
  machine_id: string;
  generated_at: string;
  cw_version: string;
  sessions: IndexEntry[];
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
    sessions: distinctBy(sessions, fleetKey).map(indexEntry),
  };
}

export async function ownIndex(catalog: Catalog): Promise<IndexJson> {
  return indexOf(catalog.host, await listSessions(catalog, { limit: INDEX_SESSIONS }));
}

/** Writes an index, unless the file says the same and is fresh: each write is traffic for the sync tool. */
export function writeIndex(path: string, index: IndexJson): void {
  const old = readJsonIfValid<IndexJson>(path);
  const age = Date.now() - Date.parse(old?.generated_at ?? "");
  const same = JSON.stringify({ ...index, generated_at: old?.generated_at }) === JSON.stringify(old);
  if (!(same && age >= 0 && age < REFRESH_MS)) writeAtomic(path, JSON.stringify(index), { disposable: true });
}

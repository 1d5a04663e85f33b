// This builds the index in which this machine tells others of its sessions.
import type { Catalog } from "../../catalog/catalog";
import { listSessions, type Mark } from "../../catalog/sessions";
import { readJsonIfValid, writeAtomic } from "../../platform/files";
import type { Lineage, Session } from "../../session/model";
import { sanitize } from "../../session/text";
import { buildInfo } from "../upkeep/install/build-info";
import { Copies } from "./copies";
import { Directories, type Place } from "./directories";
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
  /** This is the root of its project, if that is not its directory. */
  project?: string;
  /** The title is a name that was given. */
  named?: true;
  mark?: Mark;
  thread?: string;
  continued_in?: string;
  route?: string[];
  lineage?: Lineage;
  /** Only the sync mirror says when the name and the mark last changed. */
  labelled?: { name?: number; mark?: number };
}

/** An `IndexJson` is schema 1 of the Python crossweave, which ignores the fields that it does not know. */
export interface IndexJson {
  schema: 1;
  machine: string;
  machine_id: string;
  generated_at: string;
  cw_version: string;
  sessions: IndexEntry[];
  places?: Record<string, Place>;
}

/** Gives a session's title if that is a name that it was given. */
export function nameOf(catalog: Catalog, { key, named, title }: Session): string | undefined {
  return named || catalog.names.has(key) ? title : undefined;
}

export function markOf({ pinned, hiddenByUser }: Session): Mark | undefined {
  return pinned ? "pinned" : hiddenByUser ? "hidden" : undefined;
}

/** Gives a way to describe sessions to other machines. An entry leaves out what is true of most sessions. */
export function entryMaker(catalog: Catalog): (session: Session) => IndexEntry {
  const copies = new Copies(catalog);
  return (session) => {
    const { tool, id, title, cwd, updated, turns, branch, project, thread, route } = session;
    const lineage = copies.lineageOf(session);
    return {
      tool,
      id,
      title,
      cwd: sanitize(cwd) || "?",
      ts: updated / 1000,
      turns,
      branch: branch ?? undefined,
      project: project === cwd ? undefined : sanitize(project),
      named: nameOf(catalog, session) ? true : undefined,
      mark: markOf(session),
      thread: thread === id ? undefined : thread,
      continued_in: session.continuedIn,
      route,
      lineage: lineage.first === id && !lineage.base ? undefined : lineage,
    };
  };
}

export function indexOf(catalog: Catalog, sessions: Session[]): IndexJson {
  const { host } = catalog;
  return {
    schema: 1,
    machine: machineName(host),
    machine_id: machineId(host),
    // Python before 3.11 cannot parse a Z.
    generated_at: `${new Date().toISOString().slice(0, 19)}+00:00`,
    cw_version: buildInfo.version,
    sessions: distinctBy(sessions, fleetKey).map(entryMaker(catalog)),
  };
}

export async function ownIndex(catalog: Catalog): Promise<IndexJson> {
  return indexOf(catalog, await listSessions(catalog, { limit: INDEX_SESSIONS }));
}

/** A machine that is read from a file cannot be asked which of its projects is the reader's, so the file says where each is. */
export async function withPlaces({ host }: Catalog, index: IndexJson): Promise<IndexJson> {
  const directories = new Directories(host);
  const roots = new Set(index.sessions.map(({ project, cwd }) => project ?? cwd));
  const places = await Promise.all([...roots].map(async (root) => [root, await directories.describe(root)]));
  return { ...index, places: Object.fromEntries(places) };
}

/** Writes an index, unless the file says the same and is fresh: each write is traffic for the sync tool. */
export function writeIndex(path: string, index: IndexJson): void {
  const old = readJsonIfValid<IndexJson>(path);
  const age = Date.now() - Date.parse(old?.generated_at ?? "");
  const same = JSON.stringify({ ...index, generated_at: old?.generated_at }) === JSON.stringify(old);
  if (!(same && age >= 0 && age < REFRESH_MS)) writeAtomic(path, JSON.stringify(index), { disposable: true });
}

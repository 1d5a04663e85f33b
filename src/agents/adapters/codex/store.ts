import { basename } from "node:path";
import { listDir } from "../../../platform/files";
import { readRecordsSync } from "../../../platform/records";
import { columnsOf, openForeignDatabase } from "../../../platform/sqlite";
import type { Source } from "../../../session/model";
import { child, type StoreScan, textStamp } from "../../kit/scan";

export const ARCHIVED_FOLDER = "archived_sessions";
export const NAME_INDEX = "session_index.jsonl";
const FOLDERS = ["sessions", ARCHIVED_FOLDER];

/** A rewind continues a session in a new file, whose name adds `_<another uuid>` to the session's id. */
const ROLLOUT = /^rollout-(?:\d{4}-\d\d-\d\d(?:T\d\d-\d\d-\d\d)?-)?([^_]+)(?:_(.+))?\.jsonl(?:\.zst)?$/;

export interface Rollout {
  name: string;
  path: string;
  id: string;
  continuation?: string;
}

/** The rollouts are in a folder for each year, month and day, any of which may be a link to another disk. */
function forEachRollout(
  root: string,
  list: (folder: string) => string[],
  visit: (folder: string, name: string, id: string, continuation: string | undefined) => void,
): void {
  const walk = (folder: string, depth: number): void => {
    for (const name of list(folder)) {
      const parts = ROLLOUT.exec(name);
      if (parts) visit(folder, name, parts[1] as string, parts[2]);
      else if (depth < 3) walk(child(folder, name), depth + 1);
    }
  };
  for (const folder of FOLDERS) walk(child(root, folder), 0);
}

/** The rollouts come oldest first. */
export function listRollouts(root: string): Rollout[] {
  const rollouts: Rollout[] = [];
  forEachRollout(root, listDir, (folder, name, id, continuation) =>
    rollouts.push({ name, path: child(folder, name), id, continuation }),
  );
  return rollouts.sort((a, b) => (a.name < b.name ? -1 : 1));
}

function namesFromIndex(path: string, names: Map<string, string>): void {
  readRecordsSync<{ id: string; thread_name?: unknown }>(path, ({ id, thread_name }) => {
    if (typeof thread_name === "string") names.set(id, thread_name);
  });
}

function namesFromDatabase(path: string, names: Map<string, string>): void {
  using db = openForeignDatabase(path);
  if (!columnsOf(db, "threads").has("name")) return;
  const rows = db.query<{ id: string; name: string }, []>("SELECT id, name FROM threads WHERE name <> ''").all();
  for (const { id, name } of rows) names.set(id, name);
}

/** The database's name for a session wins over the last line for it in the index. */
function readNames(scan: StoreScan): Map<string, string> {
  const names = new Map<string, string>();
  const index = child(scan.root, NAME_INDEX);
  scan.attempt(index, () => namesFromIndex(index, names));
  const folder = scan.host.env.CODEX_SQLITE_HOME || scan.root;
  const versions = listDir(folder).map((name) => Number(/^state_(\d+)\.sqlite$/.exec(name)?.[1] ?? 0));
  const newest = Math.max(0, ...versions);
  const database = child(folder, `state_${newest}.sqlite`);
  if (newest > 0) scan.attempt(database, () => namesFromDatabase(database, names));
  return names;
}

/** Names sort by time. While a file is being packed or unpacked, both forms exist, and the plain one is current. */
function replaces(name: string, known: string): boolean {
  return known === `${name}.zst` || (name > known && name !== `${known}.zst`);
}

export function discoverCodex(scan: StoreScan): void {
  const newest = new Map<string, Source>();
  const list = (folder: string): string[] => scan.list(folder);
  forEachRollout(scan.root, list, (folder, name, id) => {
    const known = newest.get(id);
    if (known && !replaces(name, basename(known.path))) return;
    if (known) scan.drop(known);
    newest.set(id, scan.addListed(id, folder, name));
  });
  for (const [id, name] of newest.size > 0 ? scan.input(() => readNames(scan)) : []) {
    const source = newest.get(id);
    if (!source) continue;
    source.name = name;
    source.stamp += textStamp(name);
  }
}

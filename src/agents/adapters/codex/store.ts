import { basename, join } from "node:path";
import { listDir, listFiles, readText } from "../../../platform/files";
import { columnsOf, openForeignDatabase } from "../../../platform/sqlite";
import { parseIfValid } from "../../../session/text";
import { child, type StoreScan, textStamp } from "../../kit/scan";

export const ARCHIVED_FOLDER = "archived_sessions";
export const NAME_INDEX = "session_index.jsonl";
const FOLDERS = ["sessions", ARCHIVED_FOLDER];

/** A rewind continues a session in a new file, whose name adds `_<another uuid>` to the session's id. */
const ROLLOUT = /^rollout-(?:\d{4}-\d\d-\d\d(?:T\d\d-\d\d-\d\d)?-)?([^_]+)(?:_(.+))?\.jsonl(?:\.zst)?$/;

export interface Rollout {
  path: string;
  id: string;
  continuation?: string;
}

/** The rollouts come oldest first. */
export function listRollouts(root: string): Rollout[] {
  return FOLDERS.flatMap((folder) => listFiles(join(root, folder)))
    .sort((a, b) => (basename(a) < basename(b) ? -1 : 1))
    .flatMap((path) => {
      const [, id, continuation] = ROLLOUT.exec(basename(path)) ?? [];
      return id ? [{ path, id, continuation }] : [];
    });
}

function namesFromIndex(path: string, names: Map<string, string>): void {
  for (const line of readText(path)?.split("\n") ?? []) {
    const named = line ? parseIfValid<{ id: string; thread_name?: unknown }>(line) : undefined;
    if (typeof named?.thread_name === "string") names.set(named.id, named.thread_name);
  }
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

export function discoverCodex(scan: StoreScan): void {
  const newest = new Map<string, { name: string; path: string }>();
  const walk = (folder: string, depth: number): void => {
    for (const name of scan.list(folder)) {
      const id = ROLLOUT.exec(name)?.[1];
      if (id === undefined) {
        if (depth < 3) walk(child(folder, name), depth + 1);
        continue;
      }
      // Names sort by time. While a file is being packed or unpacked, both forms exist, and the plain one is current.
      const known = newest.get(id)?.name ?? "";
      if (known === `${name}.zst` || (name > known && name !== `${known}.zst`)) {
        newest.set(id, { name, path: child(folder, name) });
      }
    }
  };
  for (const folder of FOLDERS) walk(child(scan.root, folder), 0);
  if (newest.size === 0) return;

  const names = readNames(scan);
  for (const [id, { path }] of newest) {
    const source = scan.addFile(id, path);
    if (!source || !names.has(id)) continue;
    source.name = names.get(id);
    source.stamp += textStamp(source.name);
  }
}

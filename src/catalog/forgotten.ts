// The list of the sessions that the user had cw forget. It has a file of its own, so that it outlasts the archive.
import type { Database } from "bun:sqlite";
import { IMPORTED_TOOL } from "../agents/adapters/imported/name";
import { stampOf } from "../platform/cursor";
import { CwError, isUnwritable, unlessUnwritable } from "../platform/errors";
import { statOf } from "../platform/files";
import type { Host } from "../platform/host";
import { tryLock } from "../platform/lock";
import { dataPath } from "../platform/own-files";
import { isCorruption, openOwnDatabase, openUnwritable, schemaVersion } from "../platform/sqlite";
import { VersionedRecord } from "../platform/versioned";
import { portableId } from "../session/text";
import { isGlobalId, isSameStore, type Place, placesOfKey } from "./sessions/ids";

interface StoredList {
  keys: string[];
  /** The rest of the list is in a damaged archive of version 1. This mark stays if that archive is moved away. */
  incomplete?: true;
}

const LIST = new VersionedRecord<StoredList>(
  1,
  ({ keys }) => Array.isArray(keys) && keys.every((key) => typeof key === "string" && placesOfKey(key).length > 0),
  "correct it or put back a backup; if you remove it, cw lists and sends the sessions that you had it forget",
);

/** A session that is known only from outside the catalog, as in a note, may lack its tool or its store. */
export type Named = Pick<Place, "id"> & Partial<Place> & { parent?: string | null };

export class Forgotten {
  private readonly byId: Map<string, Place[]>;
  /** These are the places with a random id, by the id that an export gives them. */
  private readonly byExportedId: Map<string, Place[]>;
  private readonly hasImported: boolean;

  constructor(
    private readonly host: Host,
    readonly keys: string[] = [],
  ) {
    this.byId = Map.groupBy(keys.flatMap(placesOfKey), ({ id }) => id);
    this.byExportedId = Map.groupBy(
      this.places.filter(({ id }) => isGlobalId(id)),
      ({ id }) => portableId(id),
    );
    this.hasImported = this.places.some(({ tool }) => tool === IMPORTED_TOOL);
  }

  get places(): Place[] {
    return [...this.byId.values()].flat();
  }

  /** Tells whether a session, or the one that started it, is forgotten. A random id counts in every store. */
  has = ({ tool, root, id, parent }: Named): boolean => {
    const isIn = (place: Place): boolean =>
      place.tool === (tool ?? place.tool) &&
      (!root || isGlobalId(place.id) || isSameStore(this.host, place.root, root));
    return Boolean(
      this.byId.get(id)?.some(isIn) || (parent && this.byId.get(parent)?.some(isIn)) || this.hasAcrossImport(tool, id),
    );
  };

  /** An export names no agent, so an imported copy and the session that it was made from share only their id. */
  private hasAcrossImport(tool: string | undefined, id: string): boolean {
    // Working out that id for every session would show in the time of a listing.
    if (this.byExportedId.size === 0 || (tool !== IMPORTED_TOOL && !this.hasImported)) return false;
    const places = this.byExportedId.get(portableId(id)) ?? [];
    return places.some((place) => (place.tool === IMPORTED_TOOL) !== (tool === IMPORTED_TOOL));
  }

  hasKey = (key: string): boolean => placesOfKey(key).some(this.has);
}

export function forgottenPath(host: Host): string {
  return dataPath(host, "forgotten.json");
}

function update(host: Host, change: (stored: StoredList | undefined) => StoredList): void {
  const lockPath = dataPath(host, "forgotten.lock");
  for (; ; Bun.sleepSync(5)) {
    using held = tryLock(lockPath);
    if (!held) continue;
    const stored = LIST.read(forgottenPath(host));
    const changed = change(stored);
    if (!Bun.deepEquals(stored, changed)) LIST.write(forgottenPath(host), changed);
    return;
  }
}

/** Adds to the list, and makes its file if there is none. `rest` says that these keys are what an old archive held. */
export function addForgotten(host: Host, keys: string[], { rest = false } = {}): void {
  update(host, (stored) => ({
    keys: [...new Set([...(stored?.keys ?? []), ...keys])],
    incomplete: rest ? undefined : stored?.incomplete,
  }));
}

/** Version 1 of the archive held the list. The result is undefined for any other version. */
export function keysInOldArchive(db: Database): string[] | undefined {
  const read = (): string[] | undefined =>
    schemaVersion(db) === 1 ? (db.query("SELECT key FROM forgotten").values().flat() as string[]) : undefined;
  return db.transaction(read)();
}

function readOldArchive(path: string): string[] | undefined {
  try {
    using db = openOwnDatabase(path);
    return keysInOldArchive(db);
  } catch (error) {
    if (!isUnwritable(error)) throw error;
    using db = openUnwritable(path);
    return keysInOldArchive(db);
  }
}

function readKeys(host: Host): string[] {
  const [path, archive] = [forgottenPath(host), dataPath(host, "archive.db")];
  let stored = LIST.read(path);
  if (stored && !stored.incomplete) return stored.keys;
  let held: string[] | undefined;
  try {
    if (statOf(archive)?.size) held = readOldArchive(archive);
    else if (!stored) return [];
  } catch (error) {
    if (!isCorruption(error)) throw error;
    unlessUnwritable(() => update(host, (now) => now ?? { keys: [], incomplete: true }));
    throw new CwError(
      `the archive ${archive} is damaged, and it may hold the list of forgotten sessions`,
      "put back a backup, or run cw index --salvage",
    );
  }
  // Another cw may have migrated the archive since the first look.
  stored = LIST.read(path);
  if (stored?.incomplete && !held) {
    throw new CwError(
      "the list of forgotten sessions was in a damaged archive, which has been moved away",
      `run cw index --salvage FILE on that, or remove ${path} if you had cw forget nothing`,
    );
  }
  unlessUnwritable(() => addForgotten(host, held ?? [], { rest: true }));
  return [...(stored?.keys ?? []), ...(held ?? [])];
}

const lastRead = new WeakMap<Host, { stamp: number; list: Forgotten }>();

/**
 * Gives the list as it now stands, which is the same object for as long as the file is unchanged. It throws when the
 * list cannot be read, because any session might then be on it.
 */
export function readForgotten(host: Host): Forgotten {
  const stamp = stampOf(statOf(forgottenPath(host)));
  const last = lastRead.get(host);
  if (last?.stamp === stamp) return last.list;
  const list = new Forgotten(host, readKeys(host));
  lastRead.set(host, { stamp, list });
  return list;
}

/** Tells whether some of the list is still in a damaged archive. The file says so from then on, whatever becomes of that. */
export function isListIncomplete(host: Host): boolean {
  try {
    readForgotten(host);
    return false;
  } catch (error) {
    if (LIST.read(forgottenPath(host))?.incomplete) return true;
    throw error;
  }
}

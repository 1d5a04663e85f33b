// The headers of a vault's notes and pages are cached, and a folder is read again only when its mtime has changed.
import { Database } from "bun:sqlite";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { readForgotten } from "../../../catalog/sessions";
import { errorCode } from "../../../platform/errors";
import { listDir, statOf } from "../../../platform/files";
import type { Host } from "../../../platform/host";
import { debug } from "../../../platform/log";
import { isCorruption, openCacheDatabase, removeDatabase } from "../../../platform/sqlite";
import type { Session } from "../../../session/model";
import { type Document, listField, readHead, textField, timeField } from "./frontmatter";
import { vaultCachePath, WIKI_FOLDER } from "./vault";

const CACHE_VERSION = 1;
const SCHEMA = `
  CREATE TABLE folders (name TEXT PRIMARY KEY, stamp REAL, pages TEXT) WITHOUT ROWID;
  CREATE TABLE notes (folder TEXT, file TEXT, session TEXT, updated REAL, place TEXT, freshUntil REAL, mtime REAL);
  CREATE INDEX notes_by_session ON notes (session)`;
/** A folder that changed this recently may change again within one tick of a coarse file system clock. */
const SETTLED_MS = 2000;
/** Times in frontmatter are cut to the minute. */
export const MINUTE_MS = 60e3;

export interface NoteHeader {
  folder: string;
  file: string;
  session: string;
  /** `updated` is when the session was last active, as of the note. */
  updated: number;
  /** `place` is the project's root or, in a note by the Python crossweave, the session's directory. */
  place: string;
  /** A session that was active after this has outgrown the note. */
  freshUntil: number;
  /** `mtime` is the file's mtime when its header was read. */
  mtime: number;
}

export interface PageHeader {
  file: string;
  topic: string;
  built: number;
  /** Each source is `<tool> <id>`, or in old pages a bare id. */
  sources: string[];
}

export function pageHeader(file: string, document: Document): PageHeader | undefined {
  if (textField(document, "kind") !== "cw-wiki") return undefined;
  const topic = textField(document, "topic") || textField(document, "title") || file.slice(0, -3);
  return { file, topic, built: timeField(document, "built"), sources: listField(document, "sources") };
}

function noteHeader(folder: string, file: string, head: Document, mtime: number): NoteHeader | undefined {
  const session = textField(head, "session");
  // Users' own files have a `session` too: of a game, a course, a therapy.
  if (!session || !textField(head, "tool")) return undefined;
  const covers = timeField(head, "covers");
  return {
    folder,
    file,
    session,
    updated: covers || timeField(head, "updated") || mtime,
    place: textField(head, "root") || textField(head, "cwd"),
    // `noted` is local time, so it shifts when the user changes time zone.
    freshUntil: covers || (timeField(head, "noted") || mtime) + MINUTE_MS,
    mtime,
  };
}

/** Puts a folder's headers into the cache, in place of those that it had. With no stamp, the folder is gone. */
function cacheFolder(db: Database, vault: string, name: string, stamp: number | undefined): void {
  db.run("DELETE FROM notes WHERE folder = ?", [name]);
  db.run("DELETE FROM folders WHERE name = ?", [name]);
  if (stamp === undefined) return;
  const insert = db.query("INSERT INTO notes VALUES ($folder, $file, $session, $updated, $place, $freshUntil, $mtime)");
  const pages: PageHeader[] = [];
  for (const file of listDir(join(vault, name)).sort()) {
    const path = join(vault, name, file);
    const stats = file.endsWith(".md") ? statOf(path) : undefined;
    const head = stats?.isFile() && readHead(path);
    if (!stats || !head) continue;
    const page = name === WIKI_FOLDER && pageHeader(file, head);
    const note = noteHeader(name, file, head, stats.mtimeMs);
    if (page) pages.push(page);
    else if (note) insert.run({ ...note });
  }
  db.run("INSERT INTO folders VALUES (?, ?, ?)", [name, stamp, JSON.stringify(pages)]);
}

/** Gives the mtime of each folder, or -1 for one that changed too recently for its mtime to be trusted. */
function folderStamps(vault: string): Map<string, number> {
  const stamps = new Map<string, number>();
  for (const name of readdirSync(vault)) {
    const stats = name.startsWith(".") || name.endsWith(".md") ? undefined : statOf(`${vault}/${name}`);
    if (stats?.isDirectory()) stamps.set(name, Math.abs(Date.now() - stats.mtimeMs) < SETTLED_MS ? -1 : stats.mtimeMs);
  }
  return stamps;
}

function refreshed(db: Database, vault: string, stamps: Map<string, number>): Database {
  const known = new Map(db.query("SELECT name, stamp FROM folders").values() as [string, number][]);
  const changed = [...new Set([...known.keys(), ...stamps.keys()])].filter(
    (name) => stamps.get(name) === -1 || stamps.get(name) !== known.get(name),
  );
  // The folders are read inside the transaction, so that a slower cw cannot replace newer headers with older ones.
  const update = db.transaction(() => {
    for (const name of changed) cacheFolder(db, vault, name, stamps.get(name));
  });
  if (changed.length > 0) update.immediate();
  return db;
}

/** A process opens each cache once, however often it looks at the vault. */
const openCaches = new Map<string, Database>();

/** Looks up the notes and pages of a vault. Each new one first brings the cache up to date. */
export class VaultContents {
  private readonly stamps: Map<string, number>;
  private db: Database | undefined;
  readonly pages: PageHeader[];

  constructor(
    readonly host: Host,
    readonly path: string,
  ) {
    this.stamps = folderStamps(path);
    const [wiki] = this.select<{ pages: string }>("SELECT pages FROM folders WHERE name = ?", WIKI_FOLDER);
    this.pages = JSON.parse(wiki?.pages ?? "[]");
  }

  get folderNames(): string[] {
    return [...this.stamps.keys()];
  }

  notesIn(folder: string): NoteHeader[] {
    return this.select("SELECT * FROM notes WHERE folder = ? ORDER BY file", folder);
  }

  /** Gives the notes that a model may be shown, newest first. Those on forgotten sessions stay in the vault alone. */
  notes(): NoteHeader[] {
    const { has } = readForgotten(this.host);
    return this.allNotes().filter(({ session }) => !has({ id: session }));
  }

  allNotes(): NoteHeader[] {
    return this.select("SELECT * FROM notes ORDER BY updated DESC, folder, file");
  }

  noteOf({ id }: Pick<Session, "id">): NoteHeader | undefined {
    return this.select<NoteHeader>("SELECT * FROM notes WHERE session = ? ORDER BY folder, file", id).at(-1);
  }

  pathOf({ folder, file }: Pick<NoteHeader, "folder" | "file">): string {
    return join(this.path, folder, file);
  }

  /** A note is stale once its session has gone on. One that an editor has changed in place is read again. */
  noteState(session: Pick<Session, "id" | "updated">): "fresh" | "stale" | undefined {
    let note = this.noteOf(session);
    const stats = note && statOf(this.pathOf(note));
    if (note && stats?.mtimeMs !== note.mtime) {
      const head = readHead(this.pathOf(note));
      note = stats && head && noteHeader(note.folder, note.file, head, stats.mtimeMs);
    }
    if (note?.session !== session.id) return undefined;
    return Math.floor(session.updated) > note.freshUntil ? "stale" : "fresh";
  }

  pagesCiting({ tool, id }: Pick<Session, "tool" | "id">): PageHeader[] {
    const source = `${tool} ${id}`;
    return this.pages.filter(({ sources }) => sources.includes(source) || sources.includes(id));
  }

  /** A cache that is damaged, busy or unwritable gives way to one in memory. */
  private select<Row>(sql: string, ...values: string[]): Row[] {
    const file = vaultCachePath(this.host, this.path, "db");
    const open = (): Database => openCacheDatabase(file, CACHE_VERSION, SCHEMA);
    try {
      this.db ??= refreshed(openCaches.getOrInsertComputed(file, open), this.path, this.stamps);
      return this.db.query<Row, string[]>(sql).all(...values);
    } catch (error) {
      debug("vault cache not used", { code: errorCode(error) });
      openCaches.get(file)?.close();
      openCaches.delete(file);
      if (isCorruption(error)) removeDatabase(file);
      const inMemory = new Database(":memory:", { strict: true });
      inMemory.run(SCHEMA);
      this.db = refreshed(inMemory, this.path, this.stamps);
      return this.db.query<Row, string[]>(sql).all(...values);
    }
  }
}

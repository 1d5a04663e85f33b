// What a vault holds, without reading it all each time: a folder is read again only when its mtime has changed.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { errorCode } from "../../../platform/errors";
import { listDir, statOf, writeAtomic } from "../../../platform/files";
import type { Host } from "../../../platform/host";
import { debug } from "../../../platform/log";
import type { Session } from "../../../session/model";
import { type Document, listField, readHead, textField, timeField } from "./frontmatter";
import { vaultCachePath, WIKI_FOLDER } from "./vault";

const CACHE_VERSION = 3;
/** A folder that changed this recently may change again within one tick of a coarse file system clock. */
const SETTLED_MS = 2000;
/** Times in frontmatter are cut to the minute. */
export const MINUTE_MS = 60e3;

export interface NoteHeader {
  folder: string;
  file: string;
  session: string;
  /** When the session was last active, as of the note. */
  updated: number;
  /** The project's root or, in a note by the Python crossweave, the session's directory. */
  place: string;
  /** A session that was active after this has outgrown the note. */
  freshUntil: number;
  /** The file's, when it was read. */
  mtime: number;
}

export interface PageHeader {
  file: string;
  topic: string;
  built: number;
  /** `<tool> <id>`, or in old pages a bare id. */
  sources: string[];
}

/** Reading the cache is most of what a vault costs a listing, so it holds no field names and nothing twice. */
type PackedNote = [file: string, updated: number, place: string, freshUntil: number, mtime: number];

interface Folder {
  stamp: number;
  sessions: string[];
  pages: PageHeader[];
  /** Each session's `PackedNote` as JSON, with tabs between. It is decoded only when wanted: a listing wants few. */
  notes: Buffer;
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

function readFolder(vault: string, name: string, stamp: number): Folder {
  const notes: NoteHeader[] = [];
  const pages: PageHeader[] = [];
  for (const file of listDir(join(vault, name)).sort()) {
    const path = join(vault, name, file);
    const stats = file.endsWith(".md") ? statOf(path) : undefined;
    const head = stats?.isFile() && readHead(path);
    if (!stats || !head) continue;
    const page = name === WIKI_FOLDER && pageHeader(file, head);
    const note = noteHeader(name, file, head, stats.mtimeMs);
    if (page) pages.push(page);
    else if (note) notes.push(note);
  }
  const rows = notes.map((note): PackedNote => [note.file, note.updated, note.place, note.freshUntil, note.mtime]);
  const packed = Buffer.from(rows.map((row) => JSON.stringify(row)).join("\t"));
  return { stamp, sessions: notes.map(({ session }) => session), pages, notes: packed };
}

// The cache is a line of JSON that has each folder with the length of its `notes`, and then those bytes.
type CachedFolder = [name: string, folder: Omit<Folder, "notes">, bytes: number];

function readCache(path: string): Map<string, Folder> {
  try {
    const data = readFileSync(path);
    let end = data.indexOf("\n") + 1;
    const folders = (JSON.parse(data.toString("utf8", 0, end)) as CachedFolder[]).map(
      ([name, folder, bytes]): [string, Folder] => {
        end += bytes;
        return [name, { ...folder, notes: data.subarray(end - bytes, end) }];
      },
    );
    return new Map(end === data.length ? folders : []);
  } catch {
    return new Map();
  }
}

function writeCache(path: string, folders: Map<string, Folder>): void {
  const head = [...folders].map(([name, { notes, ...folder }]): CachedFolder => [name, folder, notes.length]);
  const pieces = [Buffer.from(`${JSON.stringify(head)}\n`), ...[...folders.values()].map(({ notes }) => notes)];
  try {
    writeAtomic(path, Buffer.concat(pieces), { disposable: true });
  } catch (error) {
    debug("vault cache not saved", { code: errorCode(error) });
  }
}

function scan(host: Host, vault: string): Map<string, Folder> {
  const path = vaultCachePath(host, vault, `contents-${CACHE_VERSION}`);
  const known = readCache(path);
  const folders = new Map<string, Folder>();
  let changed = false;
  for (const name of readdirSync(vault)) {
    const stats = name.startsWith(".") || name.endsWith(".md") ? undefined : statOf(`${vault}/${name}`);
    if (!stats?.isDirectory()) continue;
    const stamp = Math.abs(Date.now() - stats.mtimeMs) < SETTLED_MS ? -1 : stats.mtimeMs;
    const folder = known.get(name);
    const isCurrent = stamp >= 0 && folder?.stamp === stamp;
    folders.set(name, isCurrent ? folder : readFolder(vault, name, stamp));
    changed ||= !isCurrent;
  }
  if (changed || folders.size !== known.size) writeCache(path, folders);
  return folders;
}

/** One look at a vault. */
export class VaultContents {
  private readonly folders: Map<string, Folder>;
  private readonly decoded = new Map<string, string[]>();
  private folderOf: Map<string, string> | undefined;

  constructor(
    readonly host: Host,
    readonly path: string,
  ) {
    this.folders = scan(host, path);
  }

  get folderNames(): string[] {
    return [...this.folders.keys()];
  }

  get pages(): PageHeader[] {
    return this.folders.get(WIKI_FOLDER)?.pages ?? [];
  }

  notesIn(folder: string): NoteHeader[] {
    return this.folders.get(folder)?.sessions.map((_, at) => this.noteAt(folder, at)) ?? [];
  }

  /** Every note, newest first. */
  notes(): NoteHeader[] {
    return this.folderNames.flatMap((folder) => this.notesIn(folder)).sort((a, b) => b.updated - a.updated);
  }

  noteOf({ id }: Pick<Session, "id">): NoteHeader | undefined {
    if (!this.folderOf) {
      this.folderOf = new Map();
      for (const [name, { sessions }] of this.folders) for (const session of sessions) this.folderOf.set(session, name);
    }
    const folder = this.folderOf.get(id);
    return folder === undefined
      ? undefined
      : this.noteAt(folder, (this.folders.get(folder) as Folder).sessions.lastIndexOf(id));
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

  private noteAt(folder: string, at: number): NoteHeader {
    const { sessions, notes } = this.folders.get(folder) as Folder;
    const entries = this.decoded.get(folder) ?? notes.toString().split("\t");
    this.decoded.set(folder, entries);
    const [file, updated, place, freshUntil, mtime] = JSON.parse(entries[at] as string) as PackedNote;
    return { folder, file, session: sessions[at] as string, updated, place, freshUntil, mtime };
  }
}

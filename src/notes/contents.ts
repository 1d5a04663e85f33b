// What a vault holds, without reading it all each time: a folder is read again only when its mtime has changed.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { errorCode } from "../platform/errors";
import { listDir, readJsonIfValid, statOf, writeAtomic } from "../platform/files";
import type { Host } from "../platform/host";
import { debug } from "../platform/log";
import type { Session } from "../session/model";
import { type Document, listField, readHead, textField, timeField } from "./frontmatter";
import { vaultCachePath, WIKI_FOLDER } from "./vault";

const CACHE_VERSION = 2;
/** A folder that changed this recently may change again within one tick of a coarse file system clock. */
const SETTLED_MS = 2000;
/** Times in frontmatter are cut to the minute. */
export const MINUTE_MS = 60e3;

export interface NoteEntry {
  folder: string;
  file: string;
  session: string;
  /** When the session was last active, as of the note. */
  updated: number;
  /** The project's root or, in a note by the Python crossweave, the session's directory. */
  place: string;
}

export interface PageEntry {
  file: string;
  topic: string;
  built: number;
  /** `<tool> <id>`, or in old pages a bare id. */
  sources: string[];
}

interface Folder {
  stamp: number;
  sessions: string[];
  /** A line of JSON for each session, parsed only when wanted: a listing wants few. */
  details: string;
  pages: PageEntry[];
}

type Detail = [file: string, updated: number, place: string];

export function pageEntry(file: string, document: Document): PageEntry | undefined {
  if (textField(document, "kind") !== "cw-wiki") return undefined;
  const topic = textField(document, "topic") || textField(document, "title") || file.slice(0, -3);
  return { file, topic, built: timeField(document, "built"), sources: listField(document, "sources") };
}

function readFolder(vault: string, name: string, stamp: number): Folder {
  const [sessions, details, pages]: [string[], Detail[], PageEntry[]] = [[], [], []];
  for (const file of listDir(join(vault, name)).sort()) {
    const path = join(vault, name, file);
    const stats = file.endsWith(".md") ? statOf(path) : undefined;
    const head = stats?.isFile() && readHead(path);
    if (!stats || !head) continue;
    const page = name === WIKI_FOLDER && pageEntry(file, head);
    const session = textField(head, "session");
    if (page) pages.push(page);
    else if (session) {
      sessions.push(session);
      details.push([
        file,
        timeField(head, "covers") || timeField(head, "updated") || stats.mtimeMs,
        textField(head, "root") || textField(head, "cwd"),
      ]);
    }
  }
  return { stamp, sessions, details: details.map((detail) => JSON.stringify(detail)).join("\n"), pages };
}

function scan(host: Host, vault: string): Map<string, Folder> {
  const path = vaultCachePath(host, vault, "json");
  const cached = readJsonIfValid<{ version?: number; folders?: [string, Folder][] }>(path);
  const known = new Map(cached?.version === CACHE_VERSION ? cached.folders : []);
  const folders = new Map<string, Folder>();
  let changed = false;
  for (const name of readdirSync(vault)) {
    const stats = name.startsWith(".") || name.endsWith(".md") ? undefined : statOf(`${vault}/${name}`);
    if (!stats?.isDirectory()) continue;
    const stamp = Date.now() - stats.mtimeMs < SETTLED_MS ? -1 : stats.mtimeMs;
    const folder = known.get(name);
    const isCurrent = stamp >= 0 && folder?.stamp === stamp;
    folders.set(name, isCurrent ? folder : readFolder(vault, name, stamp));
    changed ||= !isCurrent;
  }
  try {
    if (changed || folders.size !== known.size)
      writeAtomic(path, JSON.stringify({ version: CACHE_VERSION, folders: [...folders] }), { disposable: true });
  } catch (error) {
    debug("vault cache not saved", { code: errorCode(error) });
  }
  return folders;
}

/** One look at a vault. */
export class VaultContents {
  private readonly folders: Map<string, Folder>;
  private readonly detailLines = new Map<string, string[]>();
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

  get pages(): PageEntry[] {
    return this.folders.get(WIKI_FOLDER)?.pages ?? [];
  }

  notesIn(folder: string): NoteEntry[] {
    return this.folders.get(folder)?.sessions.map((_, at) => this.noteAt(folder, at)) ?? [];
  }

  /** Every note, newest first. */
  notes(): NoteEntry[] {
    return this.folderNames.flatMap((folder) => this.notesIn(folder)).sort((a, b) => b.updated - a.updated);
  }

  noteOf({ id }: Pick<Session, "id">): NoteEntry | undefined {
    if (!this.folderOf) {
      this.folderOf = new Map();
      for (const [name, { sessions }] of this.folders) for (const session of sessions) this.folderOf.set(session, name);
    }
    const folder = this.folderOf.get(id);
    return folder === undefined
      ? undefined
      : this.noteAt(folder, (this.folders.get(folder) as Folder).sessions.lastIndexOf(id));
  }

  pathOf({ folder, file }: Pick<NoteEntry, "folder" | "file">): string {
    return join(this.path, folder, file);
  }

  /** A note is stale once its session has gone on. This reads the file, which an editor may have changed in place. */
  noteState(session: Pick<Session, "id" | "updated">): "fresh" | "stale" | undefined {
    const note = this.noteOf(session);
    const head = note && readHead(this.pathOf(note));
    if (!head || textField(head, "session") !== session.id) return undefined;
    const noted = timeField(head, "noted") || (statOf(this.pathOf(note))?.mtimeMs ?? 0);
    return Math.floor(session.updated) > Math.min(noted + MINUTE_MS, timeField(head, "covers") || Infinity)
      ? "stale"
      : "fresh";
  }

  pagesCiting({ tool, id }: Pick<Session, "tool" | "id">): PageEntry[] {
    return this.pages.filter(({ sources }) => sources.includes(`${tool} ${id}`) || sources.includes(id));
  }

  private noteAt(folder: string, at: number): NoteEntry {
    const { sessions, details } = this.folders.get(folder) as Folder;
    const lines = this.detailLines.get(folder) ?? details.split("\n");
    this.detailLines.set(folder, lines);
    const [file, updated, place] = JSON.parse(lines[at] as string) as Detail;
    return { folder, file, session: sessions[at] as string, updated, place };
  }
}

import {
  closeSync,
  fsyncSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  realpathSync,
  type Stats,
  statfsSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { basename, join } from "node:path";
import { Draft } from "./drafts";
import { CwError, isMissing } from "./errors";

/** Runs a read, giving undefined when its file is not there. Any other failure is thrown: unreadable is not empty. */
export function unlessMissing<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (isMissing(error)) return undefined;
    throw error;
  }
}

/** Gives where a path leads, or the path itself when nothing is there. */
export function followLinks(path: string): string {
  return unlessMissing(() => realpathSync(path)) ?? path;
}

export function statOf(path: string): Stats | undefined {
  return unlessMissing(() => statSync(path, { throwIfNoEntry: false }));
}

export function isDirectory(path: string): boolean {
  return statOf(path)?.isDirectory() ?? false;
}

/** These are the numbers by which `statfs` names ext4, XFS, Btrfs, ZFS, F2FS, bcachefs, tmpfs and overlayfs. */
const LOCAL_DISKS = [0xef53, 0x58465342, 0x9123683e, 0x2fc12fc1, 0xf2f52010, 0xca451a4e, 0x01021994, 0x794c7630];

/** Says whether a path is on one of Linux's own file systems, which report every change as it happens. */
export function isOnLocalDisk(path: string): boolean {
  return LOCAL_DISKS.includes(statfsSync(path).type >>> 0);
}

export function listDir(path: string): string[] {
  return unlessMissing(() => readdirSync(path)) ?? [];
}

/** Gives every file below a folder, in a stable order. Links are not followed. */
export function listFiles(path: string): string[] {
  // A recursive `readdirSync` follows links to folders, and does not end when two of them lead in a circle.
  const entries = unlessMissing(() => readdirSync(path, { withFileTypes: true })) ?? [];
  return entries
    .flatMap((entry) => {
      if (entry.isDirectory()) return listFiles(join(path, entry.name));
      return entry.isFile() ? [join(path, entry.name)] : [];
    })
    .sort();
}

/** A file that is parsed whole takes several times its size in memory. */
export const MAX_DOCUMENT_BYTES = 1 << 30;

/** Reads UTF-8 text without its byte order mark. */
export function readText(path: string): string | undefined {
  const size = statOf(path)?.size;
  if (size === undefined) return undefined;
  if (size > MAX_DOCUMENT_BYTES)
    throw new CwError(`${basename(path)} is over the limit of 1 GB for a file that is read whole`);
  return unlessMissing(() => new TextDecoder().decode(readFileSync(path)));
}

/** Throws if text that could not be understood is UTF-16, in which every other byte of ASCII is zero. */
export function refuseUtf16(text: string): void {
  if (/^\ufffd{0,2}\0?(?:[^\0]\0){3}/.test(text)) throw new CwError("it has been saved as UTF-16", "save it as UTF-8");
}

/** The result is not checked: the caller names the shape that it expects, with every field optional. */
export function readJson<Shape>(path: string): Shape | undefined {
  const text = readText(path);
  try {
    return text === undefined ? undefined : (JSON.parse(text) as Shape);
  } catch (error) {
    refuseUtf16(text ?? "");
    throw error;
  }
}

/** Gives undefined for a damaged file too, which suits caches and sidecars. */
export function readJsonIfValid<Shape>(path: string): Shape | undefined {
  try {
    return readJson<Shape>(path);
  } catch {
    return undefined;
  }
}

export function makePrivateDir(path: string): void {
  mkdirSync(path, { recursive: true, mode: 0o700 });
}

export interface WriteOptions {
  mode?: number;
  /** Skips the flush to disk, for a file that can be rebuilt. */
  disposable?: boolean;
}

/** A reader sees the old file or the whole new one, never a part. */
export function writeAtomic(
  path: string,
  content: string | Uint8Array | Iterable<string | Uint8Array>,
  { mode = 0o600, disposable = false }: WriteOptions = {},
): void {
  using draft = new Draft(path);
  const file = openSync(draft.path, "w", mode);
  try {
    const pieces = typeof content === "string" || content instanceof Uint8Array ? [content] : content;
    for (const piece of pieces) writeFileSync(file, piece);
    if (!disposable) fsyncSync(file);
  } finally {
    closeSync(file);
  }
  draft.finish();
}

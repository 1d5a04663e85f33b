import {
  closeSync,
  fsyncSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  type Stats,
  statSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname, join } from "node:path";
import { isMissing } from "./errors";

/** Runs a read, giving undefined when its file is not there. Any other failure is thrown: unreadable is not empty. */
export function unlessMissing<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (isMissing(error)) return undefined;
    throw error;
  }
}

export function statOf(path: string): Stats | undefined {
  return unlessMissing(() => statSync(path, { throwIfNoEntry: false }));
}

export function isDirectory(path: string): boolean {
  return statOf(path)?.isDirectory() ?? false;
}

export function listDir(path: string): string[] {
  return unlessMissing(() => readdirSync(path)) ?? [];
}

/** Every file below a folder, in a stable order. Links are not followed. */
export function listFiles(path: string): string[] {
  const entries = unlessMissing(() => readdirSync(path, { recursive: true, withFileTypes: true })) ?? [];
  return entries
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name))
    .sort();
}

/** UTF-8 text without its byte order mark. */
export function readText(path: string): string | undefined {
  return unlessMissing(() => new TextDecoder().decode(readFileSync(path)));
}

/** Unchecked: the caller names the shape that it expects, with every field optional. */
export function readJson<Shape>(path: string): Shape | undefined {
  const text = readText(path);
  return text === undefined ? undefined : (JSON.parse(text) as Shape);
}

/** For caches and sidecars, where a damaged file is no worse than a missing one. */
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

interface WriteOptions {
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
  makePrivateDir(dirname(path));
  const draft = join(dirname(path), `.${basename(path)}.${process.pid}.tmp`);
  try {
    const file = openSync(draft, "w", mode);
    try {
      const pieces = typeof content === "string" || content instanceof Uint8Array ? [content] : content;
      for (const piece of pieces) writeFileSync(file, piece);
      if (!disposable) fsyncSync(file);
    } finally {
      closeSync(file);
    }
    renameSync(draft, path);
  } catch (error) {
    rmSync(draft, { force: true });
    throw error;
  }
}

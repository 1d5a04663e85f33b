// The readers of whole JSON documents and database rows share these functions.
import { accessSync, readFileSync } from "node:fs";
import { dirname, join, posix, win32 } from "node:path";
import { readJson, readJsonIfValid, statOf } from "../../platform/files";
import type { StoredImage } from "../../session/images";
import { timeOf } from "../../session/text";
import type { Transcript } from "../../session/transcript";

/** A transcript that has gone since the scan throws, so that it is not taken for an empty one. */
export function readDocument<Shape>(path: string): Shape | undefined {
  accessSync(path);
  return readJson<Shape>(path) ?? undefined;
}

/** A message of an unexpected shape or depth is skipped, and the others are still read. */
export function readEach<Item>(out: Transcript, items: Item[] | undefined, read: (item: Item) => void): void {
  if (!Array.isArray(items)) throw new Error("it holds no list of messages");
  for (const item of items) {
    try {
      read(item);
    } catch (error) {
      if (!(error instanceof TypeError || error instanceof RangeError)) throw error;
      out.skipped++;
    }
  }
}

/** Seconds, milliseconds, an ISO time or an SQL timestamp, which is in UTC, become epoch milliseconds. */
export function storedTime(value: unknown): number {
  const number = Number(value);
  if (number > 0) return timeOf(Math.round(number < 1e11 ? number * 1000 : number));
  return timeOf(String(value).replace(/^([\d-]{10})[ T]([\d:.]+)$/, "$1T$2Z"));
}

/** The path in a `file:` or remote URI is written for the OS that it came from. A plain path is given back. */
export function uriPath(uri: string | undefined): string | undefined {
  const url = uri && /^[\w-]{2,}:\/\//.test(uri) ? URL.parse(uri) : null;
  if (!url) return uri;
  const path = require("node:querystring").unescape(url.pathname) as string;
  if (url.protocol === "file:" && url.host) return win32.normalize(`//${url.host}${path}`);
  return /^\/[a-z]:/i.test(path) ? win32.normalize(path.slice(1)) : path;
}

/** Each folder under an editor's `workspaceStorage` stands for a directory, which a file in it names. */
export function workspaceDirectory(storage: string): string | undefined {
  const { folder, workspace } =
    readJsonIfValid<{ folder?: string; workspace?: string }>(join(storage, "workspace.json")) ?? {};
  return uriPath(folder ?? (workspace && posix.dirname(workspace)));
}

/** The title that an agent gives every new session is no title. */
export function realTitle(title: string | null | undefined): string | undefined {
  return !title || /^(?:New (?:Kiro )?(?:Session|Chat|Agent)|Untitled Session|CLI Session)$/i.test(title)
    ? undefined
    : title;
}

/** A damaged file beside a transcript is treated as a missing one. */
export function readBeside<Shape>(transcript: string, name: string): Partial<Shape> {
  return readJsonIfValid<Shape>(join(dirname(transcript), name)) ?? {};
}

/** Some agents keep an image's data in a file of their store, which is read only if the data is asked for. */
export function imageFile(path: string, mediaType: string | undefined): StoredImage {
  const bytes = statOf(path)?.size;
  return { mediaType, bytes, data: () => (bytes ? readFileSync(path, "base64") : undefined) };
}

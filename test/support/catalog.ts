import { readFileSync } from "node:fs";
import { messagesOf } from "../../src/catalog/archive/messages";
import { Catalog } from "../../src/catalog/catalog";
import { type SearchOptions, search } from "../../src/catalog/search/search";
import { type ListOptions, listSessions } from "../../src/catalog/sessions/listing";
import { resolveReference } from "../../src/catalog/sessions/references";
import { listFiles } from "../../src/platform/files";
import type { TempHome } from "./home";

export const onWindows = process.platform === "win32";
/** Permissions do not hold root back. */
export const ignoresPermissions = onWindows || process.getuid?.() === 0;

export async function listed(home: TempHome, options?: ListOptions) {
  using catalog = new Catalog(home.host);
  return await listSessions(catalog, options);
}

export async function hits(home: TempHome, text: string, options?: SearchOptions) {
  using catalog = new Catalog(home.host);
  return (await search(catalog, text, options)).hits;
}

/** The sessions that hold a text as typed on their live branch, newest first. */
export async function found(home: TempHome, text: string, options?: SearchOptions) {
  return (await hits(home, text, { ...options, exact: true })).flatMap((hit) => (hit.aside ? [] : hit.session.id));
}

export async function ranked(home: TempHome, text: string, options?: SearchOptions) {
  return (await hits(home, text, options)).map((hit) => hit.session.id);
}

export async function messages(home: TempHome, id: string) {
  using catalog = new Catalog(home.host);
  return [...(await messagesOf(catalog, await resolveReference(catalog, id)))];
}

/** Gives each file under a folder with its bytes, for telling whether anything changed. */
export function snapshot(folder: string) {
  return Object.fromEntries(listFiles(folder).map((path) => [path, readFileSync(path, "latin1")]));
}

import { accessSync, constants, rmSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { CwError, errorCode, isMissing } from "../../platform/errors";
import { listDir, readJsonIfValid, readText, statOf, writeAtomic } from "../../platform/files";
import { withHomes } from "../../platform/homes";
import type { Host } from "../../platform/host";
import { debug } from "../../platform/log";
import { cachePath } from "../../platform/own-files";
import { terminalId } from "../../platform/terminal";
import { isRemote, type RemoteSession, type Session } from "../../session/model";
import type { Hit } from "../search/search";

/** The hash of the hit's snippet tells whether the place still holds it. No text is kept, so `forget` has none to erase. */
export type ListedPlace = NonNullable<Hit["place"]> & { snippetHash: number };

/** What a row number stands for. */
export interface ListedRow extends Pick<Session, "key" | "tool" | "root" | "id"> {
  /** All that is known of a session on another machine, since no store here can be asked. */
  remote?: RemoteSession;
  /** The row is a search's hit, and this is where in the session that is. */
  place?: ListedPlace;
}

export interface LastListing {
  rows: ListedRow[];
  /** The extra homes that it looked in. */
  homes?: string[];
  /** It was printed on this terminal, rather than being the newest of another's. */
  own: boolean;
}

/** Scripts leave a listing for each parent process. */
const MAX_LISTINGS = 64;

function newestFirst(folder: string): string[] {
  return listDir(folder)
    .filter((name) => !name.startsWith("."))
    .map((name) => ({ path: join(folder, name), time: statOf(join(folder, name))?.mtimeMs ?? 0 }))
    .sort((a, b) => b.time - a.time)
    .map(({ path }) => path);
}

function folderOf(host: Host, series: string): string {
  return cachePath(host, series === "cw" ? "listings" : `${series}-listings`);
}

function rowOf(session: Session): ListedRow {
  const { key, tool, root, id } = session;
  return { key, tool, root, id, remote: isRemote(session) ? session : undefined };
}

/** Sets what `cw 3` means on this terminal. `series` names another command, whose row numbers are kept apart. */
export function saveListing(host: Host, sessions: Session[], series = "cw"): void {
  saveRows(host, sessions.map(rowOf), series);
}

/** Works like `saveListing`, and keeps the place of each row that has one, at which `cw show` then opens. */
export function saveHits(host: Host, hits: (Pick<Hit, "session"> & Partial<Pick<Hit, "place" | "snippet">>)[]): void {
  const rows = hits.map(({ session, place, snippet = "" }) => ({
    ...rowOf(session),
    ...(place && { place: { ...place, snippetHash: Bun.hash.crc32(snippet) } }),
  }));
  saveRows(host, rows, "cw");
}

function saveRows(host: Host, rows: ListedRow[], series: string): void {
  const folder = folderOf(host, series);
  try {
    const listing = JSON.stringify({ rows, homes: host.config.homes });
    const path = join(folder, `${terminalId()}.json`);
    // The rows are often the same as last time, and replacing a file takes a tenth of a short listing's time.
    if (statOf(path)?.size === Buffer.byteLength(listing) && readText(path) === listing) {
      utimesSync(path, Date.now() / 1000, Date.now() / 1000);
      return;
    }
    writeAtomic(path, listing, { disposable: true });
    if (listDir(folder).length <= 2 * MAX_LISTINGS) return;
    for (const path of newestFirst(folder).slice(MAX_LISTINGS)) rmSync(path, { force: true });
  } catch (error) {
    // A read-only home or a full disk is no reason to withhold the listing; but older numbers must not outlive it.
    debug("listing not saved", { code: errorCode(error) });
    if (errorCode(error) === "ENOSPC") rmSync(folder, { recursive: true, force: true });
  }
}

/** No listing is saved in a read-only home, so the one that is there may not be the one that the user has just seen. */
export function requireKeptListings(host: Host, series = "cw"): void {
  const folder = folderOf(host, series);
  try {
    accessSync(folder, constants.W_OK);
  } catch (error) {
    if (isMissing(error)) return;
    throw new CwError(`row numbers cannot be kept while ${folder} is read-only`, "give the session's id");
  }
}

export function lastListing(host: Host, series = "cw"): LastListing | undefined {
  const folder = folderOf(host, series);
  const own = join(folder, `${terminalId()}.json`);
  const path = statOf(own) ? own : newestFirst(folder)[0];
  const saved = path ? readJsonIfValid<LastListing>(path) : undefined;
  return Array.isArray(saved?.rows) && saved.rows.every((row) => row.root !== undefined)
    ? { ...saved, own: path === own }
    : undefined;
}

/** Adds the homes of the last listing, so that its rows and ids resolve without a further --home. */
export function withListedHomes(host: Host, series?: string): Host {
  return withHomes(host, lastListing(host, series)?.homes ?? []);
}

// This keeps this machine's file in the sync directory current, at little cost to a listing.

import { accessSync, constants, rmSync } from "node:fs";
import { join } from "node:path";
import { archivedCount } from "../../catalog/archive";
import { Catalog } from "../../catalog/catalog";
import { copyLinksPath, marksPath, namesPath } from "../../catalog/sessions";
import { stampOf } from "../../platform/cursor";
import { describeError } from "../../platform/errors";
import { listDir, readJsonIfValid, statOf, writeAtomic } from "../../platform/files";
import { type Host, loadHost } from "../../platform/host";
import { debug } from "../../platform/log";
import { cachePath } from "../../platform/own-files";
import { isTerminal } from "../../platform/terminal";
import { mayDetach } from "../upkeep/background";
import { buildInfo } from "../upkeep/install/build-info";
import { pullsPath } from "./copies";
import { machineId, machineName, syncDirectory } from "./identity";
import { type IndexJson, ownIndex, REFRESH_MS, withPlaces, writeIndex } from "./own-index";

/** Up to this many sessions, building the index costs no more than starting another cw to do it. */
const INLINE_SESSIONS = 100;

function indexPath(host: Host, folder: string): string {
  return join(folder, `${machineName(host)}.json`);
}

function stampPath(host: Host): string {
  return cachePath(host, "published.json");
}

/** Changes whenever the index could, and needs no more than the scan that a listing has made already. */
function inputsStamp(catalog: Catalog, path: string): string {
  const { host } = catalog;
  const stamps = [path, ...[namesPath, marksPath, copyLinksPath, pullsPath].map((pathIn) => pathIn(host))].map((file) =>
    stampOf(statOf(file)),
  );
  stamps.push(archivedCount(catalog), catalog.forgotten.keys.length);
  for (const store of catalog.stores()) {
    // Whether subagent runs were scanned depends on the listing.
    for (const source of store.sources.values()) if (!source.parent) stamps.push(source.stamp);
  }
  const day = Math.floor(Date.now() / REFRESH_MS);
  return `${buildInfo.version} ${machineId(host)} ${day} ${Bun.hash(new Float64Array(stamps))}`;
}

function isPublished(catalog: Catalog, path: string): boolean {
  return readJsonIfValid<string>(stampPath(catalog.host)) === inputsStamp(catalog, path);
}

/** An index under an earlier host name, or a conflict copy, would go on naming sessions that were forgotten since. */
function removeOldCopies(host: Host, folder: string): void {
  for (const name of listDir(folder).filter((file) => file.endsWith(".json"))) {
    const path = join(folder, name);
    // Where file names ignore case, the current file may be listed under another spelling.
    if (path.toLowerCase() === indexPath(host, folder).toLowerCase()) continue;
    if (readJsonIfValid<IndexJson>(path)?.machine_id === machineId(host)) rmSync(path, { force: true });
  }
}

/** Brings the file up to date and gives its path, if there is a sync directory. */
export async function publishNow(given: Host, { force = false } = {}): Promise<string | undefined> {
  // The config is read afresh, since a home that one command was told to look in is not this machine's to publish.
  const host = await loadHost(given);
  const folder = syncDirectory(host);
  if (!folder) return undefined;
  const path = indexPath(host, folder);
  // An index begun before a session was forgotten must not land after the one without it.
  using _ = await (await import("../../platform/lock")).lock(cachePath(host, "publish.lock"));
  using catalog = new Catalog(host);
  if (!force && isPublished(catalog, path)) return path;
  writeIndex(path, await withPlaces(catalog, await ownIndex(catalog)));
  removeOldCopies(host, folder);
  writeAtomic(stampPath(host), JSON.stringify(inputsStamp(catalog, path)), { disposable: true });
  debug("published", { path });
  return path;
}

/**
 * Publishes the index after a listing. With many sessions, a person at a terminal is not kept waiting: the work is left
 * to a cw in the background. A script may read the file next, so it waits. A failure is reported.
 */
export async function publishIndex(catalog: Catalog): Promise<void> {
  const { host } = catalog;
  const folder = syncDirectory(host);
  if (!folder) return;
  try {
    if (isPublished(catalog, indexPath(host, folder))) return;
    accessSync(folder, constants.W_OK);
    const sessions = catalog.stores().reduce((sum, store) => sum + store.sources.size, 0);
    if (sessions <= INLINE_SESSIONS || !isTerminal(1) || !buildInfo.target || !mayDetach(host)) await publishNow(host);
    else
      (await import("../../platform/process")).startDetached(host, {
        argv: [process.execPath, "machines", "--publish"],
      });
  } catch (error) {
    catalog.notices.add(`could not publish to ${folder} (${describeError(error)})`);
  }
}

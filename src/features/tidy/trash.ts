// The trash: a folder for each deleted session, holding its files, its archive copy and a manifest. The manifest is
// written before anything moves and is marked complete last, so whatever a kill interrupts can be put back.

import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { movedDirectory } from "../../agents/kit/write";
import { requireAgent } from "../../agents/registry";
import { copyFamily, familyIds, removeSessions } from "../../catalog/archive";
import type { Catalog } from "../../catalog/catalog";
import { sessionAt, sessionKey, storeRootOf, twinRows } from "../../catalog/sessions";
import { CwError, describeError } from "../../platform/errors";
import { listDir } from "../../platform/files";
import { expandPath, type Host } from "../../platform/host";
import { isTaken, moveWhole, removeWhole, sameContent } from "../../platform/move";
import { dataPath } from "../../platform/own-files";
import { VersionedRecord } from "../../platform/versioned";
import type { Session, Source } from "../../session/model";
import { promptMarks } from "./traces";

interface Manifest {
  tool: string;
  id: string;
  deletedAt: string;
  complete: boolean;
  /** `backup` is a name in the manifest's folder. */
  files: { original: string; backup: string }[];
  session: Session;
  /** The archive also held the session under other names of its store, or its prompt history, written from `~`. */
  otherRoots?: string[];
  /** `cw forget` knows the session's prompts by these hashes, in a history that records no ids. */
  prompts?: string[];
}

const MANIFEST = new VersionedRecord<Manifest>(1, ({ files, session }) => Array.isArray(files) && session?.key);

export interface TrashEntry extends Manifest {
  folder: string;
}

export function trashFolder(host: Host): string {
  return dataPath(host, "deleted");
}

const manifestPath = (folder: string): string => join(folder, "manifest.json");
const archiveCopyPath = (folder: string): string => join(folder, "archive.db");
const agentExportPath = (folder: string): string => join(folder, "export.json");

function underEachRoot({ session, otherRoots = [] }: Manifest): Session[] {
  return [session, ...otherRoots.map((root) => ({ ...session, root }))];
}

function saveManifest({ folder, ...manifest }: TrashEntry, complete: boolean): void {
  MANIFEST.write(manifestPath(folder), { ...manifest, complete });
}

/** Its paths are absolute, but its key has the store's root from `~`, which still holds after the home has moved. */
function inThisHome(host: Host, manifest: Manifest): Manifest {
  const { key, tool, id, root: from, source, cwd, project = cwd, children = [] } = manifest.session;
  const root = expandPath(host, storeRootOf({ tool, root: key.slice(tool.length + 1, -id.length - 1) }));
  const moved = (path: string): string => movedDirectory(path, { from, to: root }) as string;
  return {
    ...manifest,
    files: manifest.files.map((file) => ({ ...file, original: moved(file.original) })),
    session: {
      ...manifest.session,
      project,
      children,
      root,
      source: source && { ...source, root, path: moved(source.path) },
    },
  };
}

/** The most recently deleted first. */
export function listTrash(catalog: Catalog): TrashEntry[] {
  const trash = trashFolder(catalog.host);
  const entries = listDir(trash).flatMap((name) => {
    const folder = join(trash, name);
    try {
      const manifest = name.startsWith(".") ? undefined : MANIFEST.read(manifestPath(folder));
      return manifest ? [{ ...inThisHome(catalog.host, manifest), folder }] : [];
    } catch (error) {
      catalog.report({ path: folder, message: describeError(error) });
      return [];
    }
  });
  return entries.sort((a, b) => b.deletedAt.localeCompare(a.deletedAt));
}

/** Undoes a delete, whole or interrupted. It overwrites nothing, and refuses before it changes anything. */
export async function putBack(catalog: Catalog, entry: TrashEntry): Promise<void> {
  const { host } = catalog;
  const { folder, session } = entry;
  const moved = entry.files
    .map(({ original, backup }) => ({ original, backup: join(folder, backup) }))
    .filter(({ backup }) => isTaken(backup));
  const blocked = moved.find(({ original, backup }) => isTaken(original) && !sameContent(original, backup));
  if (blocked) throw new CwError(`${blocked.original} is there again, and differs`, "move it away, then restore");

  const exported = agentExportPath(folder);
  if (session.source && existsSync(exported)) {
    await requireAgent(session.tool).remover?.restore(session.source, exported, session.cwd, host);
  }
  saveManifest(entry, false);
  for (const held of underEachRoot(entry)) copyFamily(catalog, held, "from", archiveCopyPath(folder));
  // The transcript goes last, so that the agent never sees a session with parts missing.
  for (const { original, backup } of moved.toReversed()) if (!isTaken(original)) moveWhole(backup, original);
  removeWhole(folder);
}

/** Takes the lock for a change to the trash, and first undoes any delete, or finishes any restore, that was cut short. */
export async function lockTrash(catalog: Catalog): Promise<Disposable> {
  const held = await catalog.lock();
  const trash = trashFolder(catalog.host);
  for (const name of listDir(trash)) if (name.endsWith(".cw-moving")) rmSync(join(trash, name), { recursive: true });
  for (const entry of listTrash(catalog).filter(({ complete }) => !complete)) {
    await putBack(catalog, entry).catch((error: unknown) =>
      catalog.report({ path: entry.folder, message: describeError(error) }),
    );
    catalog.rescan();
  }
  return held;
}

/** The files of a session, of its older copies, and of any subagent runs that are stored as sessions of their own. */
async function familyFiles(catalog: Catalog, session: Session): Promise<string[]> {
  const { id, tool, root, source, children } = session;
  const filesOf = (copy: Source): string[] => (requireAgent(tool).files?.(copy) ?? []).filter(isTaken);
  const paths = source && !source.parent ? filesOf(source) : [];
  if (paths.length === 0) return paths;
  const older = catalog.stores({ tools: [tool] }).flatMap((store) => (store.root === root ? store.superseded : []));
  paths.push(...older.filter((copy) => copy.id === id).flatMap(filesOf));
  for (const child of children) {
    const run = await sessionAt(catalog, { tool, root, id: child });
    if (run) paths.push(...(await familyFiles(catalog, run)));
  }
  return [...new Set(paths)];
}

/** Moves a session to the trash, all or nothing. The caller holds the trash lock and has checked that it may go. */
export async function moveToTrash(catalog: Catalog, session: Session): Promise<TrashEntry> {
  const { host } = catalog;
  const { tool, id, source } = session;
  const { remover } = requireAgent(tool);
  const paths = await familyFiles(catalog, session);
  const deletedAt = new Date().toISOString();
  const entry: TrashEntry = {
    folder: join(trashFolder(host), `${deletedAt.slice(0, 10)}-${tool}-${crypto.randomUUID().slice(0, 8)}`),
    tool,
    id,
    deletedAt,
    complete: false,
    files: paths.map((original, at) => ({ original, backup: String(at) })),
    // The name in its source is the agent's own, not yet masked.
    session: { ...session, source: source && { ...source, name: undefined } },
    prompts: await promptMarks(catalog, session),
    otherRoots: twinRows(catalog, session).map(({ root }) => root),
  };
  saveManifest(entry, false);
  try {
    for (const held of underEachRoot(entry)) copyFamily(catalog, held, "to", archiveCopyPath(entry.folder));
    for (const { original, backup } of entry.files) moveWhole(original, join(entry.folder, backup));
    if (source && paths.length === 0 && remover) {
      const draft = `${agentExportPath(entry.folder)}.part`;
      await remover.export(source, draft, host);
      moveWhole(draft, agentExportPath(entry.folder));
      await remover.remove(source, host);
    }
    const keysOf = (held: Session): string[] =>
      familyIds(catalog, held).map((member) => sessionKey(host, { ...held, id: member }));
    removeSessions(catalog, underEachRoot(entry).flatMap(keysOf));
    saveManifest(entry, true);
  } catch (error) {
    await putBack(catalog, entry);
    throw error;
  }
  return entry;
}

// This keeps this machine's folder of the mirror in step with its sessions.
import { rmSync } from "node:fs";
import { join } from "node:path";
import { readerVersion } from "../../../agents/read";
import { agents } from "../../../agents/registry";
import { archivedRows } from "../../../catalog/archive";
import type { Catalog } from "../../../catalog/catalog";
import { listSessions } from "../../../catalog/sessions";
import { sweepDrafts } from "../../../platform/drafts";
import { describeError } from "../../../platform/errors";
import { listDir, readJsonIfValid, statOf, writeAtomic } from "../../../platform/files";
import { batches } from "../../../platform/format";
import { type Host, tildePath } from "../../../platform/host";
import { lock } from "../../../platform/lock";
import { cachePath, dataPath } from "../../../platform/own-files";
import type { Session } from "../../../session/model";
import { listTrash } from "../../tidy/trash";
import { Directories } from "../directories";
import { distinctBy, fleetKey } from "../identity";
import { MIRROR_INDEX, mirroredCopies, mirrorFolder, ownFolderName, transcriptFile } from "../mirror";
import { type IndexEntry, type IndexJson, indexOf, writeIndex } from "../own-index";
import { portableLines } from "../portable-session";
import { publishNow } from "../publish";
import { pruneSyncedIndexes } from "../synced-index";
import { archiveAll } from "./export";
import { dateLabels } from "./shared-labels";
import { type OfferedMemory, offeredMemories } from "./shared-memories";

const FRAME_CHARS = 1 << 20;

/** An index without `memories`, such as one from cw 0.1.0, says nothing of them. */
export interface MirrorIndex extends IndexJson {
  memories?: OfferedMemory[];
}

export interface MirrorUpdate {
  folder: string;
  sessions: Session[];
  /** The files of these sessions are missing or out of date. */
  stale: Session[];
  /** These were offered before and are not to be seen now, but nothing says that the user removed them. */
  unseen: IndexEntry[];
}

function stampsPath({ host }: Catalog): string {
  return cachePath(host, "staged.json");
}

/** A cw that masks or reads better writes the files again. */
function versionOf({ tool, source, updated, title }: Session): string {
  return `${source?.stamp ?? updated} ${Bun.hash(title)} ${readerVersion(tool)}`;
}

/** A zstd file may be many frames, which keeps one in memory at a time. */
function compressed(lines: Iterable<string>): Iterable<Uint8Array> {
  return batches(lines, FRAME_CHARS).map((frame) => Bun.zstdCompressSync(`${frame}\n`));
}

/** Removes the transcripts in a machine's folder that are not of `sessions`. */
export function removeUnlisted(folder: string, sessions: Pick<Session, "tool" | "id">[]): void {
  sweepDrafts(join(folder, "sessions"));
  const listed = new Set(sessions.map(transcriptFile));
  for (const name of listDir(join(folder, "sessions"))) {
    if (name.endsWith(".jsonl.zst") && !listed.has(`sessions/${name}`)) rmSync(join(folder, "sessions", name));
  }
}

export function offeredEntries(host: Host): IndexEntry[] {
  return readJsonIfValid<IndexJson>(join(mirrorFolder(host), ownFolderName(host), MIRROR_INDEX))?.sessions ?? [];
}

/** A session that could not be read, or that was in an archive which has been lost, has not been deleted. */
function unseenEntries(catalog: Catalog, sessions: Session[]): IndexEntry[] {
  const known = catalog.problems.length > 0 ? [] : archivedRows(catalog);
  const accounted = new Set([...sessions, ...known, ...listTrash(catalog)].map(fleetKey));
  const { has } = catalog.forgotten;
  return offeredEntries(catalog.host).filter((entry) => !accounted.has(fleetKey(entry)) && !has(entry));
}

export function lockMirror({ host, observer }: Catalog): Promise<Disposable> {
  return lock(dataPath(host, "sync.lock"), observer.waiting);
}

export async function planMirrorUpdate(catalog: Catalog): Promise<MirrorUpdate> {
  const folder = join(mirrorFolder(catalog.host), ownFolderName(catalog.host));
  const sessions = distinctBy(await listSessions(catalog), fleetKey);
  const written = readJsonIfValid<Record<string, string>>(stampsPath(catalog)) ?? {};
  const stale = sessions.filter((session) => {
    const path = join(folder, transcriptFile(session));
    return written[path] !== versionOf(session) || !statOf(path);
  });
  return { folder, sessions, stale, unseen: unseenEntries(catalog, sessions) };
}

export async function updateOwnMirror(catalog: Catalog, update: MirrorUpdate): Promise<void> {
  const { folder, sessions, unseen } = update;
  // cw forget may have run since the plan was made.
  const { has } = catalog.forgotten;
  const stale = update.stale.filter((session) => !has(session));
  const directories = new Directories(catalog.host);
  const pathOf = (session: Session): string => join(folder, transcriptFile(session));
  if (stale.length > 0) await archiveAll(catalog, stale);
  for (const [at, session] of stale.entries()) {
    writeAtomic(pathOf(session), compressed(await portableLines(catalog, session, directories)), { disposable: true });
    catalog.observer.progress?.(at + 1, stale.length);
  }
  const own = indexOf(catalog, sessions);
  const index: MirrorIndex = {
    ...own,
    sessions: [...(await dateLabels(catalog, sessions, own.sessions)), ...unseen].filter((entry) => !has(entry)),
    memories: await offeredMemories(catalog.host).catch((error: unknown) => {
      catalog.notices.add(`no memories were sent: ${describeError(error)}`);
      return undefined;
    }),
  };
  removeUnlisted(folder, index.sessions);
  writeIndex(join(folder, MIRROR_INDEX), index);
  const stamps = Object.fromEntries(sessions.map((session) => [pathOf(session), versionOf(session)]));
  writeAtomic(stampsPath(catalog), JSON.stringify(stamps), { disposable: true });
}

/** Takes a forgotten session out of what this machine offers to others. Gives the synced copies that remain. */
export async function withdraw(catalog: Catalog, session: Pick<Session, "tool" | "id">): Promise<string[]> {
  const { host } = catalog;
  const folder = join(mirrorFolder(host), ownFolderName(host));
  using _ = statOf(folder) && (await lockMirror(catalog));
  const ownCopy = join(folder, transcriptFile(session));
  const wasSynced = statOf(ownCopy) !== undefined;
  rmSync(ownCopy, { force: true });
  sweepDrafts(join(folder, "sessions"));
  const index = readJsonIfValid<MirrorIndex>(join(folder, MIRROR_INDEX));
  if (index) {
    index.sessions = index.sessions.filter((entry) => fleetKey(entry) !== fleetKey(session));
    index.memories &&= index.memories.filter(({ sessions }) => !sessions.some(catalog.forgotten.has));
    writeIndex(join(folder, MIRROR_INDEX), index);
  }
  await pruneSyncedIndexes(catalog);
  const remote = `${ownFolderName(host)}/${transcriptFile(session)} at ${host.config.sync?.remote ?? "your rclone remote"}`;
  await publishNow(host, { force: true }).catch((error: unknown) =>
    catalog.notices.add(`the sync directory's index may still name it (${describeError(error)})`),
  );
  // The session that an imported copy was made from is in the mirror under its own agent's name.
  const synced = agents
    .map(({ name }) => ({ tool: name, id: session.id }))
    .filter(catalog.forgotten.has)
    .flatMap((named) => mirroredCopies(host, named));
  // A copy stays at the remote after a delete or an earlier forget has taken it out of the mirror.
  const atRemote = `${wasSynced ? "" : "perhaps "}${remote}`;
  return [
    ...(index || wasSynced
      ? [`${atRemote} (cw sync --prune deletes it; other machines drop theirs at cw sync --pull)`]
      : []),
    ...synced.map((path) => `another machine's synced copy in ${tildePath(host, path)}`),
  ];
}

// This keeps this machine's folder of the mirror in step with its sessions.
import { rmSync } from "node:fs";
import { join } from "node:path";
import type { Catalog } from "../../../catalog/catalog";
import { sweepDrafts } from "../../../platform/drafts";
import { listDir, readJsonIfValid, statOf, writeAtomic } from "../../../platform/files";
import { batches } from "../../../platform/format";
import { tildePath } from "../../../platform/host";
import { cachePath } from "../../../platform/own-files";
import type { Session } from "../../../session/model";
import { Directories } from "../directories";
import { distinctBy, fleetKey } from "../identity";
import { MIRROR_INDEX, mirroredCopies, mirrorFolder, ownFolderName, transcriptFile } from "../mirror";
import { type IndexJson, indexOf, shareableSessions, writeIndex } from "../own-index";
import { portableLines } from "../portable-session";
import { publishNow } from "../publish";
import { archiveAll } from "./export";

const FRAME_CHARS = 1 << 20;

export interface MirrorUpdate {
  folder: string;
  sessions: Session[];
  /** The files of these sessions are missing or out of date. */
  stale: Session[];
}

function stampsPath({ host }: Catalog): string {
  return cachePath(host, "staged.json");
}

function versionOf({ source, updated, title }: Session): string {
  return `${source?.stamp ?? updated} ${Bun.hash(title)}`;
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

export async function planMirrorUpdate(catalog: Catalog): Promise<MirrorUpdate> {
  const folder = join(mirrorFolder(catalog.host), ownFolderName(catalog.host));
  const sessions = distinctBy(await shareableSessions(catalog), fleetKey);
  const written = readJsonIfValid<Record<string, string>>(stampsPath(catalog)) ?? {};
  const stale = sessions.filter((session) => {
    const path = join(folder, transcriptFile(session));
    return written[path] !== versionOf(session) || !statOf(path);
  });
  return { folder, sessions, stale };
}

export async function updateOwnMirror(catalog: Catalog, { folder, sessions, stale }: MirrorUpdate): Promise<void> {
  const directories = new Directories(catalog.host);
  const pathOf = (session: Session): string => join(folder, transcriptFile(session));
  if (stale.length > 0) await archiveAll(catalog, stale);
  for (const [at, session] of stale.entries()) {
    writeAtomic(pathOf(session), compressed(await portableLines(catalog, session, directories)), { disposable: true });
    catalog.observer.progress?.(at + 1, stale.length);
  }
  const index = indexOf(catalog.host, sessions);
  // Unreadable is not gone: after a partial scan, what was offered before stays.
  const earlier = catalog.problems.length > 0 ? readJsonIfValid<IndexJson>(join(folder, MIRROR_INDEX))?.sessions : [];
  index.sessions = distinctBy([...index.sessions, ...(earlier ?? [])], fleetKey);
  removeUnlisted(folder, index.sessions);
  writeIndex(join(folder, MIRROR_INDEX), index);
  const stamps = Object.fromEntries(sessions.map((session) => [pathOf(session), versionOf(session)]));
  writeAtomic(stampsPath(catalog), JSON.stringify(stamps), { disposable: true });
}

/** Takes a forgotten session out of what this machine offers to others. Gives the synced copies that remain. */
export async function withdraw(catalog: Catalog, session: Session): Promise<string[]> {
  const { host } = catalog;
  const folder = join(mirrorFolder(host), ownFolderName(host));
  const ownCopy = join(folder, transcriptFile(session));
  const wasSynced = statOf(ownCopy) !== undefined;
  rmSync(ownCopy, { force: true });
  sweepDrafts(join(folder, "sessions"));
  const index = readJsonIfValid<IndexJson>(join(folder, MIRROR_INDEX));
  const sessions = index?.sessions.filter((entry) => fleetKey(entry) !== fleetKey(session));
  if (index && sessions) writeIndex(join(folder, MIRROR_INDEX), { ...index, sessions });
  const remote = `${ownFolderName(host)}/${transcriptFile(session)} at ${host.config.sync?.remote ?? "your rclone remote"}`;
  await publishNow(host, { force: true });
  return [
    ...(wasSynced ? [`${remote} (cw sync --prune deletes it; other machines drop theirs at cw sync --pull)`] : []),
    ...mirroredCopies(host, session).map((path) => `another machine's synced copy in ${tildePath(host, path)}`),
  ];
}

import { basename, join } from "node:path";
import { MAX_PORTABLE_BYTES } from "../../../agents/formats/portable";
import type { Catalog } from "../../../catalog/catalog";
import { CwError } from "../../../platform/errors";
import { makePrivateDir, readJsonIfValid, statOf, writeAtomic } from "../../../platform/files";
import type { Host } from "../../../platform/host";
import { cachePath } from "../../../platform/own-files";
import {
  MIRROR_INDEX,
  mirroredMachines,
  mirrorFolder,
  ownFolderName,
  ownFolderSuffix,
  transcriptFile,
} from "../mirror";
import { updateSyncedIndexes } from "../synced-index";
import { lockMirror, type MirrorUpdate, planMirrorUpdate, removeUnlisted, updateOwnMirror } from "./own-mirror";
import { copyFiles, rclone, remotePath } from "./rclone";
import { adoptLabels } from "./shared-labels";
import { adoptMemories } from "./shared-memories";

const TRANSCRIPTS = "sessions/*.jsonl.zst";

/** Whatever else is in either place, only the files that these patterns name are touched. */
function only(...patterns: string[]): string[] {
  return [...patterns.flatMap((pattern) => ["--filter", `+ /${pattern}`]), "--filter", "- **"];
}

/** Gives the files' sizes by path, or undefined when the folder is not there. */
async function listRemote(host: Host, path: string, filters: string[]): Promise<Map<string, number> | undefined> {
  const listing = await rclone(
    host,
    ["lsjson", "-R", "--files-only", "--no-modtime", "--no-mimetype", ...filters],
    [path],
  );
  if (listing === undefined) return undefined;
  return new Map((JSON.parse(listing) as { Path: string; Size: number }[]).map((file) => [file.Path, file.Size]));
}

export interface Push {
  /** The destination is this machine's folder at the remote. */
  destination: string;
  update: MirrorUpdate;
  sending: number;
  /** These transcripts at the remote are of sessions that this machine no longer offers. */
  extras: string[];
}

export async function planPush(catalog: Catalog, remote: string): Promise<Push> {
  const destination = remotePath(remote, ownFolderName(catalog.host));
  const there = (await listRemote(catalog.host, destination, only(TRANSCRIPTS))) ?? new Map<string, number>();
  const update = await planMirrorUpdate(catalog);
  const files = new Set(update.sessions.map(transcriptFile));
  const stale = new Set(update.stale.map(transcriptFile));
  const differs = (file: string): boolean =>
    stale.has(file) || there.get(file) !== statOf(join(update.folder, file))?.size;
  const offered = new Set([...files, ...update.unseen.map(transcriptFile)]);
  const extras = [...there.keys()].filter((file) => !offered.has(file) && !file.includes("\n"));
  return { destination, update, sending: [...files].filter(differs).length, extras };
}

export async function push(catalog: Catalog, { update, destination }: Push): Promise<void> {
  using _ = await lockMirror(catalog);
  await updateOwnMirror(catalog, update);
  // The index goes last, so that it never names a transcript that has not arrived.
  await copyFiles(catalog.host, update.folder, destination, only(TRANSCRIPTS));
  await rclone(catalog.host, ["copy", ...only(MIRROR_INDEX)], [update.folder, destination]);
}

/** A session that could not be read only looks gone, so nothing is pruned after a partial scan. */
export function checkPrunable({ problems: [problem] }: Catalog): void {
  if (problem) throw new CwError(`nothing is pruned while ${problem.path} cannot be read`, "see cw doctor");
}

export async function prune(host: Host, { destination, extras }: Push): Promise<void> {
  await rclone(host, ["delete", "--files-from-raw", "-"], [destination], extras.join("\n"));
}

export interface PullResult {
  /** `machines` are the other machines' folders at the remote. */
  machines: string[];
  receiving: number;
  /** So many names and marks of sessions here were changed, and so many memories were added. */
  labels?: number;
  memories?: number;
}

/** The indexes have been checked as a whole, and each part checks its own entries. */
async function adoptShared(catalog: Catalog, folders: string[]): Promise<Pick<PullResult, "labels" | "memories">> {
  type Index = { sessions: unknown[]; memories?: unknown };
  const indexes = folders.map((folder) => ({ folder, ...readJsonIfValid<Index>(join(folder, MIRROR_INDEX)) }));
  const offered = new Map<string, unknown[]>();
  for (const { folder, memories } of indexes) if (Array.isArray(memories)) offered.set(basename(folder), memories);
  return {
    labels: await adoptLabels(
      catalog,
      indexes.flatMap(({ sessions = [] }) => sessions),
    ),
    memories: await adoptMemories(catalog, offered),
  };
}

/** Brings the other machines' folders, drops the transcripts that they no longer list, and makes the rest searchable. */
export async function pullMirror(catalog: Catalog, remote: string, dryRun: boolean): Promise<PullResult> {
  const { host } = catalog;
  const root = mirrorFolder(host);
  const filters = [
    ...["--max-size", `${MAX_PORTABLE_BYTES}B`, "--filter", `- /*${ownFolderSuffix(host)}/**`],
    ...only(`*/${MIRROR_INDEX}`, `*/${TRANSCRIPTS}`),
  ];
  const there = await listRemote(host, remote, filters);
  if (!there) throw new CwError(`${remote} is not there`, "run cw sync on another machine first");
  const machines = [...there.keys()].flatMap((path) => /^(\w[\w.-]*-[\da-f]{8})\/index\.json$/.exec(path)?.[1] ?? []);
  const changed = (files: string[]): number =>
    files.filter((file) => statOf(join(root, file))?.size !== there.get(file)).length;
  if (dryRun) return { machines, receiving: changed([...there.keys()].filter((file) => !file.endsWith(MIRROR_INDEX))) };
  if (machines.length === 0) return { machines, receiving: 0 };

  using _ = await lockMirror(catalog);
  makePrivateDir(root);
  const indexes = machines.map((name) => `${name}/${MIRROR_INDEX}`);
  await rclone(host, ["copy", "--files-from-raw", "-"], [remote, root], indexes.join("\n"));
  const pulled = mirroredMachines(catalog).filter(({ folder }) => machines.includes(basename(folder)));
  const wanted = pulled
    .flatMap(({ folder, sessions }) => sessions.map((session) => `${basename(folder)}/${transcriptFile(session)}`))
    .filter((file) => there.has(file));
  const receiving = changed(wanted);
  // The list goes in a file, since rclone keeps the terminal while it shows its progress.
  const list = cachePath(host, "sync-files.txt");
  writeAtomic(list, wanted.join("\n"), { disposable: true });
  await copyFiles(host, remote, root, ["--files-from-raw", list]);
  for (const { folder, sessions } of pulled) removeUnlisted(folder, sessions);
  await updateSyncedIndexes(catalog);
  return {
    machines,
    receiving,
    ...(await adoptShared(
      catalog,
      pulled.map(({ folder }) => folder),
    )),
  };
}

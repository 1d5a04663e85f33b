import { basename, join } from "node:path";
import type { Catalog } from "../catalog/catalog";
import { MAX_BUNDLE_BYTES } from "../machines/bundle";
import { DUMP_INDEX, dumpDir, dumpedMachines, ownFolderName, transcriptFile } from "../machines/dump";
import { CwError } from "../platform/errors";
import { makePrivateDir, statOf, writeAtomic } from "../platform/files";
import type { Host } from "../platform/host";
import { lock } from "../platform/lock";
import { copyFiles, rclone, remotePath } from "./rclone";
import { planStaging, removeUnlisted, type Staging, stage } from "./stage";

const TRANSCRIPTS = "sessions/*.jsonl.zst";

/** Whatever else is in either place, only the files that these patterns name are touched. */
function only(...patterns: string[]): string[] {
  return [...patterns.flatMap((pattern) => ["--filter", `+ /${pattern}`]), "--filter", "- **"];
}

/** Sizes by path; undefined when the folder is not there. */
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
  /** This machine's folder at the remote. */
  destination: string;
  staging: Staging;
  /** How many transcripts are new or changed. */
  sending: number;
  /** Transcripts there of sessions that this machine no longer offers. */
  extras: string[];
}

export async function planPush(catalog: Catalog, remote: string): Promise<Push> {
  const destination = remotePath(remote, ownFolderName(catalog.host));
  const there = (await listRemote(catalog.host, destination, only(TRANSCRIPTS))) ?? new Map<string, number>();
  const staging = await planStaging(catalog);
  const files = new Set(staging.sessions.map(transcriptFile));
  const stale = new Set(staging.stale.map(transcriptFile));
  const differs = (file: string): boolean =>
    stale.has(file) || there.get(file) !== statOf(join(staging.folder, file))?.size;
  const extras = [...there.keys()].filter((file) => !files.has(file) && !file.includes("\n"));
  return { destination, staging, sending: [...files].filter(differs).length, extras };
}

function lockDump({ host, observer }: Catalog): Promise<Disposable> {
  return lock(join(host.dataDir, "sync.lock"), observer.waiting);
}

export async function push(catalog: Catalog, { staging, destination }: Push): Promise<void> {
  using _ = await lockDump(catalog);
  await stage(catalog, staging);
  // The index goes last, so that it never names a transcript that has not arrived.
  await copyFiles(catalog.host, staging.folder, destination, only(TRANSCRIPTS));
  await rclone(catalog.host, ["copy", ...only(DUMP_INDEX)], [staging.folder, destination]);
}

/** A session that could not be read only looks gone, so nothing is pruned after a partial scan. */
export function checkPrunable({ problems: [problem] }: Catalog): void {
  if (problem) throw new CwError(`nothing is pruned while ${problem.path} cannot be read`, "see cw doctor");
}

export async function prune(host: Host, { destination, extras }: Push): Promise<void> {
  await rclone(host, ["delete", "--files-from-raw", "-"], [destination], extras.join("\n"));
}

export interface PullResult {
  /** The other machines' folders at the remote. */
  machines: string[];
  /** How many transcripts are new or changed. */
  receiving: number;
}

/** Brings the other machines' folders, and drops the transcripts that their indexes no longer list. */
export async function pullDump(catalog: Catalog, remote: string, dryRun: boolean): Promise<PullResult> {
  const { host } = catalog;
  const root = dumpDir(host);
  const filters = [
    ...["--max-size", `${MAX_BUNDLE_BYTES}B`, "--filter", `- /${ownFolderName(host)}/**`],
    ...only(`*/${DUMP_INDEX}`, `*/${TRANSCRIPTS}`),
  ];
  const there = await listRemote(host, remote, filters);
  if (!there) throw new CwError(`${remote} is not there`, "run cw sync on another machine first");
  const files = [...there].filter(([path]) =>
    /^[a-z\d][\w.-]*-[\da-f]{8}\/(?:index\.json|sessions\/\w[\w.-]*)$/i.test(path),
  );
  const isIndex = (path: string): boolean => path.endsWith(`/${DUMP_INDEX}`);
  const result = {
    machines: files.flatMap(([path]) => (isIndex(path) ? path.split("/", 1) : [])),
    receiving: files.filter(([path, size]) => !isIndex(path) && statOf(join(root, path))?.size !== size).length,
  };
  if (dryRun || files.length === 0) return result;
  using _ = await lockDump(catalog);
  makePrivateDir(root);
  const list = join(host.cacheDir, "sync-files.txt");
  writeAtomic(
    list,
    files.map(([path]) => `${path}\n`),
    { disposable: true },
  );
  await copyFiles(host, remote, root, ["--files-from-raw", list]);
  for (const { folder, sessions } of dumpedMachines(catalog)) {
    if (result.machines.includes(basename(folder))) removeUnlisted(folder, sessions);
  }
  return result;
}

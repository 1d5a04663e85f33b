// The mirror is the folder that `cw sync` copies. It has a folder for each machine, with its index and masked
// transcripts.
import { join } from "node:path";
import type { Catalog } from "../../catalog/catalog";
import { describeError } from "../../platform/errors";
import { listDir, statOf } from "../../platform/files";
import { expandPath, type Host } from "../../platform/host";
import { dataPath } from "../../platform/own-files";
import type { Session } from "../../session/model";
import { portableId } from "../../session/text";
import { machineId, machineName } from "./identity";
import { type Machine, readIndex } from "./machine-index";
import { reportSkipped } from "./sync-directory";

export const MIRROR_INDEX = "index.json";
export const MAX_MIRROR_SESSIONS = 100_000;

export interface MirroredMachine extends Machine {
  folder: string;
}

export function mirrorFolder(host: Host): string {
  return expandPath({ ...host, cwd: host.home }, host.config.dumpDir ?? dataPath(host, "sync"));
}

/** The suffix is part of the machine's id, so that two machines of one name never write or prune each other's folder. */
export function ownFolderSuffix(host: Host): string {
  return `-${machineId(host).slice(0, 8)}`;
}

/** The folder keeps the name that it was made under, since a laptop's host name can change with the network. */
export function ownFolderName(host: Host): string {
  const suffix = ownFolderSuffix(host);
  return listDir(mirrorFolder(host)).find((name) => name.endsWith(suffix)) ?? machineName(host) + suffix;
}

/** Gives a transcript's path within a machine's folder, with the slashes that rclone uses. */
export function transcriptFile({ tool, id }: Pick<Session, "tool" | "id">): string {
  return `sessions/${tool}.${portableId(id)}.jsonl.zst`;
}

/** Gives the other machines that `cw sync --pull` has brought. They do not expire: they are for when a machine is off. */
export function mirroredMachines(catalog: Catalog): MirroredMachine[] {
  const root = mirrorFolder(catalog.host);
  return listDir(root).flatMap((name) => {
    const folder = join(root, name);
    const path = join(folder, MIRROR_INDEX);
    if (name.endsWith(ownFolderSuffix(catalog.host)) || !statOf(path)) return [];
    try {
      return [{ ...readIndex(path, { name, via: "cw sync" }, MAX_MIRROR_SESSIONS), folder }];
    } catch (error) {
      reportSkipped(catalog, path, describeError(error));
      return [];
    }
  });
}

export function mirroredCopies(host: Host, session: Pick<Session, "tool" | "id">): string[] {
  const root = mirrorFolder(host);
  return listDir(root)
    .map((name) => join(root, name, transcriptFile(session)))
    .filter((path) => statOf(path)?.isFile());
}

import { basename, join } from "node:path";
import { CwError } from "../../../platform/errors";
import { listFiles, readText, writeAtomic } from "../../../platform/files";
import type { Host } from "../../../platform/host";
import type { Source } from "../../../session/model";
import type { Originals } from "../../agent";
import { type ChatHeader, PROJECT_MARKER, projectFolder, projectHash } from "../../formats/gemini";
import { ownPaths } from "../../formats/gemini-tidy";
import { appendRecords, setJsonFields } from "../../kit/write";

/** A project's folder has a short name, which Gemini gives to another directory once the folder is gone. */
function reclaimFolder(target: Source, directory: string, host: Host): void {
  const folder = projectFolder(target);
  if (!directory || basename(folder) === projectHash(directory)) return;
  const cwd = host.platform === "win32" ? directory.toLowerCase() : directory;
  const owner = readText(join(folder, PROJECT_MARKER))?.trim();
  if (!owner) writeAtomic(join(folder, PROJECT_MARKER), cwd);
  else if (owner !== cwd)
    throw new CwError(`Gemini CLI now keeps ${owner} in ${folder}`, `cw resume ${target.id} --via native goes on`);
}

/** Gemini goes by the time inside the file, and would delete an old session again as it starts. */
function markAsUsed({ path }: Source): void {
  const now: ChatHeader = { lastUpdated: new Date().toISOString() };
  if (path.endsWith(".jsonl")) appendRecords(path, [{ $set: now }]);
  else setJsonFields(path, now);
}

export function geminiOriginals(retentionDays: (root: string) => number): Originals {
  return {
    files: (source) =>
      ownPaths(source)
        .slice(1)
        .flatMap((path) => (path.endsWith(".jsonl") ? path : listFiles(path))),
    prepare(staged, target, { cwd, updated }, host) {
      if (target.parent) return;
      reclaimFolder(target, cwd, host);
      const daysLeft = retentionDays(target.root) - (Date.now() - updated) / 86400e3;
      if (daysLeft < retentionDays(target.root) / 10) markAsUsed(staged);
    },
  };
}

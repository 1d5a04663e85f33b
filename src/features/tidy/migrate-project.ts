import { existsSync } from "node:fs";
import { join, relative } from "node:path";
import type { Catalog } from "../../catalog/catalog";
import {
  isWithin,
  listSessions,
  moveProject,
  projectOf,
  realPath,
  sameDirectoryAs,
  threadOf,
} from "../../catalog/sessions";
import { CwError, describeError, isUnwritable } from "../../platform/errors";
import { isDirectory } from "../../platform/files";
import type { Session } from "../../session/model";
import { MemoryStore } from "../knowledge/memory/store";
import { namedVault } from "../knowledge/notes/vault";
import { moveNotes } from "../knowledge/notes/write";
import { migrate } from "./migrate";

export interface MigratedProject {
  copies: Session[];
  /** These could not be copied, and can still be handed to another agent. */
  left: { session: Session; reason: string }[];
}

/** A project that was copied, and not moved, keeps what it has. */
async function moveKnowledge(catalog: Catalog, from: string, to: string): Promise<void> {
  if (existsSync(from)) return;
  const { host } = catalog;
  const [old, current] = [projectOf(from), projectOf(to)];
  // A folder that has left a repository takes nothing of that repository's with it.
  if (old.git || old.root === current.root) return;
  await moveProject(catalog, old.root, current.root);
  using memories = MemoryStore.existing(host);
  memories?.moveProject(old.root, current.root);
  const vault = namedVault(host);
  if (vault && isDirectory(vault)) await moveNotes(host, vault, old, current);
}

/**
 * Copies the latest session of each thread that ended in or below `from` to the same place below `to`. A thread that has
 * gone on elsewhere is passed over, so a second run copies only what the first did not.
 */
export async function migrateProject(
  catalog: Catalog,
  from: string,
  to: string,
  onProgress: (done: number, total: number) => void,
): Promise<MigratedProject> {
  if (!isDirectory(to)) throw new CwError(`${to} is not a directory`, "name the project's new place");
  if (sameDirectoryAs(to)(from)) throw new CwError("both name the same directory", "give the old place, then the new");
  const names = [from, realPath(from)];
  const below = ({ cwd }: Session): string | undefined => {
    const name = isWithin(cwd, to) && isWithin(to, from) ? undefined : names.find((one) => isWithin(cwd, one));
    return name && relative(name, cwd);
  };
  const started = (await listSessions(catalog)).filter((session) => below(session) !== undefined);
  if (started.length === 0)
    throw new CwError(
      `no session has that id, or was started in ${from}`,
      "cw full --json gives each one's id and cwd",
    );
  const result: MigratedProject = { copies: [], left: [] };
  // The oldest go first, so that the copies' files have the same order in their agents' pickers.
  for (const [done, session] of started.reverse().entries()) {
    onProgress(done, started.length);
    if (!session.source || (await threadOf(catalog, session)).at(-1)?.key !== session.key) continue;
    const directory = join(to, below(session) as string);
    try {
      result.copies.push(await migrate(catalog, session, isDirectory(directory) ? directory : to));
    } catch (error) {
      if (isUnwritable(error) || !(error instanceof CwError)) throw error;
      result.left.push({ session, reason: describeError(error) });
    }
  }
  await moveKnowledge(catalog, from, to);
  return result;
}

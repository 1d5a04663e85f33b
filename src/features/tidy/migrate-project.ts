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
import { checkMigration, migrate } from "./migrate";

export interface Migration {
  session: Session;
  directory: string;
}

/** A session that is left cannot be copied, and can still be handed to another agent. */
export interface Left {
  session: Session;
  reason: string;
}

export interface ProjectMigration {
  from: string;
  to: string;
  migrations: Migration[];
  left: Left[];
}

function leftFor(session: Session, error: unknown): Left {
  if (isUnwritable(error) || !(error instanceof CwError)) throw error;
  return { session, reason: describeError(error) };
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
 * Gives the latest session of each thread that ended in or below `from` the same place below `to`. A thread that has
 * gone on elsewhere is passed over, so a second run copies only what the first did not.
 */
export async function planProjectMigration(catalog: Catalog, from: string, to: string): Promise<ProjectMigration> {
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
  const plan: ProjectMigration = { from, to, migrations: [], left: [] };
  // The oldest go first, so that the copies' files have the same order in their agents' pickers.
  for (const session of started.reverse()) {
    if ((await threadOf(catalog, session)).at(-1)?.key !== session.key) continue;
    const samePlace = join(to, below(session) as string);
    const directory = isDirectory(samePlace) ? samePlace : to;
    try {
      checkMigration(session, directory);
      plan.migrations.push({ session, directory });
    } catch (error) {
      plan.left.push(leftFor(session, error));
    }
  }
  return plan;
}

export async function migrateProject(
  catalog: Catalog,
  { from, to, migrations, left }: ProjectMigration,
  onProgress: (done: number, total: number) => void,
): Promise<{ copies: Session[]; left: Left[] }> {
  const result = { copies: [] as Session[], left: [...left] };
  for (const [done, { session, directory }] of migrations.entries()) {
    onProgress(done, migrations.length);
    try {
      result.copies.push(await migrate(catalog, session, directory));
    } catch (error) {
      result.left.push(leftFor(session, error));
    }
  }
  await moveKnowledge(catalog, from, to);
  return result;
}

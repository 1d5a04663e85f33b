import { requireAgent } from "../../agents/registry";
import { keptCopy, messagesOf } from "../../catalog/archive";
import type { Catalog } from "../../catalog/catalog";
import { keepMarks, keepName, keepSummaries, linkCopy, sameDirectoryAs } from "../../catalog/sessions";
import { CwError } from "../../platform/errors";
import { isDirectory } from "../../platform/files";
import type { Session } from "../../session/model";
import { refusePromptsOnly } from "../continue/launch-plan";
import { copyFromArchive, copyRecords, rebuild } from "./rebuild";

/** Refuses a session that cannot be copied to a directory, and writes nothing. */
export function checkMigration(session: Session, directory: string): void {
  const { source, cwd, id, parent } = session;
  const agent = requireAgent(session.tool);
  refusePromptsOnly(session);
  if (!isDirectory(directory)) throw new CwError(`${directory} is not a directory`, "name the project's new place");
  if (sameDirectoryAs(directory)(cwd))
    throw new CwError("the session is in that directory already", `cw ${id} resumes it`);
  if (parent) throw new CwError("a subagent's run cannot be resumed", `migrate its parent, ${parent}`);
  if (!agent.write && !(source && agent.migrate))
    throw new CwError(`cw cannot copy ${agent.label} sessions`, `cw ${id} TOOL --cwd DIR continues it there`);
}

async function copyTo(catalog: Catalog, session: Session, directory: string): Promise<Session> {
  const { source, root, cwd, title } = session;
  const copied = source && (await copyRecords(catalog, source, { from: cwd, to: directory, root }));
  if (copied) return copied.session;
  const kept = source ? undefined : keptCopy(catalog, session.key);
  const as = { title, cwd: directory };
  if (kept) return (await copyFromArchive(catalog, session, kept.id, as)).session;
  return (await rebuild(catalog, session, await messagesOf(catalog, session), as)).session;
}

/** The copy takes its original's row in tables, so it needs what cw keeps for that row. A pin holds for a thread anyway. */
async function copyLabels(catalog: Catalog, original: Session, { key }: Session): Promise<void> {
  const { host } = catalog;
  if (original.hiddenByUser) await keepMarks(host, [[key, "hidden"]]);
  const [name, summary] = [catalog.names.get(original.key), catalog.summaries[original.key]];
  if (!name && !summary) return;
  using _ = await catalog.lock();
  keepName(host, key, name);
  keepSummaries(host, [[key, summary]]);
}

/** Copies a session to a new one that its agent resumes in `directory`. The original stays, as a part of its thread. */
export async function migrate(catalog: Catalog, session: Session, directory: string): Promise<Session> {
  checkMigration(session, directory);
  const copy = await copyTo(catalog, session, directory);
  await linkCopy(catalog.host, copy, session.id);
  await copyLabels(catalog, session, copy);
  return { ...copy, thread: session.thread };
}

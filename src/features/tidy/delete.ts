import { requireAgent } from "../../agents/registry";
import type { Catalog } from "../../catalog/catalog";
import { type Activity, activityProbe, sessionAt } from "../../catalog/sessions";
import { CwError } from "../../platform/errors";
import { isTaken } from "../../platform/move";
import type { Session } from "../../session/model";
import { lockTrash, moveToTrash, putBack, type TrashEntry } from "./trash";

/** Throws unless every one of the sessions may be deleted. `force` overrides only the guess that one is running. */
export async function checkDeletable(
  sessions: Session[],
  activityOf: (session: Session) => Activity | undefined,
  force = false,
): Promise<void> {
  for (const session of sessions) {
    const { tool, id, source, root } = session;
    if (!source) continue;
    const agent = requireAgent(tool);
    if (source.parent)
      throw new CwError(`${id} is a subagent's run, a part of its parent`, `delete ${source.parent} to delete both`);
    if (!agent.files?.(source).length && !agent.remover) {
      throw new CwError(
        `${agent.label} keeps ${id} in its own database, which cw does not delete from`,
        `delete it in ${agent.label}`,
      );
    }
    const activity = activityOf(session);
    if (activity === "open") throw new CwError(`${tool} session ${id} is running`, "quit it first");
    if (activity === "recent" && !force) {
      throw new CwError(
        `${tool} session ${id} was active in the last five minutes, so it may be running`,
        "pass --force if it is not",
      );
    }
    const going = (other: string): boolean => sessions.some((one) => one.id === other && one.root === root);
    const needing = ((await agent.dependents?.(source)) ?? []).filter((other) => !going(other));
    if (needing.length > 0) {
      throw new CwError(
        `${id} holds the earlier history of its fork ${needing.join(" and ")}`,
        "delete them together, or keep it",
      );
    }
  }
}

/** Moves sessions to the trash: all of them, or none. */
export async function deleteSessions(catalog: Catalog, named: Session[], force = false): Promise<void> {
  using _ = await lockTrash(catalog);
  // A delete that was cut short leaves a session looking kept, and taking the lock has just put its files back.
  const sessions: Session[] = [];
  for (const session of named) {
    const source = session.source ?? (await sessionAt(catalog, session))?.source ?? null;
    sessions.push({ ...session, source });
  }
  // While the user was being asked, a session may have been opened, moved, or deleted by another cw.
  const gone = sessions.find(({ source }) => source && !isTaken(source.path));
  if (gone) throw new CwError(`${gone.tool} session ${gone.id} has been moved or deleted meanwhile`, "list again");
  await checkDeletable(sessions, activityProbe(catalog.host), force);
  const done: TrashEntry[] = [];
  try {
    for (const session of sessions) done.push(await moveToTrash(catalog, session));
  } catch (error) {
    for (const entry of done) await putBack(catalog, entry);
    throw error;
  }
}

import { requireAgent } from "../../agents/registry";
import type { Catalog } from "../../catalog/catalog";
import { linkCopy, topicOfTitle } from "../../catalog/sessions";
import { CwError } from "../../platform/errors";
import type { Session, Source } from "../../session/model";
import { oneLine } from "../../session/text";
import { copyRecords, type Written } from "../tidy/rebuild";
import { keepForRebuilt } from "./settings";

/** Copies a live session's own records to a new session, which starts a thread of its own. */
export async function fork(catalog: Catalog, session: Session, directory = session.cwd): Promise<Session> {
  const { migrate, label } = requireAgent(session.tool);
  if (!migrate)
    throw new CwError(`cw cannot fork ${label} sessions`, `cw ${session.id} TOOL continues it in another agent`);
  const move = { from: session.cwd, to: directory, root: session.root };
  const title = oneLine(`(fork) ${topicOfTitle(session.title)}`);
  const { session: copy } = (await copyRecords(catalog, session.source as Source, move, title)) as Written;
  await linkCopy(catalog.host, copy, session.id, { fork: true });
  if (!copy.model) await keepForRebuilt(catalog.host, copy, session);
  return copy;
}

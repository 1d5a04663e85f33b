// A session is written into a store from its original where there is one, and is otherwise rebuilt from its messages.
import type { NewSession } from "../../agents/agent";
import type { Move } from "../../agents/kit/write";
import { requireAgent } from "../../agents/registry";
import { type Copy, keptCopy, messagesOfCopy, Stage } from "../../catalog/archive";
import type { Catalog } from "../../catalog/catalog";
import { beginRebuild, restoreOriginal, stageFamily } from "../../catalog/ingest";
import { CwError } from "../../platform/errors";
import { fold } from "../../session/excerpt";
import type { Message, Session, Source } from "../../session/model";
import { oneLine } from "../../session/text";
import { alternate } from "../continue/history";
import { keepForRebuilt } from "../continue/settings";
import { writeSession, writtenSession } from "../continue/write-session";
import { renameSession } from "./rename";

/** Beyond about 100,000 tokens, whole tool output would leave a model no room to work in. */
const WHOLE_TOOL_CHARS = 350_000;

/** `original` says that the session has the agent's own records, with real tool calls. */
export interface Written {
  session: Session;
  original: boolean;
}

function* withToolsFolded(messages: Iterable<Message>): Generator<Message> {
  for (const message of messages) {
    yield message.role === "call" || message.role === "result" ? { ...message, text: fold(message.text) } : message;
  }
}

/** Writes a conversation as a native session of its own agent, with every turn and its original times. */
export async function rebuild(
  catalog: Catalog,
  session: Session,
  messages: Iterable<Message>,
  as: Omit<NewSession, "root" | "messages">,
): Promise<Written> {
  let chars = 0;
  for (const { role, text } of messages) chars += role === "output" ? 0 : text.length;
  const history = alternate(chars > WHOLE_TOOL_CHARS ? withToolsFolded(messages) : messages, session.started);
  if (history.length === 0) throw new CwError("nothing was said in this session", "there is nothing to rebuild");
  const request = { ...as, root: session.root, messages: history };
  const written = await writeSession(catalog.host, requireAgent(session.tool), request);
  await keepForRebuilt(catalog.host, written, session);
  return { session: written, original: false };
}

/** An agent may keep a name outside the session's own files. */
async function titled(catalog: Catalog, session: Session, title: string | undefined): Promise<Written> {
  if (!title || title === session.title) return { session, original: true };
  return {
    session: { ...session, topic: null, title: (await renameSession(catalog, session, title)).title },
    original: true,
  };
}

/** Copies a session's own records to a new session, if its agent has a way to. They may be in a store or on a stage. */
export async function copyRecords(
  catalog: Catalog,
  source: Source,
  move: Move,
  title?: string,
): Promise<Written | undefined> {
  const agent = requireAgent(source.tool);
  const id = await agent.migrate?.({ ...source, name: title ?? source.name }, move, catalog.host);
  return id ? titled(catalog, await writtenSession(catalog.host, agent, move.root, id), title) : undefined;
}

/** Writes a copy from the archive as a new session in `cwd`. */
export async function copyFromArchive(
  catalog: Catalog,
  session: Session,
  copy: number,
  as: { title: string; cwd: string },
): Promise<Written> {
  using stage = new Stage(catalog.host);
  const [staged] = stageFamily(catalog, stage, copy);
  const move = { from: session.cwd, to: as.cwd, root: session.root };
  const copied = staged && (await copyRecords(catalog, staged.source, move, as.title));
  return copied ?? rebuild(catalog, session, messagesOfCopy(catalog, copy), as);
}

/** Makes a session that its agent has deleted resumable again, under its old id. */
export async function restoreKept(catalog: Catalog, session: Session): Promise<Written> {
  const { host } = catalog;
  const { tool, root, id, title, named, cwd } = session;
  if (await restoreOriginal(catalog, session))
    return titled(catalog, await writtenSession(host, requireAgent(tool), root, id), named ? title : undefined);
  const written = await rebuild(catalog, session, await beginRebuild(catalog, session), {
    id,
    formerPath: keptCopy(catalog, session.key)?.source.path,
    title,
    cwd: cwd || host.cwd,
  });
  // The copy takes the new transcript for its own before the agent can add to it.
  await catalog.refresh({ sources: [written.session.source as Source] });
  return written;
}

/** Brings back, as a new session, what a transcript held before it shrank or was rewritten. */
export function restorePrevious(catalog: Catalog, session: Session, copy: Copy): Promise<Written> {
  const title = oneLine(`(restored) ${copy.overview.title || session.title}`);
  const cwd = copy.overview.cwd || session.cwd;
  return copyFromArchive(catalog, { ...session, ...copy.overview, cwd }, copy.id, { title, cwd });
}

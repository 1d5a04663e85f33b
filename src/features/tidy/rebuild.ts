import { requireAgent } from "../../agents/registry";
import type { Copy } from "../../catalog/archive";
import { messagesOf, messagesOfCopy } from "../../catalog/archive";
import type { Catalog } from "../../catalog/catalog";
import { CwError } from "../../platform/errors";
import { fold } from "../../session/excerpt";
import type { Message, Session } from "../../session/model";
import { oneLine } from "../../session/text";
import { alternate } from "../continue/history";
import { writeSession } from "../continue/write-session";

/** Beyond about 100,000 tokens, whole tool output would leave a model no room to work in. */
const WHOLE_TOOL_CHARS = 350_000;

function* withToolsFolded(messages: Iterable<Message>): Generator<Message> {
  for (const message of messages) {
    yield message.role === "call" || message.role === "result" ? { ...message, text: fold(message.text) } : message;
  }
}

/** Writes a conversation as a native session of its own agent, with every turn and its original times. */
export function rebuild(
  catalog: Catalog,
  session: Session,
  messages: Iterable<Message>,
  as: { id?: string; title: string; cwd: string },
): Promise<Session> {
  let chars = 0;
  for (const { role, text } of messages) chars += role === "output" ? 0 : text.length;
  const history = alternate(chars > WHOLE_TOOL_CHARS ? withToolsFolded(messages) : messages, session.started);
  if (history.length === 0) throw new CwError("nothing was said in this session", "there is nothing to rebuild");
  return writeSession(catalog.host, requireAgent(session.tool), { ...as, root: session.root, messages: history });
}

/** Makes a session that its agent has deleted resumable again, under its old id. */
export async function rebuildKept(catalog: Catalog, session: Session): Promise<Session> {
  const { id, title, cwd, parent } = session;
  if (parent) throw new CwError("a subagent's run cannot be resumed", `cw restore ${parent} rebuilds its parent`);
  return rebuild(catalog, session, await messagesOf(catalog, session), { id, title, cwd: cwd || catalog.host.cwd });
}

/** Brings back, as a new session, what a transcript held before it shrank or was rewritten. */
export function rebuildPrevious(catalog: Catalog, session: Session, copy: Copy): Promise<Session> {
  const title = oneLine(`(restored) ${copy.overview.title || session.title}`);
  return rebuild(catalog, { ...session, ...copy.overview }, messagesOfCopy(catalog, copy.id), {
    title,
    cwd: copy.overview.cwd || session.cwd,
  });
}

import { openForeignDatabase } from "../../../platform/sqlite";
import type { Source } from "../../../session/model";
import type { Transcript } from "../../../session/transcript";
import { sessionRow } from "../../formats/session-tables";
import { readEach, storedTime } from "../../kit/documents";

interface SessionRow {
  title?: string | null;
  working_directory?: string;
  model?: string;
  created_at?: number;
  hidden?: number;
}

interface Call {
  name?: string;
  arguments?: unknown;
}

interface ChatMessage {
  message_id?: string;
  role?: string;
  content?: unknown;
  tool_calls?: (Call & { id?: string; function?: Call })[] | null;
  tool_call_id?: string;
  metadata?: { is_user_input?: boolean | null } | null;
}

function readMessage(out: Transcript, message: ChatMessage, time: number): void {
  const { role, content } = message;
  if (role === "user" && message.metadata?.is_user_input !== false) out.prompt(content, time);
  else if (role === "tool") out.result(content, time, { callId: message.tool_call_id });
  else if (role === "assistant") {
    out.reply(content, time);
    for (const call of message.tool_calls ?? []) {
      const { name, arguments: input } = call.function ?? call;
      out.call(name, input, time, call.id);
    }
  }
}

export function readDevin(source: Source, out: Transcript): void {
  using db = openForeignDatabase(source.path);
  const session = sessionRow<SessionRow>(db, source.id);
  Object.assign(out.facts, {
    cwd: session.working_directory,
    model: session.model,
    autoTitle: session.title,
    started: storedTime(session.created_at),
    archived: Boolean(session.hidden),
  });
  const nodes = db.query<{ chat_message: string; created_at: number }, [string]>(
    "SELECT chat_message, created_at FROM message_nodes WHERE session_id = ? ORDER BY created_at, rowid",
  );
  // The nodes are a forest, in which one message can stand on several chains.
  const seen = new Set<string>();
  readEach(out, nodes.all(source.id), (node) => {
    const message = out.parseRow<ChatMessage>(node.chat_message);
    if (!message || seen.has(message.message_id ?? "")) return;
    if (message.message_id) seen.add(message.message_id);
    readMessage(out, message, storedTime(node.created_at));
  });
}

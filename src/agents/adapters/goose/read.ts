import { openForeignDatabase } from "../../../platform/sqlite";
import type { Source } from "../../../session/model";
import type { Transcript } from "../../../session/transcript";
import { sessionRow } from "../../formats/session-tables";
import { readEach, realTitle, storedTime } from "../../kit/documents";

interface SessionRow {
  working_dir?: string;
  created_at?: string;
  name?: string;
  user_set_name?: number;
  description?: string;
  session_type?: string;
  parent_session_id?: string | null;
  archived_at?: string | null;
}

interface MessageRow {
  role: string;
  content_json: string;
  created_timestamp: number;
  metadata_json?: string | null;
}

interface Block {
  type?: string;
  id?: string;
  text?: string;
  toolCall?: { value?: { name?: string; arguments?: unknown } };
  toolResult?: { status?: string; error?: string; value?: { content?: unknown; isError?: boolean } };
}

function readMessage(out: Transcript, role: string, blocks: Block[], time: number): void {
  for (const { type, id, text, toolCall, toolResult: { status, error, value } = {} } of blocks) {
    if (type === "text" && role === "assistant") out.reply(text, time);
    else if (type === "toolRequest") out.call(toolCall?.value?.name, toolCall?.value?.arguments, time, id);
    else if (type === "toolResponse")
      out.result(value?.content ?? value ?? error, time, { callId: id, failed: status === "error" || value?.isError });
  }
  const texts = blocks.filter((block) => block.type === "text" || block.type === "image");
  if (role === "user") out.prompt(texts, time);
}

export function readGoose(source: Source, out: Transcript): void {
  using db = openForeignDatabase(source.path);
  const session = sessionRow<SessionRow>(db, source.id);
  Object.assign(out.facts, {
    cwd: session.working_dir,
    started: storedTime(session.created_at),
    archived: Boolean(session.archived_at),
    [session.user_set_name ? "name" : "autoTitle"]: realTitle(session.name) ?? realTitle(session.description),
  });
  if (session.session_type === "sub_agent") out.subagentOf(session.parent_session_id);
  const rows = db.query<MessageRow, [string]>("SELECT * FROM messages WHERE session_id = ? ORDER BY id");
  readEach(out, rows.all(source.id), (row) => {
    if (out.parseRow<{ userVisible?: boolean }>(row.metadata_json || "{}")?.userVisible === false) return;
    readMessage(out, row.role, out.parseRow<Block[]>(row.content_json) ?? [], storedTime(row.created_timestamp));
  });
}

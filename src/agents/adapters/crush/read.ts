import { openForeignDatabase } from "../../../platform/sqlite";
import type { Source } from "../../../session/model";
import type { Transcript } from "../../../session/transcript";
import { sessionRow } from "../../formats/session-tables";
import { readEach, realTitle, storedTime } from "../../kit/documents";

interface MessageRow {
  role: string;
  parts: string;
  model?: string | null;
  created_at: number;
  is_summary_message?: number;
}

interface Part {
  type?: string;
  data: {
    text?: string;
    id?: string;
    name?: string;
    input?: string;
    tool_call_id?: string;
    content?: string;
    is_error?: boolean;
  };
}

/** The shell tool ends every result with this note. */
const DIRECTORY_NOTE = /\s*<cwd>[^<]*<\/cwd>\s*$/;

function readMessage(out: Transcript, row: MessageRow): void {
  const time = storedTime(row.created_at);
  const parts = out.parseRow<Part[]>(row.parts) ?? [];
  const texts = parts.filter((part) => part.type === "text").map((part) => part.data.text);
  out.facts.model = row.model || out.facts.model;
  if (row.is_summary_message) out.recap(texts, time);
  else if (row.role === "user") out.prompt(texts, time);
  else if (row.role === "assistant") out.reply(texts, time);
  for (const { type, data } of parts) {
    if (type === "tool_call") out.call(data.name, data.input, time, data.id);
    else if (type === "tool_result")
      out.result(data.content?.replace(DIRECTORY_NOTE, ""), time, { callId: data.tool_call_id, failed: data.is_error });
  }
}

export function readCrush(source: Source, out: Transcript): void {
  using db = openForeignDatabase(source.path);
  const session = sessionRow<{ title?: string; created_at?: number; parent_session_id?: string | null }>(db, source.id);
  Object.assign(out.facts, { autoTitle: realTitle(session.title), started: storedTime(session.created_at) });
  if (session.parent_session_id) out.subagentOf(session.parent_session_id);
  const rows = db.query<MessageRow, [string]>("SELECT * FROM messages WHERE session_id = ? ORDER BY created_at, rowid");
  readEach(out, rows.all(source.id), (row) => readMessage(out, row));
}

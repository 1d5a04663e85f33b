import { existsSync } from "node:fs";
import { join } from "node:path";
import { openForeignDatabase } from "../../../platform/sqlite";

export interface ConversationSummary {
  conversation_id: string;
  title?: string;
  preview?: string;
  last_modified_time?: string | number;
  /** The column holds a JSON array of `file:` URIs. */
  workspace_uris?: string;
  parent_conversation_id?: string;
  step_count?: number;
}

export function summariesPath(root: string): string {
  return join(root, "conversation_summaries.db");
}

export function conversationSummaries(root: string, id?: string): ConversationSummary[] {
  if (!existsSync(summariesPath(root))) return [];
  using db = openForeignDatabase(summariesPath(root));
  const sql = `SELECT * FROM conversation_summaries ${id ? "WHERE conversation_id = ?" : ""}`;
  return db.query<ConversationSummary, string[]>(sql).all(...(id ? [id] : []));
}

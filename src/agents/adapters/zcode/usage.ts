// ZCode's input counts hold the cached tokens, and its output counts the reasoning: OpenCode's do not.
import type { Database } from "bun:sqlite";
import { columnsOf } from "../../../platform/sqlite";
import type { Transcript } from "../../../session/transcript";
import type { Spending } from "../../formats/opencode-messages";

interface RequestRow {
  id: string;
  model_id?: string;
  started_at?: number;
  input_tokens?: number;
  output_tokens?: number;
  cache_read_input_tokens?: number;
  cache_creation_input_tokens?: number;
}

interface MessageRow {
  time_created: number;
  data: string;
}

/** A reply's message is created a moment before its request starts. */
const REQUEST_LAG_MS = 60e3;

function readMessages(out: Transcript, rows: MessageRow[], before: number): void {
  for (const row of rows.filter(({ data }) => data.includes('"tokens"'))) {
    const { time, tokens, cost, modelId, modelID } =
      out.parseRow<Spending & { modelId?: string; modelID?: string }>(row.data) ?? {};
    const created = time?.created ?? row.time_created;
    if (!tokens || created >= before) continue;
    out.usage({
      id: `${created} ${tokens.input} ${tokens.output}`,
      time: created,
      model: modelId ?? modelID,
      prompt: tokens.input,
      output: tokens.output,
      cacheRead: tokens.cache?.read,
      cacheWrite: tokens.cache?.write,
      cost,
    });
  }
}

/** `model_usage` has a row for each request. Only what is older than that table is read from the messages. */
export function readUsage(out: Transcript, db: Database, session: string, messages: MessageRow[]): void {
  const columns = columnsOf(db, "model_usage");
  const hasTable = columns.has("session_id") && columns.has("started_at");
  const oldest = "SELECT started_at FROM model_usage ORDER BY rowid LIMIT 1";
  const first = hasTable ? db.query<RequestRow, []>(oldest).get() : null;
  readMessages(out, messages, first ? (first.started_at ?? 0) - REQUEST_LAG_MS : Number.POSITIVE_INFINITY);
  if (!first) return;
  for (const row of db.query<RequestRow, [string]>("SELECT * FROM model_usage WHERE session_id = ?").all(session)) {
    out.usage({
      id: `${row.id} ${row.started_at}`,
      time: row.started_at,
      model: row.model_id,
      prompt: row.input_tokens,
      output: row.output_tokens,
      cacheRead: row.cache_read_input_tokens,
      cacheWrite: row.cache_creation_input_tokens,
    });
  }
}

import { basename } from "node:path";
import { openForeignDatabase } from "../../../platform/sqlite";
import { plainText } from "../../../session/calls";
import type { Source } from "../../../session/model";
import { timeOf } from "../../../session/text";
import type { Transcript } from "../../../session/transcript";
import { readBeside, readEach, realTitle, storedTime } from "../../kit/documents";

interface CliBlock {
  kind?: string;
  /** In a text block, the data is a string. */
  data: {
    toolUseId?: string;
    name?: string;
    input?: unknown;
    status?: string;
    content?: string | { data?: unknown }[];
  };
}

interface CliRecord {
  kind?: string;
  data: { content?: CliBlock[]; meta?: { timestamp?: number } };
}

interface Event {
  type?: string;
  content?: unknown;
  operationType?: string;
  toolCallId?: string;
  toolName?: string;
  args?: unknown;
  success?: boolean;
}

interface Exchange {
  user: {
    timestamp?: string;
    content: {
      Prompt?: { prompt?: string };
      CancelledToolUses?: { prompt?: string };
      ToolUseResults?: { tool_use_results: { tool_use_id?: string; status?: string; content: object[] }[] };
    };
  };
  assistant: Partial<
    Record<"Response" | "ToolUse", { content?: string; tool_uses?: { id?: string; name?: string; args?: unknown }[] }>
  >;
  request_metadata?: { stream_end_timestamp_ms?: number; model_id?: string } | null;
}

async function readCliLog(source: Source, out: Transcript): Promise<void> {
  const about = readBeside<{ cwd: string; title: string; created_at: string }>(source.path, `${source.id}.json`);
  Object.assign(out.facts, { cwd: about.cwd, autoTitle: realTitle(about.title), started: timeOf(about.created_at) });
  await out.follow<CliRecord>(source.path, ({ kind, data: { content = [], meta } }) => {
    const time = storedTime(meta?.timestamp);
    const texts = content.filter((block) => block.kind === "text").map((block) => block.data);
    if (kind === "Prompt") out.prompt(texts, time);
    else if (kind === "AssistantMessage") out.reply(texts, time);
    for (const { kind, data } of content) {
      if (kind === "toolUse") out.call(data.name, data.input, time, data.toolUseId);
      if (kind !== "toolResult") continue;
      const output = Array.isArray(data.content) ? data.content.map((block) => block.data) : data.content;
      out.result(plainText(output), time, { callId: data.toolUseId, failed: data.status === "error" });
    }
  });
}

async function readEventLog(source: Source, out: Transcript): Promise<void> {
  const about = readBeside<{ workspacePaths: string[]; title: string; createdAt: string }>(source.path, "session.json");
  const cwd = about.workspacePaths?.[0];
  Object.assign(out.facts, { cwd, autoTitle: realTitle(about.title), started: timeOf(about.createdAt) });
  await out.follow<{ timestamp?: string; payload: Event }>(source.path, ({ timestamp, payload }) => {
    const { type, content, toolCallId: callId } = payload;
    if (type === "user") out.prompt(content, timestamp);
    else if (type === "assistant" && payload.operationType !== "Reasoning") out.reply(content, timestamp);
    else if (type === "tool_call") out.call(payload.toolName, payload.args, timestamp, callId);
    else if (type === "tool_result") out.result(content, timestamp, { callId, failed: payload.success === false });
  });
}

function readExchange(out: Transcript, { user, assistant, request_metadata: request }: Exchange): void {
  const { Prompt, CancelledToolUses, ToolUseResults } = user.content;
  for (const { tool_use_id: callId, status, content } of ToolUseResults?.tool_use_results ?? [])
    out.result(plainText(content.flatMap(Object.values)), user.timestamp, { callId, failed: status === "Error" });
  out.prompt((Prompt ?? CancelledToolUses)?.prompt, user.timestamp);
  const { content, tool_uses: calls = [] } = assistant.Response ?? assistant.ToolUse ?? {};
  out.facts.model = request?.model_id ?? out.facts.model;
  out.reply(content, request?.stream_end_timestamp_ms);
  for (const { name, args, id } of calls) out.call(name, args, request?.stream_end_timestamp_ms, id);
}

function readConversation(source: Source, out: Transcript): void {
  using db = openForeignDatabase(source.path);
  const sql = "SELECT * FROM conversations_v2 WHERE conversation_id = ? ORDER BY updated_at DESC LIMIT 1";
  const row = db.query<{ key: string; value: string; created_at: number }, [string]>(sql).get(source.id);
  if (!row) throw new Error(`session ${source.id} is no longer in it`);
  Object.assign(out.facts, { cwd: row.key, started: timeOf(row.created_at), updated: source.mtime });
  readEach<Exchange>(out, JSON.parse(row.value)?.history, (exchange) => readExchange(out, exchange));
}

export async function readKiro(source: Source, out: Transcript): Promise<void> {
  if (basename(source.path) === "messages.jsonl") await readEventLog(source, out);
  else if (source.path.endsWith(".jsonl")) await readCliLog(source, out);
  else readConversation(source, out);
}

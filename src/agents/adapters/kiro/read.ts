import { basename } from "node:path";
import { openForeignDatabase } from "../../../platform/sqlite";
import { checklist, isFields, parseInput, plainText } from "../../../session/calls";
import type { Source } from "../../../session/model";
import { textOf, timeOf } from "../../../session/text";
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

interface ToolOutput {
  /** The status is "exit status: 1", or in older versions the bare number. */
  exit_status?: unknown;
  tasks?: { task_description?: string; completed?: boolean }[];
}

/** The `command` of the task list's tool is a verb such as `create`, and no command line. */
function readCall(out: Transcript, tool: string | undefined, input: unknown, time: unknown, callId?: string): void {
  if (tool === "todo_list") out.describedCall(tool, { text: plainText(input) }, time, callId);
  else out.call(tool, input, time, callId);
}

/** A call succeeds even when its command fails. The task list's tool answers with the whole list. */
function readResult(
  out: Transcript,
  output: unknown,
  time: unknown,
  callId: string | undefined,
  failed: boolean,
): void {
  const { exit_status: status, tasks }: ToolOutput = [output].flat().map(parseInput).find(isFields) ?? {};
  if (Array.isArray(tasks) && tasks.every((task) => typeof task?.task_description === "string")) {
    const items = tasks.map((task) => ({ text: task.task_description ?? "", status: task.completed ? "done" : "" }));
    out.add({ role: "result", action: "todo", text: checklist(items), callId }, time);
  } else out.result(plainText(output), time, { callId, failed: failed || /[1-9]/.test(String(status ?? 0)) });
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
      if (kind === "toolUse") readCall(out, data.name, data.input, time, data.toolUseId);
      if (kind !== "toolResult") continue;
      const output = Array.isArray(data.content) ? data.content.map((block) => block.data) : data.content;
      readResult(out, output, time, data.toolUseId, data.status === "error");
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
    else if (type === "tool_call") readCall(out, payload.toolName, payload.args, timestamp, callId);
    else if (type === "tool_result")
      readResult(out, textOf(content) || content, timestamp, callId, payload.success === false);
  });
}

function readExchange(out: Transcript, { user, assistant, request_metadata: request }: Exchange): void {
  const { Prompt, CancelledToolUses, ToolUseResults } = user.content;
  for (const { tool_use_id: callId, status, content } of ToolUseResults?.tool_use_results ?? [])
    readResult(out, content.flatMap(Object.values), user.timestamp, callId, status === "Error");
  out.prompt((Prompt ?? CancelledToolUses)?.prompt, user.timestamp);
  const { content, tool_uses: calls = [] } = assistant.Response ?? assistant.ToolUse ?? {};
  out.facts.model = request?.model_id ?? out.facts.model;
  out.reply(content, request?.stream_end_timestamp_ms);
  for (const { name, args, id } of calls) readCall(out, name, args, request?.stream_end_timestamp_ms, id);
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

import { join } from "node:path";
import { readJsonIfValid } from "../../../platform/files";
import type { Source } from "../../../session/model";
import { timeOf } from "../../../session/text";
import type { Transcript } from "../../../session/transcript";

export interface KimiState {
  cwd?: string;
  workDir?: string;
  title?: string;
  titleKind?: string;
  isCustomTitle?: boolean;
  archived?: boolean;
  forkedFrom?: string;
  updatedAt?: number;
}

/** Blocks with `meta` are injected: a skill's body, a hook's output. */
type Blocks = { text?: string; meta?: unknown }[];

interface WireRecord {
  type?: string;
  time?: number;
  created_at?: number;
  input?: Blocks;
  origin?: { kind?: string };
  message?: {
    role?: string;
    content?: Blocks;
    origin?: { kind?: string };
    toolCallId?: string;
    toolCalls?: { id?: string; name?: string; arguments?: unknown }[];
  };
  event?: {
    type?: string;
    part?: { type?: string; text?: string };
    name?: string;
    args?: unknown;
    toolCallId?: string;
    result?: { output?: unknown; isError?: boolean };
  };
  summary?: string;
  count?: number;
  agentId?: string;
  model?: string;
  usage?: { inputOther?: number; output?: number; inputCacheRead?: number; inputCacheCreation?: number };
  modelAlias?: string;
  replyModel?: { model?: string };
}

interface Memo {
  /** The next appended user message repeats the prompt that was just read. */
  echoDue: boolean;
}

const PLACEHOLDER = /^(?:\[image\]|New Session)$/;

export function statePath(source: Source): string {
  return join(source.path, "..", "..", "..", "state.json");
}

function isPrompt(out: Transcript, kind = "user"): boolean {
  return kind === "user" || (kind === "system_trigger" && out.facts.hidden === "subagent");
}

function typedBlocks(blocks: Blocks | undefined): Blocks {
  return blocks?.filter((block) => !block.meta) ?? [];
}

/** Imported and handed-off sessions hold their history in these records alone. */
function readAppended(out: Transcript, { message = {}, time }: WireRecord): void {
  const memo = out.memo<Memo>();
  if (message.role === "assistant") {
    out.reply(message.content, time);
    for (const call of message.toolCalls ?? []) out.call(call.name, call.arguments, time, call.id);
  } else if (message.role === "tool") out.result(message.content, time, { callId: message.toolCallId });
  else if (message.origin?.kind === "shell_command") out.prompt(message.content, time);
  else if (message.role === "user" && isPrompt(out, message.origin?.kind)) {
    if (!memo.echoDue) out.prompt(typedBlocks(message.content), time);
    memo.echoDue = false;
  }
}

function readLoopEvent(out: Transcript, { event = {}, time }: WireRecord): void {
  out.memo<Memo>().echoDue = false;
  const callId = event.toolCallId;
  if (event.type === "content.part" && event.part?.type === "text") out.reply(event.part.text, time);
  else if (event.type === "tool.call") out.call(event.name, event.args, time, callId);
  else if (event.type === "tool.result")
    out.result(event.result?.output, time, { callId, failed: event.result?.isError });
}

/** The record has no id, but a fork's copy keeps its time. */
function readUsage(out: Transcript, { agentId, time, model, usage }: WireRecord): void {
  const { inputOther: input, output, inputCacheRead: cacheRead, inputCacheCreation: cacheWrite } = usage ?? {};
  out.usage({ id: `${agentId} ${time} ${input} ${output}`, time, model, input, output, cacheRead, cacheWrite });
}

function readRecord(out: Transcript, record: WireRecord): void {
  const { type, time } = record;
  if (type === "context.append_loop_event") readLoopEvent(out, record);
  else if (type === "context.append_message") readAppended(out, record);
  else if (type === "context.apply_compaction") out.recap(record.summary, time);
  else if (type === "usage.record") readUsage(out, record);
  else if (type === "context.undo") out.branches.rewind(record.count ?? 1);
  else if (type === "metadata") out.facts.started = timeOf(record.created_at);
  else if (type === "turn.prompt" && isPrompt(out, record.origin?.kind)) {
    out.memo<Memo>().echoDue = true;
    out.prompt(typedBlocks(record.input), time);
  }
  out.facts.model = record.replyModel?.model ?? out.facts.model ?? record.modelAlias;
}

export async function readKimi(source: Source, out: Transcript): Promise<void> {
  const { facts } = out;
  const state = readJsonIfValid<KimiState>(statePath(source));
  if (!state) throw new Error("its state.json is missing or not valid JSON");
  facts.cwd = state.cwd ?? state.workDir;
  if (!source.parent) {
    const custom = state.titleKind === "custom" || state.isCustomTitle;
    facts.name = custom ? state.title : undefined;
    facts.archived = state.archived;
    facts.updated = timeOf(state.updatedAt);
  }
  await out.follow<WireRecord>(source.path, (record) => readRecord(out, record));
  if (facts.hidden) return;
  // A replaceable title is a cut copy of the first prompt, except that a fork's names its parent.
  const echoesPrompt = state.titleKind === "replaceable" && !state.forkedFrom && out.branches.current.depth > 0;
  facts.autoTitle = echoesPrompt || PLACEHOLDER.test(state.title ?? "") ? undefined : state.title;
}

import { dirname, join } from "node:path";
import { readJsonIfValid } from "../../../platform/files";
import { imageIn, type StoredImage } from "../../../session/images";
import type { Source } from "../../../session/model";
import { type InjectedText, leadingElements, unescaped } from "../../../session/prompts";
import { timeOf } from "../../../session/text";
import type { Transcript } from "../../../session/transcript";
import { readCompactCommand } from "../../kit/commands";
import { imageFile } from "../../kit/documents";
import { EVENTS, PARTS, RECORDS } from "./kinds";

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
type Blocks = { type?: string; text?: string; meta?: unknown; imageUrl?: { url?: string } }[];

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
    display?: { plan?: string };
    toolCallId?: string;
    result?: { output?: unknown; isError?: boolean };
  };
  summary?: string;
  instruction?: string;
  count?: number;
  mode?: string;
  reason?: string;
  error?: { message?: string; details?: { statusCode?: number } };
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

export const kimiText: InjectedText = {
  reports(text) {
    const { elements, rest } = leadingElements(text, ["notification"]);
    if (rest || elements.length === 0 || !elements.every(({ opening }) => opening.includes(' id="'))) return undefined;
    return elements.map(({ opening, content }) => ({
      text: unescaped(
        content.replace(/^(?:Severity: \w+|Wall time: \S+|<\/?output-(?:preview|file)\b.*>)(?:\n|$)/gm, ""),
      ).trim(),
      sender: opening.includes(' agent_id="') ? "subagent" : undefined,
      failed: opening.includes(' type="task.failed"'),
    }));
  },
  refusal:
    /^(?:Tool "[^"]*" was not run because the user rejected the approval request\.|User rejected the plan\.|Plan rejected by user)(?: (?:Reason|Feedback):(?<feedback>[\s\S]*))?/,
  launch: /^task_id: .*\nstatus: running/,
};

export function statePath(source: Source): string {
  return join(source.path, "..", "..", "..", "state.json");
}

function isPrompt(out: Transcript, kind = "user"): boolean {
  return kind === "user" || (kind === "system_trigger" && out.facts.hidden === "subagent");
}

function typedBlocks(blocks: Blocks | undefined): Blocks {
  return blocks?.filter((block) => !block.meta) ?? [];
}

/** A large image is in a file that is named by its hash, beside the transcript. */
function imagesOf({ path }: Source, content: unknown): StoredImage[] {
  return (Array.isArray(content) ? (content as Blocks) : []).flatMap((block) => {
    const [, mediaType, hash] = /^blobref:(image\/[\w.+-]{1,40});([0-9a-f]+)$/.exec(block?.imageUrl?.url ?? "") ?? [];
    return (hash ? imageFile(join(dirname(path), "blobs", hash), mediaType) : imageIn(block)) ?? [];
  });
}

function readPrompt(source: Source, out: Transcript, content: Blocks | undefined, time: unknown): void {
  const blocks = typedBlocks(content);
  out.prompt(blocks, time, { images: out.markImages(imagesOf(source, blocks)) });
}

/** Imported and handed-off sessions hold their history in these records alone. */
function readAppended(source: Source, out: Transcript, { message = {}, time }: WireRecord): void {
  const memo = out.memo<Memo>();
  if (message.role === "assistant") {
    out.reply(message.content, time);
    for (const call of message.toolCalls ?? []) out.call(call.name, call.arguments, time, call.id);
  } else if (message.role === "tool") out.result(message.content, time, { callId: message.toolCallId });
  else if (message.origin?.kind === "shell_command") out.prompt(message.content, time);
  // A notification is appended whether it starts a turn or arrives during one.
  else if (message.origin?.kind === "task") out.notice(message.content, time);
  else if (message.role === "user" && isPrompt(out, message.origin?.kind)) {
    if (!memo.echoDue) readPrompt(source, out, message.content, time);
    memo.echoDue = false;
  }
}

function readLoopEvent(source: Source, out: Transcript, { event = {}, time }: WireRecord): void {
  out.memo<Memo>().echoDue = false;
  const { toolCallId: callId, result } = event;
  out.meet(EVENTS, event.type);
  out.meet(PARTS, event.part?.type);
  if (event.type === "content.part" && event.part?.type === "text") out.reply(event.part.text, time);
  else if (event.type === "tool.call")
    out.call(event.name, event.display?.plan ? { plan: event.display.plan } : event.args, time, callId);
  else if (event.type === "tool.result")
    out.result(result?.output, time, { callId, failed: result?.isError, images: imagesOf(source, result?.output) });
}

/** The record has no id, but a fork's copy keeps its time. */
function readUsage(out: Transcript, { agentId, time, model, usage }: WireRecord): void {
  const { inputOther: input, output, inputCacheRead: cacheRead, inputCacheCreation: cacheWrite } = usage ?? {};
  out.usage({ id: `${agentId} ${time} ${input} ${output}`, time, model, input, output, cacheRead, cacheWrite });
}

function readRecord(source: Source, out: Transcript, record: WireRecord): void {
  const { type, time } = record;
  out.meet(RECORDS, type);
  if (type === "context.append_loop_event") readLoopEvent(source, out, record);
  else if (type === "context.append_message") readAppended(source, out, record);
  else if (type === "context.apply_compaction") out.recap(record.summary, time);
  else if (type === "full_compaction.begin") readCompactCommand(out, `/compact ${record.instruction ?? ""}`, time);
  else if (type === "usage.record") readUsage(out, record);
  else if (type === "context.undo") out.branches.rewind(record.count ?? 1);
  else if (type === "metadata") out.facts.started = timeOf(record.created_at);
  else if (type === "permission.set_mode") out.facts.permissionMode = record.mode;
  else if (type === "turn.ended" && record.reason === "cancelled") out.interruption(time);
  else if (type === "turn.ended" && record.error)
    out.failure(record.error.message, time, record.error.details?.statusCode);
  else if (type === "turn.prompt" && isPrompt(out, record.origin?.kind)) {
    out.memo<Memo>().echoDue = true;
    readPrompt(source, out, record.input, time);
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
  await out.follow<WireRecord>(source.path, (record) => readRecord(source, out, record));
  if (facts.hidden) return;
  // A replaceable title is a cut copy of the first prompt, except that a fork's names its parent.
  const echoesPrompt = state.titleKind === "replaceable" && !state.forkedFrom && out.branches.current.depth > 0;
  facts.autoTitle = echoesPrompt || PLACEHOLDER.test(state.title ?? "") ? undefined : state.title;
}

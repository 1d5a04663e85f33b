// CodeBuddy Code writes this transcript format, and so does WorkBuddy, which runs the same engine.
import { join } from "node:path";
import { imageIn } from "../../session/images";
import { knownKinds } from "../../session/kinds";
import type { Source } from "../../session/model";
import { tagged } from "../../session/prompts";
import { textOf } from "../../session/text";
import type { Transcript } from "../../session/transcript";
import type { Format } from "../agent";
import { readCompactCommand } from "../kit/commands";
import { imageFile } from "../kit/documents";
import { askedByCommand, claudeText } from "./claude-text";

export const buddyFormat: Format = {
  revision: 1,
  formats: [claudeText],
  injected: {
    tags: ["turn_aborted"],
    recap: /^<(cb_summary|conversation_history_summary)(?: [^>]*)?>(?:\n|[\s\S]*<\/\1>)/,
    answers: /^ · (?<question>.*?) → (?<answer>.*(?:\n(?! · ).*)*)/gm,
    attachments: /^(?:@image#\S*\s*|<image_local_path>[^<]*(?:<\/image_local_path>)?\s*)+/,
    // The desktop apps put their context first, and what was typed after it.
    unwrap: (text) =>
      text.startsWith("<system-reminder")
        ? tagged(text.slice(Math.max(0, text.lastIndexOf("</system-reminder>"))), "user_query")
        : undefined,
  },
};

interface BuddyRecord {
  type?: string;
  id?: string;
  parentId?: string;
  timestamp?: number;
  cwd?: string;
  role?: string;
  content?: unknown;
  name?: string;
  arguments?: unknown;
  callId?: string;
  output?: unknown;
  status?: string;
  aiTitle?: string;
  customTitle?: string;
  title?: string;
  message?: { usage?: { input_tokens?: number; output_tokens?: number; cache_read_input_tokens?: number } };
  providerData?: {
    messageId?: string;
    usage?: { inputTokens?: number; outputTokens?: number; inputTokensDetails?: { cached_tokens?: number }[] };
    rawUsage?: {
      prompt_tokens?: number;
      completion_tokens?: number;
      prompt_tokens_details?: { cached_tokens?: number };
    };
    model?: string;
    skipRun?: boolean;
    isMeta?: boolean;
    isCompactInternal?: boolean;
    error?: { message?: string; status?: number };
    toolResult?: { content?: unknown; error?: unknown; rawResponse?: { exitCode?: number } };
  };
}

export const IN_TREE = new Set(["message", "reasoning", "function_call", "function_call_result"]);

const RECORDS = knownKinds(
  "record",
  `message reasoning function_call function_call_result custom-title ai-title resend-fork-notice acp-terminal-state
  checkpoint-restore context-usage credit-usage file-history-snapshot goal-progress goal-result goal-state model-usage
  request-recovery session-meta summary topic turn-metrics turn-stats`,
);
const BLOCKS = knownKinds("block", "input_text output_text input_image image image_blob_ref");

function readPrompt({ root }: Source, out: Transcript, content: unknown, time: unknown): void {
  const images = [content as { type?: string; blob_id?: string } | undefined].flat().flatMap((block) => {
    const image = imageIn(block);
    const hash = block?.blob_id ?? "";
    if (!image || !/^[0-9a-f]{64}$/.test(hash)) return image ?? [];
    const extension = image.mediaType?.slice("image/".length).replace("jpeg", "jpg");
    return imageFile(join(root, "blobs", hash.slice(0, 2), `${hash}.${extension}`), image.mediaType);
  });
  out.prompt(content, time, { images: out.markImages(images) });
}

function readMessage(source: Source, out: Transcript, record: BuddyRecord): void {
  const { role, content, timestamp, providerData = {} } = record;
  const { error, skipRun, isMeta, isCompactInternal } = providerData;
  if (Array.isArray(content)) for (const block of content) out.meet(BLOCKS, block?.type);
  if (role === "user" && isCompactInternal) out.recap(content, timestamp);
  else if (skipRun && error?.message === "Interrupted by user") out.interruption(timestamp);
  else if (skipRun && error) out.failure(content, timestamp, error.status);
  else if (skipRun) {
    out.facts.cleared ||= textOf(content).startsWith("<command-name>/clear<");
    readCompactCommand(out, textOf(content), timestamp);
    out.prompt(askedByCommand(textOf(content)), timestamp);
  } else if (isMeta) out.notice(content, timestamp);
  else if (role === "user") readPrompt(source, out, content, timestamp);
  else if (role === "assistant" && !isCompactInternal) out.reply(content, timestamp);
}

/** A request's counts are on its message or on a call, in up to three shapes. */
function readUsage(out: Transcript, { id, timestamp, message, providerData }: BuddyRecord): void {
  const [plain, usage, raw] = [message?.usage, providerData?.usage, providerData?.rawUsage];
  if (!(plain || usage || raw)) return;
  out.usage({
    id: providerData?.messageId ?? `${id} ${timestamp}`,
    time: timestamp,
    prompt: plain?.input_tokens ?? usage?.inputTokens ?? raw?.prompt_tokens,
    output: plain?.output_tokens ?? usage?.outputTokens ?? raw?.completion_tokens,
    cacheRead:
      plain?.cache_read_input_tokens ||
      usage?.inputTokensDetails?.[0]?.cached_tokens ||
      raw?.prompt_tokens_details?.cached_tokens,
  });
}

function readRecord(source: Source, out: Transcript, record: BuddyRecord): void {
  const { type = "", id, parentId, timestamp, callId, providerData } = record;
  // A rewind to the very first prompt has no parent to name. Any other record without one carries on.
  if (id && type === "resend-fork-notice") out.branches.link(id, parentId ?? null);
  else if (id && IN_TREE.has(type)) out.branches.link(id, parentId ?? undefined);
  out.facts.cwd ||= record.cwd;
  out.facts.model = providerData?.model ?? out.facts.model;
  readUsage(out, record);
  out.meet(RECORDS, record.type);

  if (type === "message") readMessage(source, out, record);
  else if (type === "function_call") {
    // A plan is in a file, whose text is recorded beside the call.
    const plan = record.name === "ExitPlanMode" && providerData?.toolResult?.content;
    out.call(record.name, plan ? { plan } : record.arguments, timestamp, callId);
  } else if (type === "function_call_result") {
    const { error, rawResponse } = providerData?.toolResult ?? {};
    const failed = record.status === "incomplete" || Boolean(error || rawResponse?.exitCode);
    out.result(record.output, timestamp, { callId, failed });
  } else if (type === "ai-title") out.facts.autoTitle = record.aiTitle;
  else if (type === "custom-title") out.facts.name = record.customTitle ?? record.title;
}

export async function readBuddy(source: Source, out: Transcript): Promise<void> {
  await out.follow<BuddyRecord>(source.path, (record) => readRecord(source, out, record));
}

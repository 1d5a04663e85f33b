// CodeBuddy Code writes this transcript format, and so does WorkBuddy, which runs the same engine.
import type { Source } from "../../session/model";
import { tagged } from "../../session/prompts";
import { textOf } from "../../session/text";
import type { Transcript } from "../../session/transcript";
import type { Format } from "../agent";
import { claudeText } from "./claude-text";

export const buddyFormat: Format = {
  revision: 0,
  formats: [claudeText],
  injected: {
    tags: ["turn_aborted>"],
    recaps: ["<cb_summary", "<conversation_history_summary"],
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
    toolResult?: { error?: unknown; rawResponse?: { exitCode?: number } };
  };
}

const IN_TREE = new Set(["message", "reasoning", "function_call", "function_call_result"]);

function readMessage(out: Transcript, { role, content, timestamp, providerData = {} }: BuddyRecord): void {
  if (role === "user" && providerData.isCompactInternal) out.recap(content, timestamp);
  else if (providerData.skipRun) out.facts.cleared ||= textOf(content).startsWith("<command-name>/clear<");
  else if (providerData.isMeta || providerData.isCompactInternal) return;
  else if (role === "user") out.prompt(content, timestamp);
  else if (role === "assistant") out.reply(content, timestamp);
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

function readRecord(out: Transcript, record: BuddyRecord): void {
  const { type = "", id, parentId, timestamp, callId, providerData } = record;
  // A rewind to the very first prompt has no parent to name. Any other record without one carries on.
  if (id && type === "resend-fork-notice") out.branches.link(id, parentId ?? null);
  else if (id && IN_TREE.has(type)) out.branches.link(id, parentId ?? undefined);
  out.facts.cwd ||= record.cwd;
  out.facts.model = providerData?.model ?? out.facts.model;
  readUsage(out, record);

  if (type === "message") readMessage(out, record);
  else if (type === "function_call") out.call(record.name, record.arguments, timestamp, callId);
  else if (type === "function_call_result") {
    const failed = Boolean(providerData?.toolResult?.error || providerData?.toolResult?.rawResponse?.exitCode);
    out.result(record.output, timestamp, { callId, failed });
  } else if (type === "ai-title") out.facts.autoTitle = record.aiTitle;
  else if (type === "custom-title") out.facts.name = record.customTitle ?? record.title;
}

export async function readBuddy(source: Source, out: Transcript): Promise<void> {
  await out.follow<BuddyRecord>(source.path, (record) => readRecord(out, record));
}

import { basename, dirname, join } from "node:path";
import type { Source } from "../../../session/model";
import type { Transcript } from "../../../session/transcript";
import { runDescription } from "../../formats/claude-family";
import { discoverChats, type Part, readChat, readFunctionResponse, readTokens, typedParts } from "../../formats/gemini";
import { child, type StoreScan } from "../../kit/scan";

export interface QwenRecord {
  uuid?: string;
  parentUuid?: string | null;
  sessionId?: string;
  timestamp?: string;
  type?: string;
  subtype?: string;
  cwd?: string;
  gitBranch?: string;
  model?: string;
  usageMetadata?: {
    promptTokenCount?: number;
    candidatesTokenCount?: number;
    cachedContentTokenCount?: number;
    thoughtsTokenCount?: number;
    totalTokenCount?: number;
  };
  forkedFrom?: { sessionId?: string };
  message?: { role?: string; parts?: Part[] };
  systemPayload?: {
    customTitle?: string;
    titleSource?: string;
    displayText?: string;
    compressedHistory?: { parts?: Part[] }[];
  };
}

const SESSION_FILE = /^([0-9a-fA-F-]{32,36})\.jsonl$/;
const SUBAGENT_FILE = /^agent-(.+)\.jsonl$/;

export function discoverQwen(scan: StoreScan): void {
  const projects = child(scan.root, "projects");
  for (const slug of scan.list(projects)) {
    scan.addFiles(join(projects, slug, "chats"), SESSION_FILE);
    scan.addFiles(join(projects, slug, "chats", "archive"), SESSION_FILE);
    scan.deferRuns(undefined, () => {
      const subagents = join(projects, slug, "subagents");
      for (const parent of scan.list(subagents))
        scan.deferRuns(parent, () => scan.addFiles(child(subagents, parent), SUBAGENT_FILE, parent));
    });
  }
  discoverChats(scan);
}

export function isArchived(source: Source): boolean {
  return basename(dirname(source.path)) === "archive";
}

/** Early versions wrote Gemini CLI's format, which today's Qwen Code cannot resume. */
export function isGeminiFormat(source: Source): boolean {
  return source.path.startsWith(join(source.root, "tmp"));
}

function readSystem(out: Transcript, { subtype, systemPayload = {}, timestamp }: QwenRecord): void {
  const { customTitle, titleSource, compressedHistory } = systemPayload;
  if (subtype === "chat_compression") out.recap(compressedHistory?.[0]?.parts, timestamp);
  else if (subtype === "custom_title") {
    out.facts.name = titleSource === "auto" ? undefined : customTitle;
    out.facts.autoTitle = customTitle;
  }
}

function readUsage(out: Transcript, { uuid, timestamp, usageMetadata: usage }: QwenRecord): void {
  if (!usage) return;
  const { promptTokenCount: input, candidatesTokenCount: output, totalTokenCount: total } = usage;
  const { cachedContentTokenCount: cached, thoughtsTokenCount: thoughts } = usage;
  readTokens(out, uuid, { input, output, cached, thoughts, total }, timestamp);
}

function readRecord(out: Transcript, record: QwenRecord): void {
  const { type, subtype, timestamp } = record;
  const parts = record.message?.parts ?? [];
  if (type === "system") readSystem(out, record);
  else if (type === "tool_result") for (const part of parts) readFunctionResponse(out, part, timestamp);
  // The other subtypes are injected: notifications, scheduled prompts and goals.
  else if (type === "user" && (!subtype || subtype === "mid_turn_user_message"))
    out.prompt(record.systemPayload?.displayText ?? typedParts(parts), timestamp);
  else if (type === "assistant") {
    out.facts.model = record.model ?? out.facts.model;
    readUsage(out, record);
    for (const { text, thought, functionCall: call } of parts) {
      if (call) out.call(call.name, call.args, timestamp, call.id);
      else if (!thought) out.reply(text, timestamp);
    }
  }
}

export async function readQwen(source: Source, out: Transcript): Promise<void> {
  if (isGeminiFormat(source)) return readChat(source, out);
  const { facts } = out;
  facts.archived = isArchived(source);
  if (source.parent) facts.autoTitle = runDescription(source);
  let forkedFrom: string | undefined;
  await out.follow<QwenRecord>(source.path, (record) => {
    if (record.uuid) out.branches.link(record.uuid, record.parentUuid);
    facts.cwd ||= record.cwd;
    facts.branch = record.gitBranch || facts.branch;
    forkedFrom ??= record.forkedFrom?.sessionId;
    readRecord(out, record);
  });
  if (forkedFrom) facts.origin = { kind: "fork", id: forkedFrom };
}

import { basename, dirname, join } from "node:path";
import { imagesIn } from "../../../session/images";
import type { Source } from "../../../session/model";
import type { InjectedText } from "../../../session/prompts";
import type { Transcript } from "../../../session/transcript";
import { runDescription } from "../../formats/claude-family";
import {
  discoverChats,
  meetParts,
  type Part,
  readChat,
  readFunctionResponse,
  readTokens,
  typedParts,
} from "../../formats/gemini";
import { readCompactCommand } from "../../kit/commands";
import { child, type StoreScan } from "../../kit/scan";
import { RECORDS, SUBTYPES } from "./kinds";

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
  toolCallResult?: { resultDisplay?: { answers?: { question: string; answer: string }[] } | null };
  systemPayload?: {
    cause?: string;
    phase?: string;
    rawCommand?: string;
    snapshot?: { goal?: { objective?: string } | null };
    uiEvent?: { "event.name"?: string; prompt_id?: string; error_message?: string; status_code?: number };
    customTitle?: string;
    titleSource?: string;
    displayText?: string;
    compressedHistory?: { parts?: Part[] }[];
  };
}

const PASTE_ADVICE = "\nEach block delimited by <clipboard-paste> markers in this message";

/** A long paste is framed and has its backslashes doubled, and advice to the model ends the prompt. */
function withPastesAsTyped(text: string): string | undefined {
  const advice = text.lastIndexOf(PASTE_ADVICE);
  if (advice < 0) return undefined;
  const framed = /<clipboard-paste>\n.*?\n<\/clipboard-paste>/gs;
  return text.slice(0, advice).replace(framed, (paste) => paste.replaceAll("\\\\", "\\"));
}

export const qwenText: InjectedText = {
  unwrap: withPastesAsTyped,
  pasteMarks: /^<\/?clipboard-paste>$/m,
  answers: /^\*\*(?<question>.*?)\*\*: (?<answer>.*)/gm,
  launch: /^Background agent launched/,
};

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
  const { customTitle, titleSource, compressedHistory, cause, snapshot, uiEvent, phase, rawCommand } = systemPayload;
  if (subtype === "chat_compression") out.recap(compressedHistory?.[0]?.parts, timestamp);
  else if (subtype === "slash_command" && phase === "invocation") readCompactCommand(out, rawCommand, timestamp);
  else if (subtype === "goal_state" && /^(?:create|replace|edit)$/.test(cause ?? ""))
    out.prompt(snapshot?.goal?.objective, timestamp);
  // Only the conversation's own requests have this mark in their id, and not a titler's.
  else if (uiEvent?.["event.name"] === "qwen-code.api_error" && uiEvent.prompt_id?.includes("########"))
    out.failure(uiEvent.error_message, timestamp, uiEvent.status_code);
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

function readResults(out: Transcript, { toolCallResult, timestamp }: QwenRecord, parts: Part[]): void {
  const given = toolCallResult?.resultDisplay?.answers;
  const answers = given && Object.fromEntries(given.map(({ question, answer }) => [question, answer]));
  for (const part of parts) readFunctionResponse(out, [part], timestamp, answers);
}

function readRecord(out: Transcript, record: QwenRecord): void {
  const { type, subtype, timestamp } = record;
  const parts = record.message?.parts ?? [];
  out.meet(RECORDS, type);
  out.meet(SUBTYPES, subtype);
  meetParts(out, parts);
  if (type === "system") readSystem(out, record);
  else if (type === "tool_result") readResults(out, record, parts);
  else if (subtype === "notification") out.notice(parts, timestamp);
  // The other subtypes are injected: scheduled prompts, and reminders of a goal.
  else if (type === "user" && (!subtype || subtype === "mid_turn_user_message"))
    out.prompt(record.systemPayload?.displayText ?? typedParts(parts), timestamp, {
      images: out.markImages(imagesIn(parts)),
    });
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

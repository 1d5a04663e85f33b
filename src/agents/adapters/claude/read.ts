import { join } from "node:path";
import { readJsonIfValid } from "../../../platform/files";
import { readRecords } from "../../../platform/records";
import { describeCall } from "../../../session/calls";
import type { Source } from "../../../session/model";
import { textOf } from "../../../session/text";
import type { Transcript } from "../../../session/transcript";
import { runDescription, sessionFolder } from "../../formats/claude-family";
import { builtInCommand } from "../../formats/claude-text";
import { type Content, readAssistantContent, readUserContent } from "../../formats/content-blocks";
import { readCompactCommand } from "../../kit/commands";
import { ATTACHMENTS, BLOCKS, RECORDS, SYSTEM_RECORDS } from "./kinds";
import { readUsage, type UsageRecord } from "./usage";

export const TITLE_SIDECAR = "custom-title.json";

interface ClaudeRecord extends UsageRecord {
  parentUuid?: string | null;
  logicalParentUuid?: string;
  subtype?: string;
  sessionId?: string;
  cwd?: string;
  gitBranch?: string;
  isSidechain?: boolean;
  isMeta?: boolean;
  isCompactSummary?: boolean;
  origin?: { kind?: string };
  entrypoint?: string;
  permissionMode?: string;
  isApiErrorMessage?: boolean;
  error?: unknown;
  toolUseResult?: { answers?: Record<string, string>; annotations?: Record<string, { notes?: string } | null> } | null;
  message?: UsageRecord["message"] & { content?: Content };
  attachment?: { type?: string; prompt?: Content; commandMode?: string; origin?: { kind?: string } };
  customTitle?: string;
  aiTitle?: string;
  summary?: string;
  leafUuid?: string;
}

interface Memo {
  customTitle: string;
  /** Before `ai-title`, a title came as a `summary` of some record, which may belong to another session. */
  summary: { title?: string; leafUuid?: string };
}

/** Other types are bookkeeping, some of which repeats prompts and tool input. */
const CONVERSATION_TYPES = new Set<string | undefined>(["user", "assistant", "attachment", "system"]);

const FILLER = new Set(["No response requested.", "(no content)"]);

function isHuman(origin: { kind?: string } | undefined): boolean {
  return !origin || origin.kind === "human";
}

/** The user may add a note to each answer. */
function answersIn({ toolUseResult }: ClaudeRecord): Record<string, unknown> | undefined {
  const { answers, annotations } = toolUseResult ?? {};
  if (!answers) return undefined;
  const withNotes = Object.entries(answers).map(([question, answer]) => [
    question,
    [answer, annotations?.[question]?.notes ?? []].flat(),
  ]);
  return Object.fromEntries(withNotes);
}

function readUser(out: Transcript, record: ClaudeRecord): void {
  const { message, timestamp, origin } = record;
  const content = message?.content;
  if (typeof content === "string" && content.startsWith("<command-name>/clear<")) out.facts.cleared = true;
  if (record.isCompactSummary) out.recap(content, timestamp);
  else if (record.isMeta) out.notice(content, timestamp);
  else if (isHuman(origin) || out.facts.hidden) {
    const turn = out.branches.current;
    readCompactCommand(out, builtInCommand(content), timestamp);
    readUserContent(out, content, timestamp, { byPerson: origin?.kind === "human", answers: answersIn(record) });
    if (out.branches.current !== turn) out.sentByScript(String(record.entrypoint).startsWith("sdk-"));
  } else if (!out.notice(content, timestamp)) out.output(content, timestamp);
}

/** A reply that the user broke off is "<synthetic>", and so is the filler that Claude Code writes in the model's place. */
function readAssistant(out: Transcript, { message, timestamp }: ClaudeRecord): void {
  if (message?.model !== "<synthetic>") out.facts.model = message?.model ?? out.facts.model;
  else if (FILLER.has(textOf(message.content))) return;
  readAssistantContent(out, message?.content, timestamp);
}

function readConversation(out: Transcript, record: ClaudeRecord): void {
  const { type, message, attachment, timestamp } = record;
  if (Array.isArray(message?.content)) for (const block of message.content) out.meet(BLOCKS, block?.type);
  if (type === "user") readUser(out, record);
  else if (type === "system") out.meet(SYSTEM_RECORDS, record.subtype);
  else if (record.isApiErrorMessage) out.failure(message?.content, timestamp, record.error);
  else if (type === "assistant") readAssistant(out, record);
  else if (attachment?.type === "queued_command") {
    // What arrived while the agent worked has no user record.
    const { prompt, origin, commandMode } = attachment;
    if (!isHuman(origin) || (commandMode ?? "prompt") !== "prompt") out.notice(prompt, timestamp);
    else out.prompt(prompt, timestamp, { byPerson: Boolean(origin) });
  } else out.meet(ATTACHMENTS, attachment?.type);
}

/** Version 1.0 wrote a subagent's work into its parent's file. */
function readInlineSubagent(out: Transcript, { message, timestamp, isMeta }: ClaudeRecord): void {
  if (isMeta || !Array.isArray(message?.content)) return;
  for (const block of message.content) {
    out.output(block.type === "tool_use" ? describeCall(block.input).text : textOf(block.content ?? block), timestamp);
  }
}

/** Version 2.0 kept its agent-*.jsonl files beside their parents', and only their records say whose they are. */
export async function claudeParent({ id, path }: Source): Promise<string | undefined> {
  if (!id.startsWith("agent-")) return undefined;
  let parent: string | undefined;
  await readRecords<ClaudeRecord>(path, ({ type, sessionId }) => {
    if (CONVERSATION_TYPES.has(type)) parent = sessionId;
    return !parent;
  });
  return parent;
}

export async function readClaude(source: Source, out: Transcript): Promise<void> {
  const { facts, branches } = out;
  const memo = out.memo<Memo>();
  const isSubagent = source.id.startsWith("agent-");
  if (isSubagent) out.subagentOf(facts.parent);

  await out.follow<ClaudeRecord>(source.path, (record) => {
    const { type, uuid } = record;
    out.meet(RECORDS, type);
    facts.permissionMode = record.permissionMode ?? facts.permissionMode;
    if (type === "custom-title") memo.customTitle = record.customTitle;
    else if (type === "ai-title") facts.autoTitle = record.aiTitle;
    else if (type === "summary") memo.summary = { title: record.summary, leafUuid: record.leafUuid };
    readUsage(out, record);
    if (record.isSidechain && !isSubagent) return readInlineSubagent(out, record);
    if (uuid) {
      if (branches.has(uuid)) return;
      // Compaction cuts the chain that is sent to the model, not the conversation; progress can arrive late.
      const carriesOn = record.subtype === "compact_boundary" || record.isCompactSummary || type === "progress";
      branches.link(uuid, carriesOn ? undefined : record.parentUuid);
    }
    if (!CONVERSATION_TYPES.has(type)) return;
    facts.cwd ||= record.cwd;
    facts.branch = record.gitBranch || facts.branch;
    if (isSubagent) facts.parent ||= record.sessionId;
    readConversation(out, record);
  });

  const folder = sessionFolder(source);
  facts.name = memo.customTitle ?? readJsonIfValid<ClaudeRecord>(join(folder, TITLE_SIDECAR))?.customTitle;
  if (branches.has(memo.summary?.leafUuid ?? "")) facts.autoTitle ??= memo.summary?.title;
  if (isSubagent) facts.autoTitle = runDescription(source);
  // The slug is a last resort, because it cannot tell a dash from a slash, a dot or a space.
  if (!facts.cwd && branches.current.depth > 0)
    facts.cwd = /[\\/]projects[\\/](-[^\\/]*)/.exec(folder)?.[1]?.replaceAll("-", "/");
}

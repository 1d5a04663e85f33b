import { join } from "node:path";
import { readJsonIfValid } from "../../../platform/files";
import { readRecords } from "../../../platform/records";
import { describeCall } from "../../../session/calls";
import type { Source } from "../../../session/model";
import { textOf } from "../../../session/text";
import type { Transcript } from "../../../session/transcript";
import { runDescription, sessionFolder } from "../../formats/claude-family";
import { type Content, readAssistantContent, readUserContent } from "../../formats/content-blocks";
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

function isHuman(origin: { kind?: string } | undefined): boolean {
  return !origin || origin.kind === "human";
}

function readUser(out: Transcript, record: ClaudeRecord): void {
  const { message, timestamp } = record;
  const content = message?.content;
  if (typeof content === "string" && content.startsWith("<command-name>/clear<")) out.facts.cleared = true;
  if (record.isCompactSummary) out.recap(content, timestamp);
  else if (!record.isMeta && (isHuman(record.origin) || out.facts.hidden)) readUserContent(out, content, timestamp);
}

function readConversation(out: Transcript, record: ClaudeRecord): void {
  const { type, message, attachment, timestamp } = record;
  if (type === "user") readUser(out, record);
  // "<synthetic>" marks what Claude Code wrote in the model's place: filler and API errors.
  else if (type === "assistant" && message?.model !== "<synthetic>") {
    out.facts.model = message?.model ?? out.facts.model;
    readAssistantContent(out, message?.content, timestamp);
  } else if (attachment?.type === "queued_command" && isHuman(attachment.origin)) {
    // A prompt that was typed while the agent worked has no user record.
    if ((attachment.commandMode ?? "prompt") === "prompt") out.prompt(attachment.prompt, timestamp);
  }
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

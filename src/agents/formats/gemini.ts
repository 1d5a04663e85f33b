// Gemini CLI (checked against 0.72.0) and its offshoot Qwen Code store message parts in the shape of Google's API.
// Gemini keeps its chat logs under tmp/<project>/chats/, as Qwen Code did in its early versions.
import { basename, dirname, isAbsolute, join, win32 } from "node:path";
import { readJson, readJsonIfValid, readText } from "../../platform/files";
import { fileChunks } from "../../platform/records";
import { imagesIn } from "../../session/images";
import { knownKinds } from "../../session/kinds";
import type { Source } from "../../session/model";
import { isAllElements } from "../../session/prompts";
import { textOf, timeOf } from "../../session/text";
import type { Transcript } from "../../session/transcript";
import { amount } from "../../session/usage";
import type { Format } from "../agent";
import { child, type StoreScan } from "../kit/scan";

export const geminiFormat: Format = {
  revision: 0,
  injected: {
    refusal:
      /^(?:\[Operation Cancelled\] Reason: User d|Plan rejected\.(?: User feedback:(?<feedback>[\s\S]*?)(?=\n\nThe plan is stored at|$))?)/,
  },
};

export interface Part {
  text?: string;
  thought?: boolean;
  functionCall?: { id?: string; name?: string; args?: unknown };
  inlineData?: { mimeType?: string; data?: string };
  functionResponse?: { id?: string; parts?: Part[]; response?: { output?: unknown; error?: unknown } };
}

interface ToolCall {
  id?: string;
  name?: string;
  args?: Record<string, unknown>;
  status?: string;
  description?: string;
  result?: Part[];
}

export interface TokenCounts {
  input?: number;
  output?: number;
  cached?: number;
  thoughts?: number;
  tool?: number;
  total?: number;
}

interface ChatMessage {
  id?: string;
  timestamp?: string;
  type?: string;
  content?: string | Part[];
  /** This is what was typed, when `content` also holds the files that it named. */
  displayContent?: string | Part[];
  model?: string;
  tokens?: TokenCounts | null;
  toolCalls?: ToolCall[];
}

export interface ChatHeader {
  sessionId?: string;
  projectHash?: string;
  startTime?: string;
  lastUpdated?: string;
  kind?: string;
  summary?: string;
  /** cw adds this field, to tell a name that the user chose from a summary that a model wrote. */
  userTitle?: string;
  messages?: ChatMessage[];
}

export interface ChatRecord extends ChatMessage, ChatHeader {
  $set?: ChatHeader;
  $patch?: unknown;
  $rewindTo?: string;
}

interface Memo {
  /** The latest message is written again each time that one of its tool calls moves on. */
  latest: { id?: string; said: boolean; calls: string[] };
  /** The results of these calls are yet to come, either inside the call or as a message of its own. */
  pending: string[];
  /** After a compaction's snapshot come copies of the turns that it kept, up to the next edit of the log. */
  inCopies: boolean;
  /** A plan is written to a file, and the call that proposes it only names that. */
  planFile: { name: string; text: string };
}

export const PROJECT_MARKER = ".project_root";
/** A file's name has this many characters of the session's id. */
export const SHORT_ID = 8;
const HEADER_BYTES = 1024;
const CONTEXT_TAGS = ["session_context", "loaded_context", "hook_context"];
const RECORDS = knownKinds("record", "sessionId id $set $patch $rewindTo");
const MESSAGES = knownKinds("message", "user gemini qwen error info warning");
const PARTS = knownKinds("part", "text thought thoughtSignature inlineData fileData functionCall functionResponse");
/** In print mode, what a start hook says is put in the same part as the prompt. */
const HOOK_CONTEXT = /^\s*<hook_context>[\s\S]*?<\/hook_context>\s*/;
const SHELL_ESCAPE =
  /^I ran the following shell command:\n```sh\n([\s\S]*?)\n```\n[^`]*```\n?([\s\S]*?)(?:\n?```\s*)?$/;
const PLAN_FILE = /[\\/]plans[\\/][^\\/]*\.md$/;
const COMPACTION_REPLY = "Got it. Thanks for the additional context!";

function fileName(path: unknown): string {
  return win32.basename(textOf(path));
}

function partsOf(content: string | Part[] | undefined): Part[] {
  return typeof content === "string" ? [{ text: content }] : (content ?? []);
}

/** Gemini puts context before what was typed, and the contents of each `@file` after it. */
export function typedParts(content: string | Part[] | undefined): Part[] {
  const parts = partsOf(content);
  const files = parts.findIndex((part) => part.text?.trimStart().startsWith("--- Content from referenced files"));
  return parts
    .slice(0, files < 0 ? undefined : files)
    .map((part) => ({ ...part, text: part.text?.replace(HOOK_CONTEXT, "") }))
    .filter((part) => part.text && !isAllElements(part.text, CONTEXT_TAGS));
}

/** A part has no type, and is known by its first field. */
export function meetParts(out: Transcript, parts: Part[]): void {
  for (const part of parts) out.meet(PARTS, Object.keys(part)[0]);
}

/** An image that a tool returned is among the parts of its response, or follows it. */
export function readFunctionResponse(out: Transcript, parts: Part[], time: unknown, answers?: unknown): void {
  const functionResponse = parts.find((part) => part.functionResponse)?.functionResponse;
  if (!functionResponse) return;
  const { output, error } = functionResponse.response ?? {};
  const text = textOf(output ?? error).replace(/^<untrusted_context>\n([\s\S]*)\n<\/untrusted_context>$/, "$1");
  const failed = error !== undefined || /^Exit Code: [1-9]/m.test(text.slice(-200));
  out.result(text, time, {
    callId: functionResponse.id,
    failed,
    answers,
    images: imagesIn([...parts, ...(functionResponse.parts ?? [])]),
  });
}

export function readTokens(out: Transcript, id: string | undefined, tokens: TokenCounts, time: unknown): void {
  const prompt = amount(tokens.input) + amount(tokens.tool);
  // Google counts thoughts beside the output and other providers within it, but the total has them once.
  const output = amount(amount(tokens.total) - prompt) || amount(tokens.output) + amount(tokens.thoughts);
  out.usage({ id: id ?? String(time), time, prompt, output, cacheRead: tokens.cached });
}

/** The whole id is only in the header. */
export function chatId(path: string): string {
  const [head = ""] = fileChunks(path, 0, HEADER_BYTES).map(String);
  return /"sessionId":\s*"([\w-]+)"/.exec(head)?.[1] ?? basename(path).replace(/^.*-|\.jsonl?$/g, "");
}

/** An upgrade copies a `.json` and a resume converts it to a log, and a run that is killed can leave a stub log. */
function supersedes(a: Source, b: Source): boolean {
  const [aIsLog, bIsLog] = [a, b].map((source) => source.path.endsWith(".jsonl"));
  return aIsLog === bIsLog ? (aIsLog ? a.size > b.size : a.mtime > b.mtime) : Boolean(aIsLog);
}

export function discoverChats(scan: StoreScan): void {
  const projects = child(scan.root, "tmp");
  const current = new Map<string, Source>();
  for (const project of scan.list(projects)) {
    const chats = join(projects, project, "chats");
    for (const name of scan.list(chats)) {
      const path = child(chats, name);
      if (!name.includes(".")) scan.deferRuns(name, () => scan.addFiles(path, /^(.+)\.jsonl?$/, name));
      const id = /^session-.*\.jsonl?$/.test(name) && scan.attempt(path, () => chatId(path));
      const source = id && scan.fileSource(id, path);
      const rival = id && current.get(id);
      if (source && (!rival || supersedes(source, rival))) current.set(id, source);
    }
  }
  // A resume can leave a scrap with no header beside the session, which is known only by the start of the id.
  for (const id of current.keys()) if (id.length > SHORT_ID) current.delete(id.slice(0, SHORT_ID));
  for (const source of current.values()) scan.sources.push(source);
}

export function projectHash(cwd: string): string {
  return Bun.SHA256.hash(cwd, "hex");
}

/** A session is in the `chats` folder of `tmp/<project>`, and a subagent's run is one folder deeper. */
export function projectFolder(source: Source): string {
  return join(source.path, "..", "..", source.parent ? ".." : "");
}

/** Gemini's registry gives the name of each directory's project folder. */
export function registeredProjects(root: string): Record<string, string> {
  return readJsonIfValid<{ projects?: Record<string, string> }>(join(root, "projects.json"))?.projects ?? {};
}

function recordedDirectory(source: Source): string | undefined {
  const folder = projectFolder(source);
  const name = basename(folder);
  return (
    readText(join(folder, PROJECT_MARKER))?.trim() ||
    Object.entries(registeredProjects(source.root)).find(([cwd, slug]) => [slug, projectHash(cwd)].includes(name))?.[0]
  );
}

/** The older layout keeps only a hash of the directory. A path that a tool was given usually lies inside it. */
function directoryWithHash(hash: string, args: ToolCall["args"]): string | undefined {
  for (const value of Object.values(args ?? {})) {
    if (typeof value !== "string" || value.length > 1024 || !isAbsolute(value)) continue;
    for (let path = value; path !== dirname(path); path = dirname(path)) if (projectHash(path) === hash) return path;
  }
  return undefined;
}

class ChatReader {
  private readonly memo: Partial<Memo>;

  constructor(
    private readonly source: Source,
    private readonly out: Transcript,
  ) {
    this.memo = out.memo<Memo>();
  }

  record(record: ChatRecord): void {
    const { $set, $patch, $rewindTo } = record;
    if ($set || $patch || $rewindTo) this.memo.inCopies = false;
    if ($rewindTo) this.out.branches.link("", $rewindTo);
    else if ($set || record.sessionId) this.header($set ?? record);
    else if (record.id) this.message(record);
    else this.out.meet(RECORDS, record.type ?? Object.keys(record)[0]);
  }

  private header(header: ChatHeader): void {
    const { facts, branches } = this.out;
    if (header.kind === "subagent") facts.hidden = "subagent";
    facts.started ||= timeOf(header.startTime);
    facts.name = header.userTitle ?? facts.name;
    // A subagent's summary is its result.
    if (!facts.hidden) facts.autoTitle = header.summary ?? facts.autoTitle;
    // A list of messages that comes later restates, or compacts, what has been read.
    const messages = header.messages ?? [];
    const restated = branches.current.depth > 0;
    for (const message of restated ? messages.filter(isSnapshot) : messages) this.message(message);
    this.memo.inCopies = false;
  }

  private message(message: ChatMessage): void {
    const { out, memo } = this;
    const { id = "", type, timestamp } = message;
    const isNew = id !== memo.latest?.id && !out.branches.has(id);
    if (isNew) {
      // A rewind names the first message to drop, so each id is tied to the turn as it stood before that message.
      out.branches.link(id, undefined);
      out.branches.link("", undefined);
      if (memo.inCopies) return;
      memo.latest = { id, said: false, calls: [] };
      out.meet(MESSAGES, type);
      meetParts(out, partsOf(message.content));
      if (type === "error") out.failure(message.content, timestamp);
      else if (type === "info" && message.content === "Request cancelled.") out.interruption(timestamp);
    }
    if (type === "user" && isNew) this.user(message);
    else if ((type === "gemini" || type === "qwen") && id === memo.latest?.id) this.reply(message, memo.latest);
    for (const call of message.toolCalls ?? []) {
      if (this.memo.pending?.includes(call.id ?? "")) this.followPlanFile(call);
      this.settle(call.id, call.result, timestamp);
    }
  }

  private user(message: ChatMessage): void {
    const { out } = this;
    const { content, displayContent, timestamp } = message;
    if (isSnapshot(message)) {
      this.memo.inCopies = out.branches.current.depth > 0;
      out.recap(content, timestamp);
      return;
    }
    for (const part of partsOf(content)) this.settle(part.functionResponse?.id, [part], timestamp);
    const typed = typedParts(displayContent ?? content).filter((part) => {
      const [, command, output] = SHELL_ESCAPE.exec(part.text ?? "") ?? [];
      if (command === undefined) return true;
      out.call("shell", { command }, timestamp);
      out.result(output, timestamp);
      return false;
    });
    const images = partsOf(content).some((part) => part.functionResponse) ? [] : imagesIn(content);
    out.prompt(typed, timestamp, { images: out.markImages(images) });
  }

  private reply(
    { id: messageId, content, model, tokens, toolCalls = [], timestamp }: ChatMessage,
    latest: Memo["latest"],
  ): void {
    const { out } = this;
    const parts = partsOf(content);
    const text = textOf(parts.filter((part) => !part.thought));
    out.facts.model = model ?? out.facts.model;
    if (tokens) readTokens(out, messageId, tokens, timestamp);
    if (!latest.said && text !== COMPACTION_REPLY) out.reply(text, timestamp);
    latest.said ||= text !== "";
    const calls = toolCalls.length > 0 ? toolCalls : parts.flatMap((part) => (part.functionCall as ToolCall) ?? []);
    for (const { id = "", name, args } of calls) {
      if (latest.calls.includes(id)) continue;
      latest.calls.push(id);
      this.memo.pending = [...(this.memo.pending ?? []), id];
      out.facts.cwd ||= directoryWithHash(basename(projectFolder(this.source)), args);
      const { planFile } = this.memo;
      const proposed = name === "exit_plan_mode" && planFile?.name === fileName(args?.plan_filename ?? args?.plan_path);
      out.call(name, proposed ? { plan: planFile.text } : args, timestamp, id);
    }
  }

  /** Only a finished call's description says which folder a bare file name was taken to mean. */
  private followPlanFile({ name, args = {}, description, status }: ToolCall): void {
    if (status !== "success") return;
    const { planFile } = this.memo;
    const file = fileName(args.file_path);
    if (name === "write_file" && [description, args.file_path].some((path) => PLAN_FILE.test(String(path))))
      this.memo.planFile = { name: file, text: textOf(args.content) };
    else if (name === "replace" && planFile?.name === file)
      planFile.text = planFile.text.replace(textOf(args.old_string), () => textOf(args.new_string));
  }

  private settle(callId: string | undefined, result: Part[] | undefined, time: unknown): void {
    if (callId === undefined || !Array.isArray(result) || !this.memo.pending?.includes(callId)) return;
    this.memo.pending = this.memo.pending.filter((id) => id !== callId);
    readFunctionResponse(this.out, result, time);
  }
}

function isSnapshot({ type, content }: ChatMessage): boolean {
  return type === "user" && /^\s*<state_snapshot>[\s\S]*<\/state_snapshot>/.test(partsOf(content)[0]?.text ?? "");
}

/** The history is read as it happened, so what a compaction removed from the model's context stays. */
export async function readChat(source: Source, out: Transcript): Promise<void> {
  out.facts.cwd = recordedDirectory(source) ?? out.facts.cwd;
  const reader = new ChatReader(source, out);
  if (source.path.endsWith(".json")) reader.record(readJson<ChatRecord>(source.path) ?? {});
  else await out.follow<ChatRecord>(source.path, (record) => reader.record(record));
}

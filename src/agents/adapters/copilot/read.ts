import { basename, dirname, join } from "node:path";
import { stampOf } from "../../../platform/cursor";
import { CwError } from "../../../platform/errors";
import { readJson, readText } from "../../../platform/files";
import { describeCall } from "../../../session/calls";
import type { StoredImage } from "../../../session/images";
import { MEDIA_TYPE, type Source } from "../../../session/model";
import type { InjectedText } from "../../../session/prompts";
import { textOf, timeOf } from "../../../session/text";
import type { Transcript } from "../../../session/transcript";
import { readCompactCommand } from "../../kit/commands";
import { child, type StoreScan } from "../../kit/scan";
import { EVENT_KINDS } from "./kinds";

export const SESSIONS = "session-state";
export const EVENTS = "events.jsonl";
export const WORKSPACE = "workspace.yaml";

export interface Workspace {
  cwd?: string;
  git_root?: string;
  branch?: string;
  name?: unknown;
  user_named?: boolean;
  /** Older versions have a summary in place of a name. */
  summary?: string;
}

interface CopilotUsage {
  model?: string;
  inputTokens?: number;
  outputTokens?: number;
  cacheReadTokens?: number;
  cacheWriteTokens?: number;
}

/** An image's data is in an event of its own, which comes before the messages that refer to it. */
interface Asset {
  assetId?: string;
  mimeType?: string;
  byteLength?: number;
  data?: string;
}

export interface CopilotEvent {
  id?: string;
  type?: string;
  timestamp?: string;
  /** A subagent's work is in its parent's file, and its events have this id. */
  agentId?: string;
  data?: Asset & {
    sessionId?: string;
    cwd?: string;
    gitRoot?: string;
    context?: { cwd?: string; gitRoot?: string; branch?: string };
    content?: string;
    source?: string;
    isAutopilotContinuation?: boolean;
    model?: string;
    toolName?: string;
    toolCallId?: string;
    parentToolCallId?: string;
    arguments?: unknown;
    success?: boolean;
    result?: { content?: string; binaryResultsForLlm?: Asset[] };
    attachments?: Asset[];
    statusCode?: number;
    errorType?: string;
    mode?: string;
    allowAllPermissions?: boolean;
    error?: { message?: string };
    usage?: CopilotUsage;
    sessionStartTime?: number | string;
    modelMetrics?: Record<string, { usage?: CopilotUsage } | null>;
    summaryContent?: string;
    customInstructions?: string;
    infoType?: string;
    message?: string;
  };
}

/** Before 0.0.342, a session was this one document. */
interface History {
  startTime?: string;
  chatMessages?: {
    role?: string;
    content?: unknown;
    tool_call_id?: string;
    tool_calls?: { id?: string; function?: { name?: string; arguments?: string } }[];
  }[];
}

export const copilotText: InjectedText = {
  refusal:
    /^(?:The user rejected this tool call|Plan not approved)\.(?: User feedback:(?<feedback>[\s\S]*?)(?=\n\nPlease update the plan|$))?/,
  answers: /^User (?:responded|selected):(?<answer>[\s\S]*)/g,
  launch: /^Agent started in background|^Agent is still running/,
};

/** session-store.db is only an index, and keeps deleted sessions. A folder with no events was opened and closed. */
export function discoverCopilot(scan: StoreScan): void {
  const sessions = child(scan.root, SESSIONS);
  const names = new Set(scan.list(sessions));
  for (const name of names) {
    const path = child(sessions, name);
    if (name.startsWith(".")) continue;
    if (!name.endsWith(".jsonl")) {
      const source = scan.addFile(name, child(path, EVENTS));
      if (source) source.stamp += stampOf(scan.stat(child(path, WORKSPACE)));
    } else if (!names.has(basename(name, ".jsonl"))) scan.addFile(basename(name, ".jsonl"), path);
  }
  const history = child(scan.root, "history-session-state");
  for (const name of scan.list(history)) {
    const id = /^session_([^_]+)_.*\.json$/.exec(name)?.[1];
    if (id && !names.has(id) && !names.has(`${id}.jsonl`)) scan.addFile(id, child(history, name));
  }
}

/** A session in one of the older layouts is a single file, and has no folder. */
export function sessionFolder(source: Source): string | undefined {
  return basename(source.path) === EVENTS ? dirname(source.path) : undefined;
}

export function requireFolder(source: Source): string {
  const folder = sessionFolder(source);
  if (folder) return folder;
  throw new CwError(
    "Copilot CLI no longer opens sessions of this age",
    `cw resume ${source.id} --via native carries it into a new one`,
  );
}

export function readWorkspace(folder: string): Workspace {
  return (Bun.YAML.parse(readText(join(folder, WORKSPACE)) ?? "") as Workspace | null) ?? {};
}

/** Versions without a record for each request have only the totals that are written on exit. */
function readUsage(out: Transcript, { id, type, data = {}, timestamp: time }: CopilotEvent): void {
  const memo = out.memo<{ hasUsageRecords: boolean }>();
  const report = (request: string, usage: CopilotUsage): void => {
    const { model, inputTokens: prompt, outputTokens: output } = usage;
    const { cacheReadTokens: cacheRead, cacheWriteTokens: cacheWrite } = usage;
    out.usage({ id: request, time, model, prompt, output, cacheRead, cacheWrite });
  };
  if (type === "session.usage_record") {
    memo.hasUsageRecords = true;
    report(`${id} ${time}`, { ...data.usage });
  } else if (type === "session.shutdown" && !memo.hasUsageRecords) {
    for (const [model, metrics] of Object.entries(data.modelMetrics ?? {}))
      report(`${data.sessionStartTime ?? id} ${model}`, { ...metrics?.usage, model });
  }
}

function readSubagentEvent(out: Transcript, { type, data = {}, timestamp }: CopilotEvent): void {
  if (type === "assistant.message") out.output(data.content, timestamp);
  else if (type === "tool.execution_start") out.output(describeCall(data.arguments).text, timestamp);
  else if (type === "tool.execution_complete") out.output(data.result?.content, timestamp);
}

/** A file that is both pasted and mentioned is attached twice. */
function imagesOf(attached: Asset[] | undefined, assets: Map<unknown, string | undefined>): StoredImage[] {
  const images = attached?.filter(({ mimeType }) => MEDIA_TYPE.test(mimeType ?? "")) ?? [];
  return [...new Map(images.map((image) => [image.assetId ?? image, image])).values()].map((image) => ({
    mediaType: image.mimeType,
    bytes: Number(image.byteLength) || undefined,
    data: image.data ?? assets.get(image.assetId),
  }));
}

function readEvent(
  out: Transcript,
  { type, data = {}, timestamp }: CopilotEvent,
  assets: Map<unknown, string | undefined>,
): void {
  const { facts } = out;
  const callId = data.toolCallId;
  if (type === "user.message") {
    const injected = data.isAutopilotContinuation || (data.source !== undefined && data.source !== "user");
    if (!injected) out.prompt(data.content, timestamp, { images: out.markImages(imagesOf(data.attachments, assets)) });
  } else if (type === "assistant.message") {
    facts.model = data.model ?? facts.model;
    out.reply(data.content, timestamp);
  } else if (type === "tool.execution_start" || type === "tool.user_requested")
    out.call(data.toolName, data.arguments, timestamp, callId);
  else if (type === "tool.execution_complete") {
    const text = data.result?.content ?? data.error?.message ?? "";
    const failed = data.success === false || /exit code [1-9]\d*>\s*$/.test(text.slice(-80));
    out.result(text, timestamp, { callId, failed, images: imagesOf(data.result?.binaryResultsForLlm, assets) });
  } else if (type === "session.compaction_complete") {
    readCompactCommand(out, `/compact ${data.customInstructions ?? ""}`, timestamp);
    out.recap(data.summaryContent, timestamp);
  } else if (type === "session.binary_asset" && out.onImage) assets.set(data.assetId, data.data);
  else if (type === "abort") out.interruption(timestamp);
  else if (type === "session.error") out.failure(data.message, timestamp, [data.errorType, data.statusCode]);
  else if (type === "session.permissions_changed")
    facts.permissionMode = data.mode ?? (data.allowAllPermissions ? "allow-all" : "manual");
  else if (type === "session.start" || type === "session.resume") {
    facts.cwd ||= data.context?.cwd;
    facts.branch = data.context?.branch ?? facts.branch;
  } else if (type === "session.info" && data.infoType === "fork") {
    const parent = /^Forked from .*?\(([0-9a-f-]{36})\)/s.exec(data.message ?? "")?.[1];
    if (parent) out.fork(parent);
  }
}

function readHistory(source: Source, out: Transcript): void {
  const { startTime, chatMessages = [] } = readJson<History>(source.path) ?? {};
  Object.assign(out.facts, { started: timeOf(startTime), updated: source.mtime });
  for (const { role, content, tool_call_id: callId, tool_calls: calls = [] } of chatMessages) {
    if (role === "user") out.prompt(textOf(content).replace(/<(reminder|current_datetime)>[\s\S]*?<\/\1>/g, ""), 0);
    else if (role === "assistant") out.reply(content, 0);
    else if (role === "tool") out.result(content, 0, { callId });
    for (const call of calls) out.call(call.function?.name, call.function?.arguments, 0, call.id);
  }
}

function workspaceIfValid(source: Source): Workspace {
  const folder = sessionFolder(source);
  try {
    return folder ? readWorkspace(folder) : {};
  } catch {
    // The events hold everything but the session's name.
    return {};
  }
}

export async function readCopilot(source: Source, out: Transcript): Promise<void> {
  if (source.path.endsWith(".json")) return readHistory(source, out);
  const { facts } = out;
  const workspace = workspaceIfValid(source);
  facts.cwd = workspace.cwd ?? facts.cwd;
  const assets = new Map<unknown, string | undefined>();
  await out.follow<CopilotEvent>(source.path, (event) => {
    out.meet(EVENT_KINDS, event.type);
    readUsage(out, event);
    if (event.agentId || event.data?.parentToolCallId) readSubagentEvent(out, event);
    else readEvent(out, event, assets);
  });
  const name = String(workspace.name ?? workspace.summary ?? "");
  // The name that a fork is given already says that it is one.
  facts.name = workspace.user_named || facts.origin?.kind === "fork" ? name : undefined;
  facts.autoTitle = name;
}

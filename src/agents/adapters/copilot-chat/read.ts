import { join, win32 } from "node:path";
import type { Source } from "../../../session/model";
import { timeOf } from "../../../session/text";
import type { Transcript } from "../../../session/transcript";
import { readDocument, readEach, uriPath, workspaceDirectory } from "../../kit/documents";
import { replay } from "./change-log";

interface Uri {
  fsPath?: string;
  path?: string;
}

type Markdown = string | { value?: string };

interface ResponseItem {
  kind?: string;
  value?: unknown;
  content?: Markdown;
  name?: string;
  inlineReference?: Uri & { name?: string; uri?: Uri };
  uri?: Uri;
  edits?: { text?: string }[][];
  toolId?: string;
  toolCallId?: string;
  invocationMessage?: Markdown;
  toolSpecificData?: {
    command?: string;
    commandLine?: { original?: string };
    rawInput?: unknown;
    terminalCommandOutput?: { text?: string };
    terminalCommandState?: { exitCode?: number };
  };
  resultDetails?: { output?: string | { value?: string; isText?: boolean }[]; isError?: boolean };
}

interface ChatRequest {
  timestamp?: number;
  modelId?: string;
  message?: { text?: string };
  response?: ResponseItem[];
}

interface Chat {
  creationDate?: number;
  lastMessageDate?: number;
  customTitle?: string;
  workingDirectory?: string;
  requests?: ChatRequest[];
}

/** A lone fence is what is left of the code block that an edit was shown in. */
const LONE_FENCE = /^\s*`{3,}\w*\s*$/;

function markdownText(markdown: unknown): string {
  return typeof markdown === "string" ? markdown : ((markdown as { value?: string } | undefined)?.value ?? "");
}

function wordsOf({ kind, value, content, name, inlineReference: reference }: ResponseItem): string {
  if (kind === undefined || kind === "markdownContent") return markdownText(value ?? content);
  if (kind !== "inlineReference") return "";
  return name ?? reference?.name ?? win32.basename((reference?.uri ?? reference)?.path ?? "");
}

function readTool(out: Transcript, item: ResponseItem, time: unknown): void {
  const { toolId, toolCallId: callId, toolSpecificData: data, resultDetails: details } = item;
  const command = data?.commandLine?.original ?? data?.command;
  out.call(toolId, command ? { command } : (data?.rawInput ?? markdownText(item.invocationMessage)), time, callId);
  const parts =
    Array.isArray(details?.output) && details.output.filter((part) => part.isText).map((part) => part.value);
  const output = data?.terminalCommandOutput?.text ?? (parts || details?.output);
  const failed = details?.isError || Boolean(data?.terminalCommandState?.exitCode);
  if (output || failed) out.result(output, time, { callId, failed });
}

function readEdit(out: Transcript, { uri, edits = [] }: ResponseItem, time: unknown): void {
  const changes = edits.flat().map((edit) => ({ content: edit.text }));
  out.call("edit", { path: uri?.fsPath ?? uri?.path, edits: changes.length > 0 ? changes : [{ content: "" }] }, time);
}

function readRequest(out: Transcript, { timestamp: time, modelId, message, response = [] }: ChatRequest): void {
  out.facts.model = modelId ?? out.facts.model;
  out.prompt(message?.text, time);
  const hasEdits = response.some((item) => item.kind === "textEditGroup");
  let reply = "";
  for (const item of response) {
    const words = wordsOf(item);
    if (!(hasEdits && LONE_FENCE.test(words))) reply += words;
    if (item.kind !== "toolInvocationSerialized" && item.kind !== "textEditGroup") continue;
    out.reply(reply, time);
    reply = "";
    (item.kind === "textEditGroup" ? readEdit : readTool)(out, item, time);
  }
  out.reply(reply, time);
}

export async function readCopilotChat(source: Source, out: Transcript): Promise<void> {
  const { state, skipped } = source.path.endsWith(".jsonl")
    ? await replay<Chat>(source.path)
    : { state: readDocument<Chat>(source.path), skipped: 0 };
  out.skipped += skipped;
  Object.assign(out.facts, {
    cwd: workspaceDirectory(join(source.path, "..", "..")) ?? uriPath(state?.workingDirectory),
    name: state?.customTitle,
    started: timeOf(state?.creationDate),
    updated: timeOf(state?.lastMessageDate),
    // The editor saves a chat as soon as one is opened.
    cleared: state?.requests?.length === 0,
  });
  readEach(out, state?.requests, (request) => readRequest(out, request));
}

// Cline and its forks store Anthropic's blocks. Tool calls are blocks or XML in the text, and what the user typed is in
// tags, often inside a tool's result.
import { join, win32 } from "node:path";
import { readJsonIfValid } from "../../platform/files";
import { type Fields, plainText } from "../../session/calls";
import { questionText } from "../../session/exchanges";
import { imagesIn } from "../../session/images";
import type { Source } from "../../session/model";
import { textOf, timeOf } from "../../session/text";
import type { Transcript } from "../../session/transcript";
import { readBeside, readDocument, readEach } from "../kit/documents";
import { blocksOf, type Content, type ContentBlock } from "./content-blocks";

export interface ClineMessage {
  role?: string;
  content?: Content;
  ts?: number;
  modelInfo?: { id?: string; modelId?: string };
  isSummary?: boolean;
  isTruncationMarker?: boolean;
}

interface Outcome {
  result?: unknown;
  error?: unknown;
  success?: boolean;
}

/** These tools speak to the user, and each is paired with the parameter that holds the words. */
const SPEAKING_TOOLS = new Map([
  ["attempt_completion", "result"],
  ["submit_and_exit", "summary"],
  ["plan_mode_respond", "response"],
  ["plan_mode_response", "response"],
]);

const XML_TOOLS = [
  ...SPEAKING_TOOLS.keys(),
  "write_to_file|replace_in_file|apply_diff|insert_content|search_and_replace|edit_file|apply_patch|execute_command",
  "read_file|list_files|search_files|list_code_definition_names|codebase_search|browser_action|web_fetch",
  "ask_followup_question|use_mcp_tool|access_mcp_resource|new_task|switch_mode|update_todo_list|fetch_instructions",
];
const XML_CALL = new RegExp(`<(${XML_TOOLS.join("|")})>(\\s*<[\\s\\S]*?)</\\1>`, "g");
const XML_PARAMETER = /<(\w+)>\n?([\s\S]*?)\n?<\/\1>/g;
const THINKING = /<thinking>[\s\S]*?<\/thinking>/g;

const ENVIRONMENT = /<environment_details>[\s\S]*?<\/environment_details>/g;
const DIRECTORY = /^# Current Work(?:ing|space) Directory \((.+)\) Files/m;
const RESULT_HEADER = /^\[\w+[^\n]*\] Result:\s*/;
const TASK = /^<(task|user_input)(?: [^>]*)?>([\s\S]*)<\/\1>/;
/** The same tags may be in a file that a tool read, so they count only first, or after the sentence that announces them. */
const FOLLOW_UP =
  /(?:^|(?:feedback|continuation|message|again|\))[:.]\s*)<(feedback|answer|user_message)>([\s\S]*?)<\/\1>/;
const DENIED = /^The user denied this operation/;
const NUDGE =
  /^(?:\[TASK RESUMPTION\]|\[ERROR\] You did not|\[NOTE\] (?:Some previous|This)|\[SYSTEM\] |#+ (?:task_progress|TODO LIST)|<explicit_instructions)/i;

function readCall(out: Transcript, { name = "", input, id }: ContentBlock, time: unknown): void {
  const spoken = SPEAKING_TOOLS.get(name);
  if (name === "ask_followup_question") out.reply(questionText(input as Fields), time, "question");
  else if (spoken) out.reply((input as Fields)[spoken], time);
  else out.call(name, input, time, id);
}

function readAssistantText(out: Transcript, rawText: string, time: unknown): void {
  const text = rawText.replace(THINKING, "");
  let end = 0;
  for (const { 0: call, 1: name, 2: body = "", index } of text.matchAll(XML_CALL)) {
    out.reply(text.slice(end, index), time);
    const input = Object.fromEntries([...body.matchAll(XML_PARAMETER)].map(([, key, value]) => [key, value]));
    readCall(out, { name, input }, time);
    end = index + call.length;
  }
  out.reply(text.slice(end), time);
}

/** The CLI's tools give an outcome as JSON text, or a list of them, one for each command or file. */
function outcomesIn(out: Transcript, content: unknown): Outcome[] {
  if (typeof content === "string" && content.startsWith('{"query":')) return [out.parseRow(content) ?? {}];
  return Array.isArray(content) ? content : [];
}

/** The user may answer a question, say why they denied a call, or give the next prompt, all in a tool's result. */
function readTyped(out: Transcript, typed: string[], bodies: string[], time: unknown, blocks?: unknown): void {
  if (bodies.some((body) => FOLLOW_UP.exec(body)?.[1] === "answer")) out.remark("answer", typed, time);
  else if (bodies.some((body) => DENIED.test(body))) out.remark("feedback", typed, time);
  else out.prompt(typed, time, { images: out.markImages(imagesIn(blocks)) });
}

function readResult(out: Transcript, { content, tool_use_id, is_error }: ContentBlock, time: unknown): void {
  const outcomes = outcomesIn(out, content);
  const text = plainText(outcomes.flatMap(({ result, error }) => result || error || [])) || textOf(content);
  const body = text.replace(RESULT_HEADER, "");
  const followUp = FOLLOW_UP.exec(body)?.[2];
  const failed = is_error || DENIED.test(body) || outcomes.some((one) => one.success === false);
  if (!followUp || failed) out.result(followUp ? "" : text, time, { callId: tool_use_id, failed });
  if (followUp) readTyped(out, [followUp], [body], time, content);
}

function readUser(out: Transcript, blocks: ContentBlock[], time: unknown): void {
  const results = blocks.filter((block) => block.type === "tool_result");
  for (const result of results) readResult(out, result, time);
  const texts = blocks.map((block) => textOf(block).replace(ENVIRONMENT, "").trim()).filter(Boolean);
  const isResult = texts.some((text) => RESULT_HEADER.test(text));
  const bodies = texts.map((text) => text.replace(RESULT_HEADER, ""));
  const tagged = (text: string): string | undefined => ((!isResult && TASK.exec(text)) || FOLLOW_UP.exec(text))?.[2];
  const typed = bodies.flatMap((text) => tagged(text) ?? []);
  const rest = bodies.filter((text) => text && tagged(text) === undefined && !NUDGE.test(text));
  const failed = bodies.some((body) => DENIED.test(body));
  if (isResult && (failed || rest.length > 0)) out.result(rest, time, { failed });
  if (typed.length > 0) readTyped(out, typed, bodies, time, blocks);
  else if (!isResult && results.length === 0) out.prompt(rest, time);
}

export function readClineMessages(out: Transcript, messages: ClineMessage[] | undefined): void {
  readEach(out, messages, ({ role, content, ts, modelInfo, isSummary, isTruncationMarker }) => {
    if (isTruncationMarker) return;
    const blocks = blocksOf(content);
    out.facts.model = modelInfo?.id ?? modelInfo?.modelId ?? out.facts.model;
    const texts = blocks.filter((block) => block.type === "text");
    if (isSummary) out.recap(texts, ts);
    else if (role === "user") readUser(out, blocks, ts);
    else if (role === "assistant") {
      for (const block of blocks) {
        if (block.type === "text") readAssistantText(out, block.text ?? "", ts);
        else if (block.type === "tool_use") readCall(out, block, ts);
      }
    }
  });
}

/** The first message names the directory, which spares reading the index of every task. */
function taskDirectory({ path, id }: Source, first: ClineMessage | undefined): string | undefined {
  const stated = DIRECTORY.exec(textOf(first?.content))?.[1];
  if (stated && win32.isAbsolute(stated)) return stated;
  const index = join(path, "..", "..", "..", "state", "taskHistory.json");
  const tasks = readJsonIfValid<{ id?: string; cwdOnTaskInitialization?: string }[]>(index);
  return Array.isArray(tasks) ? tasks.find((task) => task?.id === id)?.cwdOnTaskInitialization : undefined;
}

export async function readClineTask(source: Source, out: Transcript): Promise<void> {
  const messages = readDocument<ClineMessage[]>(source.path);
  const item = readBeside<{ workspace: string; parentTaskId: string; ts: number }>(source.path, "history_item.json");
  // Only the record of what was on screen always has times.
  const shown = readBeside<{ ts?: number }[]>(source.path, "ui_messages.json");
  Object.assign(out.facts, {
    cwd: item.workspace ?? taskDirectory(source, messages?.[0]),
    started: timeOf(shown[0]?.ts),
    updated: timeOf(shown.at?.(-1)?.ts) || timeOf(item.ts) || source.mtime,
  });
  if (item.parentTaskId) out.subagentOf(item.parentTaskId);
  readClineMessages(out, messages);
}

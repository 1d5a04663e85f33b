import { existsSync } from "node:fs";
import { join } from "node:path";
import { readRecords } from "../../../platform/records";
import type { Source } from "../../../session/model";
import { tagged } from "../../../session/prompts";
import { parseIfValid } from "../../../session/text";
import type { Transcript } from "../../../session/transcript";
import { uriPath } from "../../kit/documents";
import { type ConversationSummary, conversationSummaries } from "./summaries";

interface Step {
  source?: string;
  type?: string;
  status?: string;
  created_at?: string;
  content?: string;
  tool_calls?: { name?: string; args?: Record<string, unknown> }[];
}

const METADATA = /<ADDITIONAL_METADATA>[\s\S]*?<\/ADDITIONAL_METADATA>/g;
const RESULT_TIMES = /^(?:(?:Created|Completed) At: .*\n)+/;
/** A step is done even when its command failed. */
const COMMAND_FAILED = /^\s*The command failed with exit code: -?[1-9]/;

/** Each argument is JSON inside a string, unless it was cut for being long. */
function decodeArgument(value: unknown): unknown {
  return typeof value === "string" && /^["[]/.test(value) ? (parseIfValid(value) ?? value) : value;
}

function readStep(out: Transcript, { source, type, status, created_at: time, content = "", tool_calls }: Step): void {
  if (source === "USER_EXPLICIT" && (type ?? "USER_INPUT") === "USER_INPUT")
    out.prompt((tagged(content, "USER_REQUEST") ?? content).replace(METADATA, ""), time);
  if (source !== "MODEL") return;
  const output = content.replace(RESULT_TIMES, "").trim();
  if ((type ?? "PLANNER_RESPONSE") === "PLANNER_RESPONSE") out.reply(content, time);
  else out.result(output, time, { failed: status === "ERROR" || COMMAND_FAILED.test(output) });
  for (const { name, args = {} } of tool_calls ?? [])
    out.call(name, Object.fromEntries(Object.entries(args).map(([key, value]) => [key, decodeArgument(value)])), time);
}

/** The CLI's prompt history names the directory of some conversations. */
async function directoryInHistory({ root, id }: Source): Promise<string | undefined> {
  const path = join(root, "history.jsonl");
  let directory: string | undefined;
  if (!existsSync(path)) return undefined;
  await readRecords<{ conversationId?: string; workspace?: string }>(path, (entry) => {
    if (entry.conversationId === id) directory = entry.workspace;
    return !directory;
  });
  return directory;
}

function summaryOf({ root, id }: Source): Partial<ConversationSummary> {
  try {
    return conversationSummaries(root, id)[0] ?? {};
  } catch {
    // The scan has reported the database, and a log can be read without it.
    return {};
  }
}

export async function readAntigravity(source: Source, out: Transcript): Promise<void> {
  const { title, preview, workspace_uris: uris, parent_conversation_id: parent } = summaryOf(source);
  const cwd = uriPath(out.parseRow<string[]>(uris || "[]")?.[0]) ?? (await directoryInHistory(source));
  Object.assign(out.facts, { cwd, autoTitle: title || preview });
  if (parent) out.subagentOf(parent);
  if (source.path.endsWith(".jsonl")) return out.follow<Step>(source.path, (step) => readStep(out, step));
  // With no log, the preview is all that there is to search.
  out.facts.hasMessages = true;
  out.output([title, preview], source.mtime);
}

import { join } from "node:path";
import { listFiles, readJson, readJsonIfValid } from "../../../platform/files";
import type { Source } from "../../../session/model";
import { tagged } from "../../../session/prompts";
import { textOf } from "../../../session/text";
import type { Transcript } from "../../../session/transcript";
import { readEach, realTitle } from "../../kit/documents";
import type { Hints } from "./discover";

/** Calls and results are read in the shape of the AI SDK's messages. */
interface Block {
  type?: string;
  text?: string;
  toolCallId?: string;
  toolName?: string;
  args?: unknown;
  result?: unknown;
  isError?: boolean;
}

interface MessageFile {
  role?: string;
  /** The message is JSON inside a string. */
  message?: string;
  createdAt?: string;
}

function readMessage(out: Transcript, { role, message = "{}", createdAt }: MessageFile): void {
  const content = out.parseRow<{ content?: string | Block[] }>(message)?.content ?? [];
  if (role === "user") {
    // What was typed may come inside the context that the client adds.
    const text = textOf(content);
    out.prompt(tagged(text, "user_query") ?? text, createdAt);
    return;
  }
  const blocks: Block[] = typeof content === "string" ? [{ type: "text", text: content }] : content;
  for (const { type, text, toolCallId: callId, toolName, args, result, isError: failed } of blocks) {
    if (type === "text" && role === "assistant") out.reply(text, createdAt);
    else if (type === "tool-call") out.call(toolName, args, createdAt, callId);
    else if (type === "tool-result")
      out.result(typeof result === "string" ? result : JSON.stringify(result), createdAt, { callId, failed });
  }
}

function firstTodo(storage: string, id: string): string | undefined {
  const todos = readJsonIfValid<{ todos?: { content?: string }[] }>(join(storage, "todos", `${id}.json`))?.todos;
  return todos?.find?.((todo) => todo?.content)?.content;
}

export function readConversation(source: Source, out: Transcript): void {
  const { cwd, started, updated, transcript, storage }: Hints = source.hints ?? {};
  Object.assign(out.facts, { cwd, started, updated: updated || source.mtime, autoTitle: realTitle(source.name) });
  if (transcript) {
    readEach(out, readJson<{ messages?: { id: string }[] }>(join(transcript, "index.json"))?.messages, ({ id }) => {
      const file = /^[\w.-]+$/.test(id) && readJsonIfValid<MessageFile>(join(transcript, "messages", `${id}.json`));
      if (file) readMessage(out, file);
      else out.skipped++;
    });
  }
  if (storage && !out.facts.hasMessages) out.facts.autoTitle ??= firstTodo(storage, source.id);
}

/** The client holds a snapshot of each file that a conversation edited. */
export function changedFiles({ id, hints }: Source): number {
  const { storage }: Hints = hints ?? {};
  return storage ? listFiles(join(storage, "file-changes", id)).length : 0;
}

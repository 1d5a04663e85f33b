// Several agents store a message's content as it is, in the shape of Anthropic's API.
import type { Transcript } from "../../session/transcript";
import type { Format } from "../agent";

export const contentBlocksFormat: Format = { revision: 0 };

export interface ContentBlock {
  type?: string;
  text?: string;
  id?: string;
  name?: string;
  input?: unknown;
  tool_use_id?: string;
  content?: unknown;
  is_error?: boolean;
}

export type Content = string | ContentBlock[] | undefined;

export function blocksOf(content: Content): ContentBlock[] {
  return typeof content === "string" ? [{ type: "text", text: content }] : (content ?? []);
}

/** A user message is tool results, or else a prompt. */
export function readUserContent(out: Transcript, content: Content, time: unknown): void {
  const results = Array.isArray(content) ? content.filter((block) => block.type === "tool_result") : [];
  for (const block of results) out.result(block.content, time, { callId: block.tool_use_id, failed: block.is_error });
  if (results.length === 0) out.prompt(content, time);
}

export function readAssistantContent(out: Transcript, content: Content, time: unknown): void {
  for (const block of blocksOf(content)) {
    if (block.type === "text") out.reply(block.text, time);
    else if (block.type === "tool_use") out.call(block.name, block.input, time, block.id);
  }
}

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

/** Marks are what a record says of its content. */
interface Marks {
  byPerson?: boolean;
  answers?: unknown;
}

export function blocksOf(content: Content): ContentBlock[] {
  return typeof content === "string" ? [{ type: "text", text: content }] : (content ?? []);
}

/** A user message is a prompt, or else tool results with whatever the user added on allowing the calls. */
export function readUserContent(
  out: Transcript,
  content: Content,
  time: unknown,
  { byPerson, answers }: Marks = {},
): void {
  const results = Array.isArray(content) ? content.filter((block) => block.type === "tool_result") : [];
  for (const block of results)
    out.result(block.content, time, { callId: block.tool_use_id, failed: block.is_error, answers });
  if (results.length === 0) out.prompt(content, time, { byPerson });
  else if (blocksOf(content).length > results.length) out.remark("feedback", content, time, results[0]?.tool_use_id);
}

export function readAssistantContent(out: Transcript, content: Content, time: unknown): void {
  for (const block of blocksOf(content)) {
    if (block.type === "text") out.reply(block.text, time);
    else if (block.type === "tool_use") out.call(block.name, block.input, time, block.id);
  }
}

// Which messages are searched, and what kind of evidence each is.
import { isUsersWords, type Message } from "../../session/model";
import { QUOTED_MARK } from "../../session/prompts";

/** The kinds of text whose words are in the index. Tool output is not: signatures find it, as weak evidence. */
export const PROMPT = 0;
export const REPLY = 1;
export const CALL = 2;
export const RECAP = 3;
export type Field = typeof PROMPT | typeof REPLY | typeof CALL | typeof RECAP;

/** The parts of a session that a search can be held to. */
export const PARTS = ["prompts", "replies", "tools"] as const;
export type Part = (typeof PARTS)[number];
export const FIELD_OF_PART: Record<Part, Field> = { prompts: PROMPT, replies: REPLY, tools: CALL };

/** The start of a command says what it is for, and the rest is often a script or a file's content. */
const CALL_CHARS = 300;
/**
 * Agents join a server's name to a tool's in their own ways, as in `mcp__cw__read-session` and `cw_read-session`. A user
 * who adds the server by hand may give it any name.
 */
const OWN_TOOL = /^(?:mcp_+)?(?:cw|crossweave)[-_.:/]|^(?:list|read)[-_]sessions?$|(?:^|[_.:/-])search[-_]sessions$/;

/**
 * A stop and a verdict hold stock phrases, and a handoff's opening repeats another session. The traffic of cw's own MCP
 * tools repeats a query and its hits.
 */
export function isSearchable({ role, kind, tool = "", text }: Message): boolean {
  if (kind === "stop" || kind === "verdict") return false;
  if (role === "call") return !OWN_TOOL.test(tool);
  return role === "result" ? !text.slice(0, 300).includes(QUOTED_MARK) : role !== "seed";
}

export function fieldOf(message: Message): Field | undefined {
  if (isUsersWords(message)) return PROMPT;
  const { role } = message;
  if (role === "assistant" || role === "task") return REPLY;
  return role === "call" ? CALL : role === "recap" ? RECAP : undefined;
}

export function isInPart(message: Message, part: Part | undefined): boolean {
  return isSearchable(message) && (!part || (fieldOf(message) ?? CALL) === FIELD_OF_PART[part]);
}

/** The start of a message whose words the index holds. An edit opens with the name of its file. */
export function indexedText(message: Message): string {
  if (fieldOf(message) === undefined || !isSearchable(message)) return "";
  return message.role === "call" ? message.text.slice(0, CALL_CHARS) : message.text;
}

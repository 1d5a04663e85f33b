// An agent reads a whole session a page at a time.
import { fold } from "../../../session/excerpt";
import { entriesMarkdown } from "../../../session/markdown";
import { isDialogue, type Message } from "../../../session/model";

export interface Page {
  text: string;
  /** Pages are numbered from 1. */
  number: number;
}

export interface Paged {
  /** The page is missing when there is no such page, or no message has the pattern. */
  page?: Page;
  pages: number;
}

/** What was said is split rather than cut, at the end of a line where there is one, so that paging loses none of it. */
const PIECE = /[\s\S]{1,2000}(?:\n|$)|[\s\S]{1,2000}/gu;
const MATCH_CONTEXT = 700;
const HEADING_BYTES = 40;

function piecesOf(message: Message): Message[] {
  const { role, text } = message;
  if (role === "output" && !message.kind) return [];
  if (!isDialogue(message) && role !== "task") return [{ ...message, text: fold(text) }];
  return (text.match(PIECE) ?? []).map((piece) => ({ ...message, text: piece }));
}

/** Gives the text around a match that folding or splitting has hidden. */
function aroundMatch(message: Message, at: number): Message {
  const text = message.text.slice(Math.max(0, at - MATCH_CONTEXT), at + MATCH_CONTEXT).toWellFormed();
  return { ...message, text: `[around the match]\n${text}` };
}

/** Gives the page with a number, or the first on which a pattern occurs. Only that page is held in memory. */
export function pageOf(messages: Iterable<Message>, wanted: number | RegExp, bytes: number): Paged {
  let [pages, used] = [1, 0];
  let current: Message[] = [];
  let found: { number: number; messages: Message[] } | undefined;
  if (wanted === 1) found = { number: 1, messages: current };
  const pattern = typeof wanted === "number" ? undefined : wanted;
  for (const message of messages) {
    for (const piece of piecesOf(message)) {
      const cost = Buffer.byteLength(piece.text) + HEADING_BYTES;
      if (used > 0 && used + cost > bytes) [pages, used, current] = [pages + 1, 0, []];
      used += cost;
      current.push(piece);
      if (pages === wanted || (!found && pattern?.test(piece.text))) found = { number: pages, messages: current };
    }
    const at = found || !pattern ? -1 : message.text.search(pattern);
    if (at < 0) continue;
    current.push(aroundMatch(message, at));
    found = { number: pages, messages: current };
  }
  return { pages, page: found && { number: found.number, text: [...entriesMarkdown(found.messages)].join("\n\n") } };
}

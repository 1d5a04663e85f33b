// An agent reads a whole session a page at a time.
import { findSpans, type Pattern, type Span } from "../../../catalog/search";
import { fold } from "../../../session/excerpt";
import { entriesMarkdown } from "../../../session/markdown";
import { isDialogue, type Message } from "../../../session/model";

export interface Page {
  text: string;
  /** Pages are numbered from 1. */
  number: number;
}

export interface Paged {
  /** The page is missing when there is no such page, or no message has what is looked for. */
  page?: Page;
  pages: number;
}

/** What was said is split rather than cut, at the end of a line where there is one, so that paging loses none of it. */
const PIECE = /[\s\S]{1,2000}(?:\n|$)|[\s\S]{1,2000}/gu;
const MATCH_CONTEXT = 700;
/** So much of the text at an offset has to be on the page. */
const SPOT_CHARS = 100;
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

/** This is a page's number, some text, or a message's `seq` with an offset in its text. */
export type Wanted = number | Pattern | { message: number; offset: number };

function spanIn({ text, seq }: Message, wanted: Wanted): Span | undefined {
  if (typeof wanted === "number") return undefined;
  if ("pattern" in wanted) return findSpans(text, [wanted], 1)[0];
  const start = Math.min(wanted.offset, Math.max(0, text.length - 1));
  return seq === wanted.message ? [start, start + SPOT_CHARS] : undefined;
}

/** Gives the first page that has what is wanted. Only that page is held in memory. */
export function pageOf(messages: Iterable<Message>, wanted: Wanted, bytes: number): Paged {
  let [pages, used] = [1, 0];
  let current: Message[] = [];
  let found: { number: number; messages: Message[] } | undefined;
  if (wanted === 1) found = { number: 1, messages: current };
  for (const message of messages) {
    const span = found ? undefined : spanIn(message, wanted);
    const settle = (shown: string): void => {
      if (!span || found) return;
      if (!shown.includes(message.text.slice(...span))) current.push(aroundMatch(message, span[0]));
      found = { number: pages, messages: current };
    };
    let [end, last] = [0, ""];
    for (const piece of piecesOf(message)) {
      const cost = Buffer.byteLength(piece.text) + HEADING_BYTES;
      if (used > 0 && used + cost > bytes) [pages, used, current] = [pages + 1, 0, []];
      used += cost;
      current.push(piece);
      [end, last] = [end + piece.text.length, piece.text];
      if (pages === wanted) found = { number: pages, messages: current };
      if (span && end > span[0]) settle(last);
    }
    settle(last);
  }
  return { pages, page: found && { number: found.number, text: [...entriesMarkdown(found.messages)].join("\n\n") } };
}

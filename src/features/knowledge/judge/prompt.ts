// These are the pieces that prompts are made of, and the reply format that several share.

import { messagesOf } from "../../../catalog/archive";
import type { Catalog } from "../../../catalog/catalog";
import { excerpt } from "../../../session/excerpt";
import { entriesMarkdown } from "../../../session/markdown";
import type { Session } from "../../../session/model";
import { oneLine } from "../../../session/text";
import { quoted } from "../../context/quote";

/** In a digest smaller than this, tool traffic would crowd out what was said. */
const MIN_BYTES_FOR_TOOLS = 8000;

export function describeForJudge({ tool, cwd, title, updated }: Session): string {
  return `tool: ${tool} | directory: ${oneLine(cwd) || "?"} | date: ${new Date(updated).toISOString().slice(0, 10)} | title: ${title}`;
}

/** Gives about `bytes` of a session, fenced as data. */
export async function digest(catalog: Catalog, session: Session, bytes: number): Promise<string> {
  const messages = await messagesOf(catalog, session, { dialogueOnly: bytes < MIN_BYTES_FOR_TOOLS });
  return quoted("Session", [describeForJudge(session), ...entriesMarkdown(excerpt(messages, bytes))].join("\n\n"));
}

/** Numbers the items, so that a reply of `N: text` lines can refer to them. */
export function numbered(items: string[]): string {
  return items.map((item, at) => `Number ${at + 1}\n${item}`).join("\n\n");
}

/**
 * The pattern leaves out "1. Open the browser" and "01:15:07 ERROR", which an agent that has failed may print before it
 * exits 0.
 */
const NUMBERED_LINE = /^[\s>*-]*(?:Number\s*)?[#[]?(\d+)\]?\**\s*(?::(?!\d)|：)\**\s*(\S.*)$/i;

/**
 * Gives the `N: text` lines of a reply, in the order given, by index from 0. Numbers that were not offered are dropped,
 * and a reply with none left is undefined.
 */
export function parseNumbered(reply: string, offered: number): Map<number, string> | undefined {
  const lines = new Map<number, string>();
  for (const line of reply.split("\n")) {
    const [, number, text] = NUMBERED_LINE.exec(line) ?? [];
    const at = Number(number) - 1;
    if (text && at >= 0 && at < offered && !lines.has(at)) lines.set(at, text.trim());
  }
  return lines.size > 0 ? lines : undefined;
}

/** Tells whether a reply is the NONE that a prompt asks for when there is nothing to list. */
export function isNone(reply: string): boolean {
  return /^\W*none\W*$/i.test(reply.split("\n").at(-1) ?? "") || /^\W*NONE\b/.test(reply);
}

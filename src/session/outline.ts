import { type Message, startsTurn } from "./model";
import { oneLine } from "./text";

export interface OutlineTurn {
  /** Turns are numbered from 1 along the live branch. */
  number: number;
  time: number;
  prompt: string;
  /** The reply is the last thing that the agent said in the turn. */
  reply: string;
  calls: number;
  files: string[];
}

export function outline(messages: Iterable<Message>): OutlineTurn[] {
  const turns: OutlineTurn[] = [];
  for (const { role, kind, text, time, files = [] } of messages) {
    if (startsTurn({ role, kind })) {
      turns.push({ number: turns.length + 1, time, prompt: oneLine(text), reply: "", calls: 0, files: [] });
    }
    const turn = turns.at(-1);
    if (turn && role === "assistant") turn.reply = oneLine(text);
    if (!turn || role !== "call") continue;
    turn.calls++;
    turn.files = [...new Set([...turn.files, ...files])];
  }
  return turns;
}

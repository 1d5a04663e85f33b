// crossmem's qa.jsonl has a line for each question, with its answer and all that happened in between.
import type { Message, Overview, Source } from "../../../session/model";
import type { Transcript } from "../../../session/transcript";

export interface PairMessage {
  role: string;
  /** A tool message has a name if it is a call, and none if it is a result. */
  name?: string;
  content: string;
}

export interface Pair {
  sessionId: string;
  folder: string;
  q: string;
  a: string;
  /** The time is in ISO 8601, or is empty. */
  time: string;
  /** A pair with no time says when its session last changed. Unlike a time, that differs from one export to the next. */
  updated?: string;
  messages: PairMessage[];
}

function pairMessage({ role, kind, text: content, tool }: Message): PairMessage | undefined {
  // A pair has one user message, so what the user said within the turn is given as the result that it was to the model.
  if (role === "user" && kind) return { role: "tool", content };
  if (role === "user" || role === "assistant") return { role, content };
  if (role === "call") return { role: "tool", name: tool || "tool", content };
  return role === "result" ? { role: "tool", content } : undefined;
}

/** What precedes the first question, as in a handoff, is a pair with an empty one. One with no time takes the time before it. */
export function* toPairs(
  sessionId: string,
  folder: string,
  messages: Iterable<Message>,
  { started, updated }: Pick<Overview, "started" | "updated">,
): Generator<Pair> {
  let latest = started;
  let pair: Pair | undefined;
  for (const message of messages) {
    latest = message.time || latest;
    const said = pairMessage(message);
    if (!said) continue;
    if (!pair || said.role === "user") {
      if (pair) yield pair;
      const date = new Date(latest || updated).toISOString();
      const times = latest ? { time: date } : { time: "", updated: date };
      pair = { sessionId, folder, q: said.role === "user" ? said.content : "", a: "", ...times, messages: [] };
    }
    if (said.role === "assistant") pair.a += (pair.a && "\n\n") + said.content;
    pair.messages.push(said);
  }
  if (pair) yield pair;
}

export function readPairs(source: Source, out: Transcript): Promise<void> {
  return out.follow<Pair>(source.path, ({ folder, q, a, time, messages }) => {
    out.facts.cwd ||= folder;
    out.prompt(q, time);
    for (const { role, name, content } of messages) {
      if (role === "assistant") out.reply(content, time);
      else if (role === "tool" && name) out.describedCall(name, { text: content }, time);
      else if (role === "tool") out.result(content, time);
      else if (content !== q) out.output(content, time);
    }
    if (!messages.some(({ role }) => role === "assistant")) out.reply(a, time);
  });
}

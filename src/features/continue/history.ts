// A history is a conversation as the plain, alternating text that a native writer takes. Tool calls go in as quoted
// text, never as the target's own tool blocks, which a real API may reject.
import type { NewMessage } from "../../agents/kit/write";
import { NO_REPLY, quote } from "../../session/handoff-text";
import { type Message, startsTurn } from "../../session/model";

export type History = NewMessage[];

/** No API takes an image in a reply, so what is `attached` to an entry goes with the prompt of its turn. */
export type Entry = Omit<Message, "turn"> & { attached?: NewMessage["images"] };

/** Starts with a user message and ends with an assistant one. A message with no time takes the one before's. */
export function alternate(entries: Iterable<Entry>, startTime: number): History {
  const history: History = [];
  let time = startTime;
  const say = (role: "user" | "assistant", text: string): void => {
    const last = history.at(-1);
    if (last?.role === role && role === "assistant") Object.assign(last, { text: `${last.text}\n\n${text}`, time });
    else {
      if (!last && role === "assistant")
        history.push({ role: "user", text: "[The session's opening is not recorded.]", time });
      if (last?.role === role) history.push({ role: "assistant", text: NO_REPLY, time });
      history.push({ role, text, time });
    }
  };
  for (const entry of entries) {
    if (entry.role === "output" && !entry.kind) continue;
    time = Math.max(time, entry.time);
    // Each user message of a history is a turn, so what the user said within one is quoted in the reply.
    say(entry.role === "seed" || startsTurn(entry) ? "user" : "assistant", quote(entry));
    const prompt = entry.attached?.length ? history.findLast(({ role }) => role === "user") : undefined;
    if (prompt) prompt.images = [...(prompt.images ?? []), ...(entry.attached ?? [])];
  }
  if (history.at(-1)?.role === "user") say("assistant", NO_REPLY);
  return history;
}

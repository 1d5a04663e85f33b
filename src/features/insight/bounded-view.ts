// A bounded view is what `cw show` prints of a session by default. Another machine can make it, and send no more.
import { snippetAt } from "../../catalog/search";
import type { ListedPlace } from "../../catalog/sessions";
import { excerpt, excerptAround, type MessageOrGap, type Spot, type Surroundings } from "../../session/excerpt";
import type { Message } from "../../session/model";
import { withTurnNumbers } from "../../session/turn-tree";

type Hit = Pick<ListedPlace, keyof Spot | "snippetHash">;

export interface ViewRequest extends Pick<Surroundings, "budget" | "mark"> {
  /** The view is of what surrounds this hit, and not of the opening and the newest turns. */
  around?: Hit & Pick<Surroundings, "lead" | "leadLines">;
}

export interface BoundedView {
  entries: MessageOrGap[];
  /** A view around a hit lacks this if the session was rewritten and has lost the hit. */
  hit?: Spot & { turn: number; total: number };
}

/** Gives the turn that a hit is in and the number of turns. */
function turnOf(messages: Iterable<Message>, hit: Hit): { turn: number; total: number } | undefined {
  let [turn, total] = [-1, 0];
  for (const [{ seq, text }, number] of withTurnNumbers(messages)) {
    if (seq === hit.message && Bun.hash.crc32(snippetAt(text, hit.start)) === hit.snippetHash) turn = number;
    total = Math.max(total, number);
  }
  return turn < 0 ? undefined : { turn, total };
}

export function boundedView(messages: Iterable<Message>, { budget, mark, around }: ViewRequest): BoundedView {
  if (!around) return { entries: excerpt(messages, budget, mark) };
  const position = turnOf(messages, around);
  if (!position) return { entries: [] };
  const { entries, spot } = excerptAround(messages, around, { ...around, budget, mark });
  return { entries, hit: { message: spot.message, start: spot.start, end: spot.end, ...position } };
}

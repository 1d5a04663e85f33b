// This file decides how much of each piece of a handoff fits its budget. It works on sizes alone, in bytes.
import { fold } from "../../session/excerpt";

/** Prose runs near 4 bytes a token, and code and Chinese near 3. */
export const BYTES_PER_TOKEN = 3.5;

/** The parts of a handoff are listed in the order in which they are kept. */
export const PARTS = ["words", "plan", "state", "recap", "findings", "replies", "tools", "images"] as const;

export type Part = (typeof PARTS)[number];

export interface Piece {
  part: Part;
  bytes: number;
  /** The overhead pays for the piece's label and fence. */
  overhead: number;
  /** A leading piece goes before the others of its part, as the goal and the last reply do. */
  leads?: boolean;
  /** The piece is the approved plan, or the latest if that is undecided. A prompt may be one. */
  isPlan?: boolean;
  /** So many of its bytes are carried. A piece that is left out has no allowance. */
  allowed?: number;
}

/** A mark that says how many messages are left out takes this much. */
const GAP_BYTES = 28;
/** Less than this of a long text is not worth carrying. */
const LEAST_BYTES = 200;
const FOLDED_BYTES = 600;
const BRIEF_BYTES = 2400;
/** What a prompt has beyond this was pasted, not written. */
const WRITTEN_BYTES = 16_000;
const WHOLE = Number.POSITIVE_INFINITY;

/** So much of the budget, at the least, goes to a piece that is carried. */
export function leastCost({ bytes, overhead }: Piece): number {
  return Math.min(bytes, LEAST_BYTES) + overhead;
}

class Room {
  private readonly places: Map<Piece, number>;

  constructor(
    private left: number,
    private readonly conversation: Piece[],
  ) {
    this.places = new Map(conversation.map((piece, at) => [piece, at]));
  }

  /** Takes pieces in, each with at most `most` bytes, until one does not fit. */
  admit(pieces: Piece[], most: number): void {
    for (const piece of pieces) {
      if (piece.allowed !== undefined) continue;
      const wanted = Math.min(piece.bytes, most);
      const room = this.left - piece.overhead - this.gapsAddedBy(piece) * GAP_BYTES;
      if (room < Math.min(wanted, LEAST_BYTES)) return;
      piece.allowed = Math.min(wanted, room);
      this.left = room - piece.allowed;
    }
  }

  /** Shares the room evenly among pieces that were cut short, so that the longest are the last to be whole. */
  widen(pieces: Piece[], most: number): void {
    const lack = ({ bytes, allowed = WHOLE }: Piece): number => Math.min(bytes, most) - allowed;
    const short = pieces.filter((piece) => lack(piece) > 0).sort((a, b) => lack(a) - lack(b));
    for (const [at, piece] of short.entries()) {
      const more = Math.min(lack(piece), Math.floor(this.left / (short.length - at)));
      piece.allowed = (piece.allowed ?? 0) + more;
      this.left -= more;
    }
  }

  /** A message splits a gap, shortens it or closes it. */
  private gapsAddedBy(piece: Piece): number {
    const at = this.places.get(piece);
    if (at === undefined) return 0;
    const neighbours = [this.conversation[at - 1], this.conversation[at + 1]];
    return neighbours.filter((other) => other && other.allowed === undefined).length - 1;
  }
}

/** Gives each piece its allowance. `conversation` has the messages in order, and `others` the state and the images. */
export function allot(conversation: Piece[], others: Piece[], budget: number): void {
  const all = [...conversation, ...others];
  if (all.reduce((sum, { bytes, overhead }) => sum + bytes + overhead, 0) <= budget) {
    for (const piece of all) piece.allowed = piece.bytes;
    return;
  }
  const room = new Room(Math.max(0, Math.floor(budget) - GAP_BYTES), conversation);
  const newestFirst = Object.groupBy(all.toReversed(), ({ part }) => part);
  const { words = [], plan = [], state = [], recap = [], findings = [], replies = [], tools = [] } = newestFirst;
  const { images = [] } = newestFirst;
  const standing = conversation.filter(({ isPlan }) => isPlan);
  const leading = (pieces: Piece[]): Piece[] => pieces.filter(({ leads }) => leads);

  room.admit([...leading(words).toReversed(), ...words], FOLDED_BYTES);
  room.widen(leading(words), BRIEF_BYTES);
  room.widen(words, BRIEF_BYTES);
  room.admit(standing, WHOLE);
  room.widen(standing, WHOLE);
  room.admit(state, LEAST_BYTES);
  room.widen(state, BRIEF_BYTES);
  room.widen(words, WRITTEN_BYTES);
  room.admit(leading(recap), WHOLE);
  room.admit(findings, BRIEF_BYTES);
  room.widen(findings, WRITTEN_BYTES);
  room.admit(leading(replies), WRITTEN_BYTES);
  room.admit(leading(images), WHOLE);
  room.widen(words, WHOLE);
  room.admit(plan, WHOLE);
  room.admit(replies, WRITTEN_BYTES);
  room.widen([...findings, ...replies], WHOLE);
  room.admit(tools, FOLDED_BYTES);
  room.admit(images, WHOLE);
  room.widen([...state, ...tools], WHOLE);
  room.admit(recap, WHOLE);
}

/** Folds a text into so many bytes, with the mark that says so. */
export function foldInto(text: string, bytes: number): string {
  let folded = text;
  for (let chars = text.length; Buffer.byteLength(folded) > bytes && chars > 2; folded = fold(text, chars))
    chars = Math.max(2, Math.floor((chars * bytes) / Buffer.byteLength(folded)) - 1);
  return folded;
}

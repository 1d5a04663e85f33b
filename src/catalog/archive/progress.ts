import type { Reading } from "../../agents/read";
import { type Message, startsTurn } from "../../session/model";
import type { OpenEdit } from "./edits";

/** These are the turns that a copy had when a transcript was rebuilt from it. */
export interface StoredTurns {
  live: number[];
  abandoned: number[];
}

/** How much of a session a copy holds, so that the next refresh adds only what is new. */
export interface Progress {
  /** Messages from the transcript itself, and a running hash of them. */
  count: number;
  hash: number;
  /** Messages stored, those from side files included. */
  stored: number;
  /** Bytes taken from each side file, by its path from the transcript's folder. */
  sideFiles: Record<string, number>;
  openEdits?: OpenEdit[];
  checkpoint: Reading["checkpoint"];
  /** This version of the reader gave the messages. cw 0.1.0 recorded none, and had version 1. */
  reader?: number;
  /** An append was taken on samples of the earlier bytes, so an edit among those may have gone unseen. */
  sampled?: boolean;
  /** cw is writing a transcript from this copy. The messages in it up to this time are no news. */
  rebuilding?: StoredTurns & { until: number };
  /** The transcript opens with so many turns that cw wrote, and which stand for the fuller ones in this copy. */
  rebuilt?: StoredTurns & { written: number };
  /** The next copy carries this one on, so it is not offered as the victim of a rewrite. */
  superseded?: boolean;
}

/** Gives the number in the copy of a turn in the transcript. They differ only after a rebuild. */
export function storedTurn({ rebuilt }: Progress, turn: number): number {
  if (!rebuilt) return turn;
  const { live, abandoned, written } = rebuilt;
  if (turn <= written) return live[live.length - 1 - (written - turn)] ?? 0;
  return Math.max(live.at(-1) ?? 0, abandoned.at(-1) ?? 0) + turn - written;
}

/** Gives a message of the transcript with its turns numbered as the copy has them. */
export function withStoredTurns(progress: Progress, message: Message): Message {
  if (!progress.rebuilt) return message;
  const turn = storedTurn(progress, message.turn);
  const follows = startsTurn(message) ? storedTurn(progress, message.follows ?? message.turn - 1) : turn - 1;
  return { ...message, turn, follows: follows === turn - 1 ? undefined : follows };
}

// The catalog's calls block for tens of milliseconds, so the picker makes them in workers. This is what the two sides say.

import { fold, type Hit, type SearchOptions, type SearchResult } from "../../../catalog/search";
import type { Activity, Filter } from "../../../catalog/sessions";
import type { VaultMarks } from "../../../features/knowledge/notes/marks";
import type { RailRow } from "../../../features/worktrees/rail";
import type { Host } from "../../../platform/host";
import type { Session } from "../../../session/model";

export interface Row {
  session: Session;
  /** `searchable` is the title, directory and tool as the filter compares them, and so is `id`. */
  searchable: string;
  id: string;
  project: string;
  activity?: Activity;
  vault: VaultMarks;
  /** A row has a hit when it was found by what is inside it. */
  hit?: Omit<Hit, "session">;
  /** A row with `folded` rows stands for them all, and is otherwise a copy of the first. */
  folded?: Row[];
}

export interface Scope extends Filter, Pick<SearchOptions, "exact" | "in"> {
  hidden: boolean;
}

/** A `SoughtText` is text to mark in a transcript: as typed, or each word of it. */
export interface SoughtText {
  text: string;
  match: Hit["match"];
}

export interface TranscriptLine {
  text: string;
  /** `source` is the line's number before wrapping, which is the same at any width. */
  source: number;
  hit: boolean;
  /** The search's hit is on this line. */
  isPlace: boolean;
  /** This is the `seq` of the line's message. */
  message?: number;
}

export interface Reading {
  session: Session;
  width: number;
  sought?: SoughtText;
  place?: Hit["place"];
}

export interface Tasks {
  list: {
    request: Scope;
    /** The listing comes in parts, each of which starts at row `from`. */
    update: { rows: Row[]; from: number; final: boolean; unreadable: number };
  };
  search: {
    /**
     * Searches of the same `epoch`, with no long pause between them, share one look at the stores. Without text, it
     * only takes that look and, if it `indexes`, brings the index up to date.
     */
    request: { text: string; unfinished: boolean; scope: Scope; limit: number; epoch: number; indexes: boolean };
    update: Pick<SearchResult, "limited" | "corrections"> & { rows: Row[]; unindexed: number; unreadable: number };
  };
  transcript: {
    request: Reading;
    update: TranscriptLine[];
  };
  conversation: {
    /** It asks for `reach` messages on each side of the place, or before the end. `inTools` says where the place is. */
    request: Reading & { reach: number; inTools: boolean };
    /** The `anchor` is the line of the hit, or the one on which the last message starts. */
    update: { lines: string[]; anchor: number; isHit: boolean; hasEarlier: boolean; hasLater: boolean };
  };
  rail: {
    request: undefined;
    /** Each reading sends an update, until the task is cancelled. */
    update: { rows: RailRow[]; failure?: string };
  };
}

export type TaskKind = keyof Tasks;

/** A `Delay` is what a task is held up by: reading, with how far it has got, or another cw. */
export type Delay = { percent: number } | "waiting";

export interface TaskContext<K extends TaskKind> {
  host: Host;
  /** Aborts when a newer request has taken this one's place. */
  signal: AbortSignal;
  send(update: Tasks[K]["update"]): void;
  delayed(delay: Delay): void;
}

/** An order with no `job` cancels the one before. */
export interface Order<K extends TaskKind> {
  id: number;
  job?: { kind: K; host: Host; request: Tasks[K]["request"] };
}

export type Report<K extends TaskKind> = { id: number } & (
  | { update: Tasks[K]["update"] }
  | { delay: Delay }
  | { done: true; failure?: string }
);

/** Gives text as the filter compares it, which is as search does. */
export function comparable(text: string): string {
  return fold(text).toLowerCase();
}

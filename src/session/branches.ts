import type { Ending } from "./model";
import { oneLine } from "./text";
import type { Clues } from "./topics";

/** A turn holds the conversation as it stands at the end of one turn. */
export interface Turn {
  index: number;
  /** The depth counts the prompts that lead to this turn. */
  depth: number;
  firstPrompt: string;
  /** The topic is the first prompt that says what the session is about. */
  topic: string;
  clues: Clues;
  lastPrompt: string;
  lastWords: string;
  /** Turns share an ending, so it is replaced and never changed. Its text is masked. */
  ending?: Ending;
  updated: number;
  parent?: Turn;
}

export interface SavedBranches {
  turns: number;
  abandoned: number[];
  current: Turn;
  recentRecords: string[];
}

/** A resumed read met a rewind to somewhere that its checkpoint does not remember. The file must be read afresh. */
export class RereadNeeded extends Error {}

const RECENT_RECORDS = 12;

/**
 * The turns of a session form a tree. Rewinding removes nothing from a transcript: later records hang from an earlier
 * one, and the live branch is the chain back from the last record. Whole turns are the unit, because parallel tool
 * calls also make records branch, inside a turn, with nothing abandoned.
 */
export class Branches {
  current: Turn;
  private readonly first: Turn;
  private turns: number;
  private record: string | undefined;
  private readonly turnOfRecord = new Map<string, Turn>();

  constructor(private readonly saved?: SavedBranches) {
    const empty = { index: 0, depth: 0, firstPrompt: "", topic: "", lastPrompt: "", lastWords: "", updated: 0 };
    this.first = this.current = { clues: {}, ...(saved?.current ?? empty) };
    this.turns = saved?.turns ?? 0;
    for (const id of saved?.recentRecords ?? []) this.turnOfRecord.set(id, this.current);
  }

  has(id: string): boolean {
    return this.turnOfRecord.has(id);
  }

  /** A record with a null parent starts the conversation over. One whose parent is missing or lost carries it on. */
  link(id: string, parentId: string | null | undefined): void {
    if (parentId === null) this.rewind(this.current.depth);
    else if (parentId !== undefined) {
      const turn = this.turnOfRecord.get(parentId);
      if (!turn && this.saved) throw new RereadNeeded();
      this.current = turn ?? this.current;
    }
    this.record = id;
    this.turnOfRecord.set(id, this.current);
  }

  rewind(count: number): void {
    for (let left = Math.min(count, this.current.depth); left > 0; left--) {
      if (!this.current.parent) throw new RereadNeeded();
      this.current = this.current.parent;
    }
  }

  startTurn(): Turn {
    this.current = { ...this.current, index: ++this.turns, depth: this.current.depth + 1, parent: this.current };
    if (this.record !== undefined) this.turnOfRecord.set(this.record, this.current);
    this.record = undefined;
    return this.current;
  }

  abandoned(): number[] {
    const live = new Set<number>();
    for (let turn: Turn | undefined = this.current; turn; turn = turn.parent) live.add(turn.index);
    const abandoned = [...(this.saved?.abandoned ?? [])];
    for (let index = (this.saved?.turns ?? this.first.index) + 1; index <= this.turns; index++) {
      if (!live.has(index)) abandoned.push(index);
    }
    return abandoned;
  }

  /** The saved state is enough to carry on from the end of the live branch, and stays small in a long session. */
  save(): SavedBranches {
    const { parent: _, ...current } = this.current;
    for (const field of ["firstPrompt", "topic", "lastPrompt", "lastWords"] as const)
      current[field] = oneLine(current[field]);
    const records: string[] = [];
    for (const [id, turn] of this.turnOfRecord) if (turn === this.current) records.push(id);
    return { turns: this.turns, abandoned: this.abandoned(), current, recentRecords: records.slice(-RECENT_RECORDS) };
  }
}

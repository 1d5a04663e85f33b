import { oneLine } from "./text";

/** The conversation as it stands at the end of one turn. */
export interface Turn {
  index: number;
  /** Prompts on the way here. */
  depth: number;
  firstPrompt: string;
  /** The first prompt that says something. */
  topic: string;
  lastPrompt: string;
  lastWords: string;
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
 * The tree of turns. Rewinding removes nothing from a transcript: later records hang from an earlier one. The live
 * branch is the chain back from the last record. Whole turns are the unit, because parallel tool calls also make
 * records branch, inside a turn, with nothing abandoned.
 */
export class Branches {
  current: Turn;
  private readonly first: Turn;
  private turns: number;
  private record: string | undefined;
  private readonly turnOfRecord = new Map<string, Turn>();

  constructor(private readonly saved?: SavedBranches) {
    const empty = { index: 0, depth: 0, firstPrompt: "", topic: "", lastPrompt: "", lastWords: "", updated: 0 };
    this.first = this.current = { ...(saved?.current ?? empty) };
    this.turns = saved?.turns ?? 0;
    for (const id of saved?.recentRecords ?? []) this.turnOfRecord.set(id, this.current);
  }

  has(id: string): boolean {
    return this.turnOfRecord.has(id);
  }

  /** Places the next record. A null parent starts the conversation over; a missing or lost one carries on. */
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

  /** Withdraws the latest turns. */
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

  /** The turns that are off the live branch. */
  abandoned(): number[] {
    const live = new Set<number>();
    for (let turn: Turn | undefined = this.current; turn; turn = turn.parent) live.add(turn.index);
    const abandoned = [...(this.saved?.abandoned ?? [])];
    for (let index = (this.saved?.turns ?? this.first.index) + 1; index <= this.turns; index++) {
      if (!live.has(index)) abandoned.push(index);
    }
    return abandoned;
  }

  /** Enough to carry on from the end of the live branch, whatever the session's length. */
  save(): SavedBranches {
    const { parent: _, ...current } = this.current;
    for (const field of ["firstPrompt", "topic", "lastPrompt", "lastWords"] as const)
      current[field] = oneLine(current[field]);
    const records: string[] = [];
    for (const [id, turn] of this.turnOfRecord) if (turn === this.current) records.push(id);
    return { turns: this.turns, abandoned: this.abandoned(), current, recentRecords: records.slice(-RECENT_RECORDS) };
  }
}

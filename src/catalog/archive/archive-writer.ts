import type { Source } from "../../session/model";
import type { SearchIndex, SignedSlot } from "../search/search-index";
import type { Archive, ArchiveRow } from "./archive";
import { Block, DIALOGUE, TOOLS } from "./blocks";
import { saveEdits } from "./edits";
import type { Packed, PackedBatch, PackJob } from "./pack";
import { saveUsage } from "./usage";

const COMMIT_EVERY_MS = 700;

/** One session on its way into the archive. */
interface Draft {
  copy: number;
  newCopy: boolean;
  slots: SignedSlot[];
  replaced: number[];
}

/**
 * Writes packed sessions to the archive and then the index. It commits often, so that an interrupted run keeps its
 * work, but never while a session is half written.
 */
export class ArchiveWriter {
  private readonly drafts = new Map<string, Draft>();
  private added: SignedSlot[] = [];
  private removed: number[] = [];
  private lastCommit = performance.now();

  constructor(
    private readonly archive: Archive,
    private readonly index: SearchIndex,
  ) {}

  job(source: Source, row: ArchiveRow | undefined): PackJob {
    if (!row) return { source };
    const { overview, abandoned } = this.archive.copy(row.copy);
    const progress = this.archive.progress(row.copy);
    const tails = ([DIALOGUE, TOOLS] as const).map((lane) => {
      const id = this.archive.blockIds(row.copy, lane).at(-1);
      if (id === undefined) return undefined;
      const data = this.archive.blockData(id) as Uint8Array;
      // Damage must show here: inside the job it would be blamed on the transcript.
      new Block(data);
      return { id, data };
    });
    return { source, earlier: { reading: { overview, abandoned, checkpoint: progress.checkpoint }, progress, tails } };
  }

  write(key: string, row: ArchiveRow | undefined, { newCopy, blocks }: PackedBatch): Draft {
    if (!this.archive.db.inTransaction) this.archive.db.run("BEGIN IMMEDIATE");
    let draft = this.drafts.get(key);
    draft ??= { copy: row && !newCopy ? row.copy : this.archive.addCopy(key), newCopy, slots: [], replaced: [] };
    this.drafts.set(key, draft);
    for (const { lane, data, signatures, replaces } of blocks) {
      const block = this.archive.addBlock(draft.copy, lane, data);
      for (const bits of signatures) draft.slots.push({ block, copy: draft.copy, lane, bits });
      if (replaces !== undefined) draft.replaced.push(replaces);
    }
    return draft;
  }

  finish(key: string, row: ArchiveRow | undefined, source: Source, packed: Packed): void {
    const { copy, newCopy, slots, replaced } = this.write(key, row, packed);
    const { overview, abandoned } = packed.reading;
    for (const block of replaced) this.archive.removeBlock(block);
    this.archive.saveSession(key, { id: copy, overview, source, abandoned }, packed.progress);
    saveEdits(this.archive, copy, packed.edits);
    saveUsage(this.archive, copy, packed.usage, packed.appended);
    this.added = this.added.concat(slots);
    this.removed.push(...replaced);
    if (row && newCopy) {
      this.removed = this.removed.concat(
        this.archive.blockIds(row.copy, DIALOGUE),
        this.archive.blockIds(row.copy, TOOLS),
      );
      this.archive.pruneCopies(key);
    }
    this.drafts.delete(key);
    if (this.drafts.size === 0 && performance.now() - this.lastCommit > COMMIT_EVERY_MS) this.commit();
  }

  /** Takes back the blocks of a session whose read failed part way. */
  discard(key: string): void {
    const draft = this.drafts.get(key);
    if (draft?.newCopy) this.archive.removeCopy(draft.copy);
    else for (const { block } of draft?.slots ?? []) this.archive.removeBlock(block);
    this.drafts.delete(key);
  }

  commit(): void {
    if (!this.archive.db.inTransaction) return;
    this.archive.db.run("COMMIT");
    this.index.update(this.added, this.removed, this.archive.state().lastBlock);
    this.added = [];
    this.removed = [];
    this.lastCommit = performance.now();
  }

  [Symbol.dispose](): void {
    if (this.archive.db.inTransaction) this.archive.db.run("ROLLBACK");
  }
}

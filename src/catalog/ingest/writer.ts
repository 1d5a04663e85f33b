import type { Source } from "../../session/model";
import { Block, DIALOGUE, TOOLS } from "../archive/blocks";
import { saveEdits } from "../archive/edits";
import { saveUsage } from "../archive/usage";
import type { Catalog } from "../catalog";
import type { SearchIndex, SignedSlot } from "../search/search-index";
import type { Packed, PackedBatch, PackJob } from "./pack";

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
  private readonly archive: Catalog["archive"];
  private added: SignedSlot[] = [];
  private removed: number[] = [];
  private lastCommit = performance.now();

  constructor(
    private readonly catalog: Catalog,
    /** Without the index, only the archive is written, and the index catches up when it is next needed. */
    private readonly index: SearchIndex | undefined,
  ) {
    this.archive = catalog.archive;
  }

  /** `held` is the session's current copy, here and below. */
  job(source: Source, held: number | undefined): PackJob {
    if (!held) return { source };
    const progress = this.archive.progress(held);
    const tails = ([DIALOGUE, TOOLS] as const).map((lane) => {
      const id = this.archive.blockIds(held, lane).at(-1);
      if (id === undefined) return undefined;
      const data = this.archive.blockData(id) as Uint8Array;
      // Damage must show here: inside the job it would be blamed on the transcript.
      new Block(data);
      return { id, data };
    });
    return { source, earlier: { progress, tails } };
  }

  write(key: string, held: number | undefined, { newCopy, blocks }: PackedBatch): Draft {
    if (!this.catalog.db.inTransaction) this.catalog.db.run("BEGIN IMMEDIATE");
    let draft = this.drafts.get(key);
    draft ??= { copy: held && !newCopy ? held : this.archive.addCopy(key), newCopy, slots: [], replaced: [] };
    this.drafts.set(key, draft);
    for (const { lane, data, signatures, replaces } of blocks) {
      const block = this.archive.addBlock(draft.copy, lane, data);
      for (const bits of signatures) draft.slots.push({ block, copy: draft.copy, lane, bits });
      if (replaces !== undefined) draft.replaced.push(replaces);
    }
    return draft;
  }

  finish(key: string, held: number | undefined, source: Source, packed: Packed): void {
    const { copy, newCopy, slots, replaced } = this.write(key, held, packed);
    const { overview, abandoned } = packed.reading;
    for (const block of replaced) this.archive.removeBlock(block);
    this.archive.saveCopy({ id: copy, overview, source, abandoned }, packed.progress);
    saveEdits(this.catalog.db, copy, packed.edits);
    saveUsage(this.catalog.db, copy, packed.usage, packed.appended);
    this.added = this.added.concat(slots);
    this.removed.push(...replaced);
    if (held && newCopy) {
      this.removed = this.removed.concat(this.archive.blockIds(held, DIALOGUE), this.archive.blockIds(held, TOOLS));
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

  /** Takes back every session that is half written. */
  discardAll(): void {
    for (const key of this.drafts.keys()) this.discard(key);
  }

  commit(): void {
    if (!this.catalog.db.inTransaction) return;
    this.catalog.db.run("COMMIT");
    this.index?.update(this.added, this.removed, this.archive.state().lastBlock);
    this.added = [];
    this.removed = [];
    this.lastCommit = performance.now();
  }

  [Symbol.dispose](): void {
    if (this.catalog.db.inTransaction) this.catalog.db.run("ROLLBACK");
  }
}

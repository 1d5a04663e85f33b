import { existsSync } from "node:fs";
import { join } from "node:path";
import { allReaderVersions, readerVersion } from "../../agents/read";
import { debug } from "../../platform/log";
import type { Source } from "../../session/model";
import { DIALOGUE, isWholeBlock, readUnpacked, TOOLS } from "../archive/blocks";
import { saveEdits } from "../archive/edits";
import { pruneCopies, replaceReading } from "../archive/history";
import { saveUsage } from "../archive/usage";
import type { Catalog } from "../catalog";
import type { IndexedBlock, SearchIndex, Titles } from "../search/search-index";
import { sessionKey } from "../sessions/ids";
import { noteProjects } from "../sessions/project-stores";
import { runJobs } from "./jobs";
import type { Packed, PackedBatch, PackJob } from "./pack";

/** The time between commits grows, because the index takes in a few large batches much quicker than many small ones. */
const FIRST_COMMIT_MS = 700;
const LONGEST_COMMIT_MS = 3000;

/** The words of so many blocks take some tens of megabytes while they wait for the index. */
const MAX_WAITING_BLOCKS = 2000;

/** One session on its way into the archive. */
interface Draft {
  copy: number;
  newCopy: boolean;
  slots: IndexedBlock[];
  replaced: number[];
}

/**
 * Writes packed sessions to the archive and then the index. It commits often, so that an interrupted run keeps its
 * work, but never while a session is half written.
 */
class ArchiveWriter {
  private readonly drafts = new Map<string, Draft>();
  private readonly archive: Catalog["archive"];
  private added: IndexedBlock[] = [];
  private removed: number[] = [];
  private readonly titles: Titles = new Map();
  private readonly readers = allReaderVersions();
  private commitMs = FIRST_COMMIT_MS;
  private lastCommit = performance.now();

  constructor(
    private readonly catalog: Catalog,
    /** Without the index, only the archive is written, and the index catches up when it is next needed. */
    private readonly index: SearchIndex | undefined,
  ) {
    this.archive = catalog.archive;
  }

  /** `held` is the session's current copy, here and below. */
  job(source: Source, held: number | undefined, isOriginal = false): PackJob {
    if (!held) return { source };
    const { archive } = this;
    const progress = archive.progress(held);
    // Text that an earlier redactor masked must not get into a new block, which the index would read.
    const tails = (archive.needsMasking(held) ? [] : ([DIALOGUE, TOOLS] as const)).map((lane) =>
      archive
        .blockIds(held, lane)
        .slice(-2)
        .map((id) => {
          const data = archive.blockData(id) as Uint8Array;
          // Damage must show here: inside the job it would be blamed on the transcript.
          readUnpacked(data, () => {});
          return { id, data };
        }),
    );
    const mayReread = isOriginal || (progress.reader ?? 1) !== readerVersion(source.tool);
    const lacksSideFile =
      mayReread && Object.keys(progress.sideFiles).some((name) => !existsSync(join(source.path, "..", name)));
    const toolBlocks = lacksSideFile ? archive.laneData(held, TOOLS).filter(isWholeBlock) : undefined;
    return { source, isOriginal, earlier: { ...archive.copy(held), progress, tails, toolBlocks } };
  }

  write(key: string, held: number | undefined, { newCopy, blocks }: PackedBatch): Draft {
    if (!this.catalog.db.inTransaction) this.catalog.db.run("BEGIN IMMEDIATE");
    let draft = this.drafts.get(key);
    draft ??= {
      copy: held && !newCopy ? held : this.archive.addCopy(key, this.readers),
      newCopy,
      slots: [],
      replaced: [],
    };
    this.drafts.set(key, draft);
    for (const { lane, data, indexing, replaces } of blocks) {
      const block = this.archive.addBlock(draft.copy, lane, data);
      draft.slots.push({ block, copy: draft.copy, lane, ...indexing });
      draft.replaced.push(...replaces);
    }
    return draft;
  }

  finish(key: string, held: number | undefined, source: Source, packed: Packed): void {
    const { copy, newCopy, slots, replaced } = this.write(key, held, packed);
    const { overview, abandoned } = packed.reading;
    for (const block of replaced) this.archive.removeBlock(block);
    const hasGrown =
      held && (packed.isReread ? source.size !== this.archive.copy(held).source.size : !newCopy && slots.length > 0);
    if (hasGrown) this.archive.outrunOriginal(held);
    this.archive.saveCopy({ id: copy, overview, source, abandoned }, packed.progress);
    saveEdits(this.catalog.db, copy, packed.edits);
    saveUsage(this.catalog.db, copy, packed.usage, packed.appended);
    if (held) this.titles.set(held, undefined);
    this.titles.set(copy, overview.title);
    // An index that misses this commit knows it by the last block id, so a rename, which adds no block, uses one up.
    if (slots.length === 0) this.archive.removeBlock(this.archive.addBlock(copy, DIALOGUE, new Uint8Array()));
    this.added = this.added.concat(slots);
    this.removed.push(...replaced);
    if (held && newCopy) {
      // The index never had the blocks that awaited a new redactor, and would rebuild itself if told of so many losses.
      if (!this.archive.needsMasking(held))
        this.removed = this.removed.concat(this.archive.blockIds(held, DIALOGUE), this.archive.blockIds(held, TOOLS));
      if (packed.isReread) replaceReading(this.archive, held, copy);
      else pruneCopies(this.archive, key);
    }
    this.drafts.delete(key);
    const isDue = performance.now() - this.lastCommit > this.commitMs || this.added.length > MAX_WAITING_BLOCKS;
    if (!isDue || this.drafts.size > 0) return;
    this.commit();
    // The collector may otherwise leave several commits' worth of blocks lying.
    Bun.gc(true);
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
    this.index?.update(this.added, this.removed, this.archive.state().lastBlock, this.titles);
    this.titles.clear();
    this.added = [];
    this.removed = [];
    this.lastCommit = performance.now();
    this.commitMs = Math.min(2 * this.commitMs, LONGEST_COMMIT_MS);
  }

  [Symbol.dispose](): void {
    if (this.catalog.db.inTransaction) this.catalog.db.run("ROLLBACK");
  }
}

/** So many of a session's bytes will probably not have to be read again. */
function bytesHeld(archive: Catalog["archive"], held: number, { tool, size }: Source): number {
  const { reader = 1, checkpoint } = archive.progress(held);
  return reader === readerVersion(tool) && checkpoint && checkpoint.cursor.size < size ? checkpoint.cursor.offset : 0;
}

export interface Refreshed {
  /** How many sessions were read just now. */
  refreshed: number;
  /** How many are still out of date, because the refresh was cut short. */
  remaining: number;
}

interface ArchiveOptions {
  signal?: AbortSignal;
  /** The one source is a kept session's, and is read from here, where its original has been laid out. */
  original?: Source;
}

/** Reads sessions into the archive, and into the index if that is abreast of it. The caller holds the lock. */
export async function archiveSources(
  catalog: Catalog,
  stale: Source[],
  { signal, original }: ArchiveOptions,
): Promise<Refreshed> {
  const { archive, index } = catalog;
  const counts = { refreshed: 0, remaining: stale.length };
  using writer = new ArchiveWriter(catalog, index.isAbreastOf(archive) ? index : undefined);
  const total = stale.reduce((sum, { size }) => sum + size, 0);
  let done = 0;
  const directories: string[] = [];
  await runJobs(
    "pack",
    stale.map((source) => {
      const key = sessionKey(catalog.host, source);
      const held = catalog.table.row(key)?.copy ?? undefined;
      return {
        bytes: source.size - (held && !original ? bytesHeld(archive, held, source) : 0),
        input: () => writer.job(original ?? source, held, Boolean(original)),
        onBatch: (batch) => writer.write(key, held, batch),
        onDone(outcome) {
          if ("result" in outcome) {
            writer.finish(key, held, source, outcome.result);
            directories.push(outcome.result.reading.overview.cwd);
            counts.refreshed++;
          } else {
            writer.discard(key);
            if (outcome.failure && !original)
              catalog.report({ tool: source.tool, path: source.path, message: outcome.failure });
          }
          counts.remaining--;
          done += source.size;
          if (!original) catalog.observer.progress?.(done, total);
        },
      };
    }),
    { signal, mustDrop: catalog.givesWay ? () => catalog.mustGiveWay() : undefined },
  );
  writer.discardAll();
  writer.commit();
  noteProjects(catalog.host, directories);
  debug("refreshed", counts);
  return counts;
}

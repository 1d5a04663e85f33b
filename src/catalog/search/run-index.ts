// A query of one short word is so few fragments that some blocks in a hundred pass its signature by chance. This index
// rules out most of those: for each batch of consecutive blocks, it says exactly which runs of letters are in it.
import type { Database } from "bun:sqlite";
import { compressWithChecksum, readUnpacked } from "../archive/blocks";
import { LETTER_BITS, RUN_BITS } from "./signature";

// A shelf is eight batches. It has a row for each letter, with a byte for each run that ends in it and a bit for each batch.
export const RUN_TABLES = `
  CREATE TABLE runs (id INTEGER PRIMARY KEY, batches BLOB);
  CREATE TABLE run_sources (copy INTEGER, batch INTEGER, PRIMARY KEY (copy, batch)) WITHOUT ROWID`;

const BATCH_BLOCKS = 128;
const SHELF_BATCHES = 8;
const LETTERS = 26;
const ROW_BYTES = 2 ** (RUN_BITS - LETTER_BITS);
/** Every new turn rewrites some rows, and higher levels gain little on them. */
const ZSTD_LEVEL = 1;
/** The signature of a longer query lets few blocks pass by chance. */
const MAX_QUERY_RUNS = 3;

interface BlockRuns {
  block: number;
  copy: number;
  runs: Int32Array;
}

const batchOf = (block: number): number => Math.floor(block / BATCH_BLOCKS);
const shelfOf = (batch: number): number => Math.floor(batch / SHELF_BATCHES);
const bitOf = (batch: number): number => 1 << (batch % SHELF_BATCHES);
const lastLetterOf = (run: number): number => (run & (2 ** LETTER_BITS - 1)) - 1;

export class RunIndex {
  constructor(private readonly db: Database) {}

  /** A batch keeps the runs of blocks that have gone, which only lets more pass. */
  add(added: BlockRuns[]): void {
    const addSource = this.db.query("INSERT OR IGNORE INTO run_sources VALUES (?, ?)");
    for (const [shelf, blocks] of Map.groupBy(added, ({ block }) => shelfOf(batchOf(block)))) {
      const [rows, changed] = [[] as Uint8Array[], new Set<number>()];
      for (const { block, copy, runs } of blocks) {
        const bit = bitOf(batchOf(block));
        addSource.run(copy, batchOf(block));
        for (const run of runs) {
          const [letter, at] = [lastLetterOf(run), run >>> LETTER_BITS];
          rows[letter] ??= this.row(shelf, letter);
          const row = rows[letter];
          if ((row[at] as number) & bit) continue;
          (row[at] as number) |= bit;
          changed.add(letter);
        }
      }
      for (const letter of changed) this.rewrite(shelf, letter, rows[letter] as Uint8Array);
    }
  }

  /** Gives a test that every block with all of some runs passes. It serves one snapshot. */
  testFor(runs: Int32Array): (block: number) => boolean {
    if (runs.length === 0 || runs.length > MAX_QUERY_RUNS) return () => true;
    const known = new Map<number, number>();
    const withAll = (shelf: number): number =>
      runs.reduce((left, run) => left && left & this.batchesWith(shelf, run), ~0);
    return (block) => (known.getOrInsertComputed(shelfOf(batchOf(block)), withAll) & bitOf(batchOf(block))) !== 0;
  }

  /** Makes the batches that some copies were in claim every run, so that they tell nothing of those copies. */
  erase(copies: Set<number>): void {
    const take = this.db.query("DELETE FROM run_sources WHERE copy = ? RETURNING batch");
    const batches = [...copies].flatMap((copy) => take.values(copy).flat() as number[]);
    for (const [shelf, own] of Map.groupBy(batches, shelfOf)) {
      const bits = own.reduce((all, batch) => all | bitOf(batch), 0);
      for (let letter = 0; letter < LETTERS; letter++) {
        const row = this.row(shelf, letter);
        for (let at = 0; at < ROW_BYTES; at++) (row[at] as number) |= bits;
        this.rewrite(shelf, letter, row);
      }
    }
  }

  private batchesWith(shelf: number, run: number): number {
    const frame = this.frame(shelf, lastLetterOf(run));
    return frame ? readUnpacked(frame, (row) => row[run >>> LETTER_BITS] as number) : 0;
  }

  private row(shelf: number, letter: number): Uint8Array {
    const frame = this.frame(shelf, letter);
    return frame ? Bun.zstdDecompressSync(frame) : new Uint8Array(ROW_BYTES);
  }

  private frame(shelf: number, letter: number): Uint8Array | undefined {
    const read = this.db.query("SELECT batches FROM runs WHERE id = ?");
    return read.values(shelf * LETTERS + letter)[0]?.[0] as Uint8Array | undefined;
  }

  private rewrite(shelf: number, letter: number, row: Uint8Array): void {
    const write = this.db.query("INSERT OR REPLACE INTO runs VALUES (?, ?)");
    write.run(shelf * LETTERS + letter, compressWithChecksum(row, ZSTD_LEVEL));
  }
}

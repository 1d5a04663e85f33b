// A query of one short word is so few fragments that some blocks in a hundred pass its signature by chance. This index
// rules out most of those: for each batch of consecutive blocks, it says exactly which runs of letters are in it.
import type { Database } from "bun:sqlite";
import { corruptionError } from "../../platform/sqlite";
import { compressWithChecksum, readUnpacked } from "../archive/blocks";
import { widen } from "./bit-sets";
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
const wordsOf = (row: Uint8Array): Int32Array => new Int32Array(row.buffer, row.byteOffset, row.length / 4);

function noteRuns(rows: Uint8Array, runs: Int32Array, bit: number): void {
  for (let at = 0; at < runs.length; at++) {
    const run = runs[at] as number;
    (rows[(Math.imul(lastLetterOf(run), ROW_BYTES) + (run >>> LETTER_BITS)) | 0] as number) |= bit;
  }
}

export class RunIndex {
  constructor(private readonly db: Database) {}

  /** A batch keeps the runs of blocks that have gone, which only lets more pass. */
  add(added: BlockRuns[]): void {
    const addSource = this.db.query("INSERT OR IGNORE INTO run_sources VALUES (?, ?)");
    for (const [shelf, blocks] of Map.groupBy(added, ({ block }) => shelfOf(batchOf(block)))) {
      const met = new Uint8Array(LETTERS * ROW_BYTES);
      for (const { block, copy, runs } of blocks) {
        addSource.run(copy, batchOf(block));
        noteRuns(met, runs, bitOf(batchOf(block)));
      }
      this.merge(shelf, met);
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
  erase(isGone: (copy: number) => boolean): void {
    const copies = this.db.query("SELECT DISTINCT copy FROM run_sources").values().flat() as number[];
    const take = this.db.query("DELETE FROM run_sources WHERE copy = ? RETURNING batch");
    const batches = copies.filter(isGone).flatMap((copy) => take.values(copy).flat() as number[]);
    for (const [shelf, own] of Map.groupBy(batches, shelfOf)) {
      const bits = own.reduce((all, batch) => all | bitOf(batch), 0);
      this.merge(shelf, new Uint8Array(LETTERS * ROW_BYTES).fill(bits));
    }
  }

  private batchesWith(shelf: number, run: number): number {
    const frame = this.frame(shelf, lastLetterOf(run));
    if (!frame) throw corruptionError("the search index");
    return readUnpacked(frame, (row) => row[run >>> LETTER_BITS] as number);
  }

  /** Adds to a shelf the bits of some rows, which lie end to end. */
  private merge(shelf: number, rows: Uint8Array): void {
    const write = this.db.query("INSERT OR REPLACE INTO runs VALUES (?, ?)");
    for (let letter = 0; letter < LETTERS; letter++) {
      const [row, frame] = [rows.subarray(letter * ROW_BYTES, (letter + 1) * ROW_BYTES), this.frame(shelf, letter)];
      const isKnown = frame && readUnpacked(frame, (held) => widen(wordsOf(row), wordsOf(held)));
      if (!isKnown) write.run(shelf * LETTERS + letter, compressWithChecksum(row, ZSTD_LEVEL));
    }
  }

  private frame(shelf: number, letter: number): Uint8Array | undefined {
    const read = this.db.query("SELECT batches FROM runs WHERE id = ?");
    return read.values(shelf * LETTERS + letter)[0]?.[0] as Uint8Array | undefined;
  }
}

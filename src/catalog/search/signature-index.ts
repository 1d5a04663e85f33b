// For each block, which short fragments of text it holds. It may name blocks that are gone.
import type { Database } from "bun:sqlite";
import { checkedNumbers } from "../../platform/sqlite";
import type { Lane } from "../archive/blocks";
import { forEachBit, SIGNATURE_BITS } from "./signature";

// New signatures wait in `pending`. Every SLOTS of them are sealed into a segment, stored sliced by bit, so that a
// query reads only its own bits: one short slice for each, in each segment.
// The count makes four rows just fill a 4 KB page.
const SLOTS = 992;
const SLOT_WORDS = SLOTS / 32;
const SLICES_PER_ROW = 8;
const ROWS_PER_SEGMENT = SIGNATURE_BITS / SLICES_PER_ROW;

export const SIGNATURE_TABLES = `
  CREATE TABLE dead_slots (count INTEGER);
  INSERT INTO dead_slots VALUES (0);
  CREATE TABLE pending (block INTEGER, copy INTEGER, lane INTEGER, crc INTEGER, bits BLOB, crc_again INTEGER);
  CREATE INDEX pending_by_block ON pending (block);
  CREATE TABLE segments (id INTEGER PRIMARY KEY, slots BLOB, crc INTEGER);
  CREATE TABLE slices (id INTEGER PRIMARY KEY, bits BLOB)`;

const ALL_BYTES = new Uint8Array(Array(256).keys());
/** For each bit of a byte, all of the bytes that have it: SQL has no other way to test a bit of a blob. */
const BYTES_WITH_BIT = Array.from({ length: 8 }, (_, bit) => ALL_BYTES.filter((byte) => byte & (1 << bit)));

export interface Slot {
  block: number;
  copy: number;
  lane: Lane;
}

interface SignedSlot extends Slot {
  bits: Int32Array;
}

function words(blob: Uint8Array): Int32Array {
  return new Int32Array(blob.buffer, blob.byteOffset, blob.length / 4);
}

/** Keeps the slots that are set in every one of some slices, laid end to end, and says if any is left. */
function narrow(slots: Int32Array, slices: Int32Array): boolean {
  let any = 0;
  for (let column = 0; column < SLOT_WORDS; column++) {
    let word = slots[column] as number;
    for (let at = column; word !== 0 && at < slices.length; at += SLOT_WORDS) word &= slices[at] as number;
    slots[column] = word;
    any |= word;
  }
  return any !== 0;
}

export class SignatureIndex {
  constructor(private readonly db: Database) {}

  /** A sealed slot cannot be reused, so an index with many dead ones is better built again. */
  get isHalfDead(): boolean {
    return (
      this.db.query(`SELECT 1 FROM dead_slots WHERE count > (SELECT count(*) FROM segments) * ${SLOTS / 2}`).get() !==
      null
    );
  }

  update(added: SignedSlot[], removedBlocks: number[]): void {
    const { db } = this;
    const remove = db.query("DELETE FROM pending WHERE block = ?");
    const sealedAway = removedBlocks.filter((block) => remove.run(block).changes === 0).length;
    db.run("UPDATE dead_slots SET count = count + ?", [sealedAway]);

    let waiting = added;
    const pendingCount = db.query("SELECT count(*) FROM pending").values()[0]?.[0] as number;
    if (pendingCount + added.length >= SLOTS) {
      waiting = [...this.pending(), ...added];
      db.run("DELETE FROM pending");
      while (waiting.length >= SLOTS) this.seal(waiting.splice(0, SLOTS));
    }
    const insert = db.query("INSERT INTO pending VALUES (?1, ?2, ?3, ?4, ?5, ?4)");
    for (const { block, copy, lane, bits } of waiting) insert.run(block, copy, lane, Bun.hash.crc32(bits), bits);
  }

  /** Calls `visit` for each slot that has all of `bits`. A block of several windows may come more than once. */
  candidates(bits: number[], visit: (block: number, copy: number, lane: Lane) => void): void {
    // One statement for each segment: it joins the slices that the bits name into one blob.
    const slicesOf = this.db.query(
      `SELECT CAST(group_concat(substr(bits, value % ${SLICES_PER_ROW} * ${SLOT_WORDS * 4} + 1, ${SLOT_WORDS * 4}), '') AS BLOB)
       FROM json_each(?1) JOIN slices ON slices.id = ?2 + value / ${SLICES_PER_ROW}`,
    );
    // A few bits rule out most segments for a rare query, and the others are then not read.
    const batches = [bits.slice(0, 12), bits.slice(12, 36), bits.slice(36)].filter((batch) => batch.length > 0);
    const lists = batches.map((batch) => JSON.stringify(batch));
    for (const segment of this.db.query("SELECT id FROM segments").values().flat() as number[]) {
      const left = new Int32Array(SLOT_WORDS).fill(-1);
      const slicesIn = (list: string): Int32Array =>
        words((slicesOf.values(list, segment * ROWS_PER_SEGMENT)[0]?.[0] as Uint8Array | null) ?? new Uint8Array());
      if (!lists.every((list) => narrow(left, slicesIn(list)))) continue;
      const [[, slots] = [0, left]] = this.segments(segment);
      forEachBit(left, (slot) =>
        visit(slots[slot * 3] as number, slots[slot * 3 + 1] as number, slots[slot * 3 + 2] as Lane),
      );
    }
    for (const { block, copy, lane } of this.pendingWith(bits)) visit(block, copy, lane);
  }

  /** Wipes the signatures of some copies, so that not even their fragments can be tested for. */
  erase(copies: Set<number>): void {
    const { db } = this;
    for (const copy of copies) db.run("DELETE FROM pending WHERE copy = ?", [copy]);
    const rows = db.query("SELECT id, bits FROM slices WHERE id >= ? AND id < ?");
    const rewrite = db.query("UPDATE slices SET bits = ? WHERE id = ?");
    for (const [segment, slots] of this.segments()) {
      const doomed = Array.from({ length: SLOTS }, (_, slot) => slot).filter((slot) =>
        copies.has(slots[slot * 3 + 1] as number),
      );
      if (doomed.length === 0) continue;
      const kept = new Int32Array(SLOT_WORDS).fill(-1);
      for (const slot of doomed) kept[slot >>> 5] = (kept[slot >>> 5] as number) & ~(1 << (slot & 31));
      for (const [id, bits] of rows.values(segment * ROWS_PER_SEGMENT, (segment + 1) * ROWS_PER_SEGMENT) as [
        number,
        Uint8Array,
      ][]) {
        rewrite.run(
          words(bits).map((word, at) => word & (kept[at % SLOT_WORDS] as number)),
          id,
        );
      }
      db.run("UPDATE dead_slots SET count = count + ?", [doomed.length]);
    }
  }

  private segments(only?: number): [id: number, slots: Int32Array][] {
    const rows = this.db
      .query("SELECT id, slots, crc FROM segments WHERE id BETWEEN ? AND ?")
      .values(only ?? 0, only ?? 2 ** 31) as [number, Uint8Array, number][];
    return rows.map(([id, slots, crc]) => [id, checkedNumbers(slots, crc)]);
  }

  /**
   * Tested inside SQLite, since copying every signature out costs more than the rest of a search. A signature runs on
   * to a second page, whose loss SQLite does not notice. `crc_again` is on that page, so such a row passes every query.
   */
  private pendingWith(bits: number[]): Slot[] {
    const tests = bits.slice(0, 64).map((bit) => `instr(?${(bit % 8) + 1}, substr(bits, ${(bit >>> 3) + 1}, 1))`);
    using query = this.db.prepare<Slot, Uint8Array[]>(
      `SELECT block, copy, lane FROM pending WHERE crc_again IS NOT crc OR ${["?8 NOT NULL", ...tests].join(" AND ")}`,
    );
    return query.all(...BYTES_WITH_BIT);
  }

  private pending(): SignedSlot[] {
    return this.db
      .query<Slot & { bits: Uint8Array; crc: number }, []>("SELECT * FROM pending")
      .all()
      .map(({ block, copy, lane, bits, crc }) => ({ block, copy, lane, bits: checkedNumbers(bits, crc) }));
  }

  private seal(slots: SignedSlot[]): void {
    const slices = new Int32Array(SIGNATURE_BITS * SLOT_WORDS);
    for (const [slot, { bits }] of slots.entries()) {
      const column = slot >>> 5;
      const flag = 1 << (slot & 31);
      forEachBit(bits, (bit) => {
        slices[bit * SLOT_WORDS + column] = (slices[bit * SLOT_WORDS + column] as number) | flag;
      });
    }
    const slotData = Int32Array.from(slots.flatMap(({ block, copy, lane }) => [block, copy, lane]));
    const add = this.db.query("INSERT INTO segments (slots, crc) VALUES (?, ?)");
    const segment = Number(add.run(slotData, Bun.hash.crc32(slotData)).lastInsertRowid);
    const insert = this.db.query("INSERT INTO slices VALUES (?, ?)");
    const rowWords = SLICES_PER_ROW * SLOT_WORDS;
    for (let row = 0; row < ROWS_PER_SEGMENT; row++) {
      insert.run(segment * ROWS_PER_SEGMENT + row, slices.subarray(row * rowWords, (row + 1) * rowWords));
    }
  }
}

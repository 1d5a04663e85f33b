// For each block, which short fragments of text it holds. It may name blocks that are gone.
import type { Database } from "bun:sqlite";
import { checkedNumbers, corruptionError } from "../../platform/sqlite";
import type { Lane } from "../archive/blocks";
import { countBits, forEachBit, narrow, transposed, widen } from "./bit-sets";
import { SIGNATURE_BITS, SIGNATURE_WORDS } from "./signature";

// New signatures wait in `pending`, and are then sealed into segments of SLOTS, stored sliced by bit, so that a
// query reads only its own bits: one short slice for each, in each segment.
// The count makes four rows just fill a 4 KB page.
const SLOTS = 992;
/**
 * Testing pending signatures is slow, so a large index fills its last segment this many at a time. A small index waits for
 * a full one, since a segment takes its 4 MB however few slots are in use.
 */
const TOP_UP_SLOTS = 96;
const SLOT_WORDS = SLOTS / 32;
const SLICES_PER_ROW = 8;
const ROWS_PER_SEGMENT = SIGNATURE_BITS / SLICES_PER_ROW;
const ROW_WORDS = SLICES_PER_ROW * SLOT_WORDS;
// A query pays for each row that it reads. So once there are as many segments as a row has slices, they trade slices until
// each row holds one bit of them all.
const GROUP_SEGMENTS = SLICES_PER_ROW;
// The start of each pending signature is also in an index, eight to a page. It rules out most of them unread.
const HEAD_BYTES = 448;
const HEAD = `substr(bits, 1, ${HEAD_BYTES})`;
/** More bits rule out hardly any more, and SQLite limits the depth of an expression. */
const MAX_TESTS = 64;
/** Choosing among a query's bits pays only if there are several groups to read. */
const MIN_GROUPS_TO_SAMPLE = 4;
const SAMPLE_BITS = 192;
const RAREST_BITS = 32;

export const SIGNATURE_TABLES = `
  CREATE TABLE dead_slots (count INTEGER);
  INSERT INTO dead_slots VALUES (0);
  CREATE TABLE pending (block INTEGER, copy INTEGER, lane INTEGER, crc INTEGER, bits BLOB);
  CREATE INDEX pending_by_block ON pending (block, ${HEAD});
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

/** Segments that are read together: a full group, or one segment that is not yet in any. */
interface Group {
  first: number;
  width: number;
}

/** Gives the slots that have all of some bits, and perhaps a few others. A block of several windows may come more than once. */
export type SignatureFinder = (bits: number[], visit: (block: number, copy: number, lane: Lane) => void) => void;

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
    const enough = (): number => (this.sealedSlots() >= GROUP_SEGMENTS * SLOTS ? TOP_UP_SLOTS : SLOTS);
    if (pendingCount + added.length >= enough()) {
      waiting = [...this.pending(), ...added];
      db.run("DELETE FROM pending");
      while (waiting.length >= enough()) this.seal(waiting);
    }
    const insert = db.query("INSERT INTO pending VALUES (?, ?, ?, ?, ?)");
    for (const { block, copy, lane, bits } of waiting) insert.run(block, copy, lane, Bun.hash.crc32(bits), bits);
  }

  /** The finder serves one snapshot. It keeps what it reads, since the terms of one query share most of their bits. */
  finder(): SignatureFinder {
    const groups = this.groups();
    const [rows, slotLists] = [new Map<number, Int32Array>(), new Map<number, Int32Array>()];
    const sliceOf = ({ first, width }: Group, bit: number): Int32Array => {
      const [place, segment] = width === 1 ? [bit % SLICES_PER_ROW, first] : [0, first + (bit % SLICES_PER_ROW)];
      const id = segment * ROWS_PER_SEGMENT + Math.floor(bit / SLICES_PER_ROW);
      const row = rows.getOrInsertComputed(id, () => this.row(id));
      return width === 1 ? row.subarray(place * SLOT_WORDS, (place + 1) * SLOT_WORDS) : row;
    };
    // The first group tells which bits few slots have. Those rule out the most, and often a whole group before the rest.
    const rarest = (bits: number[]): number[] => {
      if (groups.length < MIN_GROUPS_TO_SAMPLE) return bits;
      const sample = bits
        .slice(0, SAMPLE_BITS)
        .map((bit) => ({ bit, slots: countBits(sliceOf(groups[0] as Group, bit)) }));
      return sample
        .sort((a, b) => a.slots - b.slots)
        .slice(0, RAREST_BITS)
        .map(({ bit }) => bit);
    };
    return (wanted, visit) => {
      const bits = rarest(wanted);
      for (const group of groups) {
        const left = new Int32Array(group.width * SLOT_WORDS).fill(-1);
        if (!bits.every((bit) => narrow(left, sliceOf(group, bit)))) continue;
        for (let at = 0; at < group.width; at++) {
          let slots: Int32Array | undefined;
          forEachBit(left.subarray(at * SLOT_WORDS, (at + 1) * SLOT_WORDS), (slot) => {
            slots ??= slotLists.getOrInsertComputed(group.first + at, (segment) => this.slotsOf(segment));
            if (slot * 3 < slots.length)
              visit(slots[slot * 3] as number, slots[slot * 3 + 1] as number, slots[slot * 3 + 2] as Lane);
          });
        }
      }
      for (const { block, copy, lane } of this.pendingWith(bits)) visit(block, copy, lane);
    };
  }

  /** Wipes the signatures of some copies, so that not even their fragments can be tested for. Their slots get copy 0. */
  erase(isGone: (copy: number) => boolean): void {
    const { db } = this;
    const waiting = db.query("SELECT DISTINCT copy FROM pending").values().flat() as number[];
    for (const copy of waiting.filter(isGone)) db.run("DELETE FROM pending WHERE copy = ?", [copy]);
    for (const { first, width } of this.groups()) {
      const doomed = Array.from({ length: width }, (_, at) =>
        this.disown(first + at, isGone).map((slot) => at * SLOTS + slot),
      ).flat();
      if (doomed.length === 0) continue;
      const kept = new Int32Array(width * SLOT_WORDS).fill(-1);
      for (const slot of doomed) kept[slot >>> 5] = (kept[slot >>> 5] as number) & ~(1 << (slot & 31));
      for (let id = first * ROWS_PER_SEGMENT; id < (first + width) * ROWS_PER_SEGMENT; id++) {
        const row = this.row(id);
        const wiped = row.map((word, at) => word & (kept[at % kept.length] as number));
        if (!Bun.deepEquals(wiped, row)) this.rewrite(id, wiped);
      }
      db.run("UPDATE dead_slots SET count = count + ?", [doomed.length]);
    }
  }

  /** Segments are numbered from 1, with no gaps, and all but the last are full. */
  private sealedSlots(): number {
    const sql = `SELECT (id - 1) * ${SLOTS} + length(slots) / ${3 * Int32Array.BYTES_PER_ELEMENT} FROM segments ORDER BY id DESC LIMIT 1`;
    return Number(this.db.query(sql).values()[0]?.[0] ?? 0);
  }

  private groups(): Group[] {
    const count = this.sealedSlots() / SLOTS;
    const groups: Group[] = [];
    for (let first = 1; first - 1 < count; ) {
      const width = first + GROUP_SEGMENTS - 1 <= count ? GROUP_SEGMENTS : 1;
      groups.push({ first, width });
      first += width;
    }
    return groups;
  }

  /** Each slot has its block, its copy and its lane. */
  private slotsOf(segment: number): Int32Array {
    const [slots, crc] = this.db.query("SELECT slots, crc FROM segments WHERE id = ?").values(segment)[0] ?? [];
    return checkedNumbers(slots, crc as number);
  }

  /** Takes some copies out of a segment's list, and gives the slots that they had. */
  private disown(segment: number, isGone: (copy: number) => boolean): number[] {
    const slots = this.slotsOf(segment);
    const gone = [...Array(slots.length / 3).keys()].filter((slot) => isGone(slots[slot * 3 + 1] as number));
    for (const slot of gone) slots[slot * 3 + 1] = 0;
    if (gone.length > 0)
      this.db.run("UPDATE segments SET slots = ?, crc = ? WHERE id = ?", [slots, Bun.hash.crc32(slots), segment]);
    return gone;
  }

  private row(id: number): Int32Array {
    const blob = this.db.query("SELECT bits FROM slices WHERE id = ?").values(id)[0]?.[0];
    if (!(blob instanceof Uint8Array) || blob.length !== ROW_WORDS * 4) throw corruptionError("the search index");
    return new Int32Array(blob.buffer, blob.byteOffset, ROW_WORDS);
  }

  private rewrite(id: number, row: Int32Array): void {
    this.db.query("UPDATE slices SET bits = ? WHERE id = ?").run(row, id);
  }

  /** Tested inside SQLite, since copying every signature out costs more than the rest of a search. */
  private pendingWith(bits: number[]): Slot[] {
    const hasAll = (blob: string, wanted: number[]): string => {
      const tests = wanted.map((bit) => `instr(?${(bit % 8) + 1}, substr(${blob}, ${(bit >>> 3) + 1}, 1))`);
      return ["?8 NOT NULL", ...tests.slice(0, MAX_TESTS)].join(" AND ");
    };
    const { head = [], rest = [] } = Object.groupBy(bits, (bit) => (bit < HEAD_BYTES * 8 ? "head" : "rest"));
    using query = this.db.prepare<Slot, Uint8Array[]>(
      `SELECT block, copy, lane FROM pending INDEXED BY pending_by_block
        WHERE ${hasAll(HEAD, head)} AND ${hasAll("bits", rest)}`,
    );
    return query.all(...BYTES_WITH_BIT);
  }

  private pending(): SignedSlot[] {
    return this.db
      .query<Slot & { bits: Uint8Array; crc: number }, []>("SELECT * FROM pending")
      .all()
      .map(({ block, copy, lane, bits, crc }) => ({ block, copy, lane, bits: checkedNumbers(bits, crc) }));
  }

  /** Moves the first of some signatures into the last segment, or a new one, as far as it has room. */
  private seal(waiting: SignedSlot[]): void {
    const sealed = this.sealedSlots();
    const [segment, filled] = [Math.floor(sealed / SLOTS) + 1, sealed % SLOTS];
    const added = waiting.splice(0, SLOTS - filled);
    const none = new Int32Array(SIGNATURE_WORDS);
    const slices = transposed(Array.from({ length: SLOTS }, (_, slot) => added[slot - filled]?.bits ?? none));
    const earlier = filled > 0 ? this.slotsOf(segment) : [];
    const slots = Int32Array.from([...earlier, ...added.flatMap(({ block, copy, lane }) => [block, copy, lane])]);
    this.db.run("INSERT OR REPLACE INTO segments VALUES (?, ?, ?)", [segment, slots, Bun.hash.crc32(slots)]);
    const insert = this.db.query("INSERT INTO slices VALUES (?, ?)");
    for (let at = 0; at < ROWS_PER_SEGMENT; at++) {
      const [id, row] = [segment * ROWS_PER_SEGMENT + at, slices.subarray(at * ROW_WORDS, (at + 1) * ROW_WORDS)];
      if (filled === 0) insert.run(id, row);
      else {
        widen(row, this.row(id));
        this.rewrite(id, row);
      }
    }
    if ((sealed + added.length) % (GROUP_SEGMENTS * SLOTS) === 0) this.tradeSlices(segment - GROUP_SEGMENTS + 1);
  }

  /** The same row of each segment makes a square of slices, which is turned over in place. */
  private tradeSlices(first: number): void {
    const traded = new Int32Array(ROW_WORDS);
    for (let row = 0; row < ROWS_PER_SEGMENT; row++) {
      const ids = Array.from({ length: GROUP_SEGMENTS }, (_, at) => (first + at) * ROWS_PER_SEGMENT + row);
      const square = ids.map((id) => this.row(id));
      for (const [slice, id] of ids.entries()) {
        for (const [at, own] of square.entries())
          traded.set(own.subarray(slice * SLOT_WORDS, (slice + 1) * SLOT_WORDS), at * SLOT_WORDS);
        this.rewrite(id, traded);
      }
    }
  }
}

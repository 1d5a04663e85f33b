// For each word, where it occurs in what was said and run. Words are stored as written, and a query finds their forms.

import type { Database } from "bun:sqlite";
import { checkedNumbers } from "../../platform/sqlite";
import type { BlockWords, MessageStart } from "./block-words";
import { inverted } from "./block-words";
import { PROMPT } from "./fields";
import type { Mentions } from "./postings";
import { decode, decodeStarts, encode, encodeStarts } from "./postings";

// Each update writes a segment, with a row for each of its words, and segments of like size are merged. The words of the
// full segments are also totalled in one table, so that looking one up does not take a step for each of those.
export const WORD_TABLES = `
  CREATE TABLE word_segments (id INTEGER PRIMARY KEY, size INTEGER, last_block INTEGER, last_copy INTEGER, crc INTEGER, blocks BLOB);
  CREATE TABLE postings (segment INTEGER, word TEXT, piece INTEGER, places BLOB, PRIMARY KEY (segment, word, piece)) WITHOUT ROWID;
  CREATE TABLE totals (word TEXT PRIMARY KEY, size INTEGER) WITHOUT ROWID;
  CREATE TABLE message_starts (block INTEGER PRIMARY KEY, starts BLOB)`;

/** A longer row would spill into pages of its own, which waste room and whose loss SQLite cannot see. */
const PIECE_BYTES = 900;
const MERGE_WIDTH = 8;
/** A segment with this many bytes of postings is left alone, which bounds the time and memory of a merge. */
const FULL_SEGMENT_BYTES = 1 << 20;
/** A huge session is written as several segments, since sorting takes memory for each mention. */
const MAX_SEGMENT_MENTIONS = 1e6;
/** In a segment's list, a block has its id, its copy, its number of words, how many are the user's, and its stretches. */
const BLOCK_FIELDS = 5;
/** A block is cut into stretches of this many positions, as a power of two, in which words are roughly near each other. */
export const STRETCH_BITS = 6;

/** The copy of each block that is in the index, and for each copy how many words it has. All go by id. */
export interface Census {
  copyOf: Int32Array;
  words: Int32Array;
  promptWords: Int32Array;
  /** How many stretches each block has. */
  stretchesOf: Uint16Array;
}

type AddedBlock = { block: number; copy: number; words: BlockWords };

/** Joins the pieces of each word, from rows that are in the order of segment and then of piece. */
function joined(rows: unknown[][]): [word: string, places: Uint8Array][] {
  const byWord = Map.groupBy(rows as [string, Uint8Array][], ([word]) => word);
  return [...byWord].map(([word, pieces]) => [word, Buffer.concat(pieces.map(([, places]) => places))]);
}

interface Segment {
  id: number;
  size: number;
  blocks: Int32Array;
}

/** A running picker or server searches the same segments again and again. Their checksums tell when that is so. */
let lastCensus: { checksums: string; census: Census } | undefined;

export class WordIndex {
  constructor(private readonly db: Database) {}

  census(): Census {
    const checksums = this.db.query("SELECT id, last_block, crc FROM word_segments").values().join();
    if (lastCensus?.checksums !== checksums) lastCensus = { checksums, census: this.takeCensus() };
    return lastCensus.census;
  }

  private takeCensus(): Census {
    const lists = this.segments().map(({ blocks }) => blocks);
    const sql = "SELECT ifnull(max(last_block), 0), ifnull(max(last_copy), 0) FROM word_segments";
    const [lastBlock, lastCopy] = this.db.query(sql).values().flat() as [number, number];
    const copyOf = new Int32Array(lastBlock + 1);
    const [words, promptWords] = [new Int32Array(lastCopy + 1), new Int32Array(lastCopy + 1)];
    const stretchesOf = new Uint16Array(lastBlock + 1);
    for (const list of lists) {
      for (let at = 0; at < list.length; at += BLOCK_FIELDS) {
        const copy = list[at + 1] as number;
        copyOf[list[at] as number] = copy;
        stretchesOf[list[at] as number] = list[at + 4] as number;
        words[copy] = (words[copy] as number) + (list[at + 2] as number);
        promptWords[copy] = (promptWords[copy] as number) + (list[at + 3] as number);
      }
    }
    return { copyOf, words, promptWords, stretchesOf };
  }

  /** The words that start with a prefix, each with a measure of how common it is. */
  startingWith(prefix: string): Map<string, number> {
    return this.sizesWhere("word >= ?1 AND word < ?1 || char(1114111)", prefix);
  }

  /** Those of some words that occur, each with the same measure. */
  among(words: string[]): Map<string, number> {
    return this.sizesWhere("word IN (SELECT value FROM json_each(?1))", JSON.stringify(words));
  }

  mentions(words: string[], { copyOf }: Census): Map<string, Mentions> {
    const sql = `SELECT word, places FROM word_segments CROSS JOIN json_each(?) CROSS JOIN postings
      ON segment = word_segments.id AND word = value ORDER BY word_segments.id, json_each.key, piece`;
    const rows = joined(this.db.query(sql).values(JSON.stringify([...new Set(words)])));
    return new Map(rows.map(([word, places]) => [word, decode(places, copyOf)]));
  }

  messageStarts(block: number): MessageStart[] {
    const [starts] = this.db.query("SELECT starts FROM message_starts WHERE block = ?").values(block).flat();
    return decodeStarts(starts);
  }

  /** Adds blocks, and drops others from the census. Their postings go when their segment is next merged. */
  update(given: AddedBlock[], removed: number[]): void {
    const gone = new Set(removed);
    if (gone.size > 0) this.drop((block) => gone.has(block));
    const added = given
      .filter(({ block, words }) => words.mentions.length > 0 && !gone.has(block))
      .sort((a, b) => a.block - b.block);
    let mentions = 0;
    const parts = Map.groupBy(added, ({ words }) => {
      mentions += words.mentions.length / 3;
      return Math.floor(mentions / MAX_SEGMENT_MENTIONS);
    });
    for (const part of parts.values()) this.addSegment(part);
  }

  private addSegment(added: AddedBlock[]): void {
    const addStarts = this.db.query("INSERT OR REPLACE INTO message_starts VALUES (?, ?)");
    const blocks = added.flatMap(({ block, copy, words: { mentions, starts } }) => {
      addStarts.run(block, encodeStarts(starts));
      let inPrompts = 0;
      for (let at = 2; at < mentions.length; at += 3) if (((mentions[at] as number) & 3) === PROMPT) inPrompts++;
      return [block, copy, mentions.length / 3, inPrompts, ((mentions.at(-1) as number) >> (2 + STRETCH_BITS)) + 1];
    });
    this.write(new Int32Array(blocks), inverted(added));
    this.mergeSmall();
  }

  /** Takes some copies out. Any segment may still have words of their earlier blocks, so each with a gap is rewritten. */
  erase(isGone: (copy: number) => boolean): void {
    this.drop((_, copy) => isGone(copy));
    const hasGap = ({ blocks }: Segment): boolean => blocks.some((id, at) => at % BLOCK_FIELDS === 1 && id === 0);
    for (const segment of this.segments().filter(hasGap)) this.merge([segment]);
  }

  /** The words of titles, which are segment 0, are part of the vocabulary. */
  private sizesWhere(condition: string, value: string): Map<string, number> {
    const sql = `SELECT word, sum(size) FROM (
      SELECT word, size FROM totals WHERE ${condition} UNION ALL
      SELECT word, length(places) FROM postings WHERE ${condition}
        AND segment IN (SELECT 0 UNION ALL SELECT id FROM word_segments WHERE size < ${FULL_SEGMENT_BYTES})
    ) GROUP BY word`;
    return new Map(this.db.query(sql).values(value) as [string, number][]);
  }

  private addToTotals({ id, size }: Omit<Segment, "blocks">, sign: 1 | -1): void {
    if (size < FULL_SEGMENT_BYTES) return;
    this.db.run(`INSERT INTO totals SELECT word, ${sign} * sum(length(places)) FROM postings WHERE segment = ${id} GROUP BY word
      ON CONFLICT (word) DO UPDATE SET size = size + excluded.size`);
    if (sign < 0) this.db.run("DELETE FROM totals WHERE size = 0");
  }

  private segments(): Segment[] {
    const rows = this.db.query("SELECT id, size, blocks, crc FROM word_segments").values();
    return (rows as [number, number, unknown, number][]).map(([id, size, blocks, crc]) => ({
      id,
      size,
      blocks: checkedNumbers(blocks, crc),
    }));
  }

  /** A block that is dropped keeps its place in its segment's list, with no copy. */
  private drop(isGone: (block: number, copy: number) => boolean): void {
    for (const { id, blocks } of this.segments()) {
      let changed = false;
      for (let at = 0; at < blocks.length; at += BLOCK_FIELDS) {
        if (!isGone(blocks[at] as number, blocks[at + 1] as number)) continue;
        this.db.query("DELETE FROM message_starts WHERE block = ?").run(blocks[at] as number);
        blocks.fill(0, at + 1, at + BLOCK_FIELDS);
        changed = true;
      }
      if (changed)
        this.db.run("UPDATE word_segments SET blocks = ?, crc = ? WHERE id = ?", [blocks, Bun.hash.crc32(blocks), id]);
    }
  }

  private write(blocks: Int32Array, postings: Iterable<[string, Uint8Array]>): void {
    const add = this.db.query("INSERT INTO word_segments (last_block, last_copy, blocks, crc) VALUES (?, ?, ?, ?)");
    const last = (field: number): number =>
      blocks.reduce((most, id, at) => (at % BLOCK_FIELDS === field ? Math.max(most, id) : most), 0);
    const segment = add.run(last(0), last(1), blocks, Bun.hash.crc32(blocks)).lastInsertRowid;
    const insert = this.db.query("INSERT INTO postings VALUES (?, ?, ?, ?)");
    let size = 0;
    for (const [word, places] of postings) {
      for (let at = 0; at < places.length; at += PIECE_BYTES)
        insert.run(segment, word, at, places.subarray(at, at + PIECE_BYTES));
      size += places.length;
    }
    this.db.run("UPDATE word_segments SET size = ? WHERE id = ?", [size, segment]);
    this.addToTotals({ id: Number(segment), size }, 1);
  }

  /** Merges the smallest segments once there are enough of about one size. */
  private mergeSmall(): void {
    const open = this.segments().filter(({ size }) => size < FULL_SEGMENT_BYTES);
    const tiers = Map.groupBy(open, ({ size }) => Math.floor(Math.log(size + 2 ** 15) / Math.log(MERGE_WIDTH)));
    for (const tier of tiers.values()) if (tier.length >= MERGE_WIDTH) this.merge(tier);
  }

  private merge(segments: Segment[]): void {
    const { db } = this;
    const among = `IN (${segments.map(({ id }) => id)})`;
    const all = segments.flatMap(({ blocks }) => [...blocks]);
    const live = all.filter((_, at) => all[at - (at % BLOCK_FIELDS) + 1] !== 0);
    const rows = db
      .query(`SELECT word, places FROM postings WHERE segment ${among} ORDER BY segment, word, piece`)
      .values();
    const { copyOf } = this.census();
    function* postings(): Generator<[string, Uint8Array]> {
      for (const [word, places] of joined(rows).sort(([a], [b]) => (a < b ? -1 : 1)))
        yield [word, live.length < all.length ? encode(decode(places, copyOf)) : places];
    }
    for (const segment of segments) this.addToTotals(segment, -1);
    db.run(`DELETE FROM postings WHERE segment ${among}; DELETE FROM word_segments WHERE id ${among}`);
    if (live.length > 0) this.write(Int32Array.from(live), postings());
  }
}

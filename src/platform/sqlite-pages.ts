// SQLite stops at the first damaged page on the way to a row, and Bun does not ship its recovery extension. This reads
// rows from the pages themselves, as https://www.sqlite.org/fileformat2.html describes them.
import { closeSync, fstatSync, openSync, readSync } from "node:fs";

export type Value = null | number | string | Uint8Array;

/** A page does not say which table it is of. The row of a table without row ids, like an index's, has none. */
export interface LooseRow {
  rowid?: number;
  values: Value[];
}

/** The header that would give the size may be the damaged part, and cw never changes SQLite's default. */
const PAGE_BYTES = 4096;
const [INDEX_INTERIOR, INDEX_LEAF, TABLE_LEAF] = [2, 10, 13];
const MIN_LOCAL = Math.floor(((PAGE_BYTES - 12) * 32) / 255) - 23;
const MAX_LOCAL = { table: PAGE_BYTES - 35, index: Math.floor(((PAGE_BYTES - 12) * 64) / 255) - 23 };
const FIXED_BYTES = [0, 1, 2, 3, 4, 6, 8, 8, 0, 0];

type PageReader = (number: number) => Buffer;

/** A read past the end throws a RangeError, as it does for every other number here. */
function varints(bytes: Buffer, start: number): { at: number; next(): number } {
  return {
    at: start,
    next() {
      for (let value = 0; ; ) {
        const byte = bytes.readUInt8(this.at++);
        value = value * 128 + (byte & 127);
        if (byte < 128) return value;
      }
    },
  };
}

function decode(type: number, bytes: Buffer): Value {
  if (type >= 12) return type % 2 ? bytes.toString() : bytes;
  if (type === 0 || type >= 8) return type === 0 ? null : type - 8;
  if (type === 7) return bytes.readDoubleBE();
  return type === 6 ? Number(bytes.readBigInt64BE()) : bytes.readIntBE(0, bytes.length);
}

/** The sizes in a record's header must add up to the record's own, which bytes that are no record hardly ever do. */
function valuesOf(record: Buffer): Value[] {
  const header = varints(record, 0);
  const end = header.next();
  const values: Value[] = [];
  let at = end;
  while (header.at < end) {
    const type = header.next();
    const size = FIXED_BYTES[type] ?? (type - 12) >> 1;
    values.push(decode(type, record.subarray(at, at + size)));
    at += size;
  }
  if (at !== record.length) throw new RangeError("not a record");
  return values;
}

function rowAt(page: Buffer, start: number, isTable: boolean, pageAt: PageReader, fileBytes: number): LooseRow {
  const cell = varints(page, start);
  const size = cell.next();
  if (size > fileBytes) throw new RangeError("not a cell");
  const rowid = isTable ? cell.next() : undefined;
  const most = isTable ? MAX_LOCAL.table : MAX_LOCAL.index;
  const spilled = MIN_LOCAL + ((size - MIN_LOCAL) % (PAGE_BYTES - 4));
  const local = size <= most ? size : spilled <= most ? spilled : MIN_LOCAL;
  // What does not fit follows in a chain of pages, each of which opens with the number of the next.
  const pieces = [page.subarray(cell.at, cell.at + local)];
  for (let left = size - local, link = page.subarray(cell.at + local); left > 0; left -= PAGE_BYTES - 4) {
    link = pageAt(link.readUInt32BE());
    pieces.push(link.subarray(4, 4 + left));
  }
  return { rowid, values: valuesOf(Buffer.concat(pieces)) };
}

/** Gives every row that is whole, in no order. The first page, which has only the schema, is not needed. */
export function* looseRows(path: string): Generator<LooseRow> {
  const file = openSync(path, "r");
  const { size } = fstatSync(file);
  const pageAt: PageReader = (number) => {
    if (number < 2 || (number - 1) * PAGE_BYTES >= size) throw new RangeError("no such page");
    const page = Buffer.alloc(PAGE_BYTES);
    readSync(file, page, 0, PAGE_BYTES, (number - 1) * PAGE_BYTES);
    return page;
  };
  try {
    for (let number = 2; (number - 1) * PAGE_BYTES < size; number++) {
      const page = pageAt(number);
      const type = page.readUInt8(0);
      if (type !== TABLE_LEAF && type !== INDEX_LEAF && type !== INDEX_INTERIOR) continue;
      // An interior page, and each of its cells, also has the number of a page below it.
      const link = type === INDEX_INTERIOR ? 4 : 0;
      for (let cell = 0; cell < Math.min(page.readUInt16BE(3), PAGE_BYTES / 4); cell++) {
        try {
          yield rowAt(page, page.readUInt16BE(8 + link + 2 * cell) + link, type === TABLE_LEAF, pageAt, size);
        } catch (error) {
          if (!(error instanceof RangeError)) throw error;
        }
      }
    }
  } finally {
    closeSync(file);
  }
}

// A name at the head of a column names the cells below it, in a table, a CSV file or an SQL INSERT.
import type { Kind } from "./names";
import { matchAt, type Span, skip, textBefore } from "./scan";
import { maskIfSecret, readValue } from "./values";

/** This reaches from a name over the rest of its header and the line above. */
const MAX_LEAD_LENGTH = 1000;
/** A row that is longer than this ends the table. */
const ROW = /\r?\n([^\r\n]{1,500})(?![^\r\n])/y;
const RULED_LINE = /\r?\n[ |+:=-]{3,500}(?=\r?\n)/y;

function findInTable(text: string, name: Span, kind: Kind, found: Span[]): void {
  const after = matchAt(/[\w |,*`"-]{0,200}(?=\r?\n)/y, text, name.end)?.[0];
  if (after === undefined) return;
  const [before = "", above = ""] = textBefore(text, name.start, MAX_LEAD_LENGTH).split("\n").reverse();
  const header = `${before}_${after}`;
  const delimiter = header.includes("|") ? "|" : ",";
  const columns = header.split(delimiter).length;
  if (columns < 2 || !/^[\w |,*`"-]{1,400}$/.test(header) || /, |,$/.test(header)) return;
  // Only a table's first line is its header, so no row is read again and again.
  if (above.split(delimiter).length === columns) return;
  const column = before.split(delimiter).length - 1;
  let at = skip(RULED_LINE, text, name.end + after.length);
  for (let row = matchAt(ROW, text, at); row; row = matchAt(ROW, text, at)) {
    const cells = row[1]?.split(delimiter) ?? [];
    if (cells.length !== columns) return;
    const start = cells.slice(0, column).reduce((sum, cell) => sum + cell.length + 1, text.indexOf("\n", at) + 1);
    const end = start + (cells[column]?.trimEnd().length ?? 0);
    const value = readValue(text.slice(0, end), skip(/ */y, text, start));
    if (value && (value.quoted || value.end === end)) maskIfSecret(text, value, kind, "open", found);
    at += row[0].length;
  }
}

const SQL_VALUE = /\s{0,40}(?:'[^'\n]{0,300}'|[\w.-]{1,40}(?:\(\))?)\s{0,40}[,)]/y;
const NEXT_TUPLE = /,\s{0,40}\(/y;

function findInInsert(text: string, name: Span, kind: Kind, found: Span[]): void {
  let at = skip(/[\w\s,`"]{0,200}\)\s{0,40}values\s{0,40}\(/iy, text, name.end);
  const earlier = at > name.end && /\(([\w\s,`"]*)$/.exec(textBefore(text, name.start, 200))?.[1];
  if (typeof earlier !== "string") return;
  const column = earlier.split(",").length - 1;
  for (let index = 0, end = skip(SQL_VALUE, text, at); end > at; end = skip(SQL_VALUE, text, at)) {
    const value = index === column ? readValue(text, skip(/\s*/y, text, at)) : undefined;
    if (value?.quoted) maskIfSecret(text, value, kind, "literal", found);
    const endsTuple = text[end - 1] === ")";
    at = endsTuple ? skip(NEXT_TUPLE, text, end) : end;
    if (endsTuple && at === end) return;
    index = endsTuple ? 0 : index + 1;
  }
}

export function findInColumn(text: string, name: Span, kind: Kind, found: Span[]): void {
  if (kind === "maybe" || !matchAt(/[*`"]{0,2} {0,40}[|,)\r\n]/y, text, name.end)) return;
  findInTable(text, name, kind, found);
  findInInsert(text, name, kind, found);
}

// A crash or a second writer can tear a line of JSON Lines, so that it holds several records, cut ones or runs of NULs.

type Fields = Record<string, unknown>;

/** The offsets are in bytes from the start of the line. */
export interface FoundRecord {
  record: Fields;
  start: number;
  end: number;
}

interface Span {
  start: number;
  end: number;
  /** Where the object may be a value of a cut record, these are that record's keys as far as they are known. */
  outerKeys?: string[];
}

/** A quote inside a JSON string is escaped, so this can only be the start of an object. */
const OPENING = /\{[ \t]*"[\w$]/g;
const TOKEN = /["{}[\]\0]/g;
/** No reader follows a record that is nested more deeply than this. */
const MAX_DEPTH = 100_000;

function findFrom(text: string, pattern: RegExp, from: number): number {
  pattern.lastIndex = from;
  return pattern.exec(text)?.index ?? text.length;
}

/** Gives the place of the nearest character that is not blank, going from `at` in the direction of `step`. */
function skipBlanks(text: string, at: number, step: 1 | -1): number {
  let place = at;
  while (text[place] === " " || text[place] === "\t" || text[place] === "\r") place += step;
  return place;
}

/** A string that was cut has no closing quote, and runs to the end of the text. */
function closingQuote(text: string, opening: number): number {
  for (let at = text.indexOf('"', opening + 1); at >= 0; at = text.indexOf('"', at + 1)) {
    let escapes = 0;
    while (text[at - 1 - escapes] === "\\") escapes++;
    if (escapes % 2 === 0) return at;
  }
  return text.length;
}

/**
 * Follows the object at `start` until it closes or proves to be cut. `next` is where the search goes on. A cut record
 * gives a span too if the last thing in it is a whole object, which may be the record that was written after the cut.
 */
function followObject(text: string, start: number): { span?: Span; next: number } {
  const open: number[] = [];
  const keys: string[] = [];
  let inner: Span | undefined;
  const cutAt = (next: number) => ({
    span: inner && skipBlanks(text, inner.end, 1) === next ? inner : undefined,
    next,
  });
  for (let at = start; at < text.length; at = findFrom(text, TOKEN, at + 1)) {
    const token = text[at];
    if (token === '"') {
      const quote = closingQuote(text, at);
      const before = skipBlanks(text, quote - 1, -1);
      // The first quote of the next record seems to close a string that was cut.
      if (text[before] === "{" && /[\w$]/.test(text[quote + 1] ?? "")) return cutAt(before);
      if (open.length === 1 && text[skipBlanks(text, quote + 1, 1)] === ":") keys.push(text.slice(at + 1, quote));
      at = quote;
    } else if (token === "{" || token === "[") {
      const before = text[skipBlanks(text, at - 1, -1)];
      const isValue = before === ":" || (text[open.at(-1) ?? at] === "[" && (before === "[" || before === ","));
      if (at > start && (!isValue || open.length > MAX_DEPTH)) return cutAt(at);
      open.push(at);
    } else if (token === "\0") return cutAt(at);
    else {
      const span = { start: open.pop() ?? start, end: at + 1 };
      if (open.length === 0) return { span, next: span.end };
      if (token === "}") inner = { ...span, outerKeys: keys };
    }
  }
  return cutAt(text.length);
}

function* spansOf(text: string): Generator<Span> {
  for (let from = 0; from < text.length; ) {
    const start = findFrom(text, OPENING, from);
    const { span, next } = followObject(text, start);
    // What lies between is the rest of a record whose start is lost, and this object may be one of its values.
    const mayBeValue = start > from && /[:[,]/.test(text[skipBlanks(text, start - 1, -1)] ?? "");
    if (span && !/[,\]}]/.test(text[skipBlanks(text, span.end, 1)] ?? ""))
      yield mayBeValue ? { outerKeys: [], ...span } : span;
    from = next;
  }
}

/** Bytes that are not JSON, or are a plain value, give undefined. A byte order mark may come first. */
export function parseObject(bytes: Buffer, start: number, end: number): Fields | undefined {
  try {
    const json = bytes.toString("utf8", start, end);
    const value = JSON.parse(json.charCodeAt(0) === 0xfeff ? json.slice(1) : json);
    return typeof value === "object" && value ? value : undefined;
  } catch {
    return undefined;
  }
}

/** The records of one file start with the same key and share most others, and the objects inside them do not. */
function resembles(record: Fields, keys: string[]): boolean {
  return (
    Object.keys(record)[0] === keys[0] && keys.filter((key) => Object.hasOwn(record, key)).length * 2 > keys.length
  );
}

/**
 * Finds the whole records in a line that is not one. Syntax cannot tell a record that follows a cut from the cut
 * record's last value, so such an object must resemble the cut record or one whose keys `earlierShapes` gives. On a
 * line that is not `finished`, it is left until more is written.
 */
export function* recordsInTornLine(
  line: Buffer,
  finished: boolean,
  earlierShapes: () => string[][],
): Generator<FoundRecord> {
  // In Latin-1 each byte is one character, even where a cut went through a character of UTF-8.
  const text = line.toString("latin1");
  for (const { start, end, outerKeys } of spansOf(text)) {
    if (outerKeys && !finished && skipBlanks(text, end, 1) === text.length) return;
    const record = parseObject(line, start, end);
    if (!record) continue;
    const known = outerKeys ? earlierShapes() : [];
    // A whole record that starts as the cut one does tells more than the cut one's few keys.
    if (outerKeys && !known.some((keys) => outerKeys.every((key, at) => keys[at] === key))) known.push(outerKeys);
    if (!outerKeys || known.some((keys) => resembles(record, keys))) yield { record, start, end };
  }
}

const MAX_SHAPES = 64;

/** Gives each list of keys that the whole lines of `opening` have, under the offset at which its first line ends. */
export function shapesIn(opening: Buffer): Map<number, string[]> {
  const shapes = new Map<number, string[]>();
  const seen = new Set<string>();
  for (let start = 0, end = opening.indexOf("\n"); end >= 0; start = end + 1, end = opening.indexOf("\n", start)) {
    const keys = Object.keys(parseObject(opening, start, end) ?? {});
    if (keys.length > 0 && !seen.has(keys.join()) && shapes.size < MAX_SHAPES) shapes.set(end, keys);
    seen.add(keys.join());
  }
  return shapes;
}

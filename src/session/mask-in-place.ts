// An agent's own file is masked so that the agent can still read it. Only a line that holds a secret changes, and in a
// line of JSON only the string that holds it.
import { isUtf8 } from "node:buffer";
import { MASK, redact, redactKeysByLine } from "./redact";
import { parseIfValid, stripControls } from "./text";

const MEDIA_FILE = /\.(png|jpe?g|gif|webp|pdf)$/i;
const DATA_URL = /(;base64,[A-Za-z0-9+/=]+)/;
/** Models check these values byte for byte. They are random, so a long one can look like a token by chance. */
const OPAQUE_MEMBER = /(?:signature|encrypted|opaque|base64|"data)\w*"\s*:\s*$/i;
const OPAQUE_VALUE = /^"[\w+/=-]{200}[\w+/=-]*"$/;
/** The longest name that `OPAQUE_MEMBER` needs to see has this many characters. */
const NAME_CHARS = 40;
const PROSE = /[\s\\]/;
/** A longer string with spaces in it is not the value of a name such as `password`. */
const VALUE_CHARS = 300;
/** A value is known by this many strings before it, as in `"name": "DB_PASSWORD", "value"`. */
const CONTEXT_STRINGS = 3;
const MAX_NESTING = 4;
const BACKSLASH = 92;

function redactAroundImages(text: string): string {
  if (!text.includes(";base64,")) return redact(text);
  return text
    .split(DATA_URL)
    .map((part, at) => (at % 2 === 0 ? redact(part) : part))
    .join("");
}

/** Terminal escapes stay, unless one of them splits a secret. */
function maskText(text: string): string {
  const masked = redactAroundImages(text);
  const plain = stripControls(masked);
  if (plain === masked) return masked;
  const maskedPlain = redactAroundImages(plain);
  return maskedPlain === plain ? masked : maskedPlain;
}

/** The odd parts of the result are the string literals, and the even parts are what lies between them. */
function splitAtStrings(json: string): string[] {
  const parts: string[] = [];
  let rest = 0;
  for (let start = json.indexOf('"'); start >= 0; start = json.indexOf('"', rest)) {
    let end = json.indexOf('"', start + 1);
    for (; end >= 0; end = json.indexOf('"', end + 1)) {
      let before = end - 1;
      while (json.charCodeAt(before) === BACKSLASH) before--;
      if ((end - before) % 2 === 1) break;
    }
    if (end < 0) break;
    parts.push(json.slice(rest, start), json.slice(start, end + 1));
    rest = end + 1;
  }
  parts.push(json.slice(rest));
  return parts;
}

/** A string may itself be JSON, as a tool call's arguments often are, and must then stay so. */
function maskLiteral(literal: string, depth: number): string {
  const value = parseIfValid<string>(literal);
  if (value === undefined) return maskText(literal);
  const isJson = depth < MAX_NESTING && /^\s*[{[]/.test(value) && parseIfValid(value) !== undefined;
  const masked = isJson ? maskJson(value, depth + 1) : maskText(value);
  return masked === value ? literal : JSON.stringify(masked);
}

/** Masks some strings as the one text that they make together. They stay as they are if a mask runs from one into the next. */
function maskJoined(items: string[], separator: string): string[] {
  const text = items.join(separator);
  const masked = redactAroundImages(separator === "\n" ? redactKeysByLine(text) : text);
  const pieces = masked.split(separator);
  if (masked === text || pieces.length !== text.split(separator).length) return items;
  let at = 0;
  return items.map((item) => {
    const from = at;
    at += item.split(separator).length;
    return pieces.slice(from, at).join(separator);
  });
}

/** A patch is stored as a list of its lines and a command as a list of its words, and a secret may show only in the whole. */
function maskList(items: string[]): string[] {
  const signs = items.map((item) => (/^[-+ ]/.test(item) ? item.slice(0, 1) : ""));
  if (signs.includes("")) return maskJoined(maskJoined(items, "\n"), " ");
  const lines = items.map((item) => item.slice(1));
  return maskJoined(lines, "\n").map((line, at) => signs[at] + line);
}

/** Masks each list of strings among the parts of a record, and says if it changed any. */
function maskLists(parts: string[]): boolean {
  let changed = false;
  for (let first = 1; first < parts.length; first += 2) {
    if (!parts[first - 1]?.trimEnd().endsWith("[")) continue;
    const places = [first];
    for (; parts[first + 1]?.trim() === "," && first + 2 < parts.length; first += 2) places.push(first + 2);
    const items = places.length > 1 ? places.map((at) => parseIfValid<string>(parts[at] as string) ?? "") : [];
    for (const [index, item] of maskList(items).entries()) {
      if (item === items[index]) continue;
      parts[places[index] as number] = JSON.stringify(item);
      changed = true;
    }
  }
  return changed;
}

/** Gives the literal that ends `context`, masked if it is a secret by its shape or by what comes before it. */
function maskInContext(context: string, literal: string): string {
  const masked = redact(context);
  if (masked.endsWith(literal)) return literal;
  const last = splitAtStrings(masked).at(-2) ?? "";
  return last.includes(MASK) && masked.endsWith(last) && parseIfValid(last) ? last : JSON.stringify(MASK);
}

/**
 * Prose is masked one string at a time, without its escapes. The record's outline, which has its names and short
 * values, is then checked in one call, and gone through by string only if that finds something.
 */
function maskJson(json: string, depth = 0): string {
  const parts = splitAtStrings(json);
  let changed = maskLists(parts);
  const outline = [...parts];
  for (let at = 1; at < parts.length; at += 2) {
    const literal = parts[at] as string;
    const isLong = literal.length > VALUE_CHARS;
    const name = (): string => `${parts[at - 2]?.slice(-NAME_CHARS)}${parts[at - 1]}`;
    if (literal.length > 200 && OPAQUE_MEMBER.test(name()) && OPAQUE_VALUE.test(literal)) outline[at] = '""';
    else if (PROSE.test(literal) || literal.includes(";base64,")) {
      const masked = maskLiteral(literal, depth);
      changed ||= masked !== literal;
      parts[at] = masked;
      outline[at] = isLong || /\\"|;base64,/.test(masked) ? '""' : masked;
    }
  }
  const text = outline.join("");
  if (redact(text) === text) return changed ? parts.join("") : json;
  for (let at = 1; at < parts.length; at += 2) {
    const context = outline.slice(Math.max(0, at - 2 * CONTEXT_STRINGS), at + 1).join("");
    if (outline[at] === parts[at]) parts[at] = maskInContext(context, parts[at] as string);
  }
  // A torn record has text outside any string.
  return parseIfValid(json) === undefined ? maskText(parts.join("")) : parts.join("");
}

/** A bare mask would be a list in YAML. */
function maskYaml(text: string): string {
  const masked = maskText(text);
  if (masked === text) return text;
  return masked.replace(/^( *[\w-]+: )(\[.*)$/gm, (line, name, value) =>
    value.startsWith(MASK) ? name + JSON.stringify(value) : line,
  );
}

/** Latin-1 carries bytes that are not UTF-8 through unchanged. */
function maskBytes(bytes: Buffer, mask: (text: string) => string): Buffer {
  const encoding = isUtf8(bytes) ? "utf8" : "latin1";
  const text = bytes.toString(encoding);
  const masked = mask(text);
  return masked === text ? bytes : Buffer.from(masked, encoding);
}

function maskLines(bytes: Buffer): Buffer {
  const lines: Buffer[] = [];
  let changed = false;
  for (let start = 0; start < bytes.length; ) {
    const line = bytes.subarray(start, bytes.indexOf("\n", start) + 1 || bytes.length);
    const masked = maskBytes(line, maskJson);
    changed ||= masked !== line;
    lines.push(masked);
    start += line.length;
  }
  return changed ? Buffer.concat(lines) : bytes;
}

/** `bytes` are whole lines of the file at `path`, or all of it if it is a `.json`. Without a secret, they are given back. */
export function maskInPlace(path: string, bytes: Buffer): Buffer {
  if (MEDIA_FILE.test(path)) return bytes;
  if (/\.(jsonl|ndjson)(\.|$)/.test(path)) return maskLines(bytes);
  return maskBytes(bytes, path.endsWith(".json") ? maskJson : /\.ya?ml$/.test(path) ? maskYaml : maskText);
}

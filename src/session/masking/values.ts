// These functions read the value that follows a name or an option, and judge whether it is a secret.
import type { Kind } from "./names";
import { matchAt, type Span, skip } from "./scan";
import {
  BOASTS,
  CODE_WORDS,
  looksRandom,
  PASSWORD_LABELS,
  PLAIN_WORDS,
  SAMPLE_LENGTH,
  SENTENCE_WORDS,
  wordsOf,
} from "./words";

/**
 * The form is what the syntax says of a value. A `literal` is quoted, and a `setting` is where only data can stand. An
 * `open` value ends a line that may be YAML or code, `code` is followed by more code, and `prose` is in a sentence.
 */
export type Form = "literal" | "setting" | "open" | "code" | "prose";

/** No more of a value than this is read to judge it. */
const JUDGED_LENGTH = 256;

/** A value that is already masked is among these. */
const PLACEHOLDERS = new RegExp(
  [
    /^\$[{(]|^\$\d$|^%(?:\w+%|[a-z]\b|[({])|^[#@]\{|\{\{|\$\{|^\{[^{}]*\}|^<.*>|^<[a-z]+$|^\[[^\]]*\]$|^\(.*\)(?:$|\W)|^--\w|^0x[\da-f]{1,8}$|^[{[(<]+$/,
    /^(?:~|\.{1,2}|[a-z]:)[\\/]|^[a-z][\w+]{1,12}:\/\/|^arn:|^(?:sha\d{1,3}|md5)[:-]\S{20}|^[~^<>=v]*\d+\.[\dx]+\.[\dx]+/,
    /^[\W_]*$|^(.)\1+$|x{6}|(?:^|[_-])x{3,5}(?![a-z\d+/])|(?:^|\\u[\da-f]{4})\\u[\da-f]{4}|\*{3}|•|\.{3}|…|redacted|placeholder|\byour|[_-]here$|^(?:replace|change)[_-]?me(?!\d)/,
  ]
    .map(({ source }) => source)
    .join("|"),
  "i",
);

export const UUID = /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/i;
const ID_OR_FILE = /^(?:toolu|call|msg|req|resp|ses|run|thread|user|org)_|\.[a-z]{2,4}$/;
const IDENTIFIER = /^[$@&*!:]{0,2}[A-Za-z_][\w$]*(?:(?:\??\.|::|->)[\w$]+)*[!?]?$/;
const TECHNICAL_TERM =
  /^(?:sha|md|aes|rsa|utf|base|argon|pbkdf|oauth|rfc|iso|ed|hs|rs|es|http|ipv|x|v|u?int|float|b)-?\d[\w-]*$|^[\d.]{1,6}-?[a-z]{1,10}$|\.[a-z]{1,4}(?::\d+)*$/i;
const ENGLISH_ENDING = /(?:ed|ing|ions?|ments?|[ai]ble|ive|ly|ity|[ae]nce)$/;

const VARIABLE = /^\$(?:[a-z_]+|[A-Z_]+|[a-z]+(?:[A-Z][a-z]+)+)\d?(?:$|[^\w!#%^*])/;
const CALL = /^[$@&*!(]*[A-Za-z_][\w$.?:>-]*[([<{]/;
/** These are a path, a setting of its own, a constant and a list of validation rules. */
const NOT_DATA =
  /^\/(?:[a-z_]|Users)[\w.-]*(?:\/|$)|^[a-z_]+=[a-z]|^[A-Z]+(?:_[A-Z\d]+)+$|^[a-z_]+(?:[|:][a-z_\d:,]+)+$/;

/** A digit stands for a letter, or a year is in the middle. */
const DIGITS_IN_WORD = /[A-Za-z]\d[a-z]{2}|[a-z](?:19|20)\d\d[A-Za-z]/;

function isData(form: Form): boolean {
  return form === "literal" || form === "setting";
}

/** A password may hold brackets, so in a setting only a call that is closed, or is left open at its end, is code. */
function isExpression(value: string, form: Form): boolean {
  if (form === "literal") return false;
  if (/^\/\*|^\)[(.]|\(\)|=>/.test(value)) return true;
  if (form === "code" || form === "prose") return /[()[\]{}<>,;|]/.test(value);
  const call = CALL.exec(value)?.[0];
  if (!call) return form === "open" && /^[([{].*[,([{]|^[([{][a-z_.]+$/.test(value);
  // A call goes on to a name, or was cut short by a quote or a space. A password goes on to letters and digits.
  return !looksRandom(call) && !/^[^()[\]<>{}]*[([<{](?=.*\d)[\w!#%^*@+-]{6,}$/.test(value);
}

/** Code words make up a good part of a name, even of one such as `aesKeyB64` whose other letters look random. */
function isMadeOfCodeWords(value: string): boolean {
  if (/^[a-z]{2,}\d{0,5}(?:[A-Z][a-z]+){0,3}(?:Key|Token)$/.test(value)) return true;
  const letters = wordsOf(value.slice(0, SAMPLE_LENGTH)).reduce(
    (sum, word) => sum + (CODE_WORDS.has(word) && word.length > 2 ? word.length : 0),
    0,
  );
  return letters > 3 && letters * 3 >= Math.min(value.length, SAMPLE_LENGTH);
}

/** The letters of `e.pwd` or `tls_ctx` look random, but their punctuation shows them to be names. */
function isGenerated(value: string): boolean {
  if (
    value.length < 8 ||
    isMadeOfCodeWords(value) ||
    /^[A-Za-z_$]\w{0,11}(?:\??\.[A-Za-z_]+)+$|^[a-z]+(?:[_-][a-z]+)+$/.test(value)
  )
    return false;
  return looksRandom(value);
}

/** Tells whether a value that is made of words names something: a variable, a type, a field or a path. */
function isReference(value: string, form: Form): boolean {
  // People end a password with a year or a count, and programmers end a name with a small number or a size in bits.
  if (
    /^[A-Za-z]+[\W_]?\d{2,}\W?$/.test(value) &&
    !/[a-z](?:[A-Z][a-z]+|sha|base|int)(?:16|32|64|128|256|512)$/.test(value)
  )
    return false;
  if (NOT_DATA.test(value)) return true;
  if (DIGITS_IN_WORD.test(value) && !TECHNICAL_TERM.test(value) && !value.includes(".")) return false;
  const words = wordsOf(value.slice(0, SAMPLE_LENGTH));
  if (words.every((word) => CODE_WORDS.has(word) || PLAIN_WORDS.has(word))) return words.length > 0;
  const isNamed = words.some((word) => CODE_WORDS.has(word)) && !words.some((word) => BOASTS.has(word));
  if (isData(form)) return isNamed && /^[a-z][A-Za-z_./:-]+$/.test(value);
  if (!IDENTIFIER.test(value)) return isNamed && /^[a-z]+(?:[/-][a-z]+)+$/.test(value);
  if (/[_.:>]|^[$@&*]\D+$/.test(value) || isNamed) return true;
  return !/\d/.test(value) && (form !== "open" || ENGLISH_ENDING.test(value));
}

function isPassPhrase(value: string): boolean {
  const isPhrase = /^[a-z][a-z\d]*(?: [a-z\d!]+){2,}$|^[ -~]*[A-Za-z] ?\d{2,}!?$/.test(value);
  return isPhrase && !wordsOf(value).some((word) => SENTENCE_WORDS.has(word));
}

function isPassword(value: string, form: Form): boolean {
  if (value.length < (isData(form) ? 4 : 6)) return false;
  if (/^\d+$/.test(value)) return true;
  if (/\s/.test(value)) return isPassPhrase(value);
  if (/[^!-~]/.test(value) ? !/\d/.test(value) : PASSWORD_LABELS.includes(value.toLowerCase())) return false;
  if (isGenerated(value)) return true;
  if (isReference(value, form)) return form === "prose" && /^[a-z]{14,}$/.test(value) && !ENGLISH_ENDING.test(value);
  if (isData(form)) return true;
  // In a sentence, words that are joined by dashes name something.
  if (form === "prose" && /^[a-z]+(?:-[a-z\d]+){2,}$/.test(value)) return false;
  return !TECHNICAL_TERM.test(value) && (form === "open" || (/\d/.test(value) && /[a-z]/i.test(value)));
}

function isKey(value: string, form: Form): boolean {
  if (value.length < (form === "prose" ? 16 : 8) || /[^!-~]/.test(value)) return false;
  if (/^\d+$/.test(value)) return form !== "code";
  if (isGenerated(value)) return /\d/.test(value) || value.length >= 12;
  // Words make a key only where they are certainly data, and only if they look chosen to be hard to guess.
  const chosen = form === "setting" ? /^[A-Za-z]{11,}$|\d{3}/ : /^[a-z]{15,}$|\d{3}/;
  return isData(form) && chosen.test(value) && !isReference(value, form) && !TECHNICAL_TERM.test(value);
}

export function isSecret(value: string, kind: Kind, form: Form): boolean {
  if (value.length < 4 || PLACEHOLDERS.test(value) || VARIABLE.test(value) || isExpression(value, form)) return false;
  if (kind === "maybe")
    return /^[\w+/=%.:~-]{20,}$/.test(value) && !UUID.test(value) && !ID_OR_FILE.test(value) && isGenerated(value);
  return kind === "key" ? isKey(value, form) : isPassword(value, form);
}

/** A quote may be escaped for JSON, follow a string's prefix, or be in a call that only wraps a string. */
const OPENING_QUOTE =
  /(?:(?:Secret\w{0,6}|\[\]byte|String::from|Some|Buffer\.from|new String)\()?[bruNEL@]?("""|'''|&quot;|\\{0,7}["'`]|[「“«])/y;
const CLOSING_QUOTES: Record<string, string> = { "「": "」", "“": "”", "«": "»" };
const OPENERS: Record<string, string> = { ")": "(", "]": "[", "}": "{" };
const SCHEME = /(?:bearer|basic|token|bot|api-?key|ssws) (?=\S)/iy;
const BARE = /[!#-&(-[\]-_a-~À-ӿ]{1,256}/y;
const REST_OF_BARE = /[\w+/=.~%-]*/y;
/** What follows a quote that ends a string is code, such as `)` or ` + name + `. */
const BETWEEN_STRINGS = /^\s|^[,;)\]}](?:$|[\s.,;:)\]}|&+]|.*[,;(+:=[]$)|^[+.].*[+.]$|^\.\w+\(/;
/** The next parameter, tag or command ends a bare value. */
const END_OF_VALUE = /[;&,][A-Za-z_][\w. -]{0,30}=|<\/|\]\]>|&&/;

export interface Value extends Span {
  text: string;
  quoted: boolean;
}

function valueBetween(text: string, start: number, end: number, quoted: boolean): Value {
  return { start, end, text: text.slice(start, end), quoted };
}

/** A closing bracket is the value's own if it is the first after an opening one. */
function isTrailing(value: string, at: number): boolean {
  const character = value.charAt(at);
  const opener = OPENERS[character];
  return opener ? value.lastIndexOf(opener, at) <= value.lastIndexOf(character, at - 1) : ",;.:".includes(character);
}

/** A bare value leaves behind the punctuation of the sentence, list or call that it is in. */
function readBare(text: string, start: number, quoted: boolean): Value | undefined {
  const run = matchAt(BARE, text, start)?.[0];
  if (!run) return undefined;
  const next = text.slice(start, start + run.length + 32).search(END_OF_VALUE);
  const value = next < 0 ? run : run.slice(0, next);
  let length = value.length;
  while (length > 0 && isTrailing(value, length - 1)) length--;
  return valueBetween(text, start, start + (value.endsWith("...") ? value.length : length), quoted);
}

function readQuoted(text: string, start: number, opening: string): Value | undefined {
  const closing = CLOSING_QUOTES[opening] ?? opening;
  const ahead = text.slice(start, start + JUDGED_LENGTH);
  let length = ahead.indexOf(closing);
  while (length > 0 && ahead[length - 1] === "\\" && ahead[length - 2] !== "\\")
    length = ahead.indexOf(closing, length + 1);
  const content = ahead.slice(0, length < 0 ? undefined : length);
  if (BETWEEN_STRINGS.test(content) || content.startsWith("\n")) return undefined;
  if (length >= 0 && !/\n|\\n/.test(content))
    return /\w/.test(ahead[length + closing.length] ?? "")
      ? undefined
      : valueBetween(text, start, start + length, true);
  // A string that is very long, or was cut, is read as far as a bare value would be.
  const bare = readBare(text, start, true);
  return bare && text[bare.end] !== " " ? bare : undefined;
}

/** The value at a place is without its quotes, and without a scheme such as `Bearer`. */
export function readValue(text: string, at: number): Value | undefined {
  const [opening = "", quote] = matchAt(OPENING_QUOTE, text, at) ?? [];
  const start = skip(SCHEME, text, at + opening.length);
  return quote ? readQuoted(text, start, quote) : readBare(text, start, false);
}

/** Adds a value to what was found if it is a secret, together with any part of it that was too long to judge. */
export function maskIfSecret(text: string, value: Value, kind: Kind, form: Form, found: Span[]): boolean {
  if (!isSecret(value.text, kind, form)) return false;
  const isLong = value.text.length >= JUDGED_LENGTH - 8;
  found.push({ start: value.start, end: isLong ? skip(REST_OF_BARE, text, value.end) : value.end });
  return true;
}

import type { Scanner, Span } from "./masking/scan";

export const MASK = "[redacted]";

/** Raise this version when `redact` masks differently, so that what the archive holds is masked again. */
export const REDACTOR_VERSION = 2;

/** A mask can bring a name within reach of another value, so a text is gone over until nothing more is found. */
const MAX_PASSES = 8;

let scanner: Scanner | undefined;

/** Most runs of cw mask nothing, so the rules are loaded when they are first needed. */
function rules(): typeof import("./masking/rules") {
  return require("./masking/rules");
}

function replaceSpans(text: string, spans: Span[]): string {
  let [masked, done] = ["", 0];
  for (const { start, end, replacement = MASK } of spans.sort((a, b) => a.start - b.start)) {
    if (start >= done) masked += text.slice(done, start) + replacement;
    done = Math.max(done, end);
  }
  return masked + text.slice(done);
}

/** Private keys are the only secrets that span lines. Masking them here leaves every line where it was. */
export function redactKeysByLine(text: string): string {
  return text.replace(new RegExp(rules().PRIVATE_KEY, "g"), (key) => key.replace(/.+/g, MASK));
}

/** `redact` masks credentials, and drops inline image data. Masking twice changes nothing more. */
export function redact(text: string): string {
  scanner ??= rules().createScanner();
  let masked = text;
  for (let pass = 0; pass < MAX_PASSES; pass++) {
    const spans = scanner.find(masked);
    if (spans.length === 0) break;
    masked = replaceSpans(masked, spans);
  }
  return masked;
}

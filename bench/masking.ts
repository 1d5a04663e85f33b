// This counts and lists the masks in folders that should hold no real secret, and times the masking. See
// docs/dev/masking.md.
import { readFileSync, statSync } from "node:fs";
import { resolve } from "node:path";
import { parseArgs } from "node:util";
import { listFiles } from "../src/platform/files";
import { parseIfValid } from "../src/session/text";

const TEXT_FILE = /\.(?:[cm]?js|tsx?|py|rb|go|rs|java|php|pm|[ch]|sh|md|rst|txt|html|xml|jsonl?|ya?ml|toml|ini|cfg)$/;
const MAX_SOURCE_BYTES = 300_000;
const CONTEXT = 70;

const { values, positionals: folders } = parseArgs({
  allowPositionals: true,
  options: {
    mb: { type: "string", default: "100" },
    list: { type: "boolean" },
    redactor: { type: "string", default: resolve(import.meta.dir, "../src/session/redact.ts") },
  },
});
const { redact }: { redact(text: string): string } = await import(resolve(values.redactor));

function stringsIn(value: unknown): string[] {
  if (typeof value === "string") return [value];
  return value && typeof value === "object" ? Object.values(value).flatMap(stringsIn) : [];
}

/** A transcript is masked string by string, and any other file whole. */
function textsOf(path: string): string[] {
  if (path.endsWith(".jsonl")) return readFileSync(path, "utf8").split("\n").map(parseIfValid).flatMap(stringsIn);
  return statSync(path).size > MAX_SOURCE_BYTES ? [] : [readFileSync(path, "utf8")];
}

/** The files are taken in the order of their hashes, so that every package has its share, and a copy counts once. */
function sample(bytes: number): string[] {
  const paths = folders.flatMap(listFiles).filter((path) => TEXT_FILE.test(path));
  const texts = new Set<string>();
  let left = bytes;
  for (const path of paths.sort((a, b) => Bun.hash.crc32(a) - Bun.hash.crc32(b))) {
    for (const text of textsOf(path)) {
      if (!texts.has(text)) left -= text.length;
      texts.add(text);
    }
    if (left <= 0) break;
  }
  return [...texts];
}

function countMasks(texts: string[]): number {
  return texts.reduce((sum, text) => sum + text.split("[redacted]").length - 1, 0);
}

/** Each excerpt marks where a mask starts, in the text as it was. */
function excerptsOf(text: string, masked: string): string[] {
  let at = 0;
  return masked
    .split("[redacted]")
    .slice(0, -1)
    .map((kept) => {
      const found = text.indexOf(kept, at);
      at = found < 0 ? at : found + kept.length;
      const before = text.slice(Math.max(0, at - CONTEXT), at).replace(/.*\n/s, "");
      return `${before.trimStart()}▶${text.slice(at, at + CONTEXT).replace(/\n.*/s, "")}`;
    });
}

const texts = sample(Number(values.mb) * 1e6);
const started = process.cpuUsage();
const masked = texts.map((text) => redact(text));
const microseconds = process.cpuUsage(started).user;
const megabytes = texts.reduce((sum, text) => sum + text.length, 0) / 1e6;
const masks = countMasks(masked) - countMasks(texts);

if (values.list)
  for (const [at, text] of texts.entries())
    if (text !== masked[at]) for (const excerpt of excerptsOf(text, masked[at] ?? "")) console.log(excerpt);
console.log(`${megabytes.toFixed(0)} MB, ${masks} masks, ${((megabytes * 1e6) / microseconds).toFixed(0)} MB/s`);

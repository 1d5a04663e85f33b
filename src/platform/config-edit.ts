import { applyEdits, modify } from "jsonc-parser";
import { readRawConfig } from "./config";
import { checkConfig, configSchema } from "./config-schema";
import { UsageError } from "./errors";
import { followLinks, readText, writeAtomic } from "./files";

const STARTER = `${JSON.stringify({ limit: 15, stores: {} }, null, 2)}\n`;

export function describeSettings(): [key: string, description: string][] {
  return Object.entries(configSchema.shape).map(([key, schema]) => [key, schema.description ?? ""]);
}

/** A model's name may have dots of its own, as in `prices.gpt-5.5.input`. */
function splitKey(key: string): string[] {
  const price = /^(prices)\.(.+?)(?:\.(input|output|cacheRead|cacheWrite))?$/.exec(key);
  return price?.slice(1).filter(Boolean) ?? key.split(".");
}

function keyPath(key: string): string[] {
  const path = splitKey(key);
  if (Object.hasOwn(configSchema.shape, path[0] as string)) return path;
  throw new UsageError(`there is no setting "${key}"`, `use one of ${Object.keys(configSchema.shape).join(", ")}`);
}

/** Gives the value at a dotted key, as written in the file. */
export function getSetting(file: string, key: string): unknown {
  return keyPath(key).reduce(
    (value, name) => (value as Record<string, unknown> | undefined)?.[name],
    readRawConfig(file),
  );
}

/** Sets a dotted key, or removes it for undefined. Comments stay, and a result that is not valid is not written. */
export function setSetting(file: string, key: string, value: unknown): void {
  const before = readRawConfig(file) === undefined ? "{}\n" : (readText(file) as string);
  const formattingOptions = { insertSpaces: true, tabSize: 2 };
  // A misspelt key, which makes the file invalid, can still be removed.
  const path = value === undefined ? splitKey(key) : keyPath(key);
  const after = applyEdits(before, modify(before, path, value, { formattingOptions }));
  if (value !== undefined) checkConfig(Bun.JSONC.parse(after), file);
  // Dotfile managers make the file a link, which must stay one.
  writeAtomic(followLinks(file), after);
}

/** Writes a starter file. Gives false, and changes nothing, when there is one already. */
export function initConfig(file: string): boolean {
  if (readText(file) !== undefined) return false;
  writeAtomic(file, STARTER);
  return true;
}

import type { Config } from "./config-schema";
import { parseEditedJson } from "./edited-json";
import { CwError, describeError } from "./errors";
import { readText } from "./files";

export type { Config };

/** Gives the config file as written, before it is checked. Comments and trailing commas are allowed. */
export function readRawConfig(path: string): unknown {
  const text = readText(path);
  if (!text?.trim()) return undefined;
  try {
    return parseEditedJson(text);
  } catch (error) {
    throw new CwError(`${path} is not valid UTF-8 JSON (${describeError(error)})`, "correct it or delete it");
  }
}

export async function loadConfig(path: string): Promise<Config> {
  const raw = readRawConfig(path);
  // zod costs 4 ms to load, which only people with a config file pay.
  return raw === undefined ? {} : (await import("./config-schema")).checkConfig(raw, path);
}

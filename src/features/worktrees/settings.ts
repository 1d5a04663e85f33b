import { join } from "node:path";
import { readRawConfig } from "../../platform/config";
import type { Settings } from "./settings-schema";

export type { Settings };

export const SETTINGS_FILE = "crossweave.config.json";

export async function readSettings(checkout: string): Promise<Settings> {
  const path = join(checkout, SETTINGS_FILE);
  const raw = readRawConfig(path);
  return raw === undefined ? {} : (await import("./settings-schema")).checkSettings(raw, path);
}

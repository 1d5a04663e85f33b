// `cw import` keeps each session that it brings in as one file of qa.jsonl lines, in cw's own data folder.
import { join } from "node:path";
import type { Host } from "../../../platform/host";
import { dataPath } from "../../../platform/own-files";
import type { Agent } from "../../agent";
import { buddyFormat } from "../../formats/buddy";
import { claudeText } from "../../formats/claude-text";
import { codexText } from "../../formats/codex-text";
import { IMPORTED_TOOL } from "./name";

/** The path ends in the format's version. */
export function importedRoot(host: Host): string {
  return dataPath(host, "imported", "v1");
}

export function importedPath(host: Host, id: string): string {
  return join(importedRoot(host), `qa-${id}.jsonl`);
}

export const imported: Agent = {
  name: IMPORTED_TOOL,
  label: "cw import",
  support: "documented",
  storedByCw: true,
  roots: (host) => [importedRoot(host)],
  discover: (scan) => void scan.addFiles(scan.root, /^qa-(.+)\.jsonl$/),
  // An exported prompt may still have the wrappers of the agent that it came from.
  formats: [claudeText, codexText, buddyFormat],
  read: async (source, out) => (await import("./pairs")).readPairs(source, out),
  files: (source) => [source.path],
};

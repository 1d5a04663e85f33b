// Factory Droid keeps ~/.factory/sessions/<slug>/<id>.jsonl, with <id>.settings.json beside it.
import { join } from "node:path";
import type { Agent } from "../../agent";
import { claudeText } from "../../formats/claude-text";
import { contentBlocksFormat } from "../../formats/content-blocks";
import { resumeById } from "../../kit/arguments";
import { child, type StoreScan } from "../../kit/scan";

/** Early versions put the files straight in `sessions`. */
function discover(scan: StoreScan): void {
  const sessions = child(scan.root, "sessions");
  const projects = scan.list(sessions).filter((name) => !/\.jsonl?$/.test(name));
  for (const folder of [sessions, ...projects.map((name) => child(sessions, name))])
    scan.addFiles(folder, /^(.+)\.jsonl$/);
}

export const droid: Agent = {
  name: "droid",
  label: "Factory Droid",
  support: "documented",
  program: "droid",
  roots: (host) => [host.env.FACTORY_DIR || join(host.home, ".factory")],
  transcriptFolder: "sessions",
  discover,
  formats: [contentBlocksFormat, claudeText],
  read: async (source, out) => (await import("./read")).readDroid(source, out),
  resume: (session, prompt) => resumeById(["droid", "--resume"], session, prompt),
  files: ({ path }) => [path, path.replace(/\.jsonl$/, ".settings.json")],
};

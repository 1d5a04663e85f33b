// Factory Droid keeps ~/.factory/sessions/<slug>/<id>.jsonl, with <id>.settings.json beside it.
import { basename, dirname, join } from "node:path";
import type { Host } from "../../../platform/host";
import type { Session } from "../../../session/model";
import type { Agent, LaunchPlan, Start } from "../../agent";
import { claudeText } from "../../formats/claude-text";
import { contentBlocksFormat } from "../../formats/content-blocks";
import { resumeById } from "../../kit/arguments";
import { child, type StoreScan } from "../../kit/scan";

const FOLDER = ".factory";

/** Early versions put the files straight in `sessions`. */
function discover(scan: StoreScan): void {
  const sessions = child(scan.root, "sessions");
  const projects = scan.list(sessions).filter((name) => !/\.jsonl?$/.test(name));
  for (const folder of [sessions, ...projects.map((name) => child(sessions, name))])
    scan.addFiles(folder, /^(.+)\.jsonl$/);
}

/** Droid takes FACTORY_HOME_OVERRIDE for the home folder. It ignores FACTORY_DIR, which only other readers follow. */
function roots({ env, home }: Host): string[] {
  return [env.FACTORY_HOME_OVERRIDE ? join(env.FACTORY_HOME_OVERRIDE, FOLDER) : env.FACTORY_DIR || join(home, FOLDER)];
}

function resume(session: Session, start: Start, { env, home }: Host): LaunchPlan {
  const plan = resumeById(["droid", "--resume"], session, start);
  const isFound = session.root === join(env.FACTORY_HOME_OVERRIDE || home, FOLDER);
  return isFound || basename(session.root) !== FOLDER
    ? plan
    : { ...plan, env: { FACTORY_HOME_OVERRIDE: dirname(session.root) } };
}

export const droid: Agent = {
  name: "droid",
  label: "Factory Droid",
  support: "documented",
  program: "droid",
  roots,
  transcriptFolder: "sessions",
  discover,
  formats: [contentBlocksFormat, claudeText],
  read: async (source, out) => (await import("./read")).readDroid(source, out),
  resume,
  files: ({ path }) => [path, path.replace(/\.jsonl$/, ".settings.json")],
};

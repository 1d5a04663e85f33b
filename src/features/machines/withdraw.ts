import { rmSync } from "node:fs";
import { join } from "node:path";
import type { Catalog } from "../../catalog/catalog";
import { sweepDrafts } from "../../platform/drafts";
import { readJsonIfValid, statOf } from "../../platform/files";
import { tildePath } from "../../platform/host";
import type { Session } from "../../session/model";
import { fleetKey } from "./distinct";
import { DUMP_INDEX, dumpDir, dumpedCopies, ownFolderName, transcriptFile } from "./dump";
import { type IndexJson, writeIndex } from "./own-index";
import { publishNow } from "./publish";

/** Takes a forgotten session out of what this machine offers to others. Gives the synced copies that remain. */
export async function withdraw(catalog: Catalog, session: Session): Promise<string[]> {
  const { host } = catalog;
  const folder = join(dumpDir(host), ownFolderName(host));
  const staged = join(folder, transcriptFile(session));
  const wasSynced = statOf(staged) !== undefined;
  rmSync(staged, { force: true });
  sweepDrafts(join(folder, "sessions"));
  const index = readJsonIfValid<IndexJson>(join(folder, DUMP_INDEX));
  const sessions = index?.sessions.filter((entry) => fleetKey(entry) !== fleetKey(session));
  if (index && sessions) writeIndex(join(folder, DUMP_INDEX), { ...index, sessions });
  const remote = `${ownFolderName(host)}/${transcriptFile(session)} at ${host.config.sync?.remote ?? "your rclone remote"}`;
  await publishNow(host, { force: true });
  return [
    ...(wasSynced ? [`${remote} (cw sync --prune deletes it; other machines drop theirs at cw sync --pull)`] : []),
    ...dumpedCopies(host, session).map((path) => `another machine's synced copy in ${tildePath(host, path)}`),
  ];
}

// Crush, from its source: a database in each project, <project>/.crush/crush.db, and one list of the projects.

import { dirname, join } from "node:path";
import { type Host, xdgDir } from "../../../platform/host";
import type { Agent } from "../../agent";
import { discoverSessionTables } from "../../formats/session-tables";
import { resumeById, when } from "../../kit/arguments";
import type { StoreScan } from "../../kit/scan";
import { hintedParent } from "../../kit/scan";
import { projectsByDatabase, projectsFile } from "./projects";

function dataFolder(host: Host): string {
  if (host.platform !== "win32" || host.env.XDG_DATA_HOME) return xdgDir(host, "DATA");
  return host.env.LOCALAPPDATA || join(host.home, "AppData", "Local");
}

function discover(scan: StoreScan): void {
  for (const database of scan.attempt(projectsFile(scan.root), () => projectsByDatabase(scan.root).keys()) ?? []) {
    discoverSessionTables(scan, database, {
      updated: "updated_at",
      state: ["title"],
      parent: { sql: "s.parent_session_id", columns: ["parent_session_id"] },
      messages: "messages",
      time: "created_at",
      content: "parts",
    });
  }
}

export const crush: Agent = {
  name: "crush",
  label: "Crush",
  support: "documented",
  program: "crush",
  roots: (host) => [join(dataFolder(host), "crush")],
  rootVariable: "CRUSH_GLOBAL_DATA",
  discover,
  parentOf: hintedParent,
  read: async (source, out) => (await import("./read")).readCrush(source, out),
  resume(session, prompt) {
    const folder = session.source && dirname(session.source.path);
    const moved = when(folder && folder !== join(session.cwd, ".crush"), "--data-dir", folder ?? undefined);
    return resumeById(["crush", ...moved, "--session"], session, prompt);
  },
};

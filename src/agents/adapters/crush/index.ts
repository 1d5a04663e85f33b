// Crush (known from its source) keeps <project>/.crush/crush.db in each project, and one list of the projects.
import { dirname, join, resolve } from "node:path";
import { readJson } from "../../../platform/files";
import { type Host, xdgDir } from "../../../platform/host";
import type { Agent } from "../../agent";
import { discoverSessionTables } from "../../formats/session-tables";
import { resumeById, when } from "../../kit/arguments";
import { localDataFolder } from "../../kit/editors";
import { hintedParent, type StoreScan } from "../../kit/scan";

const PROJECTS = "projects.json";

function dataFolder(host: Host): string {
  return host.platform !== "win32" || host.env.XDG_DATA_HOME ? xdgDir(host, "DATA") : localDataFolder(host);
}

function projectsByDatabase(root: string): Map<string, string> {
  const { projects = [] } = readJson<{ projects?: { path: string; data_dir?: string }[] }>(join(root, PROJECTS)) ?? {};
  // Crush run in a subfolder uses the database above it, so the shortest path, which is set last, is the project.
  const deepestFirst = (projects ?? []).toSorted((a, b) => b.path.length - a.path.length);
  return new Map(deepestFirst.map(({ path, data_dir }) => [resolve(path, data_dir || ".crush", "crush.db"), path]));
}

function discover(scan: StoreScan): void {
  for (const database of scan.attempt(join(scan.root, PROJECTS), () => projectsByDatabase(scan.root).keys()) ?? []) {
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
  async read(source, out) {
    out.facts.cwd = projectsByDatabase(source.root).get(source.path);
    (await import("./read")).readCrush(source, out);
  },
  resume(session, start) {
    const folder = session.source && dirname(session.source.path);
    const moved = when(folder && folder !== join(session.cwd, ".crush"), "--data-dir", folder ?? undefined);
    return resumeById(["crush", ...moved, "--session"], session, start);
  },
};

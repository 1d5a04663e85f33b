// A project's latest sessions from the archive alone: a hook has no time to look at the agents' stores.
import { existsSync } from "node:fs";
import { Archive, archivePath } from "../catalog/archive";
import { readNames } from "../catalog/names";
import { projectFinder } from "../catalog/project";
import type { Host } from "../platform/host";
import type { Session } from "../session/model";

export type Recent = Omit<Session, "source" | "root">;

export function recentSessions(host: Host, project: string, limit: number, exceptId?: string): Recent[] {
  if (!existsSync(archivePath(host))) return [];
  const archive = new Archive(host);
  try {
    const projectAt = projectFinder();
    const names = readNames(host);
    const sessions: Recent[] = [];
    for (const { key, id, copy, cwd } of archive.directories()) {
      if (id === exceptId || projectAt(cwd).root !== project) continue;
      const { summary, source } = archive.copy(copy);
      if (sessions.push({ ...summary, key, id, tool: source.tool, title: names.get(key) ?? summary.title }) >= limit)
        break;
    }
    return sessions;
  } finally {
    archive.close();
  }
}

// A project's latest sessions from the archive alone: a hook has no time to look at the agents' stores, or even at
// every archived session. The upkeep leaves a shortlist of keys, which the archive then confirms.
import { existsSync } from "node:fs";
import { Archive, archivePath } from "../../../catalog/archive";
import { projectFinder, readNames } from "../../../catalog/sessions";
import { readJsonIfValid, writeAtomic } from "../../../platform/files";
import type { Host } from "../../../platform/host";
import { cachePath } from "../../../platform/own-files";
import type { Session } from "../../../session/model";

export type Recent = Omit<Session, "source" | "root">;

interface Shortlist {
  /** The time of the newest session that was archived when it was made. */
  made: number;
  /** The keys of each project's newest sessions, by a hash of its root. */
  projects: Record<string, string[]>;
}

/** More than a brief shows, since some may be deleted before the next upkeep. */
const KEYS_PER_PROJECT = 10;
/** How many sessions newer than the shortlist are looked at. */
const MAX_UNLISTED = 100;

function shortlistPath(host: Host): string {
  return cachePath(host, "recent.json");
}

function hashOf(project: string): string {
  return Bun.hash(project).toString(36);
}

export function saveShortlist(host: Host, archive: Archive): void {
  const projectAt = projectFinder();
  const byProject = Map.groupBy(archive.directories(), ({ cwd }) => hashOf(projectAt(cwd).root));
  const projects = [...byProject].map(([hash, rows]) => [hash, rows.slice(0, KEYS_PER_PROJECT).map(({ key }) => key)]);
  const made = Math.min(Date.now(), archive.rowsSince(0)[0]?.updated ?? 0);
  const shortlist: Shortlist = { made, projects: Object.fromEntries(projects) };
  writeAtomic(shortlistPath(host), JSON.stringify(shortlist), { disposable: true });
}

export function recentSessions(host: Host, project: string, limit: number, exceptId?: string): Recent[] {
  if (!existsSync(archivePath(host))) return [];
  const { made = 0, projects } = readJsonIfValid<Partial<Shortlist>>(shortlistPath(host)) ?? {};
  const archive = new Archive(host);
  try {
    const listed = projects?.[hashOf(project)]?.flatMap((key) => archive.row(key) ?? []) ?? [];
    const rows = new Map([...archive.rowsSince(made).slice(0, MAX_UNLISTED), ...listed].map((row) => [row.key, row]));
    const projectAt = projectFinder();
    const names = readNames(host);
    const sessions: Recent[] = [];
    for (const { key, id, copy, hidden } of [...rows.values()].sort((a, b) => b.updated - a.updated)) {
      if (sessions.length >= limit) break;
      if (hidden || id === exceptId) continue;
      const { overview, source } = archive.copy(copy);
      if (projectAt(overview.cwd).root !== project) continue;
      sessions.push({ ...overview, key, id, tool: source.tool, title: names.get(key) ?? overview.title });
    }
    return sessions;
  } finally {
    archive.close();
  }
}

import type { Session } from "../../session/model";
import type { Catalog } from "../catalog";
import { type Entry, readSessions } from "./overviews";

/** Every session, live or kept, whose id passes `test`. Titles are as stored. */
export async function sessionsWithId(
  catalog: Catalog,
  test: (id: string) => boolean,
  tool?: string,
): Promise<Session[]> {
  const live: Entry[] = [];
  for (const store of catalog.stores({ tools: tool ? [tool] : undefined, subagents: true })) {
    for (const entry of store.sources) if (test(entry[1].id)) live.push(entry);
  }
  const sessions = await readSessions(catalog, live);
  const found = new Set(sessions.map((session) => session.key));
  catalog.fromArchive((archive) => {
    for (const row of archive.rows()) {
      if (found.has(row.key) || !test(row.id) || (tool && !row.key.startsWith(`${tool}:`))) continue;
      const session = catalog.archivedSession(row.key, archive.copy(row.copy));
      if (session) sessions.push(session);
    }
  });
  return sessions;
}

/** One session, live or kept, with its title as stored. */
export async function sessionWithKey(catalog: Catalog, key: string): Promise<Session | undefined> {
  const tools = [key.slice(0, key.indexOf(":"))];
  for (const subagents of [false, true]) {
    for (const store of catalog.stores({ tools, subagents })) {
      const source = store.sources.get(key);
      const [session] = source ? await readSessions(catalog, [[key, source]]) : [];
      if (session) return session;
    }
  }
  return catalog.fromArchive((archive) => {
    const row = archive.row(key);
    return row ? catalog.archivedSession(key, archive.copy(row.copy)) : undefined;
  });
}

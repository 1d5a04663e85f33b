// A judge reads a session and states what is worth remembering.
import type { Catalog } from "../../../catalog/catalog";
import { type ListOptions, listSessions, projectOf, withoutUnchangedCopies } from "../../../catalog/sessions";
import type { Session } from "../../../session/model";
import type { Judge, Outcome } from "../judge/judge";
import { study } from "../study";
import type { Finding } from "./model";
import { MemoryStore } from "./store";
import { areUpToDate } from "./task";

export interface Extracted {
  added: number;
  confirmed: number;
}

function keep(store: MemoryStore, session: Session, project: string, findings: Finding[]): Extracted {
  const counts = { added: 0, confirmed: 0 };
  const occasion = { project, time: session.updated, session };
  for (const finding of findings) {
    if ("same" in finding) {
      store.confirm(finding.same, occasion);
      counts.confirmed++;
    } else if (!store.wasDismissed({ ...finding, ...occasion })) {
      const { id, isNew } = store.remember({ ...finding, ...occasion });
      if (finding.replaces) store.supersede(finding.replaces, id);
      counts[isNew ? "added" : "confirmed"]++;
    }
  }
  store.markExtracted(session.key, session.updated);
  return counts;
}

export async function extractMemories(
  catalog: Catalog,
  judge: Judge,
  sessions: Session[],
): Promise<Outcome<Session, Extracted>[]> {
  using store = new MemoryStore(catalog.host);
  return await judge.each(sessions, async (session) => {
    const project = projectOf(session.project).root;
    const { findings } = await study(catalog, judge, session, "memories", (ready) =>
      areUpToDate(catalog, session, ready),
    );
    // cw forget may have run while the judge was reading.
    return store.atomically(() => keep(store, session, project, catalog.forgotten.has(session) ? [] : findings));
  });
}

/**
 * Gives the sessions that have changed since they were extracted, newest first, or with `again` all that may be
 * extracted.
 */
export async function pendingSessions(catalog: Catalog, options: ListOptions, again = false): Promise<Session[]> {
  using store = MemoryStore.existing(catalog.host);
  const done = catalog.storeNames.underEveryName(again ? [] : [...(store?.extractions() ?? [])]);
  return withoutUnchangedCopies(catalog, await listSessions(catalog, { ...options, limit: undefined }))
    .filter(({ key, updated }) => updated > (done.get(key) ?? -1))
    .slice(0, options.limit);
}

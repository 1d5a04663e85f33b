import { READER_VERSION, type Reading } from "../../agents/read";
import type { Overview, Session, Source } from "../../session/model";
import type { Catalog } from "../catalog";
import type { Job } from "../jobs";
import { type StampedSummary, stampedSummaries } from "./listing-cache";
import { noteProjects } from "./project-stores";

export type Entry = [key: string, source: Source];

const ARCHIVED = `SELECT sessions.key, stamp, summary FROM json_each(?)
  JOIN sessions ON sessions.key = value AND reader = ${READER_VERSION} JOIN copies ON copies.id = copy`;

/** The summaries that the archive, or else the listing cache, has for sources as they now stand. */
function knownSummaries(catalog: Catalog, entries: Entry[]): Map<string, Overview> {
  const wanted = new Map(entries);
  const known = new Map<string, Overview>();
  const take = (rows: StampedSummary[] = []): void => {
    for (const [key, stamp, overview] of rows) if (wanted.get(key)?.stamp === stamp) known.set(key, overview);
  };
  take(catalog.fromArchive(({ db }) => stampedSummaries(db, ARCHIVED, [...wanted.keys()])));
  if (known.size < wanted.size) take(catalog.cache.summaries([...wanted.keys()].filter((key) => !known.has(key))));
  return known;
}

/** The reading that got furthest, from which only appended bytes need be read. */
function earlierReading(catalog: Catalog, key: string): Reading | undefined {
  const offset = (reading: Reading | undefined): number => reading?.checkpoint?.cursor.offset ?? -1;
  const listed = catalog.cache.reading(key);
  const archived = catalog.fromArchive((archive) => {
    const row = archive.row(key);
    if (!row) return undefined;
    const { overview, abandoned } = archive.copy(row.copy);
    return { overview, abandoned, checkpoint: archive.progress(row.copy).checkpoint };
  });
  return offset(archived) > offset(listed) ? archived : listed;
}

/** Sessions for some sources, in no particular order. One that cannot be read is reported and left out. */
export async function readSessions(catalog: Catalog, entries: Entry[]): Promise<Session[]> {
  const sessions: Session[] = [];
  const add = ([key, source]: Entry, overview: Overview): void => {
    sessions.push({ ...overview, key, tool: source.tool, root: source.root, id: source.id, source });
  };
  const fresh: { key: string; stamp: number; reading: Reading }[] = [];
  const jobs: Job<"summarize">[] = [];
  let [done, total] = [0, 0];
  const summaries = knownSummaries(catalog, entries);
  for (const entry of entries) {
    const [key, source] = entry;
    const known = summaries.get(key);
    if (known) {
      add(entry, known);
      continue;
    }
    const earlier = earlierReading(catalog, key);
    const bytes = Math.max(1, source.size - (earlier?.checkpoint?.cursor.offset ?? 0));
    total += bytes;
    jobs.push({
      bytes,
      input: () => ({ source, earlier }),
      onDone(outcome) {
        if ("result" in outcome) {
          add(entry, outcome.result.overview);
          fresh.push({ key, stamp: source.stamp, reading: outcome.result });
        } else if (outcome.failure) catalog.report({ tool: source.tool, path: source.path, message: outcome.failure });
        done += bytes;
        catalog.observer.progress?.(done, total);
      },
    });
  }
  if (jobs.length > 0) await (await import("../jobs")).runJobs("summarize", jobs);
  const forgotten = fresh.length > 0 ? catalog.fromArchive((archive) => archive.forgottenKeys()) : undefined;
  catalog.cache.save(fresh.filter(({ key }) => !forgotten?.has(key)));
  noteProjects(
    catalog.host,
    fresh.map(({ reading }) => reading.overview.cwd),
  );
  return sessions;
}

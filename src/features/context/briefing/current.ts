// A caller that has a catalog briefs from the stores as they are, and not from the archive as it was.
import { Catalog } from "../../../catalog/catalog";
import { type ListOptions, listSessions, projectOf, type ThreadHead, threadOf } from "../../../catalog/sessions";
import type { Host } from "../../../platform/host";
import type { Session } from "../../../session/model";
import { oneLine } from "../../../session/text";
import { gistOf } from "../../knowledge/memory/gist";
import { USUAL_THREADS } from "./briefing";
import { chooseThreads, type Thread } from "./threads";

const START_MS = 1000;

async function currentHeads(
  catalog: Catalog,
  options: ListOptions & { limit: number },
  ownId?: string,
): Promise<(ThreadHead & { whole: Session })[]> {
  const withSummary = (session: Session): ThreadHead["session"] => ({
    ...session,
    title: oneLine(session.title),
    summary: catalog.summaries[session.key],
  });
  // Pins lead a table, and count towards its limit.
  const pins = [...catalog.marks.values()].filter((mark) => mark === "pinned").length;
  const listed = await listSessions(catalog, { ...options, forTable: true, limit: options.limit + pins + 1 });
  const heads = listed
    .filter(({ id }) => id !== ownId)
    .map((whole) => ({ whole, session: withSummary(whole), earlier: [] }));
  const threads = [];
  for (const { whole, session } of chooseThreads(heads, options.limit)) {
    const members = await threadOf(catalog, whole);
    const earlier = members.slice(0, members.indexOf(whole)).map(withSummary);
    threads.push({ whole, session, earlier });
  }
  return threads;
}

export async function currentThreads(catalog: Catalog, options: ListOptions & { limit: number }): Promise<Thread[]> {
  const threads: Thread[] = [];
  for (const { whole, ...head } of await currentHeads(catalog, options))
    threads.push({ ...head, files: options.signal?.aborted ? [] : (await gistOf(catalog, whole)).files });
  return threads;
}

/** Gives a project's threads without their edited files, which take a whole reading. It throws if time runs out with none. */
export async function threadsInTime(host: Host, directory: string, ownId?: string): Promise<Thread[]> {
  using catalog = new Catalog(host);
  const signal = AbortSignal.timeout(START_MS);
  const options = { project: projectOf(directory).root, limit: USUAL_THREADS, signal };
  const heads = await currentHeads(catalog, options, ownId);
  // The newest are read first, so those that there was time for are still the best to tell of.
  if (heads.length === 0) signal.throwIfAborted();
  return heads;
}

// A caller that has a catalog briefs from the stores as they are, and not from the archive as it was.
import type { Catalog } from "../../../catalog/catalog";
import { type ListOptions, listSessions, type ThreadHead, threadOf } from "../../../catalog/sessions";
import type { Session } from "../../../session/model";
import { oneLine } from "../../../session/text";
import { gistOf } from "../../knowledge/memory/gist";
import { chooseThreads, type Thread } from "./threads";

export async function currentThreads(catalog: Catalog, options: ListOptions & { limit: number }): Promise<Thread[]> {
  const withSummary = (session: Session): ThreadHead["session"] => ({
    ...session,
    title: oneLine(session.title),
    summary: catalog.summaries[session.key],
  });
  // Pins lead a table, and count towards its limit.
  const pins = [...catalog.marks.values()].filter((mark) => mark === "pinned").length;
  const listed = await listSessions(catalog, { ...options, forTable: true, limit: options.limit + pins });
  const heads = listed.map((whole) => ({ whole, session: withSummary(whole), earlier: [] }));
  const threads: Thread[] = [];
  for (const { whole, session } of chooseThreads(heads, options.limit)) {
    const members = await threadOf(catalog, whole);
    const earlier = members.slice(0, members.indexOf(whole)).map(withSummary);
    const { files } = options.signal?.aborted ? { files: [] } : await gistOf(catalog, whole);
    threads.push({ session, earlier, files });
  }
  return threads;
}

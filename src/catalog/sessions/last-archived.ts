import { existsSync } from "node:fs";
import type { Host } from "../../platform/host";
import type { Overview, Session } from "../../session/model";
import { oneLine } from "../../session/text";
import { archivePath, openDatabase } from "../database";
import { readForgotten } from "../forgotten";
import { readCopyLinks } from "./copy-links";
import { type Filter, matcherFor } from "./filter";
import { readMarks, readNames, readSummaries, type Summary } from "./labels";
import { SessionTable } from "./table";
import { type Member, ThreadGraph } from "./thread-graph";

type Described = Overview & Pick<Session, "tool" | "id" | "pinned"> & { summary?: Summary };

/** The session that stands for a thread comes with those before it, oldest first. */
export interface ThreadHead {
  session: Described;
  earlier: Described[];
}

/**
 * The newest threads that the archive holds, as they were last read, and then any older ones that are pinned. What the
 * user has hidden is left out. It takes no catalog, because a hook has no time to load the adapters or to look at their
 * stores.
 */
export function lastArchived(host: Host, filter: Filter, limit: number): ThreadHead[] {
  if (!existsSync(archivePath(host))) return [];
  using db = openDatabase(host);
  const table = new SessionTable(db, host);
  table.hide(readForgotten(host));
  const [names, marks, summaries] = [readNames(host), readMarks(host), readSummaries(host)];
  const threads = new ThreadGraph(table.handoffs(), readCopyLinks(host), ({ tool, id }) =>
    table.withId(tool, id).filter(({ copy }) => copy),
  );
  const matches = matcherFor(filter);
  const isShown = (member: Member): boolean => marks.get(member.key) !== "hidden" && matches(member);
  const isPinned = ({ key }: Member): boolean => marks.get(key) === "pinned";
  const pinned = table.withKeys(marks.keys().filter((key) => marks.get(key) === "pinned"));
  // A store that was indexed under two names has two rows for a session.
  const seen = new Set<string>();
  const isHead = (row: Member): boolean =>
    isShown(row) && !threads.isFolded(row, isShown) && !seen.has(row.tool + row.id) && !!seen.add(row.tool + row.id);
  const newest = table.newest(filter).filter((row) => row.copy && isHead(row));
  const heads = [...newest.take(limit), ...pinned.flatMap((row) => threads.members(row)).filter(isHead)];
  const describe = ({ key, tool, id }: Member): Described => {
    const stored: Overview = JSON.parse(table.row(key)?.overview ?? "{}");
    const name = names.get(key);
    return { ...stored, tool, id, title: name ? oneLine(name) : stored.title, summary: summaries[key] };
  };
  return heads.map((head) => {
    const members = threads.members(head);
    const before = members.findIndex(({ key }) => key === head.key);
    return {
      session: { ...describe(head), pinned: members.some(isPinned) },
      earlier: members.slice(0, before).map(describe),
    };
  });
}

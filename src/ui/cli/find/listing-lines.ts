// This chooses what a listing's lines are spent on: a person's sessions before a script's, and rows before left-off lines.
import type { Catalog } from "../../../catalog/catalog";
import { type ListOptions, listSessions } from "../../../catalog/sessions";
import type { Session } from "../../../session/model";
import { foldScriptRuns } from "../../display/sessions";
import type { Wording } from "../../i18n/wording";
import type { Aside, TableRow } from "../table";

/** A line stands for a session, or for a run of sessions that scripts started. */
export type Line = Session | Session[];

/** A listing that was mostly folded is asked for again, this many times as long. */
const GROWTH = 4;

/** Gives as many lines as the limit allows. Where there are only scripts' runs, they are listed like any sessions. */
export async function foldedListing(catalog: Catalog, request: ListOptions & { limit: number }): Promise<Line[]> {
  const { limit } = request;
  for (let wanted = limit; ; wanted *= GROWTH) {
    const sessions = await listSessions(catalog, { ...request, limit: wanted });
    const lines = foldScriptRuns(sessions, (session) => session);
    // A run on the last line may go on, and its count would then be wrong.
    const isFull = lines.length > limit || (lines.length === limit && !Array.isArray(lines.at(-1)));
    if (isFull || sessions.length < wanted) return (lines.every(Array.isArray) ? sessions : lines).slice(0, limit);
  }
}

export function foldedLine(run: Session[], words: Wording): Aside {
  const tools = [...new Set(run.map(({ tool }) => tool))];
  const newest = [...tools, words.age(run[0]?.updated ?? 0)].join(", ");
  return { aside: words.fill(words.strings.listing.scriptRuns, { count: String(run.length), newest }) };
}

/** Only the newest rows keep their left-off lines, if that makes the table fit. */
export function fitHeight(entries: (TableRow | Aside)[], height: number): (TableRow | Aside)[] {
  let spare = height - entries.length - entries.filter((entry) => "heading" in entry && entry.heading).length;
  if (spare < 0) return entries;
  return entries.map((entry) =>
    "detail" in entry && entry.detail && spare-- <= 0 ? { ...entry, detail: undefined } : entry,
  );
}

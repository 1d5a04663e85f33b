// A session was interrupted if it was open when its terminal or the machine went down. Most agents clear their marker
// when the terminal hangs up, so cw's own notes are the first evidence, and a marker that was left behind the second.
import { isBeforeBoot } from "../../platform/process-table";
import type { Session } from "../../session/model";
import type { Catalog } from "../catalog";
import { sessionKey } from "./ids";
import { listSessions, newestFirst } from "./listing";
import { sessionAt } from "./lookup";
import { dropNote, endNote, noteOpen, type OpenNote, readNotes, settleOpenNotes } from "./open-notes";
import { markerProbe } from "./running";

const REMEMBERED_MS = 7 * 86400e3;
/** An open session is looked for among this many of the newest. */
const WATCHED_SESSIONS = 50;
/** An agent may write its last records as it goes down. */
const LAST_WRITE_MS = 5000;

function notesByKey({ host }: Catalog, state: "open" | "ended"): Map<string, OpenNote> {
  return new Map(readNotes(host, state).map((note) => [sessionKey(host, note), note]));
}

/** Tells whether a session that was open before the machine came up has been used since. */
function isUsedSinceBoot({ updated }: Session, seenOpen: number): boolean {
  return isBeforeBoot(seenOpen) && !isBeforeBoot(updated);
}

/** Notes the sessions that were opened without cw, and drops the notes that are too old to matter. */
export async function noteWhatIsOpen(catalog: Catalog): Promise<void> {
  const { host } = catalog;
  settleOpenNotes(host);
  const since = Date.now() - REMEMBERED_MS;
  for (const note of readNotes(host, "ended")) if ((note.ended?.at ?? 0) < since) dropNote(host, note, "ended");
  const notes = notesByKey(catalog, "open");
  const pids = new Set<number>();
  for (const session of await listSessions(catalog, { since, limit: WATCHED_SESSIONS })) {
    if (!session.running) continue;
    pids.add(session.running.pid);
    if (!notes.delete(session.key)) noteOpen(host, session, session.running.pid, session.scripted);
  }
  // The user has left such a session for another in the same process, as with /clear.
  for (const note of notes.values())
    if (pids.has(note.agent.pid) && !(await sessionAt(catalog, note))?.running) endNote(host, note, false);
}

/** Gives the sessions of the last week that went down and have not been taken up since, newest first. */
export async function interruptedSessions(catalog: Catalog): Promise<Session[]> {
  await noteWhatIsOpen(catalog);
  const notes = notesByKey(catalog, "ended");
  const found = new Map<string, Session>();
  for (const note of notes.values()) {
    const session = note.ended?.wentDown ? await sessionAt(catalog, note) : undefined;
    if (!session || isUsedSinceBoot(session, note.agent.seen)) continue;
    if (session.updated <= (note.ended?.at ?? 0) + LAST_WRITE_MS) found.set(session.key, session);
  }
  const markersOf = markerProbe();
  for (const session of await listSessions(catalog, { since: Date.now() - REMEMBERED_MS })) {
    const wasLeft = markersOf(session).some(
      ({ time, check }) =>
        check(session.cwd) === "abandoned" &&
        // A marker says nothing once cw has a later note of the session.
        time > (notes.get(session.key)?.agent.seen ?? 0) &&
        !isUsedSinceBoot(session, time),
    );
    if (wasLeft && !session.scripted) found.set(session.key, session);
  }
  return [...found.values()]
    .filter(({ running, source, continuedIn }) => source && !running && !continuedIn)
    .sort(newestFirst);
}

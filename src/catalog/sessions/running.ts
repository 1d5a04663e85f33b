import type { MarkerFinder, OpenMarker } from "../../agents/kit/pid-markers";
import { requireAgent } from "../../agents/registry";
import { attempt } from "../../platform/errors";
import { followLinks } from "../../platform/files";
import type { Host } from "../../platform/host";
import { isStillRunning, terminalOf, writersOf } from "../../platform/process-table";
import type { Running, Session } from "../../session/model";
import { type OpenNote, readNotes } from "./open-notes";

/** `open` is known, from a marker or an open file. `recent` is a guess, which --force overrides. */
export type Activity = "open" | "recent";

type Probe<Answer> = (session: Pick<Session, "tool" | "root" | "id" | "cwd" | "source" | "updated">) => Answer;

const RECENT_MS = 5 * 60e3;

export function isRecent({ updated }: Pick<Session, "updated">, now: number = Date.now()): boolean {
  return now - updated < RECENT_MS;
}

/** Gives a way to each session's markers. A folder of them that cannot be read is no reason for a listing to fail. */
export function markerProbe(): Probe<OpenMarker[]> {
  const stores = new Map<string, MarkerFinder | undefined>();
  return ({ tool, root, source }) => {
    const find = stores.getOrInsertComputed(tool + root, () => attempt(() => requireAgent(tool).markers?.(root)));
    return (source && attempt(() => find?.(source))) ?? [];
  };
}

/**
 * Gives a test of where any number of sessions are open, which is cheap enough for a listing. It goes by the agents'
 * markers, or by cw's own note for an agent that has none.
 */
export function runningProbe(host: Host): Probe<Running | undefined> {
  const markersOf = markerProbe();
  let notes: OpenNote[] | undefined;
  return (session) => {
    const { tool, root, id, cwd, source } = session;
    const states = markersOf(session).map((marker) => marker.check(cwd));
    const marked = states.find((state) => typeof state === "object");
    const { markers, mayNotMark } = requireAgent(tool);
    if (marked || !source || (markers && !mayNotMark)) return marked;
    notes ??= readNotes(host, "open");
    const agent = notes.find((note) => note.id === id && note.tool === tool && note.root === root)?.agent;
    return agent && isStillRunning(agent) ? { pid: agent.pid, terminal: terminalOf(agent.pid) } : undefined;
  };
}

/** Gives a test for a process that is writing a transcript. It looks at every open file, which is too slow for a listing. */
function writerProbe(): Probe<Running | undefined> {
  // A database is open whenever its app is, whichever session is in use.
  const writers = writersOf(".jsonl");
  return ({ source }) => {
    const pid = source && writers.size > 0 ? writers.get(followLinks(source.path)) : undefined;
    return pid ? { pid, terminal: terminalOf(pid) } : undefined;
  };
}

/** Says where a session is open at this moment, by a marker or else by an open transcript. */
export function whereRunning(host: Host, session: Session): Running | undefined {
  const marked = runningProbe(host)(session);
  // A server that still holds a closed session has its transcript open too.
  if (marked || markerProbe()(session).some((marker) => marker.check(session.cwd) === "closed")) return marked;
  return writerProbe()(session);
}

/** Takes one look at what is running, and gives a test to put to any number of sessions. */
export function activityProbe(host: Host): Probe<Activity | undefined> {
  const [marked, written, now] = [runningProbe(host), writerProbe(), Date.now()];
  return (session) => {
    if (marked(session) ?? written(session)) return "open";
    return session.source && isRecent(session, now) ? "recent" : undefined;
  };
}

// This finds what is left of a session outside its own files, which a delete does not reach.
import type { History } from "../../agents/kit/history";
import { readWhole } from "../../agents/read";
import { requireAgent } from "../../agents/registry";
import { homeOf } from "../../agents/stores";
import { messagesOf } from "../../catalog/archive";
import type { Catalog } from "../../catalog/catalog";
import { comparablePath, type Place } from "../../catalog/sessions";
import { describeError } from "../../platform/errors";
import { statOf } from "../../platform/files";
import { plural } from "../../platform/format";
import { tildePath } from "../../platform/host";
import type { Message, Session } from "../../session/model";
import { oneLine } from "../../session/text";
import { type Matcher, removeEntries, type Sorted, sortEntries } from "./histories";

/** What is known of a session that may have neither a transcript nor a copy any more. */
export type Subject = Place & Pick<Session, "title"> & Partial<Session>;

export interface FoundTraces {
  histories: (Sorted & { history: History; failure?: string; removed?: boolean })[];
  others: string[];
  match: Matcher;
  /** Some entries were known by their text alone. */
  byText: boolean;
}

const COMPARED_CHARS = 4000;
/** An agent dates an entry a moment before the transcript does, and commands may be typed long after the last reply. */
const [EARLY_MS, LATE_MS] = [60e3, 86400e3];

/** A mark is the same for a prompt as it was typed and as it was archived. */
function markOf(text: string): string {
  return Bun.hash(oneLine(text, COMPARED_CHARS)).toString(36);
}

/** Gives the marks by which a session's prompts are known in a history that records no ids. */
export async function promptMarks(catalog: Catalog, session: Session): Promise<string[]> {
  const marks = new Set<string>();
  const add = ({ role, text }: Message): void => {
    if (role === "user" || role === "seed") marks.add(markOf(text));
  };
  if (!requireAgent(session.tool).traces) return [];
  try {
    if (session.source) await readWhole(session.source, add);
    else for (const message of await messagesOf(catalog, session, { dialogueOnly: true })) add(message);
  } catch {
    // A session that cannot be read can still be deleted and forgotten, and the history is then named as unchecked.
  }
  return [...marks];
}

/** `marks` come from `promptMarks`. Nothing is changed. */
export async function findTraces(catalog: Catalog, session: Subject, marks: string[]): Promise<FoundTraces> {
  const { tool, id, cwd, started = 0, updated = Number.POSITIVE_INFINITY, firstPrompt, lastPrompt } = session;
  const agent = requireAgent(tool);
  const ids = new Set([id, ...(session.children ?? [])]);
  const prompts = new Set([...marks, ...[firstPrompt, lastPrompt].flatMap((text) => (text ? markOf(text) : []))]);
  const match: Matcher = (entry) => {
    if (entry.id) return ids.has(entry.id) ? "own" : "other";
    const isElsewhere = entry.cwd && cwd && comparablePath(entry.cwd) !== comparablePath(cwd);
    if (isElsewhere || (entry.time && (entry.time < started - EARLY_MS || entry.time > updated + LATE_MS)))
      return "other";
    if (!prompts.has(markOf(entry.wholeText?.() ?? entry.text))) return "unknown";
    found.byText = true;
    return "own";
  };
  const found: FoundTraces = { histories: [], others: [], match, byText: false };
  const stores = catalog.stores({ tools: [tool] }).filter(({ sources }) => sources.has(id));
  const own = catalog.storeOf(session)?.root ?? session.root;
  for (const root of new Set([own, ...stores.map((store) => store.root)].filter(Boolean))) {
    const traces = await agent.traces?.({ root, id, cwd }, homeOf(agent, root, catalog.host));
    found.others.push(...(traces?.others.filter((path) => statOf(path)) ?? []));
    for (const history of traces?.histories ?? []) {
      try {
        if (statOf(history.path)?.isFile()) found.histories.push({ history, ...sortEntries(history, match) });
      } catch (error) {
        found.histories.push({ history, own: 0, unknown: 0, pasteFiles: [], failure: describeError(error) });
      }
    }
  }
  return found;
}

/** Takes the session's entries out of its histories. A file that cannot be changed is left whole, with the reason. */
export async function removeTraces({ histories, match }: FoundTraces): Promise<void> {
  for (const found of histories.filter(({ own }) => own > 0)) {
    try {
      Object.assign(found, await removeEntries(found.history, match), { removed: true });
    } catch (error) {
      found.failure = describeError(error);
    }
  }
}

/** Names every file in which some of the session may be left. */
export function describeTraces(
  { host }: Catalog,
  session: Subject,
  { histories, others, byText }: FoundTraces,
): string[] {
  const shown = (path: string): string => tildePath(host, path);
  // Once the transcript and cw's copy have both gone, nothing is left to compare an entry's text with.
  const canRepeat = !byText || (session.source && statOf(session.source.path));
  const way = canRepeat ? `cw forget ${session.id} --history removes them` : "remove them by hand";
  const inHistories = histories.flatMap(({ history: { path }, own, unknown, pasteFiles, failure, removed }) => {
    if (failure) return [`what was typed, in ${[path, ...pasteFiles].map(shown).join(", ")} (${failure})`];
    if (own > 0 && !removed)
      return [`${plural(own, "record")} in ${[path, ...pasteFiles].map(shown).join(", ")} (${way})`];
    return unknown > 0
      ? [`perhaps some of what was typed, in ${shown(path)}, where not every record names its session`]
      : [];
  });
  const withLog = (path: string): string[] => [path, `${path}-wal`, `${path}-journal`].filter((one) => statOf(one));
  const inOthers = others.map(
    (path) => `whatever ${session.tool} has of it in ${withLog(path).map(shown).join(" and ")}`,
  );
  return [...inHistories, ...inOthers];
}

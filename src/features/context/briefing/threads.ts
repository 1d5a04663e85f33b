// A briefing says of each thread what it is about, where it stands and what is left to do.
import type { ThreadHead } from "../../../catalog/sessions";
import { andMore } from "../../../platform/format";
import type { Host } from "../../../platform/host";
import type { Stage, StopReason } from "../../../session/model";
import { cut, oneLine } from "../../../session/text";
import { citedId } from "../../knowledge/memory/recall";
import { sessionLine } from "../quote";

/** Only a caller that has read a thread's messages knows the files that it edited. */
export type Thread = ThreadHead & { files?: string[] };

const FILES_SHOWN = 8;
const TODO_CHARS = 600;

const STOPS: Record<StopReason, string> = {
  "rate-limit": "stopped at a rate limit",
  error: "stopped on an error",
  interrupted: "interrupted by the user",
};

const STAGES: Record<Stage, string> = {
  unanswered: "the last prompt has no answer",
  working: "the last turn is unfinished",
  asking: "waiting for the user's answer to a question",
  proposing: "waiting for the user to approve a plan",
  replied: "",
};

/** Pins lead, but take no more than half the places from newer work. */
export function chooseThreads<Head extends ThreadHead>(heads: Head[], limit: number): Head[] {
  const newest = heads.toSorted((a, b) => b.session.updated - a.session.updated);
  const pins = newest.filter(({ session }) => session.pinned).slice(0, Math.floor(limit / 2));
  return [...new Set([...pins, ...newest])].slice(0, limit);
}

/** Where an agent keeps no list, the one that the thread brought to it still holds. */
function todoLine({ session, earlier }: Thread): string | undefined {
  const keeper = [...earlier, session].findLast(({ ending }) => ending?.todos);
  const todos = keeper?.ending?.todos?.join("; ");
  return (
    todos &&
    `to do${keeper === session ? "" : `, as ${keeper?.tool} left it`}: ${cut(todos, TODO_CHARS)}${todos.length > TODO_CHARS ? "…" : ""}`
  );
}

function summaryLine({ session, earlier }: Thread): string | undefined {
  const summary = [...earlier, session].findLast((one) => one.summary)?.summary;
  const isBehind = summary && (summary !== session.summary || summary.covers < session.updated);
  return summary && `summary${isBehind ? ", before the latest turns" : ""}: ${oneLine(summary.text, 400)}`;
}

/**
 * Gives a thread's line and then its details, which come in the order of their worth. One that it lacks is empty. The
 * catalog has masked the overviews, and the rest is masked here. The directory is named if it is not the project's root.
 */
export function threadLines(host: Host, root: string, thread: Thread): string[] {
  const { session, earlier, files = [] } = thread;
  const { ending, lastPrompt, lastWords, turns, pinned } = session;
  // The status says that a session is a handoff, and the archive has no title for one that began on a prompt.
  const title = [...earlier, session].findLast((one) => one.title)?.title.replace(/^\(handoff\) /, "") ?? "";
  const before = earlier.filter(({ tool }, at) => tool !== (earlier[at + 1] ?? session).tool).map(({ tool }) => tool);
  const status = [
    pinned && "pinned by the user",
    before.length > 0 && `came from ${before.join(", then ")}`,
    ending && (ending.stop ? STOPS[ending.stop] : STAGES[ending.stage]),
  ].filter(Boolean);
  const details = [
    status.length > 0 && `status: ${status.join("; ")}`,
    todoLine(thread),
    summaryLine(thread),
    lastWords && lastWords !== lastPrompt && `last words: ${lastWords}`,
    lastPrompt && lastPrompt !== title && turns > 0 && `last prompt: ${lastPrompt}`,
    files.length > 0 &&
      `edited: ${oneLine(files.slice(-FILES_SHOWN).join(", "), 600)}${andMore(files.length - FILES_SHOWN)}`,
  ];
  return [
    sessionLine({ ...session, title }, citedId(session.id), session.cwd === root ? undefined : host),
    ...details.map((detail) => (detail ? `  ${detail}` : "")),
  ];
}

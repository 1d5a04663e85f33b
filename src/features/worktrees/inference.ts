// Tells what is going on in a worktree from its tmux panes, for agents whose hooks say nothing.

import type { Activity, ActivityState } from "./activity";

export interface PaneView {
  id: string;
  watched: boolean;
  bell: boolean;
  /** `running` is what the pane's shell is running in the foreground. */
  running: "nothing" | "agent" | "program";
  /** That program started at this time, or just after it. */
  started: number;
  screen: string;
}

/** Agents keep their status and their questions at the foot of the screen; what is above is conversation. */
const FOOT_LINES = 14;
const ASKING = [
  /^[\s│┃]*[❯›>●▶→]\s*\d\.\s+(yes|no|allow|approve|deny|reject)\b/im,
  /\b(enter to (confirm|select)|allow once|waiting for (user |your )?(confirmation|approval))\b/i,
  /[[(]y(es)?\/no?[\])][?:]?$/i,
  // A menu ends with its keys, as in "enter confirm · esc skip", on the last line, or above the edge of its box.
  /\b(enter|return)(\/esc)?( to)? (confirm|select|continue|review|submit|accept|approve)\b[^\n]*(\n\s*[╰└][^\n]*)?$/iu,
  /\b(do you want|would you like) to .*\?$/i,
];
const WORKING = [
  /\b(esc|escape|ctrl[+-]c)( again)?( to)? (interrupt|stop|abort)\b/i,
  /\besc to cancel[,) ·]/i,
  /^\s*[\u2801-\u28ff·✢✳✶✻✽] \p{L}[^\n]*(…|\.\.\.)( \(.*)?$/mu,
];
const INTERRUPTED = /\b(interrupted|request cancell?ed)\b/i;
const INPUT_PROMPT = /^[\s│┃]*(>|>>>|❯|›)[\s│┃]*$/m;

function footOf({ screen }: PaneView): string {
  const lines = screen.split("\n").map((line) => line.trimEnd());
  return lines.filter(Boolean).slice(-FOOT_LINES).join("\n");
}

function stateShown(pane: PaneView): "asking" | "working" | undefined {
  if (pane.running === "nothing") return undefined;
  const foot = footOf(pane);
  if (ASKING.some((pattern) => pattern.test(foot))) return "asking";
  return WORKING.some((pattern) => pattern.test(foot)) ? "working" : undefined;
}

function isBusyProgram(pane: PaneView): boolean {
  return pane.running === "program" && !pane.bell && !INPUT_PROMPT.test(footOf(pane));
}

/** A hook's word stands, except for the three things that no hook reports: an exit, an interruption and an answer. */
function amendReported(last: Activity, pane: PaneView | undefined): ActivityState {
  if (!last.reporter || last.state === "finished" || last.state === "idle") return last.state;
  if (!pane) return "idle";
  return stateShown(pane) ?? (INTERRUPTED.test(footOf(pane)) ? "idle" : last.state);
}

function inferState(last: Activity, panes: PaneView[]): ActivityState {
  const shown = panes.map(stateShown);
  if (shown.includes("asking")) return "asking";
  if (shown.includes("working")) return "working";
  // Beside an agent, a program that never ends is a server.
  if (!panes.some(({ running }) => running === "agent") && panes.some(isBusyProgram)) return "working";
  if (panes.length === 0) return last.state === "finished" ? "finished" : "idle";
  return (last.state !== "idle" && !last.fromRest) || panes.some(({ bell }) => bell) ? "finished" : "idle";
}

/** What was started in the pane after the last report is another program, which may have no hooks. */
export function isReporter({ reporter }: Activity, { id, running, started }: PaneView): boolean {
  return id === reporter?.pane && running !== "nothing" && started <= reporter.time;
}

/** Gives what follows from the last known activity and a look at the panes. It is `last` itself when nothing has changed. */
export function nextActivity(last: Activity, panes: PaneView[], now: number = Date.now()): Activity {
  const { tool, reporter } = last;
  const own = panes.find((pane) => isReporter(last, pane));
  const atRest = last.state === "idle" || last.state === "finished";
  const reported = own !== undefined || (!atRest && (!last.inferred || reporter !== undefined));
  const state = reported ? amendReported(last, own) : inferState(last, panes);
  if (state === "finished" && panes.some(({ watched }) => watched)) return { ...last, state: "idle", since: now };
  if (state === last.state) return last;
  const fromRest = state === "asking" && atRest;
  return { state, inferred: true, since: now, ...(own && { tool, reporter }), ...(fromRest && { fromRest }) };
}

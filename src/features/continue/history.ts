// A history is a conversation as the plain, alternating text that a native writer takes. Tool calls go in as quoted
// text, never as the target's own tool blocks, which a real API may reject.
import type { NewSession } from "../../agents/agent";
import { describeGap, fold, type MessageOrGap } from "../../session/excerpt";
import { NO_REPLY, WORK_STATE_HEADING } from "../../session/handoff-text";
import { fenced, SPEAKERS, toolLabel } from "../../session/markdown";
import { labelOf, startsTurn } from "../../session/model";
import type { CommandRun, WorkState } from "../../session/work-state";

export type History = NewSession["messages"];

const MAX_FILES = 40;

function textOf(entry: MessageOrGap): string {
  if (entry.role === "gap") return describeGap(entry);
  // Each user message of a history is a turn, so what the user said within one is quoted in the reply.
  if (entry.role === "recap" || (entry.role === "user" && entry.kind))
    return `[${SPEAKERS[labelOf(entry)]}]\n${fenced(entry.text)}`;
  return entry.role === "call" || entry.role === "result" ? `[${toolLabel(entry)}]\n${fenced(entry.text)}` : entry.text;
}

/** Starts with a user message and ends with an assistant one. A message with no time takes the one before's. */
export function alternate(entries: Iterable<MessageOrGap>, startTime: number): History {
  const history: History = [];
  let time = startTime;
  const say = (role: "user" | "assistant", text: string): void => {
    const last = history.at(-1);
    if (last?.role === role && role === "assistant") Object.assign(last, { text: `${last.text}\n\n${text}`, time });
    else {
      if (!last && role === "assistant")
        history.push({ role: "user", text: "[The session's opening is not recorded.]", time });
      if (last?.role === role) history.push({ role: "assistant", text: NO_REPLY, time });
      history.push({ role, text, time });
    }
  };
  for (const entry of entries) {
    if (entry.role === "output") continue;
    if (entry.role !== "gap") time = Math.max(time, entry.time);
    say(entry.role === "seed" || (entry.role !== "gap" && startsTurn(entry)) ? "user" : "assistant", textOf(entry));
  }
  if (history.at(-1)?.role === "user") say("assistant", NO_REPLY);
  return history;
}

function commandText({ command, outcome }: CommandRun, chars: number): string {
  const verdict = outcome ? (outcome.failed ? "FAILED" : "succeeded") : "no result recorded";
  const output = outcome?.output.trim() ? `\n${fold(outcome.output.trim(), outcome.failed ? chars * 4 : chars)}` : "";
  return `$ ${fold(command, chars)}\n[${verdict}]${output}`;
}

/**
 * Gives the edited files, last commands and open to-dos in about `budget` characters, or nothing if the session did no
 * work.
 */
export function closingState(state: WorkState, budget: number): string {
  const files = state.editedFiles();
  const shownFiles = files.slice(-MAX_FILES);
  const unlisted = files.length > shownFiles.length ? [`(and ${files.length - shownFiles.length} edited earlier)`] : [];
  const sections: [heading: string, lines: string[], share: number][] = [
    ["Files edited", [...unlisted, ...shownFiles], 0.25],
    ["Last commands", state.commands().map((run) => commandText(run, Math.min(400, Math.ceil(budget / 30)))), 0.6],
    ["Open to-dos", state.openTodos(), 0.15],
  ];
  const parts = sections
    .filter(([, lines]) => lines.length > 0)
    .map(([heading, lines, share]) => `${heading}:\n${fenced(fold(lines.join("\n"), Math.ceil(budget * share)))}`);
  return parts.length > 0 ? [WORK_STATE_HEADING, ...parts].join("\n\n") : "";
}

// cw notes each session that it opens or sees open. A note stands in for the marker that some agents lack, and it
// outlasts the process, which is how `cw reopen` knows what was open.
import { rmSync } from "node:fs";
import { attempt, unlessUnwritable } from "../../platform/errors";
import { listDir, readJsonIfValid, writeAtomic } from "../../platform/files";
import type { Host } from "../../platform/host";
import { cachePath } from "../../platform/own-files";
import { isBeforeBoot, isStillRunning, markProcess, type ProcessMark, shellOf } from "../../platform/process-table";
import { type Place, sessionKey } from "./ids";

export interface OpenNote extends Place {
  agent: ProcessMark;
  /** An agent that has ended while its shell lives on was quit, and did not go down with its terminal. */
  shell?: ProcessMark;
  /** A script opened the session, so nobody will miss it. */
  unattended?: boolean;
  /** cw saw at this time that the agent had ended, and whether it went down with its terminal or machine. */
  ended?: { at: number; wentDown: boolean };
}

/** Every listing reads the open notes, so those that have ended are named apart. */
type State = "open" | "ended";

function notePath(host: Host, place: Place, state: State): string {
  return cachePath(host, "open", `${Bun.hash(sessionKey(host, place)).toString(36)}.${state}`);
}

export function readNotes(host: Host, state: State): OpenNote[] {
  return (attempt(() => listDir(cachePath(host, "open"))) ?? []).flatMap((name) => {
    const note = name.endsWith(`.${state}`) ? readJsonIfValid<OpenNote>(cachePath(host, "open", name)) : undefined;
    return note?.agent ? note : [];
  });
}

export function dropNote(host: Host, place: Place, state: State): void {
  unlessUnwritable(() => rmSync(notePath(host, place, state), { force: true }));
}

/** A note has to outlast a power cut, so it is flushed although it is in the cache. */
function writeNote(host: Host, note: OpenNote): void {
  unlessUnwritable(() => writeAtomic(notePath(host, note, note.ended ? "ended" : "open"), JSON.stringify(note)));
  dropNote(host, note, note.ended ? "open" : "ended");
}

/** Notes that a process has a session open. cw gives its own pid when it is about to become the agent. */
export function noteOpen(host: Host, { tool, root, id }: Place, pid: number, unattended?: boolean): void {
  const shell = shellOf(pid);
  writeNote(host, {
    tool,
    root,
    id,
    agent: markProcess(pid),
    shell: shell ? markProcess(shell) : undefined,
    unattended,
  });
}

export function endNote(host: Host, note: OpenNote, wentDown: boolean): void {
  writeNote(host, { ...note, ended: { at: Date.now(), wentDown } });
}

/** Ends the notes of the agents that are gone. It runs often, to see a quit before that terminal is closed too. */
export function settleOpenNotes(host: Host): void {
  for (const note of readNotes(host, "open")) {
    const { agent, shell, unattended } = note;
    if (!isStillRunning(agent))
      endNote(host, note, !unattended && (shell ? !isStillRunning(shell) : isBeforeBoot(agent.seen)));
  }
}

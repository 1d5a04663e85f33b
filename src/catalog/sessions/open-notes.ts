// cw notes each session that it opens or sees open. A note stands in for the marker that some agents lack, and it
// outlasts the process, which is how `cw reopen` knows what was open.
import { rmSync } from "node:fs";
import { unlessUnwritable } from "../../platform/errors";
import { listDir, readJsonIfValid, writeAtomic } from "../../platform/files";
import type { Host } from "../../platform/host";
import { cachePath } from "../../platform/own-files";
import { markProcess, type ProcessMark, shellOf } from "../../platform/process-table";
import { type Place, sessionKey } from "./ids";

export interface OpenNote extends Place {
  agent: ProcessMark;
  /** An agent that has ended while its shell lives on was quit, and did not go down with its terminal. */
  shell?: ProcessMark;
}

function notePath(host: Host, place: Place): string {
  return cachePath(host, "open", `${Bun.hash(sessionKey(host, place)).toString(36)}.json`);
}

export function readOpenNotes(host: Host): OpenNote[] {
  return listDir(cachePath(host, "open")).flatMap((name) => {
    const note = name.endsWith(".json") ? readJsonIfValid<OpenNote>(cachePath(host, "open", name)) : undefined;
    return note?.agent ? note : [];
  });
}

/** Notes that a process has a session open. cw gives its own pid when it is about to become the agent. */
export function noteOpen(host: Host, { tool, root, id }: Place, pid: number): void {
  const shell = shellOf(pid);
  const note: OpenNote = { tool, root, id, agent: markProcess(pid), shell: shell ? markProcess(shell) : undefined };
  unlessUnwritable(() => writeAtomic(notePath(host, note), JSON.stringify(note), { disposable: true }));
}

export function dropOpenNote(host: Host, place: Place): void {
  unlessUnwritable(() => rmSync(notePath(host, place), { force: true }));
}

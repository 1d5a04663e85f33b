// A new session can start from its project's newest notes.

import type { Project } from "../../../catalog/sessions";
import { formatDay } from "../../../platform/format";
import type { Host } from "../../../platform/host";
import { fold } from "../../../session/excerpt";
import { oneLine } from "../../../session/text";
import { VaultContents } from "./contents";
import { linesOf, resumeCommand } from "./markdown";
import { type Note, readNote } from "./note";
import { belongsTo } from "./projects";

export type FiledNote = Note & { path: string };

/** A shorter piece of a note would say less than its title. */
const LEAST_BYTES = 200;
const TRIM_MARK_BYTES = 40;

export function newestNotes(host: Host, vault: string, project: Project, limit: number): FiledNote[] {
  const contents = new VaultContents(host, vault);
  const isOurs = belongsTo(host, project);
  const notes: FiledNote[] = [];
  for (const entry of contents.notes()) {
    if (notes.length >= limit) break;
    const path = contents.pathOf(entry);
    const note = isOurs(entry) && readNote(path);
    if (note) notes.push({ ...note, path });
  }
  return notes;
}

/** Gives a note as a section of Markdown in about `bytes`, or nothing if so little of it would be of no use. */
export function noteSection({ title, tool, session, updated, text }: Note, bytes: number): string {
  const facts = [oneLine(tool, 40), updated && formatDay(updated)].filter(Boolean).join(", ");
  const head = `## ${title} (${facts})\n\nResume: \`${resumeCommand(tool, session)}\``;
  const body = Array.from(linesOf(text), ({ line, code }) => (code ? line : line.replace(/^#{1,5} /, "#$&"))).join(
    "\n",
  );
  const whole = `${head}\n\n${body}`.trimEnd();
  if (Buffer.byteLength(whole) <= bytes) return whole;
  const room = bytes - Buffer.byteLength(head) - TRIM_MARK_BYTES;
  return room < LEAST_BYTES
    ? ""
    : `${head}\n\n${fold(body, Math.floor((room * body.length) / Buffer.byteLength(body)))}`;
}

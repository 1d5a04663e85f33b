// This is what a judge is asked for a note, and when one is due.
import type { Catalog } from "../../../catalog/catalog";
import { isRecent } from "../../../catalog/sessions";
import type { Session } from "../../../session/model";
import type { Task } from "../judge/tasks";
import { VaultContents } from "./contents";
import { inert, type Section, sectionsOfReply } from "./markdown";
import { NOTE_HEADINGS } from "./note";
import { namedVault } from "./vault";

export const NOTE_DIGEST_BYTES = 40_000;
export const MIN_TURNS = 3;

const INSTRUCTIONS = `Write a short note on the session below, for someone who will pick the work up later.
Reply with exactly three Markdown sections of brief bullets, and nothing else:

## Done
What was done or found out. Name the files, commands, errors and versions.
## Why
The reasons and decisions, and what was ruled out.
## Open
What is unfinished or unverified. Leave it empty if nothing is.

Write in the language that the user wrote in. For Chinese the headings are ## 做了什么, ## 为什么 and ## 还剩什么; for any
other language keep the English ones. Say only what the session shows.`;

function parseNote(reply: string): Section[] | undefined {
  const sections = sectionsOfReply(reply, NOTE_HEADINGS).filter((section) => section !== undefined);
  if (sections.length < NOTE_HEADINGS.length || !sections[0]?.text) return undefined;
  return sections.map(({ heading, text }) => ({ heading, text: inert(text) }));
}

export const NOTE_TASK: Task<Section[]> = { instructions: INSTRUCTIONS, parse: parseNote };

/** A session deserves a note once it is of some length and has gone quiet. */
export function deservesNote(session: Session): boolean {
  return session.turns >= MIN_TURNS && !isRecent(session);
}

export function isNoteDue({ host }: Catalog, session: Session): boolean {
  const vault = deservesNote(session) && namedVault(host);
  return vault ? new VaultContents(host, vault).noteState(session) !== "fresh" : false;
}

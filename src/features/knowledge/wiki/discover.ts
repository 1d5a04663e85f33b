import { readForgotten } from "../../../catalog/sessions";
import { oneLine } from "../../../session/text";
import { quoted } from "../../context/quote";
import type { Judge } from "../judge/judge";
import { isNone, parseNumbered } from "../judge/prompt";
import type { VaultContents } from "../notes/contents";
import { nameKey } from "../notes/markdown";
import { readNote } from "../notes/note";
import { sourceId } from "./links";

const MAX_NOTES = 200;
const NOTE_CHARS = 400;
const MAX_TOPICS = 12;
const TOPIC_CHARS = 80;

const TASK = `From the notes below, propose up to ${MAX_TOPICS} topics that deserve a wiki page: concrete subjects that come up in
several notes and have no page yet. Name each briefly, in the language of its notes.
Reply with one line for each, the strongest first, in the form "1: the topic | why, in a few words", and nothing else.
If there is no such topic, reply NONE.`;

export interface Proposal {
  topic: string;
  why: string;
}

function parseProposals(reply: string): Proposal[] | undefined {
  const proposals = [...(parseNumbered(reply, MAX_TOPICS)?.values() ?? [])].flatMap((line) => {
    const [, named = "", why = ""] = /^(.+?)\s*[|｜]\s*(.+)/.exec(line) ?? [];
    const topic = oneLine(named.replace(/^[*"“]+|[*"”]+$/g, ""));
    return topic && topic.length <= TOPIC_CHARS ? [{ topic, why: oneLine(why) }] : [];
  });
  return proposals.length > 0 || isNone(reply) ? proposals : undefined;
}

/** Gives topics that the vault's newest notes suggest and that have no page, strongest first. */
export async function discoverTopics(judge: Judge, vault: VaultContents): Promise<Proposal[]> {
  const notes = vault
    .notes()
    .slice(0, MAX_NOTES)
    .flatMap((entry) => {
      const note = readNote(vault.pathOf(entry));
      return note ? [oneLine(`${entry.folder}: ${note.title}: ${note.text.replace(/^#+ .*/gm, "")}`, NOTE_CHARS)] : [];
    });
  const written = vault.pages.map(({ topic }) => topic);
  const { has } = readForgotten(vault.host);
  const shown = vault.pages.flatMap(({ topic, sources }) =>
    sources.some((source) => has({ id: sourceId(source) })) ? [] : topic,
  );
  const prompt = `${TASK}\n\n${quoted("Topics that have a page", shown.join("\n"))}\n\n${quoted("The notes", notes.join("\n"))}`;
  const taken = new Set(written.map(nameKey));
  return (await judge.ask({ prompt, parse: parseProposals })).filter(
    ({ topic }) => !taken.has(nameKey(topic)) && taken.add(nameKey(topic)),
  );
}

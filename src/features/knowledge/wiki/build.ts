import { join } from "node:path";
import type { Catalog } from "../../../catalog/catalog";
import { type Hit, search } from "../../../catalog/search";
import type { Filter } from "../../../catalog/sessions";
import { CwError, UsageError } from "../../../platform/errors";
import { listDir, readText } from "../../../platform/files";
import { fold } from "../../../session/excerpt";
import type { Session } from "../../../session/model";
import { oneLine } from "../../../session/text";
import { quoted } from "../../context/quote";
import type { Judge } from "../judge/judge";
import { describeForJudge, digest } from "../judge/prompt";
import { semanticSearch } from "../judge/semantic-search";
import { VaultContents } from "../notes/contents";
import { nameKey, safeName, writeVaultFile } from "../notes/markdown";
import { freshNote } from "../notes/note";
import { WIKI_FOLDER } from "../notes/vault";
import { lockVault } from "../notes/write";
import { pageText, parsePage } from "./page";
import { listPages, readPages, writeLinksAndIndex } from "./pages";

export const DEFAULT_SOURCES = 12;
export const MAX_SOURCES = 50;
const MAX_TOPIC = 200;
const PAGE_BYTES = 120_000;
const SOURCE_BYTES = 24_000;

const TASK = `Write one wiki page on the topic, from the sources below, leaving out whatever in them is about something else.
Reply with these Markdown sections and nothing else, omitting any that would be empty:

## Summary
## Key points
## Commands, files and paths
## Pitfalls
## Open

The summary is one paragraph; the others are bullets. End every bullet with its sources, as [S1] or [S1] [S3]. Where
sources disagree, the newer wins. Say only what they show, and add no title, links or list of sources.
Write in the language of the topic. For Chinese the headings are ## 概要, ## 要点, ## 关键命令、文件与路径, ## 踩过的坑 and
## 还没解决; for any other language keep the English ones.`;

export function checkTopic(typed: string): string {
  const topic = oneLine(typed, MAX_TOPIC + 1);
  if (!topic) throw new UsageError("the topic is empty", 'give one, as in cw wiki "rate limiting"');
  if (topic.length > MAX_TOPIC) throw new UsageError(`a topic has at most ${MAX_TOPIC} characters`, "shorten it");
  return topic;
}

/** A search also gives sessions with only some of the words, or with the topic in a log. Only the judge may choose those. */
function namesTopic({ match, where, aside }: Hit): boolean {
  return match === "exact" && !aside && ["title", "summary", "user", "assistant"].includes(where);
}

/** Gives the sessions that the judge finds to be on a topic, strongest first, then those in which it is named. */
export async function findSources(
  catalog: Catalog,
  judge: Judge,
  vault: string,
  topic: string,
  filter: Filter,
  max: number,
): Promise<Session[]> {
  const local = await search(catalog, topic, { ...filter, limit: max });
  const judged = await semanticSearch(catalog, judge, topic, {
    ...filter,
    vault: new VaultContents(catalog.host, vault),
  });
  if (judged.failure) throw judged.failure;
  const sessions = new Map(
    [...judged.hits, ...local.hits.filter(namesTopic)].map(({ session }) => [session.key, session]),
  );
  return [...sessions.values()].slice(0, max);
}

/** Gives the topic's own page, or else a name that no file has: two topics can have the same safe name. */
function pathFor(vault: string, topic: string): string {
  const own = readPages(vault).find((page) => nameKey(page.topic) === nameKey(topic));
  if (own) return own.path;
  const taken = new Set(listDir(join(vault, WIKI_FOLDER)).map(nameKey));
  // Names that start with an underscore are for generated files.
  const stem = safeName(topic.replace(/^[\s._]+/, "")).replace(/^_+/, "") || "topic";
  for (let clash = 1; ; clash++) {
    const file = `${stem}${clash > 1 ? ` ${clash}` : ""}.md`;
    if (!taken.has(nameKey(file))) return join(vault, WIKI_FOLDER, file);
  }
}

/** Writes a topic's page in one call, then the links between pages and the index, and gives the page's path. */
export async function buildPage(
  catalog: Catalog,
  judge: Judge,
  vault: string,
  topic: string,
  sessions: Session[],
): Promise<string> {
  if (sessions.length === 0) throw new CwError(`no session is about "${topic}"`, "try other words for it");
  const contents = new VaultContents(catalog.host, vault);
  const built = Math.max(Date.now(), ...sessions.map(({ updated }) => updated));
  const bytes = Math.min(SOURCE_BYTES, PAGE_BYTES / sessions.length);
  const texts: string[] = [];
  for (const [at, session] of sessions.entries()) {
    const note = freshNote(contents, session)?.text;
    const text = note
      ? quoted("Session", `${describeForJudge(session)}\n\n${fold(note, bytes)}`)
      : await digest(catalog, session, bytes);
    texts.push(`Source [S${at + 1}]\n${text}`);
  }
  const sources = sessions.map((session) => ({ session, note: contents.noteOf(session)?.file }));
  const sections = await judge.ask({
    prompt: `${TASK}\n\n${quoted("The topic", topic)}\n\n${texts.join("\n\n")}`,
    parse: (reply) => parsePage(reply, sources),
  });
  const draft = { topic, judge: judge.answeredBy, built, sections, sources };
  using _ = await lockVault(catalog.host, vault);
  const path = pathFor(vault, topic);
  writeVaultFile(path, pageText(draft, readText(path)));
  writeLinksAndIndex(vault, await listPages(catalog, vault));
  return path;
}

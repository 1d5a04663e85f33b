// This lists the wiki's pages, and finds those that have fallen behind their sessions. No judge is needed for any of
// it.

import { join } from "node:path";
import type { Catalog } from "../../../catalog/catalog";
import { sessionsWithIds } from "../../../catalog/sessions";
import { listDir, readText, statOf } from "../../../platform/files";
import { formatTime, plural } from "../../../platform/format";
import type { Session } from "../../../session/model";
import { oneLine } from "../../../session/text";
import { MINUTE_MS, type PageHeader, pageHeader } from "../notes/contents";
import { frontmatter, minuteOf, readHead } from "../notes/frontmatter";
import { linkTo, literal, stemOf, writeVaultFile } from "../notes/markdown";
import { INDEX_FILE, WIKI_FOLDER } from "../notes/vault";
import { sourceId, withLinks } from "./links";

export interface WikiPage extends PageHeader {
  path: string;
  /** `sessions` are the page's sources that are still there. */
  sessions: Session[];
  stale: boolean;
}

/** Gives the wiki's pages, newest first. */
export function readPages(vault: string): (PageHeader & { path: string })[] {
  const pages = listDir(join(vault, WIKI_FOLDER)).flatMap((file) => {
    const path = join(vault, WIKI_FOLDER, file);
    const head = file.endsWith(".md") && statOf(path)?.isFile() && readHead(path);
    const entry = head && pageHeader(file, head);
    return entry ? [{ ...entry, topic: oneLine(entry.topic), path }] : [];
  });
  return pages.sort((a, b) => b.built - a.built || a.file.localeCompare(b.file));
}

export async function listPages(catalog: Catalog, vault: string): Promise<WikiPage[]> {
  const pages = readPages(vault);
  const ids = new Set(pages.flatMap(({ sources }) => sources.map(sourceId)));
  const found = await sessionsWithIds(catalog, ids);
  const bySource = new Map<string, Session>();
  for (const session of found) bySource.set(session.id, session).set(`${session.tool} ${session.id}`, session);
  return pages.map((page) => {
    const sessions = page.sources.flatMap((source) => bySource.get(source) ?? []);
    return { ...page, sessions, stale: sessions.some(({ updated }) => updated > page.built + MINUTE_MS) };
  });
}

/** Brings the links in every page, and the index, up to date. The caller holds the vault's lock. */
export function writeLinksAndIndex(vault: string, pages: WikiPage[]): void {
  for (const page of pages) {
    const text = readText(page.path);
    const others = pages.filter((other) => other !== page);
    if (text !== undefined) writeVaultFile(page.path, withLinks(text, page, others));
  }
  const bullets = pages.map(({ file, topic, sources, built, stale }) => {
    const facts = [
      topic !== stemOf(file) && literal(topic),
      plural(sources.length, "source"),
      formatTime(built),
      stale && "**stale**",
    ];
    return [`- ${linkTo(file)}`, ...facts.filter(Boolean)].join(" · ");
  });
  const front = frontmatter({ generated: minuteOf(Date.now()), tags: "[cw-wiki-index]" });
  writeVaultFile(join(vault, WIKI_FOLDER, INDEX_FILE), `${front}# Wiki index\n\n${bullets.join("\n")}\n`);
}

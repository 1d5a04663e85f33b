// cw makes the links between pages itself, and the judge makes none.

import { plural } from "../../../platform/format";
import type { PageHeader } from "../notes/contents";
import { parseDocument } from "../notes/frontmatter";
import { linkTo, replaceProse, stemOf } from "../notes/markdown";
import { KEEP_MARKER, RELATED_HEADING, SOURCES_HEADING, withoutRelated } from "./page";

export function sourceId(source: string): string {
  return source.slice(source.indexOf(" ") + 1);
}

/** Links the first mention of a page's topic, outside headings, code and other links. */
function linkMention(text: string, { file, topic }: PageHeader): string {
  const stem = stemOf(file);
  if (topic.length < 2 || /[[\]|]/.test(topic) || text.includes(`[[${stem}]]`) || text.includes(`[[${stem}|`))
    return text;
  const mention = new RegExp(`(?<![\\w/.[-])${RegExp.escape(topic)}(?![\\w/\\]-])`, "i");
  if (!mention.test(text)) return text;
  let linked = false;
  return replaceProse(text, (prose) => {
    // In a table, the bar in a link would end the cell.
    if (linked || /^#|\|/.test(prose)) return prose;
    return prose.replace(mention, (found) => {
      linked = true;
      return linkTo(file, found === stem ? undefined : found);
    });
  });
}

function relatedSection(page: PageHeader, others: PageHeader[]): string {
  const own = new Set(page.sources.map(sourceId));
  const bullets = others
    .map(({ file, sources }) => ({ file, shared: sources.filter((source) => own.has(sourceId(source))).length }))
    .filter(({ shared }) => shared > 0)
    .sort((a, b) => b.shared - a.shared)
    .map(({ file, shared }) => `- ${linkTo(file)} · ${plural(shared, "shared session")}`);
  return bullets.length > 0 ? `${RELATED_HEADING}\n\n${bullets.join("\n")}\n\n` : "";
}

/**
 * Gives a page's text with its links to `others` brought up to date. Its frontmatter and the user's part stay as they
 * are.
 */
export function withLinks(saved: string, page: PageHeader, others: PageHeader[]): string {
  const text = saved.replaceAll("\r\n", "\n");
  const start = text.length - parseDocument(text).body.length;
  const end = text.lastIndexOf(`\n${SOURCES_HEADING}`, text.indexOf(KEEP_MARKER)) + 1;
  if (end <= start) return saved;
  const prose = withoutRelated(text.slice(start, end));
  // The longest topic goes first, so that "rate limit headers" is not broken up by a link to "rate limit".
  const linked = others.toSorted((a, b) => b.topic.length - a.topic.length).reduce(linkMention, prose);
  const updated = text.slice(0, start) + linked + relatedSection(page, others) + text.slice(end);
  return updated === text ? saved : updated;
}

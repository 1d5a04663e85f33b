// A wiki page's file holds the judge's sections, cw's own links and sources, then a marker, then what is the user's.

import { formatDay } from "../../../platform/format";
import { shellQuote } from "../../../platform/process";
import type { Session } from "../../../session/model";
import { checksum, checksumsOf, typedInto } from "../notes/authorship";
import { frontmatter, minuteOf, parseDocument, textField, yamlString } from "../notes/frontmatter";
import {
  inert,
  linesOf,
  linkTo,
  literal,
  replaceProse,
  resumeCommand,
  type Section,
  sectionsMarkdown,
  sectionsOfReply,
} from "../notes/markdown";

export const PAGE_HEADINGS = [
  ["Summary", "概要"],
  ["Key points", "要点"],
  ["Commands, files and paths", "关键命令、文件与路径"],
  ["Pitfalls", "踩过的坑"],
  ["Open", "还没解决"],
];

// The Python crossweave looks for these three texts exactly.
export const RELATED_HEADING = "## 相关 / Related pages";
export const SOURCES_HEADING = "## 来源 / Sources";
export const KEEP_MARKER = "<!-- cw wiki: 下面是你自己的内容，重建时保留 / your own notes below survive rebuilds -->";

const CHECKSUMS = /^<!-- cw wrote \[([\w ]*)\] -->/m;
const RELATED = new RegExp(`^${RELATED_HEADING}\r?\n(?:- \\[\\[.*\r?\n|\r?\n)*`, "m");
const CITATION = / ?\[(S\d+(?:\s*[,，;、]\s*S?\d+)*)\]/g;
const BULLET = /^(?:[-*+]|\d+[.)]) /;

export interface CitedSession {
  session: Session;
  /** `note` is the file name of the session's note. */
  note?: string;
}

/** Turns `[S1]` into a link to the source's note, and drops a citation of a source that there is not. */
function checkCitations(text: string, sources: CitedSession[]): { text: string; valid: number; invented: number } {
  const count = { valid: 0, invented: 0 };
  // Only cw makes links, so that none leads to a page that a judge imagined.
  const unlinked = Array.from(linesOf(text), ({ line, code }) =>
    code
      ? line
      : line.replace(
          /`[^`]+`|\[\[(?:[^\]|]*\|)?([^\]]*)\]\]/g,
          (found, label?: string) => label?.replace(/^S\d+$/, "[$&]") ?? found,
        ),
  ).join("\n");
  const cite = (number: string): string => {
    const source = sources[Number(number) - 1];
    count[source ? "valid" : "invented"]++;
    if (!source) return "";
    return source.note ? ` ${linkTo(source.note, `S${number}`)}` : ` [S${number}]`;
  };
  const checked = replaceProse(unlinked, (prose) =>
    prose.replace(CITATION, (found) => (found.match(/\d+/g) ?? []).map(cite).join("")),
  );
  return { text: checked, ...count };
}

/** Gives each bullet, with all that is under it, and each paragraph. */
function blocksOf(text: string): string[] {
  const blocks: string[] = [];
  let afterBlank = true;
  for (const { line, code } of linesOf(text)) {
    const starts = blocks.length === 0 || (!code && (BULLET.test(line) || (afterBlank && /^\S/.test(line))));
    blocks.push(starts ? line : `${blocks.pop()}\n${line}`);
    afterBlank = !line.trim();
  }
  return blocks;
}

/** Gives a reply's sections without the bullets that rest on no real source, or undefined when none rests on one. */
export function parsePage(reply: string, sources: CitedSession[]): Section[] | undefined {
  let citations = 0;
  const sections = sectionsOfReply(reply, PAGE_HEADINGS).flatMap((section) => {
    const supported = blocksOf(section?.text ?? "").flatMap((block) => {
      const { text, valid, invented } = checkCitations(block, sources);
      citations += valid;
      return valid > 0 || (invented === 0 && !BULLET.test(block)) ? [text] : [];
    });
    const text = inert(supported.join("\n").trim());
    return section && text ? [{ heading: section.heading, text }] : [];
  });
  return citations > 0 ? sections : undefined;
}

export interface PageDraft {
  topic: string;
  judge: string;
  built: number;
  sections: Section[];
  sources: CitedSession[];
}

export function withoutRelated(text: string): string {
  return text.replace(RELATED, "");
}

/** cw goes on adding links to a page's lines as other pages are built. */
function unlinkedChecksum(line: string): string {
  return checksum(line.replace(/\[\[(?:[^\]|]*\|)?([^\]]*)\]\]/g, "$1"));
}

/** Gives what follows the marker, and then what the user typed above it. A page whose marker was deleted is kept whole. */
function keptText(body: string | undefined, sections: Section[]): string {
  if (body === undefined) return `\n\n## ${/\p{sc=Han}/u.test(sections[0]?.heading ?? "") ? "我的补充" : "My notes"}\n`;
  const at = body.indexOf(KEEP_MARKER);
  if (at < 0) return `\n\n${body.replace(CHECKSUMS, "")}`;
  const [above, below] = [withoutRelated(body.slice(0, at)), body.slice(at + KEEP_MARKER.length)];
  const typed = typedInto(above.replace(CHECKSUMS, ""), CHECKSUMS.exec(above)?.[1]?.split(" "), unlinkedChecksum);
  return typed ? `${below.trimEnd()}\n\n${typed}\n` : below;
}

export function pageText(
  { topic, judge, built, sections, sources }: PageDraft,
  earlierText: string | undefined,
): string {
  const earlier = earlierText === undefined ? undefined : parseDocument(earlierText);
  const fields = {
    title: yamlString((earlier && textField(earlier, "title")) || topic),
    kind: "cw-wiki",
    built: minuteOf(built),
    judge: yamlString(judge),
    topic: yamlString(topic),
    sources: JSON.stringify(sources.map(({ session }) => `${session.tool} ${session.id}`)),
    rebuild: yamlString(`cw wiki ${topic.startsWith("-") ? "-- " : ""}${shellQuote(topic)}`),
    tags: "[cw-wiki]",
  };
  const cited = sources.map(({ session: { tool, id, title, updated }, note }, at) =>
    [
      `- **S${at + 1}**`,
      note ? linkTo(note) : literal(title),
      tool,
      formatDay(updated),
      `\`${resumeCommand(tool, id)}\``,
    ].join(" · "),
  );
  const own = [`# ${literal(topic)}`, sectionsMarkdown(sections), SOURCES_HEADING, cited.join("\n")].join("\n\n");
  const body = [own, `<!-- cw wrote [${checksumsOf(own, unlinkedChecksum).join(" ")}] -->`, KEEP_MARKER];
  return frontmatter(fields, earlier) + body.join("\n\n") + keptText(earlier?.body, sections);
}

// A note's file holds what cw writes, then a marker, then what is the user's.
import { readText } from "../../../platform/files";
import type { Session } from "../../../session/model";
import { oneLine, sanitize } from "../../../session/text";
import { checksum, checksumsOf, EARLIER_VERSION, typedInto, withoutOuterBlankLines } from "./authorship";
import type { VaultContents } from "./contents";
import { type Document, frontmatter, minuteOf, parseDocument, textField, timeField, yamlString } from "./frontmatter";
import { literal, resumeCommand, type Section, sectionsMarkdown, sectionsOf } from "./markdown";

export const NOTE_HEADINGS = [
  ["Done", "做了什么"],
  ["Why", "为什么"],
  ["Open", "还剩什么"],
];

const MARKER = /^<!-- cw note: [^\n]*?\[([\w ]*)\] -->/m;
const NOTHING_OPEN = /^(?:none|nothing(?: \w+)?|n\/a|无|没有|暂无)?[.。]?$/i;

export interface Note {
  title: string;
  tool: string;
  session: string;
  updated: number;
  /** `text` holds the sections and the user's own text, without the title. */
  text: string;
  openItems: string[];
}

function splitAtMarker(body: string): { above: string; below: string; checksums?: string[] } {
  const marker = MARKER.exec(body);
  if (!marker) return { above: body, below: "" };
  const below = body.slice(marker.index + marker[0].length);
  return { above: body.slice(0, marker.index), below, checksums: marker[1]?.split(" ") };
}

export function freshNote(vault: VaultContents, session: Session): Note | undefined {
  const entry = vault.noteState(session) === "fresh" && vault.noteOf(session);
  return entry ? readNote(vault.pathOf(entry)) : undefined;
}

/** Reads a note and masks it, since the user may have typed a secret into it. */
export function readNote(path: string): Note | undefined {
  const document = parseDocument(readText(path) ?? "");
  const session = textField(document, "session");
  if (!session) return undefined;
  const { above, below } = splitAtMarker(sanitize(document.body));
  const own = below.replace(new RegExp(`^${RegExp.escape(EARLIER_VERSION)}(?:\n>.*)*`, "gm"), "");
  const open = sectionsOf(above).find(({ heading }) => /^(?:open|还剩什么)$/i.test(heading))?.text ?? "";
  return {
    title: oneLine(textField(document, "title") || (/^# (.+)/m.exec(above)?.[1] ?? session)),
    tool: oneLine(textField(document, "tool")),
    session,
    updated: timeField(document, "covers") || timeField(document, "updated"),
    text: [above.replace(/^\s*# .*/, "").trim(), own.trim()].filter(Boolean).join("\n\n"),
    openItems: [...open.matchAll(/^[-*] +(.*)/gm)]
      .map(([, item = ""]) => item.trim())
      .filter((item) => !NOTHING_OPEN.test(item) && !/^\[x\]/i.test(item)),
  };
}

/** Gives all that the user may have typed into a note, wherever in it they did. */
function usersText({ body }: Document): string {
  const { above, below, checksums } = splitAtMarker(body);
  return [withoutOuterBlankLines(below), typedInto(above, checksums)].filter(Boolean).join("\n\n");
}

/** Gives the title that the user gave a note, if they did. With no checksums, it is one that the heading does not repeat. */
function usersTitle(document: Document): string {
  const title = textField(document, "title");
  const { above, checksums } = splitAtMarker(document.body);
  const isOurs = checksums?.includes(checksum(title)) ?? above.split("\n").includes(`# ${title}`);
  return isOurs ? "" : title;
}

export interface NoteDraft {
  session: Session;
  sections: Section[];
  /** `project` is the project's folder in the vault, and `root` is its directory. */
  project: string;
  root: string;
}

/** Gives a note's text. Nothing that the user typed into its `earlier` text is lost. */
export function noteText({ session, sections, project, root }: NoteDraft, earlierText: string | undefined): string {
  const { tool, id, cwd, updated } = session;
  const earlier = earlierText === undefined ? undefined : parseDocument(earlierText);
  const title = (earlier && usersTitle(earlier)) || session.title;
  const fields = {
    title: yamlString(title),
    tool: yamlString(tool),
    session: yamlString(id),
    cwd: yamlString(cwd),
    project: yamlString(project),
    updated: minuteOf(updated),
    noted: minuteOf(Math.max(Date.now(), updated)),
    resume: yamlString(resumeCommand(tool, id)),
    tags: `[ai-session, ${tool}]`,
    root: yamlString(root),
    covers: yamlString(new Date(updated).toISOString()),
  };
  const own = `# ${literal(title)}\n\n${sectionsMarkdown(sections)}`;
  const checksums = [checksum(session.title), ...checksumsOf(own)];
  const marker = `<!-- cw note: your own text survives rewrites, below this line [${checksums.join(" ")}] -->`;
  return `${frontmatter(fields, earlier)}${[own, marker, earlier && usersText(earlier)].filter(Boolean).join("\n\n")}\n`;
}

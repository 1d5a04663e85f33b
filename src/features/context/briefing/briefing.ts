// Whatever tells an agent about a project gives it this one text, in as many bytes as there is room for.
import { lastArchived, projectOf } from "../../../catalog/sessions";
import { describeError } from "../../../platform/errors";
import { isDirectory } from "../../../platform/files";
import type { Host } from "../../../platform/host";
import { nameOnOneLine, sanitize } from "../../../session/text";
import { memoryLine, recall } from "../../knowledge/memory/recall";
import type { FiledNote } from "../../knowledge/notes/newest";
import { namedVault } from "../../knowledge/notes/vault";
import { quotedMasked } from "../quote";
import { chooseThreads, type Thread, threadLines } from "./threads";
import { BRIEFING_HEADING } from "./wanted";

/** Claude Code passes on 10,000 characters of what a hook prints, and a command line on Windows holds 32,767. */
export const BRIEFING_BYTES = 9000;
export const USUAL_THREADS = 5;
export const USUAL_NOTES = 3;
const MEMORIES = 20;
const LEAST_NOTE_BYTES = 600;
const MORE = "For more, use the cw MCP tools (read-session, search-sessions) or run cw load --session ID.";

export interface BriefingOptions {
  /** The whole text takes no more than this. */
  bytes?: number;
  /** A caller with a catalog gives the threads as they are now. Otherwise they are those of the archive. */
  threads?: Thread[];
  /** The session that is being briefed is no news to itself. */
  ownId?: string;
  /** The default is the user's own vault. */
  vault?: string;
  notes?: number;
}

export interface Briefing {
  project: string;
  notes: FiledNote[];
  /** The text is masked and fenced as data. It is empty when there is nothing to tell. */
  text: string;
  /** A part that cannot be read costs that part alone, and is named here. */
  problems: string[];
}

interface Section {
  heading: string;
  /** Sections share a budget that is too small in proportion to their weights. */
  weight: number;
  /** Gives masked text. */
  fit(bytes: number): string;
}

const sizeOf = (text: string): number => Buffer.byteLength(text);

/** Keeps the first line of each item that fits, then the second lines, and so on. */
function fitLines(items: string[][], bytes: number): string {
  let left = bytes;
  const kept = items.map((): string[] => []);
  for (let rank = 0; items.some((lines) => rank < lines.length); rank++) {
    for (const [at, own] of kept.entries()) {
      const line = items[at]?.[rank];
      if (!line || (rank > 0 && own.length === 0) || sizeOf(line) >= left) continue;
      own.push(line);
      left -= sizeOf(line) + 1;
    }
  }
  return kept.flat().join("\n");
}

/** Each section gets its share, and what a short one leaves goes to the longer ones. */
function fitSections(sections: Section[], bytes: number): string {
  const needs = sections.map((section) => ({ section, need: sizeOf(section.fit(Number.POSITIVE_INFINITY)), text: "" }));
  let [left, weights] = [bytes, sections.reduce((sum, { weight }) => sum + weight, 0)];
  for (const one of needs.toSorted((a, b) => a.need / a.section.weight - b.need / b.section.weight)) {
    const { heading, weight, fit } = one.section;
    const body = fit((left * weight) / weights - sizeOf(`${heading}\n\n`));
    one.text = body && heading + body;
    left -= sizeOf(one.text && `${one.text}\n\n`);
    weights -= weight;
  }
  return needs.flatMap(({ text }) => text || []).join("\n\n");
}

/** Most users have no vault, and a hook starts sooner without this code. */
function notesCode(): typeof import("../../knowledge/notes/newest") {
  return require("../../knowledge/notes/newest");
}

/** Older notes give way until the newest has room. */
function fitNotes(notes: FiledNote[], bytes: number): string {
  const sections = notes.map((note) => ({
    heading: "",
    weight: 1,
    fit: (room: number) => sanitize(notesCode().noteSection(note, room)),
  }));
  return fitSections(sections.slice(0, Math.max(1, Math.floor(bytes / LEAST_NOTE_BYTES))), bytes);
}

function render(project: string, sections: Section[], bytes: number): string {
  const framed = (body: string): string => `${BRIEFING_HEADING}${project}\n\n${quotedMasked("From cw", body)}\n${MORE}`;
  // The fence grows with the backticks inside it, so the size is known only once the text is.
  for (let room = bytes - sizeOf(framed("")); ; ) {
    const body = fitSections(sections, room);
    const text = body && framed(body);
    if (!text || sizeOf(text) <= bytes) return text;
    room = Math.min(room, sizeOf(body)) - Math.min(sizeOf(text) - bytes, Math.ceil(sizeOf(body) / 4));
  }
}

/** Tells of the project that `directory` is in: where its threads stand, its memories and its newest notes. */
export function briefing(host: Host, directory: string, options: BriefingOptions = {}): Briefing {
  const { bytes = BRIEFING_BYTES, ownId, notes: noteLimit = USUAL_NOTES } = options;
  const project = projectOf(directory);
  const problems: string[] = [];
  const attempt = <Item>(part: string, read: () => Item[]): Item[] => {
    try {
      return read();
    } catch (error) {
      problems.push(`The ${part} could not be read: ${describeError(error)}`);
      return [];
    }
  };
  const threads = attempt("sessions", () => {
    const archived = (): Thread[] =>
      lastArchived(host, { project: project.root }, USUAL_THREADS + 1).filter(({ session }) => session.id !== ownId);
    return (options.threads ?? chooseThreads(archived(), USUAL_THREADS)).map((thread) =>
      threadLines(host, project.root, thread),
    );
  });
  const memories = attempt("memories", () =>
    recall(host, { project: project.root, limit: MEMORIES }).map((memory) => [sanitize(memoryLine(memory))]),
  );
  const notes = attempt("notes", () => {
    const { vault = namedVault(host) } = options;
    return vault && isDirectory(vault) ? notesCode().newestNotes(host, vault, project, noteLimit) : [];
  });
  const sections: Section[] = [
    { heading: "# Recent sessions\n", weight: 4, fit: (room) => fitLines(threads, room) },
    { heading: "# Memories\n", weight: 2, fit: (room) => fitLines(memories, room) },
    { heading: "# Notes\n\n", weight: 3, fit: (room) => fitNotes(notes, room) },
  ];
  const name = nameOnOneLine(project.name);
  return { project: name, notes, text: render(name, sections, bytes), problems };
}

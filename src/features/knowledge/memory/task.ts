// This is what a judge is asked for memories, and when they are due.
import type { Catalog } from "../../../catalog/catalog";
import { projectOf } from "../../../catalog/sessions";
import type { Session } from "../../../session/model";
import { oneLine } from "../../../session/text";
import { quoted } from "../../context/quote";
import type { Task } from "../judge/tasks";
import {
  CATEGORIES,
  type Finding,
  type Findings,
  isCategory,
  isPersonal,
  MAX_MEMORY_CHARS,
  type Memory,
} from "./model";
import { recall } from "./recall";
import { MemoryStore } from "./store";

export const MEMORY_DIGEST_BYTES = 24_000;
const KNOWN_SHOWN = 60;
const MAX_PER_SESSION = 8;
/** Four calls that run at once miss this many of one another's memories. */
const MAX_UNSEEN = 3 * MAX_PER_SESSION;

function instructionsFor(known: Memory[]): string {
  const categories = Object.entries(CATEGORIES).map(([name, meaning]) => `- ${name}: ${meaning}`);
  const numbered = known.map(({ category, text }, at) => `${at + 1}. ${category}: ${text}`).join("\n");
  return `Pick out what a coding agent should still know weeks after the session below. The categories are:
${categories.join("\n")}

Reply with at most ${MAX_PER_SESSION} lines and nothing else, each in one of these forms:
CATEGORY: one sentence that stands on its own, in the user's language
CATEGORY (replaces N): the same, when it makes known memory N untrue
same: N
Use the last form, and no new wording, when the session bears out known memory N. Take profile and preferences only
from what the user said. Leave out secrets, guesses and passing details. If nothing is worth keeping, reply NONE.

${quoted("Known memories", numbered || "(none)")}`;
}

const FINDING = /^[\s>*\d.)-]*([a-z]+)\**\s*(?:\(replaces (\d+)\))?\**\s*[:：]\**\s*(\S.*)$/i;

function parseFindings(reply: string, known: Memory[]): Finding[] | undefined {
  const findings = reply.split("\n").flatMap((line): Finding[] => {
    const [, word = "", replaced, text = ""] = FINDING.exec(line.trim()) ?? [];
    const kind = word.toLowerCase();
    const same = kind === "same" && known[Number.parseInt(text, 10) - 1];
    if (same) return [{ same: same.id }];
    if (!isCategory(kind) || /^\W*(?:none|n\/a)?\W*$/i.test(text.replace(/\P{ASCII}/gu, "x"))) return [];
    const replaces = known[Number(replaced) - 1];
    // What holds in one project cannot unsay what holds in all.
    const sameScope = replaces && isPersonal(replaces.category) === isPersonal(kind);
    return [{ category: kind, text: oneLine(text, MAX_MEMORY_CHARS), replaces: sameScope ? replaces.id : undefined }];
  });
  if (findings.length > 0) return findings.slice(0, MAX_PER_SESSION);
  return /^\W*none\W*$/i.test(reply) ? [] : undefined;
}

function knownFor({ host }: Catalog, { project }: Session): Memory[] {
  return recall(host, { project: projectOf(project).root, limit: KNOWN_SHOWN });
}

export function memoryTask(catalog: Catalog, session: Session): Task<Findings> {
  const known = knownFor(catalog, session);
  return {
    instructions: instructionsFor(known),
    parse(reply) {
      const findings = parseFindings(reply, known);
      return findings && { findings, shown: known.map(({ id }) => id) };
    },
  };
}

/** A judge that was not shown many of today's memories would have said them again in other words. */
export function areUpToDate(catalog: Catalog, session: Session, { shown }: Findings): boolean {
  return knownFor(catalog, session).filter(({ id }) => !shown.includes(id)).length <= MAX_UNSEEN;
}

/** Memories are due only for a user who has them extracted, in the background or by hand. */
export function areMemoriesDue({ host, storeNames }: Catalog, { key, updated }: Session): boolean {
  using store = MemoryStore.existing(host);
  const done = storeNames.underEveryName([...(store?.extractions() ?? [])]);
  return (done.size > 0 || host.config.memory?.background === true) && updated > (done.get(key) ?? -1);
}

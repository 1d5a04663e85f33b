// A judge reads a session and states what is worth remembering.
import type { Catalog } from "../../../catalog/catalog";
import { type ListOptions, listSessions, projectOf } from "../../../catalog/sessions";
import type { Session } from "../../../session/model";
import { oneLine } from "../../../session/text";
import { asData } from "../../context/quote";
import type { Judge, Outcome } from "../judge/judge";
import { digest } from "../judge/prompt";
import { CATEGORIES, type Category, isCategory, isPersonal, MAX_MEMORY_CHARS, type Memory } from "./model";
import { recall } from "./recall";
import { MemoryStore } from "./store";

const DIGEST_BYTES = 24_000;
const KNOWN_SHOWN = 60;
const MAX_PER_SESSION = 8;

/** A `Finding` is a known memory that the session bears out, or a new one that may take a known one's place. */
type Finding = { same: Memory } | { category: Category; text: string; replaces?: Memory };

export interface Extracted {
  added: number;
  confirmed: number;
}

function promptFor(session: string, known: Memory[]): string {
  const categories = Object.entries(CATEGORIES).map(([name, meaning]) => `- ${name}: ${meaning}`);
  const numbered = known.map(({ category, text }, at) => `${at + 1}. ${category}: ${text}`).join("\n");
  return `Pick out what a coding agent should still know weeks after this session. The categories are:
${categories.join("\n")}

Reply with at most ${MAX_PER_SESSION} lines and nothing else, each in one of these forms:
CATEGORY: one sentence that stands on its own, in the user's language
CATEGORY (replaces N): the same, when it makes known memory N untrue
same: N
Use the last form, and no new wording, when the session bears out known memory N. Take profile and preferences only
from what the user said. Leave out secrets, guesses and passing details. If nothing is worth keeping, reply NONE.

Known memories:
${asData(numbered || "(none)")}

The session:
${session}`;
}

const FINDING = /^[\s>*\d.)-]*([a-z]+)\**\s*(?:\(replaces (\d+)\))?\**\s*[:：]\**\s*(\S.*)$/i;

function parseFindings(reply: string, known: Memory[]): Finding[] | undefined {
  const findings = reply.split("\n").flatMap((line): Finding[] => {
    const [, word = "", replaced, text = ""] = FINDING.exec(line.trim()) ?? [];
    const kind = word.toLowerCase();
    const same = kind === "same" && known[Number.parseInt(text, 10) - 1];
    if (same) return [{ same }];
    if (!isCategory(kind) || /^\W*(?:none|n\/a)?\W*$/i.test(text.replace(/\P{ASCII}/gu, "x"))) return [];
    const replaces = known[Number(replaced) - 1];
    // What holds in one project cannot unsay what holds in all.
    const sameScope = replaces && isPersonal(replaces.category) === isPersonal(kind);
    return [{ category: kind, text: oneLine(text, MAX_MEMORY_CHARS), replaces: sameScope ? replaces : undefined }];
  });
  if (findings.length > 0) return findings.slice(0, MAX_PER_SESSION);
  return /^\W*none\W*$/i.test(reply) ? [] : undefined;
}

function keep(store: MemoryStore, session: Session, project: string, findings: Finding[]): Extracted {
  const counts = { added: 0, confirmed: 0 };
  const occasion = { project, time: session.updated, session };
  for (const finding of findings) {
    if ("same" in finding) {
      store.confirm(finding.same.id, occasion);
      counts.confirmed++;
    } else if (!store.wasDismissed({ ...finding, ...occasion })) {
      const { id, isNew } = store.remember({ ...finding, ...occasion });
      if (finding.replaces) store.supersede(finding.replaces.id, id);
      counts[isNew ? "added" : "confirmed"]++;
    }
  }
  store.markExtracted(session.key, session.updated);
  return counts;
}

export async function extractMemories(
  catalog: Catalog,
  judge: Judge,
  sessions: Session[],
): Promise<Outcome<Session, Extracted>[]> {
  using store = new MemoryStore(catalog.host);
  return await judge.each(sessions, async (session) => {
    const project = projectOf(session.project).root;
    const known = recall(catalog.host, { project, limit: KNOWN_SHOWN });
    const prompt = promptFor(await digest(catalog, session, DIGEST_BYTES), known);
    const findings = await judge.ask({ prompt, parse: (reply) => parseFindings(reply, known) });
    // cw forget may have run while the judge was reading.
    return store.atomically(() => keep(store, session, project, catalog.forgotten.has(session) ? [] : findings));
  });
}

/**
 * Gives the sessions that have changed since they were extracted, newest first, or with `again` all that may be
 * extracted.
 */
export async function pendingSessions(catalog: Catalog, options: ListOptions, again = false): Promise<Session[]> {
  using store = MemoryStore.existing(catalog.host);
  const done = catalog.storeNames.underEveryName(again ? [] : [...(store?.extractions() ?? [])]);
  return (await listSessions(catalog, { ...options, limit: undefined }))
    .filter(({ key, updated }) => updated > (done.get(key) ?? -1))
    .slice(0, options.limit);
}

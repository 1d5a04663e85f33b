import type { Catalog } from "../../../catalog/catalog";
import { CopyGraph, keepSummaries, readSummaries, threadOf } from "../../../catalog/sessions";
import type { Session } from "../../../session/model";
import { oneLine } from "../../../session/text";
import { askAboutEach, type LineQuestion } from "./batches";
import type { Judge, Outcome } from "./judge";
import { TITLE } from "./titles";

const MAX_SUMMARY = 400;

const TASK = `Summarize each numbered session below in one or two sentences, in the language that its user wrote in:
what was wanted, and how it ended. Name the concrete things that someone would later search for.
Reply with one line for each session, in the form "1: the summary", and nothing else.`;

export function hasFreshSummary({ summaries }: Catalog, { key, updated }: Session): boolean {
  return (summaries[key]?.covers ?? -1) >= updated;
}

export const SUMMARY: LineQuestion = {
  name: "summary",
  instructions: TASK,
  perCall: 5,
  digestBytes: 12_000,
  isDue: (catalog, session) => !hasFreshSummary(catalog, session),
  clean: (line) => oneLine(line, MAX_SUMMARY),
};

/** A summary is also that of the session's unchanged copies, one of which may be its row in a table. */
export async function saveSummaries(catalog: Catalog, given: Map<Session, string>): Promise<void> {
  const [copies, texts] = [new CopyGraph(catalog.copyLinks), new Map<Session, string>()];
  for (const [session, text] of given) {
    for (const one of copies.has(session) ? await threadOf(catalog, session) : [session])
      if (copies.versionOf(one) === copies.versionOf(session)) texts.set(one, text);
  }
  using _ = await catalog.lock();
  // cw forget may have run while the judge was reading.
  const kept = [...texts].filter(([session]) => !catalog.forgotten.has(session));
  keepSummaries(
    catalog.host,
    kept.map(([{ key, updated }, text]) => [key, { text, covers: updated }]),
  );
}

/** Each batch is kept as it arrives, so an interrupted run loses nothing that was paid for. */
export function summarize(catalog: Catalog, judge: Judge, sessions: Session[]): Promise<Outcome<Session, string>[]> {
  // A file that could not be written back is refused before any call.
  readSummaries(catalog.host);
  return askAboutEach(catalog, judge, sessions, SUMMARY, {
    also: TITLE,
    onAnswers: (texts) => saveSummaries(catalog, texts),
  });
}

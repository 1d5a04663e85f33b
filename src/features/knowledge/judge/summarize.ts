import type { Catalog } from "../../../catalog/catalog";
import { keepSummaries, readSummaries } from "../../../catalog/sessions";
import type { Session } from "../../../session/model";
import { oneLine } from "../../../session/text";
import { askAboutEach } from "./batches";
import type { Judge, Outcome } from "./judge";

const MAX_SUMMARY = 400;

const TASK = `Summarize each numbered session below in one or two sentences, in the language that its user wrote in:
what was wanted, and how it ended. Name the concrete things that someone would later search for.
Reply with one line for each session, in the form "1: the summary", and nothing else.`;

export function hasFreshSummary({ summaries }: Catalog, { key, updated }: Session): boolean {
  return (summaries[key]?.covers ?? -1) >= updated;
}

/** Each batch is kept as it arrives, so an interrupted run loses nothing that was paid for. */
export function summarize(catalog: Catalog, judge: Judge, sessions: Session[]): Promise<Outcome<Session, string>[]> {
  // A file that could not be written back is refused before any call.
  readSummaries(catalog.host);
  return askAboutEach(catalog, judge, sessions, {
    task: TASK,
    perCall: 5,
    digestBytes: 12_000,
    clean: (line) => oneLine(line, MAX_SUMMARY),
    async onAnswers(answers) {
      using _ = await catalog.lock();
      keepSummaries(
        catalog.host,
        answers.map(([{ key, updated }, text]) => [key, { text, covers: updated }]),
      );
    },
  });
}

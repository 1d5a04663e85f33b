import type { Catalog } from "../../../catalog/catalog";
import { CwError } from "../../../platform/errors";
import type { Session } from "../../../session/model";
import type { Judge, Outcome } from "./judge";
import { digest, numbered, parseNumbered } from "./prompt";

/** A `BatchQuestion` is a question that has a one-line answer for each session. */
export interface BatchQuestion {
  task: string;
  perCall: number;
  digestBytes: number;
  /** Gives an empty string for an answer that is of no use. */
  clean(line: string): string;
  onAnswers?(answers: [Session, string][]): Promise<void>;
}

/** Asks about several sessions in each call, and gives an outcome for every one, in order. */
export async function askAboutEach(
  catalog: Catalog,
  judge: Judge,
  sessions: Session[],
  { task, perCall, digestBytes, clean, onAnswers }: BatchQuestion,
): Promise<Outcome<Session, string>[]> {
  const batches = [...Map.groupBy(sessions, (_, at) => Math.floor(at / perCall)).values()];
  const outcomes = await judge.each(batches, async (batch) => {
    const digests: string[] = [];
    for (const session of batch) digests.push(await digest(catalog, session, digestBytes));
    const answers = await judge.ask({
      prompt: `${task}\n\n${numbered(digests)}`,
      parse(reply) {
        const lines = [...(parseNumbered(reply, batch.length) ?? [])];
        const usable = lines
          .map(([at, line]): [Session, string] => [batch[at] as Session, clean(line)])
          .filter(([, text]) => text);
        return usable.length > 0 ? usable : undefined;
      },
    });
    await onAnswers?.(answers);
    return new Map(answers);
  });
  return outcomes.flatMap((outcome) =>
    outcome.item.map((item) => {
      if ("error" in outcome) return { item, error: outcome.error };
      const result = outcome.result.get(item);
      return result ? { item, result } : { item, error: new CwError("the judge gave no answer for it", "try again") };
    }),
  );
}

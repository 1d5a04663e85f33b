import type { Catalog } from "../../../catalog/catalog";
import { CopyGraph } from "../../../catalog/sessions";
import { CwError } from "../../../platform/errors";
import type { Session } from "../../../session/model";
import type { Judge, Outcome } from "./judge";
import { keepPrepared, takePrepared } from "./prepared";
import { digest, numbered, parseNumbered } from "./prompt";
import { askTogether, type Task } from "./tasks";

/** A `LineQuestion` is a question that has a one-line answer for each session. */
export interface LineQuestion {
  name: "title" | "summary";
  instructions: string;
  perCall: number;
  digestBytes: number;
  isDue(catalog: Catalog, session: Session): boolean;
  /** Gives an empty string for an answer that is of no use. */
  clean(line: string): string;
}

type Lines = Map<Session, string>;

export interface BatchOptions {
  /** This question goes into any call that has a session for which it is due, and its answers are prepared. */
  also?: LineQuestion;
  onAnswers?(answers: Lines): Promise<void>;
}

export function lineTask({ instructions, clean }: LineQuestion, sessions: Session[]): Task<Lines> {
  return {
    instructions,
    parse(reply) {
      const usable = [...(parseNumbered(reply, sessions.length) ?? [])]
        .map(([at, line]): [Session, string] => [sessions[at] as Session, clean(line)])
        .filter(([, text]) => text);
      return usable.length > 0 ? new Map(usable) : undefined;
    },
  };
}

/** Asks about several sessions in each call, and gives an outcome for every one, in order. Unchanged copies share one. */
export async function askAboutEach(
  catalog: Catalog,
  judge: Judge,
  given: Session[],
  question: LineQuestion,
  { also, onAnswers }: BatchOptions = {},
): Promise<Outcome<Session, string>[]> {
  const { name, perCall, digestBytes } = question;
  const [copies, versions] = [new CopyGraph(catalog.copyLinks), new Map<string, Session>()];
  const standIn = (session: Session): Session => versions.getOrInsert(copies.versionOf(session), session);
  const sessions = [...new Set(given.map(standIn))];
  const results: Lines = new Map();
  for (const session of sessions) {
    const prepared = takePrepared(catalog, judge, session, name);
    if (prepared) results.set(session, prepared);
  }
  if (results.size > 0) await onAnswers?.(results);
  const unanswered = sessions.filter((session) => !results.has(session));
  const batches = [...Map.groupBy(unanswered, (_, at) => Math.floor(at / perCall)).values()];
  const outcomes = await judge.each(batches, async (batch) => {
    const digests: string[] = [];
    for (const session of batch) digests.push(await digest(catalog, session, digestBytes));
    const due = batch.filter((session) => also?.isDue(catalog, session));
    const tasks = { [name]: lineTask(question, batch), ...(also && due[0] && { [also.name]: lineTask(also, batch) }) };
    const answers = await askTogether<Record<string, Lines>, string>(judge, name, tasks, numbered(digests));
    for (const session of due) {
      const extra = also && answers[also.name]?.get(session);
      if (extra) keepPrepared(catalog, judge, session, { [also.name]: extra });
    }
    const lines = answers[name] as Lines;
    await onAnswers?.(lines);
    for (const [session, line] of lines) results.set(session, line);
  });
  return given.map((item) => {
    const result = results.get(standIn(item));
    if (result) return { item, result };
    const outcome = outcomes[Math.floor(unanswered.indexOf(standIn(item)) / perCall)];
    const failure = outcome && "error" in outcome ? outcome.error : undefined;
    return { item, error: failure ?? new CwError("the judge gave no answer for it", "try again") };
  });
}

// A note and memories each take a long reading of one session. That one call also gives whatever else is due for it.
import type { Catalog } from "../../catalog/catalog";
import { describeError } from "../../platform/errors";
import { debug } from "../../platform/log";
import type { Session } from "../../session/model";
import { type LineQuestion, lineTask } from "./judge/batches";
import type { Judge } from "./judge/judge";
import { type Answers, keepPrepared, preparedFor, takePrepared } from "./judge/prepared";
import { digest, numbered } from "./judge/prompt";
import { SUMMARY, saveSummaries } from "./judge/summarize";
import { askTogether, type Task, type Tasks } from "./judge/tasks";
import { TITLE } from "./judge/titles";
import { areMemoriesDue, MEMORY_DIGEST_BYTES, memoryTask } from "./memory/task";
import { isNoteDue, NOTE_DIGEST_BYTES, NOTE_TASK } from "./notes/task";

interface Subject<Answer> {
  digestBytes: number;
  isDue(catalog: Catalog, session: Session): boolean;
  task(catalog: Catalog, session: Session): Task<Answer>;
}

function oneLineOn(question: LineQuestion): Subject<string> {
  const task = (_: Catalog, session: Session): Task<string> => {
    const { instructions, parse } = lineTask(question, [session]);
    return { instructions, parse: (reply) => parse(reply)?.get(session) };
  };
  return { ...question, task };
}

const SUBJECTS: { [Name in keyof Answers]: Subject<Answers[Name]> } = {
  title: oneLineOn(TITLE),
  summary: oneLineOn(SUMMARY),
  note: { digestBytes: NOTE_DIGEST_BYTES, isDue: isNoteDue, task: () => NOTE_TASK },
  memories: { digestBytes: MEMORY_DIGEST_BYTES, isDue: areMemoriesDue, task: memoryTask },
};

/** A fault in something that was not asked for must not cost what was. Its own command reports it. */
async function unlessFaulty<Result>(work: () => Result | Promise<Result>): Promise<Result | undefined> {
  try {
    return await work();
  } catch (error) {
    debug("left out of a judge's call", { error: describeError(error) });
    return undefined;
  }
}

/** Gives a session's note or memories, from an earlier call if that gave an answer which `isUsable`. */
export async function study<Name extends "note" | "memories">(
  catalog: Catalog,
  judge: Judge,
  session: Session,
  wanted: Name,
  isUsable: (prepared: Answers[Name]) => boolean = () => true,
): Promise<Answers[Name]> {
  const ready = takePrepared(catalog, judge, session, wanted);
  if (ready && isUsable(ready)) return ready;
  const prepared = preparedFor(catalog, judge, session);
  const due: (keyof Answers)[] = [];
  for (const name of Object.keys(SUBJECTS) as (keyof Answers)[]) {
    if (name === wanted || (!prepared[name] && (await unlessFaulty(() => SUBJECTS[name].isDue(catalog, session)))))
      due.push(name);
  }
  const tasks: Tasks<Answers> = Object.fromEntries(due.map((name) => [name, SUBJECTS[name].task(catalog, session)]));
  const material = numbered([
    await digest(catalog, session, Math.max(...due.map((name) => SUBJECTS[name].digestBytes))),
  ]);
  const answers = await askTogether<Answers, Name>(judge, wanted, tasks, material);
  const { [wanted]: answer, ...others } = answers;
  keepPrepared(catalog, judge, session, others as Partial<Answers>);
  // A summary is cw's own, and is of use to the next briefing.
  const { summary } = answers;
  if (summary) await unlessFaulty(() => saveSummaries(catalog, new Map([[session, summary]])));
  return answer as Answers[Name];
}

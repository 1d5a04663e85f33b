// A judge that has read something can do several tasks on it in one call.
import type { Judge } from "./judge";

export interface Task<Answer> {
  instructions: string;
  /** Gives undefined for a reply that is not what was asked for. */
  parse(reply: string): Answer | undefined;
}

export type Tasks<Answers> = { [Name in keyof Answers]?: Task<Answers[Name]> };

const SEVERAL = `There are several tasks on the same material. Do them all, in order, and open each answer with its task's marker
line, exactly as it is written here. Where a task says "nothing else", it speaks of its own answer.`;
const MARKER = /^[#* ]*={2,} *([a-z]+) *={2,}[* ]*$/im;

/** Gives a reply's answers by name. What precedes the first marker has the empty name. */
function answersIn(reply: string): Map<string, string> {
  const [opening = "", ...rest] = (/^(`{3,})\w*\n(.*)\n\1$/s.exec(reply.trim())?.[2] ?? reply).split(MARKER);
  const answers = new Map([["", opening.trim()]]);
  for (let at = 0; at < rest.length; at += 2) answers.set(rest[at]?.toLowerCase() ?? "", rest[at + 1]?.trim() ?? "");
  return answers;
}

/** Only the wanted task has to be answered. Any other that is left out or botched is merely missing from the result. */
export function askTogether<Answers, Name extends keyof Answers & string>(
  judge: Judge,
  wanted: Name,
  tasks: Tasks<Answers>,
  material: string,
): Promise<Partial<Answers> & Pick<Answers, Name>> {
  const all = Object.entries(tasks) as [string, Task<unknown>][];
  all.sort(([a], [b]) => Number(b === wanted) - Number(a === wanted));
  const marked = all.map(([name, { instructions }]) => `=== ${name.toUpperCase()} ===\n${instructions}`);
  const opening =
    all.length > 1 ? [SEVERAL, ...marked, "The material for all the tasks:"] : [tasks[wanted]?.instructions];
  return judge.ask({
    prompt: [...opening, material].join("\n\n"),
    parse(reply) {
      const texts = answersIn(reply);
      const answers = all.flatMap(([name, { parse }]) => {
        const text = texts.get(name) ?? (name === wanted ? texts.get("") : undefined);
        const answer = text === undefined ? undefined : parse(text);
        return answer === undefined ? [] : [[name, answer]];
      });
      return answers[0]?.[0] === wanted ? Object.fromEntries(answers) : undefined;
    },
  });
}

// Sessions that are listed together and open with the same words are told apart by the clues found when they were read.
import type { Session } from "../../session/model";

/** Topics that agree this far look the same in a narrow table. */
const COMPARED_CHARS = 40;

/** Gives each topic that another session shares the best of its clues that no session before it shows. */
export function tellApart(sessions: Session[]): void {
  const topics = sessions.flatMap(({ topic }) => topic ?? []);
  for (const rivals of Map.groupBy(topics, ({ text }) => text.slice(0, COMPARED_CHARS)).values()) {
    if (rivals.length < 2) continue;
    const taken = new Set<string>();
    for (const topic of rivals) {
      const clues = topic.clue ? [topic.clue, ...topic.clues] : topic.clues;
      topic.clue = clues.find((clue) => !taken.has(clue.slice(0, COMPARED_CHARS))) ?? clues[0];
      if (topic.clue) taken.add(topic.clue.slice(0, COMPARED_CHARS));
    }
  }
}

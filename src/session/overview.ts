// An overview is what a listing knows of a session. It is made from the store's facts and the live branch's last turn.
import type { Branches } from "./branches";
import type { HiddenReason, Origin, Overview, Source, StopReason } from "./model";
import { plainLastWords } from "./plain-line";
import { lineOf, oneLine, timeOf } from "./text";
import { isPleasantry, restatesSeed, topicOf } from "./titles";
import { topicFor } from "./topics";

/** Facts are what a store says about a session, apart from its messages. */
export interface Facts extends Pick<Overview, "permissionMode" | "scripted" | "unknownKinds"> {
  cwd?: string;
  branch?: string;
  model?: string;
  /** The name is one that the user gave, or any title in a store that does not tell the user's from the agent's. */
  name?: string;
  autoTitle?: string;
  hidden?: HiddenReason;
  archived?: boolean;
  /** The session was opened by /clear. */
  cleared?: boolean;
  parent?: string;
  origin?: Origin;
  /** The session is a handoff that the agent started on a prompt, so it had no title from cw. */
  seeded?: boolean;
  hasMessages?: boolean;
  started?: number;
  /** A reader sets this when its store dates the session but not its messages. */
  updated?: number;
  /** This counts the images so far. */
  images?: number;
  /** The last message is a stop for this reason. */
  stopped?: StopReason;
}

export function overviewOf(source: Source, facts: Facts, turn: Branches["current"], skipped: number): Overview {
  const { ending } = turn;
  const wordless = !facts.hasMessages && !facts.origin;
  const emptiness = facts.cleared ? "clear-leftover" : "empty";
  const stored = [lineOf(facts.name), lineOf(facts.autoTitle)].map((title) => (restatesSeed(title) ? "" : title));
  // A titler that is given only a greeting stores the greeting.
  const name = stored[0] === turn.firstPrompt && isPleasantry(turn.firstPrompt) ? "" : stored[0];
  const autoTitle = stored[1] && topicOf(stored[1]);
  const updated = turn.updated || timeOf(facts.updated) || timeOf(facts.started) || source.mtime;
  const title =
    name || autoTitle || oneLine(turn.topic) || (facts.origin ? "" : stored[1] || oneLine(turn.firstPrompt));
  const lastWords = oneLine(turn.lastWords);
  // Some agents store the first prompt as a session's title until they have a better one.
  const isPrompt = title && !name && (!autoTitle || autoTitle === oneLine(turn.topic));
  return {
    title,
    named: Boolean(name),
    topic: isPrompt ? topicFor(title, turn.clues) : null,
    cwd: typeof facts.cwd === "string" ? facts.cwd : "",
    branch: lineOf(facts.branch) || null,
    model: lineOf(facts.model) || null,
    turns: turn.depth,
    firstPrompt: oneLine(turn.firstPrompt) || null,
    lastPrompt: oneLine(turn.lastPrompt) || null,
    lastWords: lastWords || null,
    plainWords: plainLastWords(lastWords),
    ending: ending?.stage !== "replied" || ending.stop || ending.todos ? ending : undefined,
    started: timeOf(facts.started) || updated,
    updated,
    hidden: facts.hidden ?? (wordless ? emptiness : facts.archived ? "archived" : null),
    parent: typeof facts.parent === "string" ? facts.parent : null,
    origin: typeof facts.origin?.id === "string" ? facts.origin : null,
    skipped,
    unknownKinds: facts.unknownKinds,
    permissionMode: lineOf(facts.permissionMode) || undefined,
    scripted: facts.scripted || undefined,
  };
}

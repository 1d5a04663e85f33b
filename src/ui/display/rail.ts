// The picker and the page share how they word a worktree, and how often they read it. It runs in the browser too.
import type { Strings } from "../i18n/catalogues/en";
import type { Wording } from "../i18n/wording";
import { fileList } from "./obstacles";

/** `RailFacts` is the part of a rail's row that needs wording. */
export interface RailFacts {
  state: keyof Strings["rail"]["states"];
  inferred: boolean;
  check: keyof Strings["rail"]["checks"];
  landing: keyof Strings["rail"]["landings"];
  order: number | null;
  ahead: number;
  uncommitted: number;
  overlap: { name: string; files: string[] }[];
}

/** Idle is what is left when nothing is known, so it is not called a guess. */
export function isGuess({ state, inferred }: RailFacts): boolean {
  return inferred && state !== "idle";
}

export function stateText(words: Wording, row: RailFacts): string {
  const { states, inferred } = words.strings.rail;
  return isGuess(row) ? words.fill(inferred, { state: states[row.state] }) : states[row.state];
}

/** Gives texts such as `2 commits` and `1 uncommitted file`, each if there is any. */
export function changeTexts(words: Wording, { ahead, uncommitted }: RailFacts): string[] {
  const { rail } = words.strings;
  return [
    ...(ahead > 0 ? [words.counted("commits", ahead)] : []),
    ...(uncommitted > 0 ? [words.count(rail.uncommitted, uncommitted)] : []),
  ];
}

export function overlapTexts(words: Wording, { overlap }: RailFacts): string[] {
  return overlap.map(({ name, files }) =>
    words.fill(words.strings.rail.overlap, { name, files: fileList(words, files) }),
  );
}

/** Gives a landing state, with the worktree's place in the landing order if it has one. */
export function landingText(words: Wording, { landing, order }: RailFacts): string {
  return words.strings.rail.landings[landing] + (order ? ` #${words.number(order)}` : "");
}

/**
 * Gives the time that a live view waits after a reading that took so long. Large repositories get a fifth of the time
 * at most.
 */
export function restAfter(milliseconds: number): number {
  return Math.max(1000, 4 * milliseconds);
}

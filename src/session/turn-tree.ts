// A session's turns form a tree, and any path through it can be read as a conversation.
import { CwError } from "../platform/errors";
import { isFromSideFile, type Message, startsTurn } from "./model";
import { oneLine } from "./text";

/** These are a session's messages on every branch. They can be gone through more than once. */
export interface Written {
  messages: Iterable<Message>;
  /** These turns are off the live branch. */
  abandoned: Set<number>;
}

export interface OtherBranch {
  /** The number is that of the branch's last turn, in the order written. */
  branch: number;
  /** It has so many turns, and the first `shared` of them are on the live branch too. */
  turns: number;
  shared: number;
  lastPrompt: string;
}

/** Gives each turn's prompt, with the turn that it follows. A copy that cw 0.1.0 made knows only which turns are live. */
function promptsOf({ messages, abandoned }: Written): Map<number, { follows: number; text: string }> {
  const prompts = new Map<number, { follows: number; text: string }>();
  let lastLive = 0;
  for (const message of messages) {
    const { turn, follows = turn - 1, text } = message;
    if (!startsTurn(message) || turn < 1 || prompts.has(turn)) continue;
    prompts.set(turn, { follows: abandoned.has(turn) ? follows : lastLive, text: oneLine(text) });
    if (!abandoned.has(turn)) lastLive = turn;
  }
  return prompts;
}

function pathTo(last: number, prompts: Map<number, { follows: number }>): number[] {
  const path: number[] = [];
  for (let turn = last; turn > 0; turn = prompts.get(turn)?.follows ?? turn - 1) path.push(turn);
  return path;
}

function turnsThrough(through: number, written: Written): Set<number> {
  const prompts = promptsOf(written);
  const below = [through];
  for (const [turn, { follows }] of prompts) if (below.includes(follows)) below.push(turn);
  return new Set([0, ...pathTo(below.at(-1) as number, prompts)]);
}

/** Gives the live branch, or the one that goes through a turn, as far as the latest turn that came of that one. */
export function branchOf(written: Written, through?: number): Iterable<Message> {
  const { messages, abandoned } = written;
  const isOff = through !== undefined && abandoned.has(through);
  if (through !== undefined && !isOff && !promptsOf(written).has(through))
    throw new CwError(`this session has no branch ${through}`, "cw show REF --outline lists its branches");
  const turns = isOff ? turnsThrough(through, written) : undefined;
  return {
    *[Symbol.iterator]() {
      for (const message of messages) if (turns?.has(message.turn) ?? !abandoned.has(message.turn)) yield message;
    },
  };
}

export function otherBranches(written: Written): OtherBranch[] {
  const { abandoned } = written;
  if (abandoned.size === 0) return [];
  const prompts = promptsOf(written);
  const followed = new Set(prompts.values().map(({ follows }) => follows));
  return [...prompts].flatMap(([branch, { text }]) => {
    if (!abandoned.has(branch) || followed.has(branch)) return [];
    const path = pathTo(branch, prompts);
    return { branch, turns: path.length, shared: path.filter((turn) => !abandoned.has(turn)).length, lastPrompt: text };
  });
}

/** Gives each message of a branch with the number that the outline has for its turn, or 0 if it is in none. */
export function* withTurnNumbers(messages: Iterable<Message>): Generator<[Message, number]> {
  let number = 0;
  for (const message of messages) {
    if (startsTurn(message)) number++;
    yield [message, isFromSideFile(message) ? 0 : number];
  }
}

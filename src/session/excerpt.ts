// An excerpt is the one bounded view of a session, for show, handoffs and anything else that has a budget.
import { plural } from "../platform/format";
import { isDialogue, isFromSideFile, type Message, startsTurn } from "./model";
import { cut } from "./text";
import { topicOf } from "./titles";

/** A gap stands where messages were left out. */
export interface Gap {
  role: "gap";
  count: number;
  /** Only tool calls and results were left out here, and no dialogue. */
  toolsOnly: boolean;
  /** The gap runs to the end of the session. */
  last?: true;
}

export type MessageOrGap = Message | Gap;

interface Held {
  message: Message;
  /** The index is the message's place among all of the session's messages. */
  index: number;
  dialogueBefore: number;
}

const TOOL_CHARS = 600;
/** What a subagent found stands for many calls of its own. */
const FINDING_CHARS = 2400;
/** These bytes pay for a message's heading or fence, and for a gap mark before it. */
const ENTRY_OVERHEAD = 60;
/** Tool traffic may take this share of the budget when dialogue could use all of it. */
const TOOL_SHARE = 0.4;
const MAX_OPENING_PROMPTS = 3;

/** A trim mark tells the reader how many characters were left out. */
export type TrimMark = (chars: number) => string;

const englishMark: TrimMark = (chars) => `${chars} chars trimmed`;

/** Folding keeps the start and the end, where a command's subject and outcome are. */
export function fold(text: string, chars: number = TOOL_CHARS, mark: TrimMark = englishMark): string {
  if (text.length <= chars) return text;
  const head = cut(text, Math.ceil(chars / 2));
  const tail = text.slice(-Math.floor(chars / 2)).toWellFormed();
  return `${head}\n...[${mark(text.length - head.length - tail.length)}]...\n${tail}`;
}

export function trim(text: string, chars: number, mark: TrimMark = englishMark): string {
  const head = cut(text, chars);
  return head.length === text.length ? text : `${head}...[${mark(text.length - head.length)}]`;
}

function shortened({ role, kind, text }: Message, budget: number, mark?: TrimMark): string {
  if (role === "call" || role === "result") return fold(text, kind ? FINDING_CHARS : TOOL_CHARS, mark);
  const bytesPerChar = Buffer.byteLength(text) / text.length || 1;
  const chars = Math.floor(budget / (role === "recap" ? 4 : 6) / bytesPerChar);
  // A prompt says what it wants first, before what was pasted; a reply also ends with its conclusion.
  return role === "assistant" || role === "recap" ? fold(text, chars, mark) : trim(text, chars, mark);
}

function cost(held: Held[]): number {
  return held.reduce((sum, { message }) => sum + Buffer.byteLength(message.text) + ENTRY_OVERHEAD, 0);
}

function newestWithin(held: Held[], budget: number): Held[] {
  let from = held.length;
  for (let left = budget; from > 0; from--) {
    left -= cost(held.slice(from - 1, from));
    if (left < 0) break;
  }
  return held.slice(from);
}

/** A window holds the newest messages of one kind, so that memory follows the budget and not the session. */
class Window {
  held: Held[] = [];
  private added = 0;

  constructor(private readonly budget: number) {}

  add(one: Held): void {
    this.held.push(one);
    this.added += cost([one]);
    if (this.added < this.budget * 4) return;
    this.held = newestWithin(this.held, this.budget);
    this.added = 0;
  }
}

function withGaps(held: Held[], end: Omit<Held, "message">): MessageOrGap[] {
  const entries: MessageOrGap[] = [];
  let next = { index: 0, dialogueBefore: 0 };
  for (const { message, index, dialogueBefore } of [...held, { ...end, message: undefined }]) {
    if (index > next.index)
      entries.push({ role: "gap", count: index - next.index, toolsOnly: dialogueBefore === next.dialogueBefore });
    if (!message) break;
    entries.push(message);
    next = { index: index + 1, dialogueBefore: dialogueBefore + Number(isDialogue(message)) };
  }
  return entries;
}

/**
 * An excerpt collects about `budget` bytes of a session: its opening, the latest compaction recap, the last prompt, and
 * as much of the newest dialogue and folded tool traffic as fits. Bytes track tokens in any script.
 */
export class Excerpt {
  private readonly dialogue: Window;
  private readonly tools: Window;
  private readonly opening: Held[] = [];
  private openingIsDone = false;
  private recap: Held | undefined;
  private lastPrompt: Held | undefined;
  private readonly position = { index: 0, dialogueBefore: 0 };

  constructor(
    private readonly budget: number,
    private readonly mark?: TrimMark,
  ) {
    this.dialogue = new Window(budget);
    this.tools = new Window(budget);
  }

  add(message: Message): void {
    const { role, kind } = message;
    if (role === "output" && !kind) return;
    const isPrompt = startsTurn(message) || role === "seed";
    const held = { message: { ...message, text: shortened(message, this.budget, this.mark) }, ...this.position };
    if (isPrompt && !this.openingIsDone) {
      const saysSomething = role !== "seed" && topicOf(held.message.text) !== "";
      this.openingIsDone = this.opening.push(held) >= MAX_OPENING_PROMPTS || saysSomething;
    } else if (role === "recap") this.recap = held;
    else (isPrompt || isDialogue(message) || kind === "stop" ? this.dialogue : this.tools).add(held);
    if (isPrompt) this.lastPrompt = held;
    this.position.index++;
    this.position.dialogueBefore += Number(isDialogue(message));
  }

  entries(): MessageOrGap[] {
    const { dialogue, tools, lastPrompt } = this;
    const pinned = [...new Set([...this.opening, this.recap, lastPrompt])].filter((held) => held !== undefined);
    const left = this.budget - cost(pinned);
    const unpinned = dialogue.held.filter((held) => held !== lastPrompt);
    const said = newestWithin(unpinned, left - Math.min(cost(tools.held), left * TOOL_SHARE));
    const from = said.length < unpinned.length ? (said[0]?.index ?? 0) : 0;
    const done = newestWithin(tools.held, left - cost(said)).filter(({ index }) => index > from);
    // A result whose call was left out says little.
    while (done[0] && done[0] !== tools.held[0] && done[0].message.role === "result") done.shift();
    return withGaps(
      [...pinned, ...said, ...done].sort((a, b) => a.index - b.index),
      this.position,
    );
  }
}

export function excerpt(messages: Iterable<Message>, budget: number, mark?: TrimMark): MessageOrGap[] {
  const collected = new Excerpt(budget, mark);
  for (const message of messages) collected.add(message);
  return collected.entries();
}

/** A spot is a stretch of one message's text. The message is named by its `seq`. */
export interface Spot {
  message: number;
  start: number;
  end: number;
}

export interface Surroundings {
  budget: number;
  /** So many of the budget's bytes may go to what precedes the spot. */
  lead: number;
  /** The spot is kept within so many lines of its message's start. */
  leadLines?: number;
  mark?: TrimMark;
}

/** Cuts a message down to what surrounds a spot, and gives the spot's offsets in what is left. */
function cutAround(message: Message, spot: Spot, options: Surroundings): [Message, Spot] {
  const { budget, lead, leadLines = Number.POSITIVE_INFINITY, mark = englishMark } = options;
  const { text } = message;
  const chars = Math.floor(budget / 12);
  const lines = text.slice(Math.max(0, spot.start - Math.min(lead, chars)), spot.start).split("\n");
  const before = lines.slice(-leadLines).join("\n").toWellFormed();
  const from = spot.start - before.length;
  const head = from > 0 ? `[${mark(from)}]...${before}` : before;
  const { length } = text.slice(spot.start, spot.end);
  const cutText = head + trim(text.slice(spot.start), length + chars, mark);
  return [
    { ...message, text: cutText },
    { ...spot, start: head.length, end: head.length + length },
  ];
}

/**
 * Collects about `budget` bytes around a spot: its turn's prompt, what led up to it and what followed. The spot comes back
 * with its offsets in the message as that was cut.
 */
export function excerptAround(
  messages: Iterable<Message>,
  spot: Spot,
  options: Surroundings,
): { entries: MessageOrGap[]; spot: Spot } {
  const { budget, lead, mark } = options;
  const earlier = new Window(lead);
  const position = { index: 0, dialogueBefore: 0 };
  let prompt: Held | undefined;
  let kept: Held[] | undefined;
  let [shown, left] = [spot, budget];
  for (const message of messages) {
    const isSpot = message.seq === spot.message;
    if (!isSpot && message.role === "output" && !message.kind) continue;
    const hold = (text: string): Held => ({ message: { ...message, text }, ...position });
    if (isSpot) {
      const [found, within] = cutAround(message, spot, options);
      const before = newestWithin(earlier.held, lead);
      const isPinned = prompt && !startsTurn(message) && !isFromSideFile(message);
      if (prompt && isPinned && prompt.index < (before[0] ?? position).index) before.unshift(prompt);
      kept = [...before, hold(found.text)];
      [shown, left] = [within, budget - cost(kept)];
    } else if (!kept) {
      earlier.add(hold(shortened(message, budget, mark)));
      if (startsTurn(message)) prompt = hold(shortened(message, Math.min(budget, 3 * lead), mark));
    } else if (left > 0) {
      const held = hold(shortened(message, budget, mark));
      left -= cost([held]);
      if (left >= 0) kept.push(held);
    }
    position.index++;
    position.dialogueBefore += Number(isDialogue(message));
  }
  const entries = withGaps(kept ?? [], position);
  const end = entries.at(-1);
  if (end?.role === "gap") end.last = true;
  return { entries: entries[0]?.role === "gap" ? entries.slice(1) : entries, spot: shown };
}

export function describeGap({ count, toolsOnly, last }: Gap): string {
  if (last) return `[... rest of the session elided ...] (${plural(count, "message")})`;
  if (toolsOnly) return `[... ${plural(count, "tool message")} elided ...]`;
  return `[... middle of the session elided ...] (${plural(count, "message")})`;
}

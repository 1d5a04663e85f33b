import { statSync } from "node:fs";
import { type Cursor, cursorAt } from "../platform/cursor";
import { readRecords } from "../platform/records";
import { Branches, type SavedBranches } from "./branches";
import { absolutePath, type CallText, describeCall } from "./calls";
import { CARRIED_OVER, handoffOrigin, ownWords } from "./handoff-text";
import type { HiddenReason, Message, Origin, Overview, Role, Source } from "./model";
import { firstAnswer, type InjectedText, isRecap, typedText, withoutReminders } from "./prompts";
import { oneLine, parseIfValid, sanitize, stripControls, textOf, timeOf } from "./text";
import { isPaste, isPleasantry, restatesSeed, topicOf } from "./titles";
import type { Usage } from "./usage";

/** Facts are what a store says about a session, apart from its messages. */
export interface Facts {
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
}

/** A checkpoint lets the next read start where this one stopped. It holds no unmasked text. */
export interface Checkpoint {
  cursor: Cursor;
  facts: Facts;
  branches: SavedBranches;
  memo: object;
  skipped: number;
}

interface ResultDetails {
  callId?: string;
  failed?: boolean;
}

/** Only the start of a message is ever shown in a listing. */
const DIGEST_CHARS = 4000;

function line(value: unknown): string {
  return typeof value === "string" ? oneLine(value) : "";
}

/**
 * Every reader writes to a transcript. It applies the rules that all agents share (what is a turn, a title, the live
 * branch), passes each message on unsanitized as it comes, and keeps no more than an overview needs.
 */
export class Transcript {
  readonly facts: Facts;
  readonly branches: Branches;
  /** This counts the lines and rows that could not be read. */
  skipped: number;
  private readonly readerMemo: object;
  private cursor: Cursor | undefined;

  constructor(
    private readonly injected: InjectedText[],
    private readonly onMessage?: (message: Message) => void,
    private readonly from?: Checkpoint,
    private readonly onUsage?: (usage: Usage) => void,
  ) {
    this.facts = { ...from?.facts };
    this.branches = new Branches(from?.branches);
    this.readerMemo = { ...from?.memo };
    this.skipped = from?.skipped ?? 0;
  }

  /** This read carries on from a checkpoint, so whatever precedes the followed file has been read. */
  get resumed(): boolean {
    return this.from !== undefined;
  }

  /** The memo is the reader's own state between records, which a checkpoint keeps. */
  memo<Shape extends object>(): Partial<Shape> {
    return this.readerMemo;
  }

  /** `follow` reads the source's append-only JSON Lines file, from the checkpoint if there is one. */
  async follow<Shape>(path: string, onRecord: (record: Shape) => void): Promise<void> {
    const before = statSync(path);
    const read = await readRecords(path, onRecord, this.from?.cursor.offset);
    if (read.records === 0 && read.skipped > 0 && !this.resumed)
      throw new Error("it is not JSON Lines, with one whole record on each line");
    this.skipped += read.skipped;
    if (!path.endsWith(".zst")) this.cursor = cursorAt(path, read.offset, before);
  }

  /** A database row whose JSON is broken is counted as skipped. */
  parseRow<Shape>(json: string): Shape | undefined {
    const row = parseIfValid<Shape>(json);
    if (row === undefined) this.skipped++;
    return row ?? undefined;
  }

  /** A user-role message, given as a string or as blocks, becomes a turn only if a person typed something in it. */
  prompt(content: unknown, time: unknown): void {
    const blocks = (Array.isArray(content) ? content : [content]).map(textOf);
    const opening = blocks[0] ?? "";
    const shell = firstAnswer(this.injected, (rule) => rule.shellEscape?.(opening));
    if (isRecap(opening, this.injected)) this.recap(opening, time);
    else if (shell?.command !== undefined) this.call("shell", { command: shell.command }, time);
    else if (shell) this.result(shell.output, time);
    else this.typed(this.typedIn(blocks), time);
  }

  typedIn(blocks: string[]): string {
    return blocks.flatMap((block) => typedText(block, this.injected) || []).join("\n");
  }

  reply(content: unknown, time: unknown): void {
    const text = textOf(content).trim();
    if (!text) return;
    const words = ownWords(text);
    if (words) this.branches.current.lastWords = words.slice(0, DIGEST_CHARS);
    this.emit("assistant", text, time);
  }

  /** `input` is an object, a JSON string or free text. */
  call(tool: string | undefined, input: unknown, time: unknown, callId?: string): void {
    this.describedCall(tool, this.onMessage ? describeCall(input) : { text: "" }, time, callId);
  }

  describedCall(tool: string | undefined, { text, action, files }: CallText, time: unknown, callId?: string): void {
    const edited = files?.map((file) => absolutePath(file, this.facts.cwd));
    this.emit("call", text, time, { tool: String(tool ?? "tool"), callId, action, files: edited });
  }

  result(content: unknown, time: unknown, { callId, failed }: ResultDetails = {}): void {
    const text = this.onMessage ? withoutReminders(textOf(content)) : "";
    this.emit("result", text, time, { callId, failed: failed || undefined });
  }

  /** Output is searched but is no part of the conversation, such as a subagent's work in its parent's file. */
  output(content: unknown, time: unknown): void {
    const text = this.onMessage ? withoutReminders(textOf(content)) : "";
    if (text) this.emit("output", text, time);
  }

  recap(content: unknown, time: unknown): void {
    const text = withoutReminders(textOf(content)).trim();
    if (text) this.emit("recap", text, time);
  }

  /** A reader reports every record of a request's tokens, rewound and inherited ones too. Each is counted once. */
  usage(usage: Usage): void {
    this.onUsage?.({ ...usage, model: usage.model || this.facts.model });
  }

  subagentOf(parent: string | null | undefined): void {
    Object.assign(this.facts, { hidden: "subagent", parent });
  }

  /** A reader calls this where inherited history ends, because a fork is titled by its own first prompt. */
  fork(parentId: string): void {
    this.facts.origin = { kind: "fork", id: parentId };
    this.branches.current.topic = "";
  }

  overview(source: Source): Overview {
    const { facts } = this;
    const turn = this.branches.current;
    const wordless = !facts.hasMessages && !facts.origin;
    const emptiness = facts.cleared ? "clear-leftover" : "empty";
    const stored = [line(facts.name), line(facts.autoTitle)].map((title) => (restatesSeed(title) ? "" : title));
    // A titler that is given only a greeting stores the greeting.
    const name = stored[0] === turn.firstPrompt && isPleasantry(turn.firstPrompt) ? "" : stored[0];
    const autoTitle = stored[1] && topicOf(stored[1]);
    const updated = turn.updated || timeOf(facts.updated) || timeOf(facts.started) || source.mtime;
    return {
      title: name || autoTitle || oneLine(turn.topic) || (facts.origin ? "" : stored[1] || oneLine(turn.firstPrompt)),
      named: Boolean(name),
      cwd: typeof facts.cwd === "string" ? facts.cwd : "",
      branch: line(facts.branch) || null,
      model: line(facts.model) || null,
      turns: turn.depth,
      firstPrompt: oneLine(turn.firstPrompt) || null,
      lastPrompt: oneLine(turn.lastPrompt) || null,
      lastWords: oneLine(turn.lastWords) || null,
      started: timeOf(facts.started) || updated,
      updated,
      hidden: facts.hidden ?? (wordless ? emptiness : facts.archived ? "archived" : null),
      parent: typeof facts.parent === "string" ? facts.parent : null,
      origin: typeof facts.origin?.id === "string" ? facts.origin : null,
      skipped: this.skipped,
    };
  }

  /** There is a checkpoint only if the reader followed a file. */
  checkpoint(): Checkpoint | null {
    if (!this.cursor) return null;
    const masked = <Value>(value: Value): Value =>
      JSON.parse(JSON.stringify(value, (_, field) => (typeof field === "string" ? sanitize(field) : field)));
    return {
      cursor: this.cursor,
      facts: { ...masked(this.facts), cwd: this.facts.cwd },
      branches: this.branches.save(),
      memo: masked(this.readerMemo),
      skipped: this.skipped,
    };
  }

  private typed(text: string, time: unknown): void {
    const { current } = this.branches;
    if (!text || (current.depth === 0 && this.openedByProgram(text, time))) return;
    const digest = text.slice(0, DIGEST_CHARS);
    if (this.facts.hidden === "subagent") {
      current.topic ||= digest;
      this.emit("task", text, time);
    }
    // A review's or a judge's prompts only quote other sessions.
    if (this.facts.hidden) return;
    const turn = this.branches.startTurn();
    turn.firstPrompt ||= digest;
    turn.topic ||= topicOf(digest);
    turn.lastPrompt = digest;
    if (!isPaste(digest)) turn.lastWords = digest;
    this.emit("user", text, time);
  }

  /** A handoff, a judge or an approval review writes a first prompt that is no turn. */
  private openedByProgram(text: string, time: unknown): boolean {
    const origin = this.facts.origin ? undefined : handoffOrigin(text);
    if (origin) {
      this.facts.origin = origin;
      this.facts.seeded = !text.includes(CARRIED_OVER);
      this.emit("seed", text, time);
      return true;
    }
    const run = firstAnswer(this.injected, (rule) => rule.machineRun?.(text));
    Object.assign(this.facts, run);
    return run !== undefined;
  }

  private emit(role: Role, text: string, rawTime: unknown, details?: Partial<Message>): void {
    const time = timeOf(rawTime);
    const turn = this.branches.current;
    this.facts.hasMessages = true;
    if (time > 0) {
      this.facts.started ||= time;
      if (role !== "recap") turn.updated = Math.max(turn.updated, time);
    }
    this.onMessage?.({ role, text, time, turn: turn.index, ...details });
  }
}

/** The result is safe to store and show. With `mask` off it keeps secrets, but never terminal escapes. */
export function sanitizeMessage(message: Message, mask = true): Message {
  const clean = mask ? sanitize : stripControls;
  const text = clean(message.text).toWellFormed();
  if (message.role !== "call") return { ...message, text };
  return { ...message, text, tool: line(message.tool), files: message.files?.map(clean) };
}

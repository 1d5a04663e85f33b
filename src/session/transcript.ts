import { statSync } from "node:fs";
import { type Cursor, cursorAt } from "../platform/cursor";
import { readRecords } from "../platform/records";
import { Branches, type SavedBranches } from "./branches";
import { absolutePath, type CallText, describeCall } from "./calls";
import { type Draft, type ExchangeState, Exchanges, type Outcome } from "./exchanges";
import { BROUGHT_BACK, CARRIED_OVER, endsHandoff, handoffOrigin, ownWords, WORK_STATE_HEADING } from "./handoff-text";
import { imagesIn, type StoredImage } from "./images";
import { countUnknown, type KnownKinds } from "./kinds";
import type { ImageMark, Message, Overview, Role, Source, StopReason } from "./model";
import { type Facts, overviewOf } from "./overview";
import { firstAnswer, type InjectedText, type Report, splitPastes, typedText, withoutReminders } from "./prompts";
import { lineOf, parseIfValid, sanitize, textOf, timeOf } from "./text";
import { isPaste, topicOf } from "./titles";
import { wantsEdits, withEdits, withFollowUp, withReply } from "./topics";
import type { Usage } from "./usage";
import { openTasks, stageAfter } from "./work-state";

/** A checkpoint lets the next read start where this one stopped. It holds no unmasked text. */
export interface Checkpoint {
  cursor: Cursor;
  facts: Facts;
  branches: SavedBranches;
  memo: object;
  exchanges: ExchangeState;
  skipped: number;
}

interface PromptDetails {
  /** The record is marked as one that a person typed. */
  byPerson?: boolean;
  /** A reader gives the images when they are not among the blocks of the content. */
  images?: ImageMark[];
}

const RATE_LIMIT = /\b429\b|rate.?limit|usage.?limit|quota|too many requests|hit your .{0,20}limit/i;

/** Only the start of a message is ever shown in a listing. */
const DIGEST_CHARS = 4000;

/** The tools that write a task list have such names. A listing looks into few other calls. */
const LIST_KEEPER = /todo|plan/i;
const TODOS_KEPT = 10;

/**
 * Every reader writes to a transcript. It applies the rules that all agents share (what is a turn, a title, the live
 * branch), passes each message on unsanitized as it comes, and keeps no more than an overview needs.
 */
export class Transcript {
  readonly facts: Facts;
  readonly branches: Branches;
  /** This counts the lines and rows that could not be read. */
  skipped: number;
  /** This listener is given each image's data in base64. Without it, no image is loaded. */
  onImage?: (mark: ImageMark, load: () => string | undefined) => void;
  private readonly exchanges: Exchanges;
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
    this.exchanges = new Exchanges(injected, from?.exchanges);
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

  /** A reader passes the kind of each record and item through this, so that one that it does not know is counted. */
  meet({ sort, has }: KnownKinds, name: unknown): void {
    if (typeof name === "string" && !has(name))
      this.facts.unknownKinds = countUnknown(this.facts.unknownKinds, sort, name);
  }

  /** A reader says of each prompt whether a script sent it, where the store tells. */
  sentByScript(scripted: boolean): void {
    this.facts.scripted = scripted && this.facts.scripted !== false;
  }

  /** A user-role message, given as a string or as blocks, becomes a turn only if a person typed something in it. */
  prompt(content: unknown, time: unknown, { byPerson, images }: PromptDetails = {}): void {
    const blocks = (Array.isArray(content) ? content : [content]).map(textOf);
    const opening = blocks[0]?.trim() ?? "";
    const opensWith = (sort: "recap" | "interruption"): boolean =>
      !byPerson && this.injected.some((rule) => rule[sort]?.test(opening));
    const shell = firstAnswer(this.injected, (rule) => rule.shellEscape?.(opening));
    if (opensWith("recap")) this.recap(opening, time);
    else if (shell?.command !== undefined) this.call("shell", { command: shell.command }, time);
    else if (shell) this.result(shell.output, time);
    else {
      // What the user typed after breaking off may follow in the same message.
      if (opensWith("interruption")) this.interruption(time);
      const others = byPerson ? blocks : blocks.filter((block) => !this.notice(block, time));
      this.typed(this.typedIn(others, byPerson), time, images ?? this.markImages(imagesIn(content)));
    }
  }

  /** A message that is marked as nobody's may still hold reports. The result says whether it did. */
  notice(content: unknown, time: unknown): boolean {
    const text = withoutReminders(textOf(content)).trim();
    const reports = firstAnswer(this.injected, (rule) => rule.reports?.(text));
    for (const report of reports ?? []) this.report(report, time);
    return reports !== undefined;
  }

  /** The user said this within a turn, about a call or in answer to a question. */
  remark(kind: "answer" | "feedback", content: unknown, time: unknown, callId?: string): void {
    const text = this.typedIn([content].flat().map(textOf));
    if (text) this.add({ role: "user", kind, text: splitPastes(text, this.injected).text, callId }, time);
  }

  typedIn(blocks: string[], byPerson = false): string {
    return blocks.flatMap((block) => typedText(block, this.injected, byPerson) || []).join("\n");
  }

  /** Images are numbered as they are met, and the caller gives the marks to the message that they came with. */
  markImages(images: StoredImage[]): ImageMark[] | undefined {
    if (images.length === 0) return undefined;
    return images.map(({ mediaType, bytes, data }) => {
      this.facts.images = (this.facts.images ?? 0) + 1;
      const mark = { number: this.facts.images, mediaType, bytes };
      this.onImage?.(mark, typeof data === "function" ? data : () => data);
      return mark;
    });
  }

  reply(content: unknown, time: unknown, kind?: "plan" | "question"): void {
    const text = textOf(content).trim();
    if (text) this.add({ role: "assistant", kind, text }, time);
    const { origin } = this.facts;
    // A handoff of cw 0.1.0 has no closing line, and ends with the state of the work if it has one.
    if (origin?.kind === "handoff" && (endsHandoff(text) || (!origin.turns && text.includes(WORK_STATE_HEADING))))
      Object.assign(origin, { turns: this.branches.current.depth, time: timeOf(time) });
  }

  /** `input` is an object, a JSON string or free text. */
  call(tool: string | undefined, input: unknown, time: unknown, callId?: string): void {
    const spoken = this.exchanges.call(tool, input, callId);
    const isNeeded = this.onMessage || wantsEdits(this.branches.current.clues) || LIST_KEEPER.test(tool ?? "");
    if (spoken) this.add(spoken, time);
    else this.describedCall(tool, isNeeded ? describeCall(input) : { text: "" }, time, callId);
  }

  describedCall(tool: string | undefined, { text, action, files }: CallText, time: unknown, callId?: string): void {
    const edited = files?.map((file) => absolutePath(file, this.facts.cwd));
    if (files) this.branches.current.clues = withEdits(this.branches.current.clues, files);
    this.emit("call", text, time, { tool: String(tool ?? "tool"), callId, action, files: edited });
  }

  result(content: unknown, time: unknown, outcome: Outcome & { images?: StoredImage[] } = {}): void {
    const images = this.markImages(outcome.images ?? imagesIn(content));
    const concerned = this.exchanges.concerns(outcome);
    const text = this.onMessage || concerned ? withoutReminders(textOf(content)) : "";
    if (!concerned) this.emit("result", text, time, { callId: outcome.callId, images });
    else
      for (const [at, draft] of this.exchanges.result(text, outcome).entries())
        this.add(at ? draft : { ...draft, images }, time);
  }

  /** What a teammate sends is the task of a subagent's run, and of a session that it opens. */
  report({ text, sender, callId, failed }: Report, time: unknown): void {
    if (sender === "teammate" && (this.facts.hidden || !this.facts.hasMessages)) this.task(text, time);
    else this.emit("result", text, time, { kind: sender && "subagent", callId, failed: failed || undefined });
  }

  /** The turn ended on an error. `code` is whatever else the store says of it, such as an HTTP status. */
  failure(message: unknown, time: unknown, code?: unknown): void {
    const text = textOf(message).trim();
    this.stop(RATE_LIMIT.test(`${JSON.stringify(code)} ${text.slice(0, 500)}`) ? "rate-limit" : "error", text, time);
  }

  interruption(time: unknown): void {
    this.stop("interrupted", "", time);
  }

  /** A reader adds a message that no other method makes, such as a verdict that its store records in its own way. */
  add({ role, text, ...details }: Draft, time: unknown): void {
    const words = role === "assistant" && ownWords(text);
    const turn = this.branches.current;
    if (words) [turn.lastWords, turn.clues] = [words.slice(0, DIGEST_CHARS), withReply(turn.clues, words, turn.depth)];
    this.emit(role, text, time, details);
  }

  /** Passes on a message to which another cw has applied these rules already. */
  relay(message: Message): void {
    this.facts.hasMessages = true;
    this.onMessage?.(message);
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
    Object.assign(this.branches.current, { topic: "", clues: {} });
  }

  overview(source: Source): Overview {
    return overviewOf(source, this.facts, this.branches.current, this.skipped);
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
      exchanges: masked(this.exchanges.state),
      skipped: this.skipped,
    };
  }

  /** Retries record the same stop again and again. A stop does not make a session newer, or less empty. */
  private stop(reason: StopReason, text: string, time: unknown): void {
    const turn = this.branches.current;
    turn.ending = { stage: "replied", ...turn.ending, stop: reason };
    if (this.facts.stopped === reason) return;
    this.facts.stopped = reason;
    this.onMessage?.({
      role: "output",
      kind: "stop",
      reason,
      text,
      time: timeOf(time),
      turn: this.branches.current.index,
    });
  }

  private task(text: string, time: unknown, images?: ImageMark[]): void {
    this.branches.current.topic ||= text.slice(0, DIGEST_CHARS);
    this.emit("task", text, time, { images });
  }

  private typed(prompt: string, time: unknown, images?: ImageMark[]): void {
    const named = prompt || images?.map(({ number }) => `[Image #${number}]`).join(" ");
    if (!named || this.cameBack(named, time)) return;
    if (this.branches.current.depth === 0 && this.openedByProgram(named, time)) return;
    const { text, words } = splitPastes(named, this.injected);
    const digest = words.slice(0, DIGEST_CHARS);
    if (this.facts.hidden === "subagent") this.task(text, time, images);
    // A review's or a judge's prompts only quote other sessions.
    if (this.facts.hidden) return;
    const turn = this.branches.startTurn();
    turn.firstPrompt ||= digest;
    if (turn.topic) turn.clues = withFollowUp(turn.clues, digest);
    turn.topic ||= topicOf(digest);
    turn.lastPrompt = digest;
    if (!isPaste(digest)) turn.lastWords = digest;
    const follows = turn.parent?.index === turn.index - 1 ? undefined : turn.parent?.index;
    this.emit("user", text, time, { images, follows });
  }

  /** A thread that returns to an agent has its opening after the turns of that agent's earlier session. */
  private cameBack(text: string, time: unknown): boolean {
    const { facts } = this;
    const origin = handoffOrigin(text);
    if (!origin || !text.includes(BROUGHT_BACK)) return false;
    // A fork that was made later only inherits the opening.
    if (facts.origin?.kind !== "fork" || timeOf(facts.started) <= timeOf(time)) facts.origin = origin;
    this.sentByScript(false);
    this.emit("seed", text, time);
    return true;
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
    this.facts.stopped = undefined;
    if (time > 0) {
      this.facts.started ||= time;
      if (role !== "recap") turn.updated = Math.max(turn.updated, time);
    }
    const message = { role, text, time, turn: turn.index, ...details };
    this.followEnding(message);
    this.onMessage?.(message);
  }

  private followEnding(message: Message): void {
    const turn = this.branches.current;
    const stage = stageAfter(message);
    // A list that precedes a handoff's opening is older than those of the sessions that the work went through.
    if (message.role === "seed") turn.ending = undefined;
    else if (stage && (stage !== turn.ending?.stage || turn.ending.stop))
      turn.ending = { stage, todos: turn.ending?.todos };
    if (message.action !== "todo") return;
    const open = openTasks(message.text);
    const todos = open.slice(0, TODOS_KEPT).map(lineOf);
    if (open.length > TODOS_KEPT) todos.push(`and ${open.length - TODOS_KEPT} more`);
    turn.ending = { stage: "working", ...turn.ending, todos };
  }
}

// A survey goes through a thread once, to find the state of the work and the size and worth of each message.
import { diffLines } from "../../session/calls";
import { NO_REPLY, quotingBytes, type StateSection, unquote } from "../../session/handoff-text";
import { type ImageMark, type Message, type Session, startsTurn } from "../../session/model";
import { topicOf } from "../../session/titles";
import { type CommandRun, WorkState } from "../../session/work-state";
import { leastCost, type Part, type Piece } from "./budget";
import type { Leg } from "./legs";
import { adoptState } from "./state-text";

export interface MessagePiece extends Piece {
  session: Session;
  images?: ImageMark[];
  /** The message is let go once it is certain to be left out, so that memory follows the budget. */
  message?: Message;
}

const RELEASE_INTERVAL = 2000;
const IN_THE_STATE = "[The output is under the state of the work, while this command is still failing.]";
const THE_PLAN = "[The plan is given below.]";
/** Claude Code and Gemini CLI draft a plan in a file of their own, which is no part of the work. */
const PLAN_FILE = /[\\/]\.\w+[\\/](?:.*[\\/])?plans[\\/][^\\/]*\.md$/;

/** Claude Code and Codex send these for the user, who has approved a plan and asked for a fresh context. */
const PLAN_AS_PROMPT = /^(?:Implement the following plan:|PLEASE IMPLEMENT THIS PLAN:)/;

/** Gives a message, with those that cw once quoted into it as themselves again, and any state of the work. */
function unquoted(message: Message): { messages: Message[]; state?: StateSection[] } {
  const { role, kind, text } = message;
  if (role !== "assistant" || kind)
    return { messages: role !== "seed" && (role !== "output" || kind) ? [message] : [] };
  const { drafts, state } = unquote(text);
  return { messages: drafts.map((draft) => ({ ...message, ...draft })), state };
}

function partOf({ role, kind }: Message): Part {
  if (kind === "plan" || kind === "verdict") return "plan";
  // An answer says little without its question.
  if (role === "user" || role === "task" || kind === "question") return "words";
  if (kind === "subagent") return "findings";
  if (role === "recap") return "recap";
  return role === "assistant" || kind === "stop" ? "replies" : "tools";
}

/** Gives the legs whose own records are in the last one's session. */
function legsRecordedIn(legs: Leg[]): Leg[] {
  const own = legs.filter(({ session }) => session.tool === legs.at(-1)?.session.tool);
  return own.slice(own.findLastIndex(({ cameBack }, at) => !cameBack || at === 0));
}

export class Survey {
  readonly state = new WorkState();
  /** Each message has a place here. It is empty if the target has the message already, or the state stands for it. */
  readonly pieces: (MessagePiece | undefined)[] = [];
  /** The last message is from this session. */
  lastActive: Session | undefined;
  /** The target has the failures at these places in its own records. */
  private readonly held = new Set<number | undefined>();
  private readonly openCalls = new Map<string | undefined, { at: number; isTodo: boolean }>();
  private readonly latest: Partial<Record<"prompt" | "recap" | "reply" | "stop", Piece>> = {};
  private approved: Piece[] = [];
  private undecided: Piece[] = [];
  /** These are the places of the texts that a plan would repeat, by hash. */
  private readonly drafts = new Map<number | bigint, number>();
  private hasGoal = false;

  /** The survey is made as this is gone through. It gives each message of the legs, for a caller that needs them too. */
  readonly reading: Generator<Message>;

  /** The legs up to `base` count only for the state, since the target continues that leg's session. */
  constructor(
    readonly legs: Leg[],
    readonly budgetBytes: number,
    readonly base = -1,
  ) {
    this.reading = this.read();
  }

  /** Reads whatever is left. */
  finish(): void {
    for (const _ of this.reading);
  }

  private *read(): Generator<Message> {
    const { legs, base } = this;
    const recorded = legsRecordedIn(legs.slice(0, base + 1));
    for (const [at, leg] of legs.entries()) {
      this.state.changeSession();
      const isRecorded = recorded.includes(leg);
      for (const written of leg.messages) {
        const { messages, state } = unquoted(written);
        for (const message of messages) {
          if (isRecorded && message.failed) this.held.add(this.pieces.length);
          // A compaction takes what precedes it from the model's sight.
          if (isRecorded && message.role === "recap") this.held.clear();
          this.add(message, leg.session);
        }
        if (state) adoptState(this.state, state);
        yield written;
      }
      if (at === base) this.pieces.fill(undefined);
    }
    for (const piece of Object.values(this.latest)) piece.leads = true;
    for (const piece of [...this.approved, ...this.undecided]) piece.isPlan = true;
    for (const { outcome } of this.state.failingCommands()) this.replace(outcome?.seq, IN_THE_STATE);
  }

  isHeld({ outcome }: CommandRun): boolean {
    return this.held.has(outcome?.seq);
  }

  private add(message: Message, session: Session): void {
    const { role, kind, text, images, action, callId } = message;
    const at = this.pieces.length;
    const files = message.files?.filter((file) => !PLAN_FILE.test(file));
    this.state.add({ ...message, files, seq: at });
    this.lastActive = session;
    const overhead = quotingBytes(message) + (startsTurn(message) ? NO_REPLY.length : 2);
    const piece = { part: partOf(message), bytes: Buffer.byteLength(text), overhead, session, images, message };
    if (this.pieces.push(piece) % RELEASE_INTERVAL === 0) this.releaseOldTools();
    this.rank(message, piece);

    if (kind === "plan") {
      const hash = Bun.hash(diffLines("+", text));
      this.replace(this.drafts.get(hash), THE_PLAN);
      this.drafts.set(hash, at);
    } else if (files?.length === 0) this.drafts.set(Bun.hash(text.slice(text.indexOf("\n")).trimEnd()), at);
    else if (role === "call") this.openCalls.set(callId, { at, isTodo: action === "todo" });
    else if (role === "result") {
      const call = this.openCalls.get(callId);
      this.openCalls.delete(callId);
      if (call && (call.isTodo || action === "todo")) this.pieces[call.at] = this.pieces[at] = undefined;
    }
  }

  private rank(message: Message, piece: Piece): void {
    const { role, kind, text, approved } = message;
    const { latest } = this;
    if (startsTurn(message)) {
      latest.prompt = piece;
      if (PLAN_AS_PROMPT.test(text)) [this.approved, this.undecided] = [[piece], []];
      if (!this.hasGoal && topicOf(text)) this.hasGoal = piece.leads = true;
    } else if (kind === "plan") this.undecided = [piece];
    else if (kind === "verdict") {
      const decided = [...this.undecided, piece];
      if (approved) this.approved = decided;
      // A plan that was turned down is worth no more than any reply.
      else for (const one of decided) one.part = "replies";
      this.undecided = [];
    } else if (piece.part === "words") piece.leads = true;
    else if (kind === "stop") latest.stop = piece;
    else if (role === "recap") latest.recap = piece;
    else if (role === "assistant") latest.reply = piece;
  }

  private replace(at: number | undefined, standIn: string): void {
    const piece = this.pieces[at ?? -1];
    if (piece?.message) Object.assign(piece, { message: { ...piece.message, text: standIn }, bytes: standIn.length });
  }

  /** Tool traffic is carried newest first. Twice the budget allows for pieces that later shrink or go. */
  private releaseOldTools(): void {
    for (let [at, cost] = [this.pieces.length - 1, 0]; at >= 0; at--) {
      const piece = this.pieces[at];
      if (piece?.part !== "tools") continue;
      if (!piece.message) return;
      cost += leastCost(piece);
      if (cost > 2 * this.budgetBytes) piece.message = undefined;
    }
  }
}

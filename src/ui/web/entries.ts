// This turns a session's messages into the entries that the transcript view draws.

import { labelOf, type Message, startsTurn } from "../../session/model";
import { outline } from "../../session/outline";
import { cut } from "../../session/text";
import { markdownTree, verbatimTree } from "./markdown";
import type { Contents, ToolUse, TranscriptEntry } from "./protocol";
import { diffLineKinds } from "./view/code";

/** A `Step` is a message with its place in the view. A call has its result beside it. */
export interface Step extends Pick<TranscriptEntry, "at" | "turn" | "opensReply" | "clipped"> {
  message: Message;
  result?: Message;
  /** The counts are kept from before clipping. */
  lines?: ToolUse["lines"];
}

const CLIPPED_SPEECH_CHARS = 20_000;
const CLIPPED_TOOL_CHARS = 3000;
const SUBJECT_CHARS = 200;
/** `MAX_WAITING_STEPS` is how long a call or result that lacks its partner may hold back the steps after it. */
const MAX_WAITING_STEPS = 100;

function isToolTraffic({ role }: Message): boolean {
  return role === "call" || role === "result" || role === "output";
}

type Pair = Pick<Step, "message" | "result">;

/** Puts each result beside its call. An agent may record a quick result before the call itself. */
function* pairsOf(messages: Iterable<Message>): Generator<Pair> {
  const waiting: Pair[] = [];
  const isAlone = ({ message, result }: Pair): boolean =>
    message.role === "call" ? !result : message.role === "result" && message.callId !== undefined;
  const partnerOf = ({ callId }: Message, role: Message["role"]): Pair | undefined =>
    waiting.find((pair) => isAlone(pair) && pair.message.role === role && pair.message.callId === callId);
  for (const message of messages) {
    const call = message.role === "result" ? partnerOf(message, "call") : undefined;
    const early = message.role === "call" ? partnerOf(message, "result") : undefined;
    if (early) waiting.splice(waiting.indexOf(early), 1);
    if (call) call.result = message;
    else waiting.push({ message, result: early?.message });
    while (waiting[0] && (!isAlone(waiting[0]) || waiting.length > MAX_WAITING_STEPS)) yield waiting.shift() as Pair;
  }
  yield* waiting;
}

export function* stepsOf(messages: Iterable<Message>): Generator<Step> {
  let [at, turn, replying] = [0, 0, false];
  for (const { message, result } of pairsOf(messages)) {
    const byAgent = message.role === "assistant" || isToolTraffic(message);
    if (startsTurn(message)) turn++;
    yield { message, result, at: at++, turn, opensReply: byAgent && !replying, clipped: false };
    replying = byAgent;
  }
}

function outputOf({ message, result }: Step): string {
  return (message.role === "call" ? result : message)?.text.trimEnd() ?? "";
}

function countLines(step: Step): ToolUse["lines"] {
  const kinds = step.message.action === "edit" ? diffLineKinds(step.message.text.split("\n")) : [];
  const output = outputOf(step);
  let lines = Number(output !== "");
  for (let at = output.indexOf("\n"); at >= 0; at = output.indexOf("\n", at + 1)) lines++;
  const count = (kind: string): number => kinds.filter((one) => one === kind).length;
  return { added: count("added"), removed: count("removed"), output: lines };
}

/** Gives a step that is small enough to keep, and to send unasked. */
export function clip(step: Step): Step {
  const { message, result } = step;
  const isTool = isToolTraffic(message);
  const limit = isTool ? CLIPPED_TOOL_CHARS : CLIPPED_SPEECH_CHARS;
  // A slice would keep the whole text in memory, so it is copied.
  const shortened = (one: Message): Message =>
    one.text.length > limit ? { ...one, text: Buffer.from(cut(one.text, limit)).toString() } : one;
  if (Math.max(message.text.length, result?.text.length ?? 0) <= limit) return step;
  const lines = isTool ? countLines(step) : undefined;
  return { ...step, message: shortened(message), result: result && shortened(result), lines, clipped: true };
}

function relativeTo(cwd: string, path: string): string {
  return cwd && path.startsWith(cwd) && /[\\/]/.test(path.charAt(cwd.length)) ? path.slice(cwd.length + 1) : path;
}

/** A field's name and the session's directory would fill a row, and leave each file that was read looking the same. */
function subjectOf({ role, action }: Message, text: string, cwd: string): string {
  const line = text.trimStart().split("\n", 1)[0] ?? "";
  const field = role === "call" && !action ? /^\w+: (\S.*)/.exec(line)?.[1] : undefined;
  return action === "todo" ? "" : cut(field ? relativeTo(cwd, field) : line, SUBJECT_CHARS);
}

export function entryOf(step: Step, cwd: string): TranscriptEntry {
  const { message, result, lines, ...rest } = step;
  const place = { ...rest, label: labelOf(result ?? message), images: (result ?? message).images };
  const { role, text, time, tool, action, files = [] } = message;
  if (role !== "call" && role !== "result" && role !== "output") {
    // In a prompt, `__init__` and `2*3*4` are meant as typed.
    const body = message.kind === "verdict" ? [] : role === "user" ? verbatimTree(text) : markdownTree(text);
    return { ...place, role, time, body };
  }
  // An edit's text opens with its path, which the view shows as a heading.
  const input = role !== "call" ? "" : action === "edit" ? text.replace(/^(?![-+@*]).*\n/, "") : text;
  return {
    ...place,
    role: "tool",
    tool,
    action,
    failed: (result ?? message).failed,
    files: files.map((path) => relativeTo(cwd, path)),
    subject: subjectOf(message, input || outputOf(step), cwd),
    input,
    output: outputOf(step),
    outputIsList: result?.action === "todo" || undefined,
    lines: lines ?? countLines(step),
  };
}

/** Gives the outline and the files touched, in one pass. */
export function contentsOf(steps: Iterable<Step>, cwd: string): Contents {
  const prompts: Step[] = [];
  const files = new Map<string, Contents["files"][number]>();
  for (const step of steps) {
    if (startsTurn(step.message)) prompts.push(step);
    for (const path of step.result?.failed ? [] : (step.message.files ?? [])) {
      const file = files.get(path) ?? { at: step.at, path: relativeTo(cwd, path), edits: 0 };
      files.set(path, { ...file, edits: file.edits + 1 });
    }
  }
  const turns = outline(prompts.map(({ message }) => message));
  return {
    turns: turns.map(({ prompt }, turn) => ({ at: (prompts[turn] as Step).at, prompt })),
    files: [...files.values()],
  };
}

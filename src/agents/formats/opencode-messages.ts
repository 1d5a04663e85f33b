// OpenCode's messages have these shapes, wherever they are stored.
import { imagesIn } from "../../session/images";
import { knownKinds } from "../../session/kinds";
import type { Transcript } from "../../session/transcript";
import { amount } from "../../session/usage";

const ROLES = knownKinds(
  "message",
  "user assistant compaction shell agent-switched idle model-switched synthetic system",
);
const PARTS = knownKinds(
  "part",
  "text tool file subtask agent compaction patch reasoning retry snapshot step-finish step-start",
);

/** A reply that ended early has an error. 1.x puts its details under `data`. */
interface Failure {
  name?: string;
  type?: string;
  message?: string;
  statusCode?: number;
  data?: Failure;
}

/** Every generation records these fields of a request. */
export interface Spending {
  time?: { created?: number };
  tokens?: {
    total?: number;
    input?: number;
    output?: number;
    reasoning?: number;
    cache?: { read?: number; write?: number };
  };
  cost?: number;
}

/** Up to 1.x, a message's content is in separate parts. */
export interface MessageV1 extends Spending {
  role?: string;
  modelID?: string;
  error?: Failure;
  /** The summary is `true` on a compaction's recap. On a prompt it is an object of diffs. */
  summary?: unknown;
}

/** 2.x has `name` for `tool`, `id` for `callID` and `state.content` for `state.output`. */
export interface Part {
  type?: string;
  text?: string;
  synthetic?: boolean;
  ignored?: boolean;
  /** A `subtask` is a command that the user had a subagent run. */
  prompt?: string;
  tool?: string;
  name?: string;
  callID?: string;
  id?: string;
  state?: {
    status?: string;
    input?: unknown;
    output?: string;
    content?: unknown;
    error?: string | { message?: string };
    metadata?: { exit?: number; answers?: unknown };
    attachments?: unknown;
  };
}

export interface MessageV2 extends Spending {
  text?: string;
  summary?: string;
  model?: { id?: string };
  content?: Part[];
  files?: unknown;
  error?: Failure;
  command?: string;
  output?: string | { output?: string };
  exit?: number;
}

/** `opencode run "two words"` stores its argument inside quotes. */
function unquote(text: string | undefined): string | undefined {
  const inner = /^"(.*)"\s*$/s.exec(text ?? "")?.[1];
  return inner?.includes(" ") && !/(?<!\\)"/.test(inner) ? inner.replaceAll('\\"', '"') : text;
}

function readTool(out: Transcript, { tool, name, callID, id, state = {} }: Part, time: unknown): void {
  const { status, input, output, content, error, metadata, attachments } = state;
  const callId = callID ?? id;
  out.call(tool ?? name, input, time, callId);
  if (status === "completed")
    out.result(output ?? content, time, {
      callId,
      failed: Boolean(metadata?.exit),
      answers: metadata?.answers,
      images: imagesIn(attachments ?? content),
    });
  else if (status === "error")
    out.result(typeof error === "string" ? error : error?.message, time, { callId, failed: true });
}

function readFailure(out: Transcript, error: Failure | undefined, time: unknown): void {
  if (!error) return;
  const { message, statusCode } = error.data ?? error;
  if (/abort|interrupt/i.test(`${error.name} ${error.type}`)) out.interruption(time);
  else out.failure(message ?? error.name, time, statusCode);
}

function isSaid({ type, synthetic, ignored }: Part): boolean {
  return type === "text" && !synthetic && !ignored;
}

function readReply(out: Transcript, parts: Part[], model: string | undefined, time: unknown): void {
  out.facts.model = model ?? out.facts.model;
  for (const part of parts) {
    if (isSaid(part)) out.reply(part.text, time);
    else if (part.type === "tool") readTool(out, part, time);
  }
}

/** A fork gives its copies of messages new ids, but keeps when each was created. */
export function readUsage(out: Transcript, { time, tokens, cost }: Spending, model: string | undefined): void {
  if (!tokens) return;
  const input = amount(tokens.input);
  const [cacheRead, cacheWrite] = [amount(tokens.cache?.read), amount(tokens.cache?.write)];
  // Some versions count reasoning within the output as well as beside it, but the total has it once.
  const output =
    amount(amount(tokens.total) - input - cacheRead - cacheWrite) || amount(tokens.output) + amount(tokens.reasoning);
  const id = `${time?.created} ${input} ${cacheRead} ${tokens.output}`;
  out.usage({ id, time: time?.created, model, input, output, cacheRead, cacheWrite, cost });
}

export function readMessageV1(
  out: Transcript,
  { role, time, modelID, summary, error }: MessageV1,
  parts: Part[],
): void {
  out.meet(ROLES, role);
  for (const part of parts) out.meet(PARTS, part.type);
  if (summary === true) out.recap(parts.filter(isSaid), time?.created);
  else if (role === "assistant") readReply(out, parts, modelID, time?.created);
  else if (role === "user") {
    const texts = parts.map((part) => (isSaid(part) ? unquote(part.text) : part.type === "subtask" && part.prompt));
    out.prompt(texts.filter(Boolean), time?.created, { images: out.markImages(imagesIn(parts)) });
  }
  readFailure(out, error, time?.created);
}

export function readMessageV2(out: Transcript, type: string, message: MessageV2): void {
  const time = message.time?.created;
  out.meet(ROLES, type);
  if (Array.isArray(message.content)) for (const part of message.content) out.meet(PARTS, part.type);
  if (type === "assistant") readReply(out, message.content ?? [], message.model?.id, time);
  else if (type === "compaction") out.recap(message.summary, time);
  else if (type === "user")
    out.prompt(unquote(message.text)?.replace(/^You are a subagent spawned by another session\.\n/, ""), time, {
      images: out.markImages(imagesIn(message.files)),
    });
  else if (type === "shell") {
    const { command, output, exit } = message;
    out.call("shell", { command }, time);
    out.result(typeof output === "string" ? output : output?.output, time, { failed: Boolean(exit) });
  }
  readFailure(out, message.error, time);
}

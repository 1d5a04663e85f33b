import { basename, dirname } from "node:path";
import { readFirstRecord, readRecords } from "../../../platform/records";
import { questionText, verdict } from "../../../session/exchanges";
import { imagesIn } from "../../../session/images";
import type { ImageMark, Source } from "../../../session/model";
import type { Facts } from "../../../session/overview";
import { tagged } from "../../../session/prompts";
import { textOf, timeOf } from "../../../session/text";
import type { Transcript } from "../../../session/transcript";
import { APPROVAL_REVIEW } from "../../formats/codex-text";
import { EVENTS, MODEL_ITEMS, RECORDS } from "./kinds";
import type { CodexRecord, Payload } from "./records";
import { ARCHIVED_FOLDER, listRollouts, type Rollout } from "./store";
import { readCall, readOutput, readShellEscape, readToolEvent } from "./tools";
import { readUsage } from "./usage";

interface Memo {
  /** The file has events for speech. They hold only what was said; the model's copies also hold injected text. */
  hasEvents: boolean;
  /** The model's copy of a prompt is held here, and is used if the reply comes with no event before it. */
  unconfirmed: { text: string; time?: string };
  /** Records below this ordinal are a copy of a subagent's parent. */
  ownFrom: number;
  early: boolean;
  /** Only the model's copy of a prompt has its images, and it comes first. */
  images: ImageMark[];
  planIsOpen: boolean;
  /** This is a hash of the latest goal, which is recorded again whenever its status changes. */
  goal: number;
  /** The model has set the next goal itself. */
  goalIsModels: boolean;
  /** A legacy rollout records the prompt of /review twice, before anything that the model is sent. */
  review: "entered" | "asked";
}

/** A run that Codex started by itself says so in its header. A session that a person started has no such facts. */
function runFacts(meta: Payload): Facts {
  const subagent = typeof meta.source === "object" ? meta.source?.subagent : undefined;
  const parent = meta.parent_thread_id ?? subagent?.thread_spawn?.parent_thread_id;
  if (meta.thread_source === "guardian_review" || subagent?.other === "guardian") return { ...APPROVAL_REVIEW, parent };
  return subagent || meta.thread_source === "subagent" ? { hidden: "subagent", parent } : {};
}

export async function codexParent({ path }: Source): Promise<string | undefined> {
  const first = (await readFirstRecord<CodexRecord>(path)) ?? {};
  const { hidden, parent } = runFacts(first.payload ?? first);
  return hidden === "subagent" ? parent : undefined;
}

/** Codex sends this for the user when they approve a plan. */
const GO_AHEAD = /^(?:Implement the plan\.$|PLEASE IMPLEMENT THIS PLAN:)/;

function readPrompt(out: Transcript, memo: Partial<Memo>, content: unknown, time: string | undefined): void {
  const text = textOf(content);
  if (memo.planIsOpen && GO_AHEAD.test(text)) out.add(verdict(true), time);
  out.prompt([content].flat().map(textOf), time, { images: memo.images });
  Object.assign(memo, { images: undefined, planIsOpen: undefined });
}

function confirmPrompt(out: Transcript, memo: Partial<Memo>): void {
  if (memo.unconfirmed) readPrompt(out, memo, memo.unconfirmed.text, memo.unconfirmed.time);
  memo.unconfirmed = undefined;
}

function readModelMessage(out: Transcript, memo: Partial<Memo>, item: Payload, time: string | undefined): void {
  if (item.role === "user") {
    memo.images = out.markImages(imagesIn(item.content));
    readShellEscape(out, textOf(item.content), time);
    if (out.notice(item.content, time)) return;
  }
  if (memo.hasEvents) return;
  if (item.role === "assistant") {
    confirmPrompt(out, memo);
    out.reply(item.content, time);
  } else if (item.role === "user") {
    const blocks = [item.content].flat().map(textOf);
    out.facts.cwd ||= tagged(tagged(blocks.join("\n"), "environment_context") ?? "", "cwd");
    const text = out.typedIn(blocks);
    if (text) memo.unconfirmed = { text, time };
    if (memo.early) confirmPrompt(out, memo);
  }
}

const TOOL_EVENTS = new Set(["CommandExecution", "FileChange", "exec_command_end", "patch_apply_end"]);

function readGoal(out: Transcript, memo: Partial<Memo>, { goal }: Payload, time: string | undefined): void {
  const hash = Bun.hash.crc32(`${goal?.createdAt} ${goal?.objective}`);
  if (hash !== memo.goal && !memo.goalIsModels) {
    Object.assign(memo, { hasEvents: true, unconfirmed: undefined });
    out.prompt(goal?.objective, time, { byPerson: true });
  }
  Object.assign(memo, { goal: hash, goalIsModels: undefined });
}

/** Agents write to one another under a header, and a path names each of them below its parent. */
function readAgentMail(out: Transcript, { author, recipient, content }: Payload, time: string | undefined): void {
  const text = textOf(content)
    .replace(/^Message Type: [\s\S]*?\nPayload:\n?/, "")
    .trim();
  if (text) out.report({ text, sender: author?.startsWith(`${recipient}/`) ? "subagent" : "teammate" }, time);
}

/** The mode is the approval policy and the sandbox, and then the reviewer if that is not the user. */
function readTurnContext(out: Transcript, context: Payload): void {
  const { model, approval_policy: policy, sandbox_policy: sandbox, approvals_reviewer: reviewer } = context;
  const mode = [policy, sandbox?.type ?? sandbox?.mode, reviewer !== "user" && reviewer];
  Object.assign(out.facts, { model, permissionMode: mode.filter((word) => typeof word === "string").join(" ") });
}

/** Paginated files wrap each event in `item_completed` and name it in CamelCase; legacy files do neither. */
function readEvent(out: Transcript, memo: Partial<Memo>, payload: Payload, time: string | undefined): void {
  const event = payload.type === "item_completed" ? (payload.item ?? {}) : payload;
  const { type = "" } = event;
  out.meet(EVENTS, event.type);
  if (type === "user_message" && memo.review === "asked") memo.review = undefined;
  else if (type === "user_message" || type === "UserMessage") {
    Object.assign(memo, { hasEvents: true, unconfirmed: undefined, review: memo.review && "asked" });
    readPrompt(out, memo, event.message ?? event.content, time);
  } else if (type === "agent_message" || type === "AgentMessage" || type === "Plan") {
    memo.hasEvents = true;
    confirmPrompt(out, memo);
    memo.planIsOpen ||= type === "Plan";
    out.reply(event.message ?? event.content ?? event.text, time, type === "Plan" ? "plan" : undefined);
    if (event.questions) out.reply(questionText({ questions: event.questions }), time, "question");
  } else if (TOOL_EVENTS.has(type)) readToolEvent(out, event, time);
  else if (type === "entered_review_mode") memo.review = "entered";
  else if (type === "thread_rolled_back") out.branches.rewind(event.num_turns ?? 0);
  else if (type === "thread_goal_updated") readGoal(out, memo, event, time);
  else if (type === "task_started" && event.turn_attribution?.turn_trigger === "user") out.sentByScript(false);
  else if (type === "turn_aborted" && (event.reason ?? "interrupted") === "interrupted") out.interruption(time);
  else if (type === "error" || (type === "task_complete" && event.error)) {
    const { message, codex_error_info: code } = event.error ?? event;
    out.failure(message, time, code);
  }
}

function readModelItem(out: Transcript, memo: Partial<Memo>, record: CodexRecord): void {
  const { payload: item = record, timestamp: time } = record;
  out.meet(MODEL_ITEMS, item.type);
  memo.review = undefined;
  if (item.type === "message") readModelMessage(out, memo, item, time);
  else if (item.type === "agent_message") readAgentMail(out, item, time);
  // Codex reminds the model of its goal with the output of a call that was never made.
  else if (item.type?.endsWith("_call_output") && item.name !== "goal_objective") {
    memo.goalIsModels = undefined;
    readOutput(out, item, time);
  } else if (item.type?.endsWith("_call")) {
    confirmPrompt(out, memo);
    memo.goalIsModels = item.name === "create_goal" || textOf(item.input).includes("tools.create_goal(");
    readCall(out, item, time, record.ordinal !== undefined);
  }
}

function readRecord(out: Transcript, record: CodexRecord): void {
  const memo = out.memo<Memo>();
  if ((record.ordinal ?? Number.POSITIVE_INFINITY) < (memo.ownFrom ?? 0)) return;
  const { type, payload, timestamp: time } = record;
  readUsage(out, record);
  if (!payload || type === "response_item") readModelItem(out, memo, record);
  else if (type === "event_msg") readEvent(out, memo, payload, time);
  else if (type === "turn_context") readTurnContext(out, payload);
  else if (type === "compacted") out.recap(payload.message, time);
  else out.meet(RECORDS, type);
}

/** A `history_base` points into the newest older file of its thread that starts before the cut. */
async function findBase(older: Rollout[], threadId: string | undefined, cut: number): Promise<Rollout | undefined> {
  for (const rollout of older.toReversed()) {
    if (rollout.id !== threadId && rollout.continuation !== threadId) continue;
    if (((await readFirstRecord<CodexRecord>(rollout.path))?.ordinal ?? 0) < cut) return rollout;
  }
  return undefined;
}

/** A fork or a rewind holds only its new turns. The rest is in another rollout, which may have a base of its own. */
async function readInherited(
  out: Transcript,
  rollouts: Rollout[],
  meta: Payload,
  until: number,
  id: string,
): Promise<void> {
  const cut = Math.min(until, meta.history_base?.end_ordinal_exclusive ?? 0);
  const base = await findBase(rollouts, meta.history_base?.thread_id, cut);
  if (!base) return;
  const baseMeta = (await readFirstRecord<CodexRecord>(base.path))?.payload ?? {};
  const others = rollouts.filter((rollout) => rollout !== base);
  if (baseMeta.history_base) await readInherited(out, others, baseMeta, cut, id);
  if (base.id === id && baseMeta.forked_from_id && !out.facts.origin) out.fork(baseMeta.forked_from_id);
  await readRecords<CodexRecord>(base.path, (record) => (record.ordinal ?? 0) < cut && readRecord(out, record));
}

/** A rewind leaves turns behind in the session's earlier files, and their tokens were spent all the same. */
async function readRewoundUsage(source: Source, out: Transcript): Promise<void> {
  for (const { id, path } of listRollouts(source.root)) {
    if (id !== source.id || source.path.startsWith(path)) continue;
    await readRecords<CodexRecord>(path, (record) => {
      if (record.type === "token_usage_record") readUsage(out, record);
    });
  }
}

async function readOpening(source: Source, out: Transcript): Promise<void> {
  const first = (await readFirstRecord<CodexRecord>(source.path)) ?? {};
  const meta = first.payload ?? first;
  Object.assign(
    out.facts,
    { cwd: meta.cwd, branch: meta.git?.branch, started: timeOf(meta.timestamp) },
    runFacts(meta),
  );
  out.sentByScript(meta.source === "exec" || /^codex_(?:exec|sdk)/.test(meta.originator ?? ""));
  if (meta.history_base && !out.facts.hidden) {
    const others = listRollouts(source.root).filter((rollout) => !source.path.startsWith(rollout.path));
    const name = basename(source.path);
    const older = others.filter(({ path }) => basename(path) < name);
    // Names are in local time, which can go backwards, so newer ones are still tried, last.
    const candidates = [...others.slice(older.length), ...older];
    await readInherited(out, candidates, meta, Number.POSITIVE_INFINITY, source.id);
  }
  if (basename(source.path).includes(`${source.id}_`)) await readRewoundUsage(source, out);
  const parent = meta.forked_from_id ?? out.facts.parent;
  if (parent && out.facts.origin?.kind !== "fork" && out.facts.hidden !== "approval-review") out.fork(parent);
  Object.assign(out.memo<Memo>(), {
    ownFrom: meta.subagent_history_start_ordinal,
    early: !first.payload && !first.type,
  });
}

export async function readCodex(source: Source, out: Transcript): Promise<void> {
  if (!out.resumed || out.facts.started === 0) await readOpening(source, out);
  out.facts.name = source.name;
  out.facts.archived = dirname(source.path).slice(source.root.length).includes(ARCHIVED_FOLDER);
  await out.follow<CodexRecord>(source.path, (record) => readRecord(out, record));
}

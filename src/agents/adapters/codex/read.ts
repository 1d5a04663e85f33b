import { basename, dirname } from "node:path";
import { readFirstRecord, readRecords } from "../../../platform/records";
import type { Source } from "../../../session/model";
import { tagged } from "../../../session/prompts";
import { textOf, timeOf } from "../../../session/text";
import type { Facts, Transcript } from "../../../session/transcript";
import { APPROVAL_REVIEW } from "../../formats/codex-text";
import type { CodexRecord, Payload } from "./records";
import { ARCHIVED_FOLDER, listRollouts, type Rollout } from "./store";
import { readCall, readOutput, readToolEvent } from "./tools";
import { readUsage } from "./usage";

interface Memo {
  /** The file has events for speech. They hold only what was said; the model's copies also hold injected text. */
  hasEvents: boolean;
  /** The model's copy of a prompt is held here, and is used if the reply comes with no event before it. */
  unconfirmed: { text: string; time?: string };
  /** Records below this ordinal are a copy of a subagent's parent. */
  ownFrom: number;
  early: boolean;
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

function confirmPrompt(out: Transcript, memo: Partial<Memo>): void {
  if (memo.unconfirmed) out.prompt(memo.unconfirmed.text, memo.unconfirmed.time);
  memo.unconfirmed = undefined;
}

function readModelMessage(out: Transcript, memo: Partial<Memo>, item: Payload, time: string | undefined): void {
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

const TOOL_EVENTS = new Set(["CommandExecution", "FileChange", "exec_command_end"]);

/** Paginated files wrap each event in `item_completed` and name it in CamelCase; legacy files do neither. */
function readEvent(out: Transcript, memo: Partial<Memo>, payload: Payload, time: string | undefined): void {
  const event = payload.type === "item_completed" ? (payload.item ?? {}) : payload;
  const { type = "" } = event;
  if (type === "user_message" || type === "UserMessage") {
    Object.assign(memo, { hasEvents: true, unconfirmed: undefined });
    out.prompt(event.message ?? event.content, time);
  } else if (type === "agent_message" || type === "AgentMessage") {
    memo.hasEvents = true;
    confirmPrompt(out, memo);
    out.reply(event.message ?? event.content, time);
  } else if (TOOL_EVENTS.has(type)) readToolEvent(out, event, time);
  else if (type === "thread_rolled_back") out.branches.rewind(event.num_turns ?? 0);
}

function readRecord(out: Transcript, record: CodexRecord): void {
  const memo = out.memo<Memo>();
  if ((record.ordinal ?? Number.POSITIVE_INFINITY) < (memo.ownFrom ?? 0)) return;
  const { payload = record, timestamp: time } = record;
  readUsage(out, record);
  if (record.type === "event_msg") readEvent(out, memo, payload, time);
  else if (record.type === "turn_context") out.facts.model = payload.model;
  else if (record.type === "compacted") out.recap(payload.message, time);
  else if (payload.type === "message") readModelMessage(out, memo, payload, time);
  else if (payload.type?.endsWith("_call_output")) readOutput(out, payload, time);
  else if (payload.type?.endsWith("_call")) {
    confirmPrompt(out, memo);
    readCall(out, payload, time);
  }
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

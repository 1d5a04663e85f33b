import { join } from "node:path";
import { readText } from "../../../platform/files";
import { localIso } from "../../../platform/format";
import { readFirstRecord } from "../../../platform/records";
import type { Source } from "../../../session/model";
import type { NewSession } from "../../agent";
import {
  appendRecords,
  copyTranscript,
  createTranscript,
  dataUrl,
  type JsonRecord,
  type Move,
  movedDirectory,
  type NewMessage,
} from "../../kit/write";
import type { CodexRecord } from "./records";
import { listRollouts, NAME_INDEX } from "./store";

interface CodexConfig {
  model_provider?: string;
  profile?: string;
  profiles?: Record<string, CodexConfig>;
}

const ROLLOUT_IN_STORE = /[\\/]((?:archived_)?sessions(?:[\\/]\d+)*[\\/]rollout-[^\\/]+\.jsonl)(?:\.zst)?$/;

/** Codex names a rollout, and its folders, by local time. */
function rolloutPath(root: string, id: string): string {
  const local = localIso(Date.now());
  return join(root, "sessions", ...local.slice(0, 10).split("-"), `rollout-${local.replaceAll(":", "-")}-${id}.jsonl`);
}

/** Codex's database still has the path of a rollout that was deleted, and Codex looks for the session nowhere else. */
function pathInStore(root: string, formerPath = ""): string | undefined {
  const [, relative] = ROLLOUT_IN_STORE.exec(formerPath) ?? [];
  return relative && join(root, ...relative.split(/[\\/]/));
}

/** With any provider but the user's own, Codex's screen locks the chat. */
function configuredProvider(root: string): string {
  const config: CodexConfig = Bun.TOML.parse(readText(join(root, "config.toml")) ?? "");
  return config.profiles?.[config.profile ?? ""]?.model_provider ?? config.model_provider ?? "openai";
}

function indexName(root: string, id: string, name: string): void {
  appendRecords(join(root, NAME_INDEX), [{ id, thread_name: name, updated_at: new Date().toISOString() }]);
}

function modelItem({ role, text, time, images = [] }: NewMessage): object {
  const content = [
    ...images.map((image) => ({ type: "input_image", image_url: dataUrl(image) })),
    { type: role === "user" ? "input_text" : "output_text", text },
  ];
  return {
    timestamp: new Date(time).toISOString(),
    type: "response_item",
    payload: { type: "message", role, content },
  };
}

function event({ time }: NewMessage, payload: object): object {
  return { timestamp: new Date(time).toISOString(), type: "event_msg", payload };
}

/** The response items go to the model, and the events to the screen. */
function legacyRecords(messages: NewMessage[]): object[] {
  return messages.flatMap((message) => [
    modelItem(message),
    event(message, { type: message.role === "user" ? "user_message" : "agent_message", message: message.text }),
  ]);
}

/** A rollout that Codex began numbers its records, and its screen shows only the items of a turn. */
function paginatedRecords(messages: NewMessage[], thread_id: string, lastOrdinal: number): object[] {
  let turn_id = "";
  const records = messages.flatMap((message) => {
    const { role, text, time } = message;
    const completed = (type: string, part: object): object => {
      const item = { type, id: Bun.randomUUIDv7(), content: [part] };
      return event(message, { type: "item_completed", thread_id, turn_id, item, completed_at_ms: time });
    };
    if (role === "assistant") {
      const end = event(message, { type: "task_complete", turn_id, last_agent_message: null });
      return [modelItem(message), completed("AgentMessage", { type: "Text", text }), end];
    }
    turn_id = Bun.randomUUIDv7();
    const start = event(message, { type: "task_started", turn_id, model_context_window: null });
    return [start, modelItem(message), completed("UserMessage", { type: "text", text, text_elements: [] })];
  });
  return records.map((record, at) => ({ ...record, ordinal: lastOrdinal + 1 + at }));
}

export function writeCodex({ root, cwd, title, messages, formerPath, id = Bun.randomUUIDv7() }: NewSession): string {
  const began = new Date(messages[0]?.time ?? Date.now()).toISOString();
  // Without originator and cli_version, Codex cannot read the file.
  const meta = {
    id,
    timestamp: began,
    cwd,
    originator: "cw",
    cli_version: "0.0.0",
    source: "cli",
    model_provider: configuredProvider(root),
  };
  const records = legacyRecords(messages);
  const path = pathInStore(root, formerPath) ?? rolloutPath(root, id);
  createTranscript(path, [{ timestamp: began, type: "session_meta", payload: meta }, ...records]);
  indexName(root, id, title);
  return id;
}

/** History that the original inherits stays where it is, and the copy inherits it too. */
export async function migrateCodex(source: Source, move: Move): Promise<string> {
  const { root, sequel, id = Bun.randomUUIDv7() } = move;
  // Records from another machine name that machine's provider.
  const provider = root === source.root ? undefined : configuredProvider(root);
  let ordinal: number | undefined;
  const edit = (record: JsonRecord): void => {
    if (typeof record.ordinal === "number") ordinal = record.ordinal;
    const payload = (record.payload ?? record) as JsonRecord;
    for (const field of ["id", "session_id", "thread_id"]) if (payload[field] === source.id) payload[field] = id;
    for (const holder of [payload, payload.thread_settings as JsonRecord | undefined]) {
      if (holder?.cwd) holder.cwd = movedDirectory(holder.cwd, move);
      for (const field of ["model_provider", "model_provider_id"])
        if (provider && holder?.[field]) holder[field] = provider;
      const roots = holder?.runtime_workspace_roots;
      if (holder && Array.isArray(roots))
        holder.runtime_workspace_roots = roots.map((folder) => movedDirectory(folder, move));
    }
  };
  const goOn =
    sequel && (() => (ordinal === undefined ? legacyRecords(sequel) : paginatedRecords(sequel, id, ordinal)));
  await copyTranscript(source.path, rolloutPath(root, id), edit, goOn);
  if (source.name) indexName(root, id, source.name);
  return id;
}

export function codexFiles(source: Source): string[] {
  const own = listRollouts(source.root).filter(({ id }) => id === source.id);
  return [...new Set([source.path, ...own.map(({ path }) => path)])];
}

async function baseOf(path: string): Promise<string | undefined> {
  return (await readFirstRecord<CodexRecord>(path))?.payload?.history_base?.thread_id;
}

/** A fork or a rewound session reads its start from other files, and a packed one cannot be masked in place. */
export async function standsAlone({ path }: Source): Promise<boolean> {
  return path.endsWith(".jsonl") && !(await baseOf(path));
}

export async function codexBases(source: Source): Promise<string[]> {
  const bases = await Promise.all(codexFiles(source).map(baseOf));
  return bases.flatMap((base) => (base && base !== source.id ? base : []));
}

/** A fork holds only its new turns, and fails with "missing source rollout" once its parent's file is gone. */
export async function codexDependents(source: Source): Promise<string[]> {
  const rollouts = listRollouts(source.root);
  const names = new Set(rollouts.flatMap(({ id, continuation }) => (id === source.id ? [id, continuation ?? id] : [])));
  const dependents = new Set<string>();
  for (const { id, path } of rollouts) {
    if (id !== source.id && names.has((await baseOf(path)) ?? "")) dependents.add(id);
  }
  return [...dependents];
}

import { join } from "node:path";
import { CwError } from "../../../platform/errors";
import type { Host } from "../../../platform/host";
import { readRecords } from "../../../platform/records";
import type { Source } from "../../../session/model";
import type { NewSession } from "../../agent";
import { imageParts, renameChat } from "../../formats/gemini-tidy";
import {
  appendRecords,
  copyFolder,
  copyTranscript,
  createTranscript,
  type Move,
  movedDirectory,
  type NewMessage,
  realDirectory,
} from "../../kit/write";
import { isGeminiFormat, type QwenRecord } from "./read";

function transcriptPath(root: string, cwd: string, id: string, host: Host): string {
  const slug = (host.platform === "win32" ? cwd.toLowerCase() : cwd).replace(/[^A-Za-z0-9]/g, "-");
  return join(root, "projects", slug, "chats", `${id}.jsonl`);
}

/** A title hangs from the last record. With no parent it would show too, but a resume would send no history. */
function titleRecord({ uuid, sessionId, cwd }: QwenRecord, customTitle: string): QwenRecord {
  return {
    uuid: crypto.randomUUID(),
    parentUuid: uuid ?? null,
    sessionId,
    timestamp: new Date().toISOString(),
    type: "system",
    subtype: "custom_title",
    cwd,
    systemPayload: { customTitle, titleSource: "manual" },
  };
}

function messageRecords(messages: NewMessage[], sessionId: string, cwd: string, after?: string): QwenRecord[] {
  const uuids = messages.map(() => crypto.randomUUID());
  return messages.map((message, at) => ({
    uuid: uuids[at],
    parentUuid: uuids[at - 1] ?? after ?? null,
    sessionId,
    timestamp: new Date(message.time).toISOString(),
    type: message.role,
    cwd,
    message: {
      role: message.role === "user" ? "user" : "model",
      parts: [{ text: message.text }, ...imageParts(message)],
    },
  }));
}

export function writeQwen(session: NewSession, host: Host): string {
  const { root, title, messages, id = crypto.randomUUID() } = session;
  const cwd = realDirectory(session.cwd);
  const records = messageRecords(messages, id, cwd);
  createTranscript(transcriptPath(root, cwd, id, host), [...records, titleRecord(records.at(-1) ?? {}, title)]);
  return id;
}

export async function renameQwen(source: Source, title: string): Promise<void> {
  if (isGeminiFormat(source)) return renameChat(source, title);
  let last: QwenRecord = { sessionId: source.id };
  await readRecords<QwenRecord>(source.path, (record) => {
    if (record.uuid) last = record;
  });
  appendRecords(source.path, [titleRecord(last, title)]);
}

export async function migrateQwen(source: Source, given: Move, host: Host): Promise<string> {
  const { from, to, root, sequel, id = crypto.randomUUID() } = given;
  if (isGeminiFormat(source))
    throw new CwError("Qwen Code no longer opens sessions of this age", `run cw resume ${source.id} --cwd ${to}`);
  const move = { from, to: realDirectory(to) };
  const path = transcriptPath(root, move.to, id, host);
  // A run has an id of its own, which only one session in a store can have.
  if (id === source.id) copyFolder(join(source.path, "../../subagents", id), join(path, "../../subagents", id));
  let last: string | undefined;
  const edit = (record: QwenRecord): void => {
    Object.assign(record, { sessionId: id, cwd: movedDirectory(record.cwd, move) });
    last = record.uuid ?? last;
    // A session that goes on from a handoff is a fork no longer.
    if (sequel) record.forkedFrom = undefined;
  };
  await copyTranscript(source.path, path, edit, sequel && (() => messageRecords(sequel, id, move.to, last)));
  return id;
}

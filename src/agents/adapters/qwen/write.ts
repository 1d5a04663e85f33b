import { join } from "node:path";
import { CwError } from "../../../platform/errors";
import type { Host } from "../../../platform/host";
import { readRecords } from "../../../platform/records";
import type { Source } from "../../../session/model";
import type { NewSession } from "../../agent";
import { renameChat } from "../../formats/gemini-tidy";
import {
  appendRecords,
  copyFolder,
  copyTranscript,
  createTranscript,
  type Move,
  movedDirectory,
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

export function writeQwen(session: NewSession, host: Host): string {
  const { root, title, messages, id = crypto.randomUUID() } = session;
  const cwd = realDirectory(session.cwd);
  const uuids = messages.map(() => crypto.randomUUID());
  const records = messages.map(({ role, text, time }, at) => ({
    uuid: uuids[at],
    parentUuid: uuids[at - 1] ?? null,
    sessionId: id,
    timestamp: new Date(time).toISOString(),
    type: role,
    cwd,
    message: { role: role === "user" ? "user" : "model", parts: [{ text }] },
  }));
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
  const { from, to, root, id = crypto.randomUUID() } = given;
  if (isGeminiFormat(source))
    throw new CwError("Qwen Code no longer opens sessions of this age", `run cw resume ${source.id} --cwd ${to}`);
  const move = { from, to: realDirectory(to) };
  const path = transcriptPath(root, move.to, id, host);
  // A run has an id of its own, which only one session in a store can have.
  if (id === source.id) copyFolder(join(source.path, "../../subagents", id), join(path, "../../subagents", id));
  await copyTranscript(source.path, path, (record) => {
    Object.assign(record, { sessionId: id, cwd: movedDirectory(record.cwd, move) });
  });
  return id;
}

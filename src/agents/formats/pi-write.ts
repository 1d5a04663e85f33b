import { basename, join } from "node:path";
import { expandPath, type Host } from "../../platform/host";
import { readRecords } from "../../platform/records";
import type { Source } from "../../session/model";
import type { NewSession } from "../agent";
import {
  appendRecords,
  copyTranscript,
  createTranscript,
  type JsonRecord,
  type Move,
  type NewMessage,
  realDirectory,
} from "../kit/write";
import type { PiRecord } from "./pi";

const NO_TOKENS = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };

/** pi crashes on a reply without `usage`. An unknown model costs one warning, and then its default is used. */
const REPLY_FIELDS = {
  api: "openai-completions",
  provider: "imported",
  model: "imported",
  stopReason: "stop",
  usage: { ...NO_TOKENS, totalTokens: 0, cost: { ...NO_TOKENS, total: 0 } },
};

function entryId(): string {
  return crypto.randomUUID().slice(0, 8);
}

/** A session folder that the user chose holds the files themselves, with no folder for each project. */
function sessionPath(root: string, cwd: string, id: string, host: Host, rootVariable: string): string {
  const chosen = host.env[rootVariable];
  const isFlat = basename(root) !== "sessions" || (chosen && expandPath(host, chosen) === root);
  const project = `--${realDirectory(cwd)
    .replace(/^[/\\]/, "")
    .replace(/[/\\:]/g, "-")}--`;
  return join(root, isFlat ? "" : project, `${new Date().toISOString().replace(/[:.]/g, "-")}_${id}.jsonl`);
}

function messageEntry({ role, text, time, images = [] }: NewMessage): object {
  const content = [
    { type: "text", text },
    ...images.map(({ mediaType, data }) => ({ type: "image", mimeType: mediaType, data })),
  ];
  const message = { role, content, timestamp: time, ...(role === "assistant" && REPLY_FIELDS) };
  return { type: "message", timestamp: new Date(time).toISOString(), message };
}

function chained(entries: object[], after: unknown = null): object[] {
  // Ids that count up from a random one cannot clash with one another.
  const first = Math.floor(Math.random() * 2 ** 31);
  const ids = entries.map((_, at) => (first + at).toString(16).padStart(8, "0"));
  return entries.map((entry, at) => ({ ...entry, id: ids[at], parentId: ids[at - 1] ?? after }));
}

export function writePi(session: NewSession, host: Host, rootVariable: string): string {
  const { root, cwd, title, messages, id = Bun.randomUUIDv7() } = session;
  const timestamp = new Date(messages[0]?.time ?? Date.now()).toISOString();
  const name = { type: "session_info", timestamp: new Date().toISOString(), name: title };
  createTranscript(sessionPath(root, cwd, id, host, rootVariable), [
    { type: "session", version: 3, id, timestamp, cwd },
    ...chained([...messages.map(messageEntry), name]),
  ]);
  return id;
}

/** The name hangs from the last entry. With no parent it would show too, but the next resume would send no history. */
export async function renamePi(source: Source, name: string): Promise<void> {
  let parentId: string | null | undefined = null;
  await readRecords<PiRecord>(source.path, (record) => {
    if (record.type !== "session") parentId = record.id;
  });
  // The first format had no tree, and is given one when pi next opens it.
  const place = parentId === undefined ? {} : { id: entryId(), parentId };
  appendRecords(source.path, [{ type: "session_info", ...place, timestamp: new Date().toISOString(), name }]);
}

export async function migratePi(source: Source, move: Move, host: Host, rootVariable: string): Promise<string> {
  const { root, to, sequel, id = Bun.randomUUIDv7() } = move;
  let last: unknown;
  const edit = (record: JsonRecord): void => {
    if (record.type !== "session") last = record.id;
    // A session that goes on from a handoff is a fork no longer.
    else Object.assign(record, { id, cwd: to }, sequel && { parentSession: undefined });
  };
  const path = sessionPath(root, to, id, host, rootVariable);
  await copyTranscript(source.path, path, edit, sequel && (() => chained(sequel.map(messageEntry), last)));
  return id;
}

import { basename, join } from "node:path";
import { listDir } from "../../../platform/files";
import { openForeignDatabase } from "../../../platform/sqlite";
import { plainText } from "../../../session/calls";
import type { Source } from "../../../session/model";
import { textOf, timeOf } from "../../../session/text";
import type { Transcript } from "../../../session/transcript";
import { readEach, realTitle } from "../../kit/documents";
import { directoryOfSlug, readUserText } from "./messages";

interface Meta {
  name?: string;
  createdAt?: number;
  lastUsedModel?: string;
  latestRootBlobId?: string;
}

interface Part {
  type?: string;
  text?: string;
  toolName?: string;
  toolCallId?: string;
  args?: unknown;
  result?: unknown;
}

/** Each id follows Protobuf's key for field 1 and a length. Fields are written in order, so the ids come first. */
const MESSAGE_ID_PREFIX = [0x0a, 32];

function messageIds(root: Uint8Array): string[] {
  const ids: string[] = [];
  for (let at = 0; MESSAGE_ID_PREFIX.every((byte, index) => root[at + index] === byte); at += 34)
    ids.push(root.subarray(at + 2, at + 34).toHex());
  return ids;
}

/** A chat's folder is in one named by the MD5 of its directory, which can only be compared with those of known projects. */
function hashedDirectory({ root, path, hints }: Source): string | undefined {
  const hash = basename(join(path, "..", ".."));
  const folders = typeof hints?.data === "string" ? [root, hints.data] : [root];
  const directories = folders
    .flatMap((folder) => listDir(join(folder, "projects")))
    .values()
    .map(directoryOfSlug);
  return directories.find((directory) => directory && Bun.MD5.hash(directory, "hex") === hash);
}

function readMessage(out: Transcript, role: string | undefined, content: string | Part[]): void {
  if (role === "user") {
    const text = textOf(content);
    if (text.startsWith("<user_info>")) out.facts.cwd ??= /^Workspace Path: (.+)$/m.exec(text)?.[1];
    readUserText(out, text);
  } else if (role === "assistant" && typeof content === "string") out.reply(content, 0);
  else if (role !== "system" && Array.isArray(content)) {
    for (const { type, text, toolName, toolCallId: callId, args, result } of content) {
      if (type === "text") out.reply(text, 0);
      else if (type === "tool-call") out.call(toolName, args, 0, callId);
      else if (type === "tool-result") out.result(plainText(result), 0, { callId });
    }
  }
}

export function readChat(source: Source, out: Transcript): void {
  using db = openForeignDatabase(source.path);
  const hex = db.query<{ value: string }, []>("SELECT value FROM meta WHERE key = '0'").get()?.value;
  const meta: Meta = hex ? JSON.parse(Buffer.from(hex, "hex").toString()) : {};
  const blobs = db.query<{ data: Uint8Array }, [string]>("SELECT CAST(data AS BLOB) AS data FROM blobs WHERE id = ?");
  const blob = (id = ""): Uint8Array => blobs.get(id)?.data ?? new Uint8Array();
  Object.assign(out.facts, {
    name: realTitle(meta.name),
    model: meta.lastUsedModel,
    started: timeOf(meta.createdAt),
    updated: source.mtime,
    cleared: !meta.latestRootBlobId,
  });
  readEach(out, messageIds(blob(meta.latestRootBlobId)), (id) => {
    const message = out.parseRow<{ role?: string; content: string | Part[] }>(new TextDecoder().decode(blob(id)));
    if (message) readMessage(out, message.role, message.content);
  });
  out.facts.cwd ??= hashedDirectory(source);
}

import { basename, join } from "node:path";
import { listDir, readJson, readText, writeAtomic } from "../../../platform/files";
import type { Host } from "../../../platform/host";
import type { Source } from "../../../session/model";
import type { NewSession } from "../../agent";
import { type ChatRecord, PROJECT_MARKER, projectHash, registeredProjects, SHORT_ID } from "../../formats/gemini";
import { imageParts, ownPaths } from "../../formats/gemini-tidy";
import {
  copyFolder,
  copyTranscript,
  createTranscript,
  type Move,
  type NewMessage,
  realDirectory,
} from "../../kit/write";

/** Gemini adopts a folder whose marker names the directory, so its registry, which it locks, need not be touched. */
function claimProject(root: string, directory: string, host: Host): string {
  const cwd = host.platform === "win32" ? directory.toLowerCase() : directory;
  const registered = registeredProjects(root);
  const owner = (slug: string, under = "tmp"): string | undefined =>
    readText(join(root, under, slug, PROJECT_MARKER))?.trim();
  const isFree = (slug: string): boolean =>
    [owner(slug), owner(slug, "history")].every((path) => path === undefined || path === cwd) &&
    Object.entries(registered).every(([path, taken]) => taken !== slug || path === cwd);
  const name =
    basename(cwd)
      .toLowerCase()
      .replace(/[^a-z0-9]+/g, "-")
      .replace(/^-|-$/g, "") || "project";
  const known = [registered[cwd], ...listDir(join(root, "tmp")).filter((slug) => owner(slug) === cwd)];
  let slug = known.find((slug) => slug && isFree(slug)) ?? name;
  for (let clash = 1; !isFree(slug); clash++) slug = `${name}-${clash}`;
  if (!owner(slug)) writeAtomic(join(root, "tmp", slug, PROJECT_MARKER), cwd);
  return join(root, "tmp", slug);
}

/** A new session is dated now, because Gemini deletes one that seems to have been idle for long. */
function newChat(root: string, directory: string, id: string, host: Host): { path: string; header: ChatRecord } {
  const cwd = realDirectory(directory);
  const lastUpdated = new Date().toISOString();
  const name = `session-${lastUpdated.slice(0, 16).replace(":", "-")}-${id.slice(0, SHORT_ID)}.jsonl`;
  return {
    path: join(claimProject(root, cwd, host), "chats", name),
    header: { sessionId: id, projectHash: projectHash(cwd), lastUpdated },
  };
}

function messageRecord(message: NewMessage): ChatRecord {
  const { role, text, time } = message;
  return {
    id: crypto.randomUUID(),
    timestamp: new Date(time).toISOString(),
    type: role === "user" ? "user" : "gemini",
    // On resuming, a prompt that opens like a command is left out. A zero-width space keeps it in.
    content: [{ text: role === "user" ? text.replace(/^\s*[/?]/, "\u200b$&") : text }, ...imageParts(message)],
  };
}

export function writeGemini({ root, cwd, title, messages, id = crypto.randomUUID() }: NewSession, host: Host): string {
  const { path, header } = newChat(root, cwd, id, host);
  const records = messages.map(messageRecord);
  const startTime = records[0]?.timestamp ?? header.lastUpdated;
  createTranscript(path, [{ ...header, startTime, kind: "main", summary: title, userTitle: title }, ...records]);
  return id;
}

export async function migrateGemini(source: Source, move: Move, host: Host): Promise<string> {
  const { root, to, sequel, id = crypto.randomUUID() } = move;
  const { path, header } = newChat(root, to, id, host);
  // A run has an id of its own, which only one session in a store can have.
  const [own, copies] = [source, { ...source, id, path }].map((one) => ownPaths(one).slice(id === source.id ? 0 : 1));
  for (const [at, from] of own?.entries() ?? []) if (copies?.[at]) copyFolder(from, copies[at]);
  const goOn = sequel && (() => [{ $set: { lastUpdated: header.lastUpdated } }, ...sequel.map(messageRecord)]);
  if (source.path.endsWith(".json")) {
    const { messages = [], ...old } = readJson<ChatRecord>(source.path) ?? {};
    createTranscript(path, [{ ...old, ...header }, ...messages, ...(goOn?.() ?? [])]);
    return id;
  }
  const edit = (record: ChatRecord): void => {
    const target = record.$set ?? record;
    for (const [field, value] of Object.entries(header)) if (field in target) Object.assign(target, { [field]: value });
  };
  await copyTranscript(source.path, path, edit, goOn);
  return id;
}

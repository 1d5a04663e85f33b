// CodeBuddy's GUI clients say a little about a conversation in each of several places, which are joined here by id.
import { join, relative, sep } from "node:path";
import { stampOf } from "../../../platform/cursor";
import { readJson, readJsonIfValid } from "../../../platform/files";
import { openForeignDatabase } from "../../../platform/sqlite";
import { timeOf } from "../../../session/text";
import { extensionFolder } from "../../kit/editors";
import { child, type StoreScan, textStamp } from "../../kit/scan";

export const EXTENSION = "tencent-cloud.coding-copilot";
export const TRANSCRIPT_TREE = join("CodeBuddyExtension", "Data");
/** `history` is at most three folders down: user, client, account. */
const HISTORY_DEPTH = 3;
const ID = /^\w[\w.-]*$/;

export type Hints = {
  cwd?: string;
  started?: number;
  updated?: number;
  /** This folder holds the conversation's messages. */
  transcript?: string;
  /** This folder is the extension's, and holds the to-do list and file snapshots. */
  storage?: string;
};

type Conversation = Hints & { path: string; name?: string };

class Conversations extends Map<string, Conversation> {
  /** The first place to state a fact is believed. For the time of the last change, the latest is taken. */
  learn(id: unknown, facts: Conversation): void {
    if (typeof id !== "string" || !ID.test(id)) return;
    const known = this.get(id);
    const stated = Object.entries(known ?? {}).filter(([, value]) => value);
    this.set(id, {
      ...facts,
      ...Object.fromEntries(stated),
      updated: Math.max(known?.updated ?? 0, facts.updated ?? 0),
    });
  }
}

/** A workspace's folder is its path in base64, with `_` for `=`. Where the base64 holds a `/`, `_` is taken for that too. */
function workspacePath(name: string): string | undefined {
  const path = Buffer.from(name.replace(/_+$/, ""), "base64url").toString();
  return /^(?:[\\/]|[a-z]:)[^\p{Cc}\ufffd]*$/iu.test(path) ? path : undefined;
}

function learnWorkspaces(scan: StoreScan, storage: string, found: Conversations): void {
  const history = child(storage, "genie-history");
  for (const workspace of scan.list(history)) {
    const folder = join(history, workspace, "conversations");
    for (const id of scan.list(folder)) {
      const path = child(folder, id);
      const started = Math.floor(scan.stat(path)?.mtimeMs ?? 0);
      found.learn(id.replace(/\.json$/, ""), { path, storage, cwd: workspacePath(workspace), started });
    }
  }
}

interface Queue {
  lastUpdated?: number;
  conversations?: Record<string, { updatedAt?: number } | null>;
}

function learnQueues(scan: StoreScan, storage: string, found: Conversations): void {
  const folder = child(storage, "message-queue");
  for (const path of scan.list(folder).map((name) => child(folder, name))) {
    const { lastUpdated, conversations } = readJsonIfValid<Queue>(path) ?? {};
    for (const [id, entry] of Object.entries(conversations ?? {}))
      found.learn(id, { path, storage, updated: timeOf(entry?.updatedAt ?? lastUpdated) });
  }
}

function learnDatabase(path: string, found: Conversations): void {
  using db = openForeignDatabase(path);
  const sql = `SELECT substr(key, 9) AS id, CAST(value AS TEXT) AS json FROM ItemTable
               WHERE key LIKE 'session:%' AND json_valid(CAST(value AS TEXT))`;
  for (const { id, json } of db.query<{ id: string; json: string }, []>(sql).all()) {
    const { conversationId, cwd, title, createdAt, updatedAt } = JSON.parse(json) ?? {};
    found.learn(conversationId || id, {
      path,
      cwd,
      name: title,
      started: timeOf(createdAt),
      updated: timeOf(updatedAt),
    });
  }
}

/** The folder `Public`, beside the projects in the transcript tree, holds logins and is not entered. */
function projectFolders(scan: StoreScan, folder: string, depth = 0): string[] {
  const names = scan.list(folder).filter((name) => name !== "Public");
  const history = child(folder, "history");
  if (names.includes("history")) return scan.list(history).map((project) => child(history, project));
  return depth < HISTORY_DEPTH ? names.flatMap((name) => projectFolders(scan, child(folder, name), depth + 1)) : [];
}

interface ProjectIndex {
  conversations?: ({ id?: string; name?: string; createdAt?: string; lastMessageAt?: string } | null)[];
}

/** A transcript that the client's own records do not mention is still its own when a folder above it says so. */
function learnTranscripts(scan: StoreScan, tree: string, client: RegExp, found: Conversations): void {
  for (const project of projectFolders(scan, tree)) {
    const isOwn = relative(tree, project)
      .split(sep)
      .some((name) => client.test(name));
    const index = child(project, "index.json");
    const listed = scan.attempt(index, () => new Map(readIndex(index).map((entry) => [entry?.id, entry])));
    for (const id of scan.list(project)) {
      const transcript = child(project, id);
      const path = child(transcript, "index.json");
      if (!(isOwn || found.has(id)) || !scan.stat(path)) continue;
      const { name, createdAt, lastMessageAt } = listed?.get(id) ?? {};
      found.learn(id, { path, transcript, name, started: timeOf(createdAt), updated: timeOf(lastMessageAt) });
    }
  }
}

function readIndex(path: string): NonNullable<ProjectIndex["conversations"]> {
  try {
    return readJson<ProjectIndex>(path)?.conversations ?? [];
  } catch (error) {
    // A JSON parser's message quotes the text that it stopped at.
    throw error instanceof SyntaxError ? new Error("it is not valid JSON") : error;
  }
}

function discover(scan: StoreScan, client: RegExp, storageIn: (folder: string) => string): void {
  const found = new Conversations();
  const trees = scan.folders.filter((folder) => folder.endsWith(TRANSCRIPT_TREE));
  for (const folder of scan.folders.filter((one) => !trees.includes(one))) {
    const database = child(folder, "codebuddy-sessions.vscdb");
    if (scan.stat(database)) scan.attempt(database, () => learnDatabase(database, found));
    learnWorkspaces(scan, storageIn(folder), found);
    learnQueues(scan, storageIn(folder), found);
  }
  for (const tree of trees) learnTranscripts(scan, tree, client, found);

  for (const [id, { path, name, ...hints }] of found) {
    const { transcript, storage, started = 0, updated = 0 } = hints;
    const files = [transcript && child(transcript, "index.json"), storage && join(storage, "todos", `${id}.json`)];
    const [index, todos] = files.map((file) => (file ? scan.stat(file) : undefined));
    scan.add({
      id,
      path,
      name,
      hints,
      withoutTranscript: !transcript,
      stamp: textStamp(JSON.stringify([name, hints])) + stampOf(index) + stampOf(todos),
      mtime: Math.max(started, updated, index?.mtimeMs ?? 0),
      size: index?.size ?? 0,
    });
  }
}

export function discoverExtension(scan: StoreScan): void {
  discover(scan, /^VS ?Code/i, (folder) => folder);
}

export function discoverDesktop(scan: StoreScan): void {
  discover(scan, /^CodeBuddy/i, (folder) => extensionFolder(child(folder, "User"), EXTENSION));
}

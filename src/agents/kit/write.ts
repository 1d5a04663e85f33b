// Adapters write to a store of JSON or JSON Lines files with these functions.
import {
  closeSync,
  cpSync,
  existsSync,
  fstatSync,
  fsyncSync,
  futimesSync,
  openSync,
  readSync,
  statSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { Draft } from "../../platform/drafts";
import { CwError } from "../../platform/errors";
import { followLinks, readJson, writeAtomic } from "../../platform/files";
import { readRecords } from "../../platform/records";
import { withoutState } from "../../session/handoff-text";

export type JsonRecord = Record<string, unknown>;

export interface NewImage {
  mediaType: string;
  /** The data is in base64. */
  data: string;
}

export interface NewMessage {
  role: "user" | "assistant";
  text: string;
  /** The time is in epoch milliseconds. */
  time: number;
  /** Only a user's message has images, and only for an agent that takes them. */
  images?: NewImage[];
}

export interface Move {
  from: string;
  to: string;
  /** The copy goes into the store at this root. */
  root: string;
  /** The copy is given a new id unless one is named here. */
  id?: string;
  /** The copy goes on with these messages, as when a thread comes back to its agent. */
  sequel?: NewMessage[];
}

export function dataUrl({ mediaType, data }: NewImage): string {
  return `data:${mediaType};base64,${data}`;
}

/** A sequel closes with the state of the work, so this replacer for `JSON.stringify` takes any earlier state out. */
export function dropStaleState(_key: string, value: unknown): unknown {
  return typeof value === "string" ? withoutState(value) : value;
}

function jsonLines(records: object[]): string[] {
  return records.map((record) => `${JSON.stringify(record)}\n`);
}

/** Agents name a project's folder after the real path of its directory. */
export function realDirectory(path: string): string {
  return followLinks(path);
}

/** Records go in one write, never joined to an unfinished line. The mtime is put back, since pickers sort by it. */
export function appendRecords(path: string, records: object[]): void {
  const file = openSync(path, "a+", 0o600);
  try {
    const before = fstatSync(file);
    const last = Buffer.from("\n");
    if (before.size > 0) readSync(file, last, 0, 1, before.size - 1);
    const text = Buffer.from((last.toString() === "\n" ? "" : "\n") + jsonLines(records).join(""));
    writeFileSync(file, text);
    // If the agent wrote meanwhile, the new mtime is its own.
    if (fstatSync(file).size === before.size + text.length)
      futimesSync(file, before.atimeMs / 1000, before.mtimeMs / 1000);
    fsyncSync(file);
  } finally {
    closeSync(file);
  }
}

function refuseToOverwrite(path: string): void {
  if (existsSync(path)) throw new CwError(`${path} is there already`, "move it away first");
}

export function createTranscript(path: string, records: object[]): void {
  refuseToOverwrite(path);
  writeAtomic(path, jsonLines(records));
}

/** `fill` makes a file or folder under a hidden name, which is given its real one only when it is whole. */
export async function createWhole(path: string, fill: (draft: string) => void | Promise<void>): Promise<void> {
  refuseToOverwrite(path);
  using draft = new Draft(path);
  await fill(draft.path);
  draft.finish();
}

/** The transcript is streamed, and `edit` changes each record in place. `sequel` then gives the records that follow. */
export function copyTranscript(
  from: string,
  to: string,
  edit: (record: JsonRecord) => void,
  sequel?: () => object[],
): Promise<void> {
  return createWhole(to, async (draft) => {
    const file = openSync(draft, "wx", 0o600);
    try {
      await readRecords<JsonRecord>(from, (record) => {
        edit(record);
        writeFileSync(file, `${JSON.stringify(record, sequel && dropStaleState)}\n`);
      });
      writeFileSync(file, jsonLines(sequel?.() ?? []).join(""));
      fsyncSync(file);
    } finally {
      closeSync(file);
    }
  });
}

export function copyFolder(from: string, to: string): void {
  if (existsSync(from)) cpSync(from, to, { recursive: true, verbatimSymlinks: true });
}

/** A recorded directory moves with its project. One outside the project stays as it is. */
export function movedDirectory(recorded: unknown, { from, to }: Pick<Move, "from" | "to">): unknown {
  const inside =
    typeof recorded === "string" && recorded.startsWith(from) && /^$|^[\\/]/.test(recorded.slice(from.length));
  return inside ? to + recorded.slice(from.length) : recorded;
}

/** A session that is one JSON document keeps its mode and its age when its fields are set. */
export function setJsonFields(path: string, fields: object): void {
  const { mode, atimeMs, mtimeMs } = statSync(path);
  writeAtomic(path, JSON.stringify({ ...readJson<object>(path), ...fields }, null, 2), { mode: mode & 0o777 });
  utimesSync(path, atimeMs / 1000, mtimeMs / 1000);
}

import { columnsOf, openForeignDatabase } from "../../../platform/sqlite";
import { parseIfValid } from "../../../session/text";
import { storedTime } from "../../kit/documents";
import type { SharedSource } from "../../kit/scan";

export interface Bubble {
  bubbleId?: string;
  type?: number;
  text?: string;
  createdAt?: string | number;
  toolFormerData?: ToolData;
}

export interface ToolData {
  name?: string;
  toolCallId?: string;
  rawArgs?: string;
  params?: string;
  result?: unknown;
  status?: string;
}

/** A composer is one of the editor's conversations. */
export interface Composer {
  name?: string;
  createdAt?: number;
  lastUpdatedAt?: number;
  isArchived?: boolean;
  modelConfig?: { modelName?: string };
  subagentInfo?: { parentComposerId?: string };
  workspaceIdentifier?: { uri?: { fsPath?: string } };
  fullConversationHeadersOnly?: Bubble[];
  /** Older versions keep the messages inline. */
  conversation?: Bubble[];
}

/** A value may be text, a blob or null. */
export const VALUE_BY_KEY = "SELECT CAST(value AS TEXT) AS json FROM cursorDiskKV WHERE key = ?";

// The table runs to gigabytes, nearly all of it messages and checkpoints. A range of keys uses its index, as LIKE would
// not, so only each conversation's own row is read.
const COMPOSERS = `SELECT substr(key, 14) AS id, CAST(value AS BLOB) AS bytes FROM cursorDiskKV
  WHERE key > 'composerData:' AND key < 'composerData;' AND value IS NOT NULL`;

/** This ratio is a guess, for progress, since most of a conversation is in its messages' rows. */
const BYTES_PER_COMPOSER_BYTE = 10;

export function bubblesOf({ fullConversationHeadersOnly: headers, conversation }: Composer): Bubble[] {
  return headers?.length ? headers : (conversation ?? []);
}

/**
 * The empty conversations that the editor makes for every new tab are left out. The database changes all the time while
 * the editor runs, so only the rows that differ from `earlier` are parsed.
 */
export function composersIn(path: string, earlier: SharedSource[]): SharedSource[] {
  using db = openForeignDatabase(path);
  if (columnsOf(db, "cursorDiskKV").size === 0) return [];
  const known = new Map(earlier.map((source) => [source.id, source]));
  const values = db.query<{ json: string | null }, [string]>(VALUE_BY_KEY);
  const describe = ({ id, bytes }: { id: string; bytes: Uint8Array }): SharedSource[] => {
    const stamp = Bun.hash.crc32(bytes);
    const source = known.get(id);
    if (source?.stamp === stamp) return [source];
    const composer = parseIfValid<Composer | null>(new TextDecoder().decode(bytes) || "null");
    // A damaged conversation would pass for deleted if it were left out. Its reader reports the damage.
    if (composer === undefined) return [{ id, stamp, mtime: source?.mtime ?? 0, size: bytes.length }];
    const last = composer && bubblesOf(composer).at(-1);
    if (!last) return [];
    // lastUpdatedAt can be earlier than the reply.
    const replied = parseIfValid<Bubble>(values.get(`bubbleId:${id}:${last.bubbleId}`)?.json ?? "null")?.createdAt;
    const mtime = Math.max(storedTime(composer.lastUpdatedAt ?? composer.createdAt), storedTime(replied));
    const hints = { parent: composer.subagentInfo?.parentComposerId };
    return [{ id, stamp, mtime, size: bytes.length * BYTES_PER_COMPOSER_BYTE, hints }];
  };
  return Array.from(db.query<{ id: string; bytes: Uint8Array }, []>(COMPOSERS).iterate(), describe).flat();
}

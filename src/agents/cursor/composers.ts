import { columnsOf, openForeignDatabase } from "../../platform/sqlite";
import { storedTime } from "../documents";
import { type SharedSource, textStamp } from "../scan";
import { NOMINAL_MESSAGE_BYTES } from "../session-tables";

// The table runs to gigabytes, nearly all of it messages and checkpoints. A range of keys uses its index, as LIKE would
// not, so only each conversation's own row and its last message are read. The casts are for values stored as blobs.
const COMPOSERS = `
  WITH composers AS (
    SELECT substr(key, 14) AS id, rowid || ' ' || length(CAST(value AS BLOB)) AS version, CAST(value AS TEXT) AS json
    FROM cursorDiskKV WHERE key > 'composerData:' AND key < 'composerData;'
  )
  SELECT id, version, coalesce(json ->> 'lastUpdatedAt', json ->> 'createdAt') AS updated, json ->> 'name' AS name,
    coalesce(nullif(json_array_length(json, '$.fullConversationHeadersOnly'), 0), json_array_length(json, '$.conversation'))
      AS messages,
    (SELECT iif(json_valid(CAST(value AS TEXT)), CAST(value AS TEXT) ->> 'createdAt', NULL) FROM cursorDiskKV
      WHERE key = 'bubbleId:' || id || ':' || (json ->> '$.fullConversationHeadersOnly[#-1].bubbleId')) AS lastTime
  FROM composers WHERE json_valid(json)`;

interface ComposerRow {
  id: string;
  version: string;
  updated: unknown;
  name: string | null;
  messages: number | null;
  lastTime: unknown;
}

/** The editor's conversations, less the empty ones that it makes for every new tab. */
export function composersIn(path: string): SharedSource[] {
  using db = openForeignDatabase(path);
  if (columnsOf(db, "cursorDiskKV").size === 0) return [];
  const rows = db.query<ComposerRow, []>(COMPOSERS).all();
  return rows.flatMap(({ id, version, updated, name, messages, lastTime }) => {
    const mtime = Math.max(storedTime(updated), storedTime(lastTime));
    return messages
      ? { id, stamp: mtime + textStamp(version + name), mtime, size: messages * NOMINAL_MESSAGE_BYTES }
      : [];
  });
}

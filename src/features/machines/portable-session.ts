// A session travels to another machine as JSON Lines: a header, its masked messages, and a count.
import * as z from "zod";
import { messagesOf } from "../../catalog/archive";
import type { Catalog } from "../../catalog/catalog";
import { CwError } from "../../platform/errors";
import { readRecords } from "../../platform/records";
import {
  MEDIA_TYPE,
  MESSAGE_KINDS,
  type Message,
  type RemoteSession,
  type Session,
  STOP_REASONS,
} from "../../session/model";
import { timeOf } from "../../session/text";
import { sanitizeMessage } from "../../session/transcript";
import type { Directories, Place } from "./directories";
import { fleetKey } from "./identity";
import { entrySchema, lineSchema, remoteSession } from "./machine-index";
import { indexEntry } from "./own-index";

const FORMAT = "cw-session";
const VERSION = 1;
export const MAX_PORTABLE_BYTES = 512e6;
/** A message costs about this much memory apart from its text, so millions of empty ones also meet the limit. */
const MESSAGE_OVERHEAD = 200;
const MAX_IMAGES = 100;

const headerSchema = z.object({
  version: z.literal(VERSION),
  session: entrySchema,
  started: z.number().transform(timeOf),
  place: z.object({
    fromHome: z.string().optional(),
    repository: lineSchema(500).optional(),
    fromRepository: z.string().optional(),
  }),
});

const imageSchema = z.object({
  number: z.int(),
  mediaType: z.string().regex(MEDIA_TYPE).optional(),
  bytes: z.int().optional(),
});

const messageSchema = z.object({
  role: z.enum(["user", "assistant", "call", "result", "output", "task", "recap", "seed"]),
  text: z.string(),
  time: z.number().transform(timeOf),
  turn: z.int(),
  tool: lineSchema(200).optional(),
  callId: lineSchema(200).optional(),
  action: z.enum(["shell", "edit", "todo"]).optional(),
  files: z.array(z.string()).optional(),
  failed: z.boolean().optional(),
  // A kind that a later cw sends is read by its role.
  kind: z.enum(MESSAGE_KINDS).optional().catch(undefined),
  approved: z.boolean().optional(),
  reason: z.enum(STOP_REASONS).optional().catch(undefined),
  images: z.array(imageSchema).max(MAX_IMAGES).optional().catch(undefined),
});

export interface PortableSession {
  session: RemoteSession;
  place: Place;
  messages: Message[];
}

export async function portableLines(
  catalog: Catalog,
  session: Session,
  directories: Directories,
): Promise<Iterable<string>> {
  const place = await directories.describe(session.cwd);
  const messages = await messagesOf(catalog, session);
  function* lines(): Generator<string> {
    const { started } = session;
    yield JSON.stringify({ format: FORMAT, version: VERSION, session: indexEntry(session), started, place });
    let count = 0;
    for (const message of messages) {
      count++;
      yield JSON.stringify(message);
    }
    yield JSON.stringify({ end: count });
  }
  return lines();
}

/** Checks a session's file, plain or `.zst`, and masks it again. Lines before the header, such as a banner, are passed over. */
export async function readPortableSession(path: string, wanted: RemoteSession): Promise<PortableSession> {
  const fault = (what: string): CwError => new CwError(`the transcript from ${wanted.machine} ${what}`);
  const messages: Message[] = [];
  let header: z.output<typeof headerSchema> | undefined;
  let [size, whole] = [0, false];
  await readRecords<{ format?: unknown; end?: unknown }>(path, (record) => {
    if (!header) {
      if (record.format !== FORMAT) return;
      header = headerSchema.safeParse(record).data;
      if (!header) throw fault("is in a format that this cw does not know; run cw update");
    } else if (record.end !== undefined) {
      whole = record.end === messages.length;
      return false;
    } else {
      const message = messageSchema.safeParse(record).data;
      if (!message) return false;
      size +=
        MESSAGE_OVERHEAD * (1 + (message.images?.length ?? 0)) + message.text.length + String(message.files).length;
      if (size > MAX_PORTABLE_BYTES) throw fault(`is over the limit of ${MAX_PORTABLE_BYTES / 1e6} MB`);
      messages.push(sanitizeMessage(message));
    }
    return true;
  });
  if (!header || !whole) throw fault("is cut short or damaged");
  if (fleetKey(header.session) !== fleetKey(wanted)) throw fault("is of another session");
  const session = remoteSession(header.session, { name: wanted.machine, ssh: wanted.ssh });
  return { session: { ...session, started: header.started }, place: header.place, messages };
}

// A session travels to another machine as JSON Lines: a header, its masked messages, and a count. None of it is trusted.
import * as z from "zod";
import { CwError } from "../../platform/errors";
import { readRecords } from "../../platform/records";
import { MEDIA_TYPE, MESSAGE_KINDS, type Message, type Source, STOP_REASONS, startsTurn } from "../../session/model";
import { oneLine, timeOf } from "../../session/text";
import type { Transcript } from "../../session/transcript";

export const PORTABLE_FORMAT = { format: "cw-session", version: 1 } as const;
export const MAX_PORTABLE_BYTES = 512e6;
/** A message costs about this much memory apart from its text, so millions of empty ones also meet the limit. */
const MESSAGE_OVERHEAD = 200;
const MAX_IMAGES = 100;

export function lineSchema(length: number): z.ZodType<string> {
  return z
    .string()
    .catch("")
    .transform((text) => oneLine(text, length));
}

export const portableHeader = z.object({
  version: z.literal(PORTABLE_FORMAT.version),
  session: z.object({ tool: z.string(), id: z.string() }),
  started: z.number().transform(timeOf),
});

const imageSchema = z.object({
  number: z.int(),
  mediaType: z.string().regex(MEDIA_TYPE).optional(),
  bytes: z.int().optional(),
});

export const messageSchema = z.object({
  role: z.enum(["user", "assistant", "call", "result", "output", "task", "recap", "seed"]),
  text: z.string(),
  time: z.number().transform(timeOf),
  turn: z.int(),
  seq: z.int32().catch(0),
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

export interface PortableReader<Header> {
  header: z.ZodType<Header>;
  /** The file must be of this session. */
  wanted: { tool?: unknown; id?: unknown };
  /** Errors call the file by this name. */
  subject: string;
  onMessage(message: Message): void;
}

/** Checks a session's file, plain or `.zst`, and gives its header. Lines before that, such as a banner, are passed over. */
export async function readPortable<Header extends z.output<typeof portableHeader>>(
  path: string,
  reader: PortableReader<Header>,
): Promise<Header> {
  const fault = (what: string): CwError => new CwError(`${reader.subject} ${what}`);
  let header: Header | undefined;
  let [count, seq, size, whole] = [0, -1, 0, false];
  await readRecords<{ format?: unknown; end?: unknown }>(path, (record) => {
    if (!header) {
      if (record.format !== PORTABLE_FORMAT.format) return;
      header = reader.header.safeParse(record).data;
      if (!header) throw fault("is in a format that this cw does not know; run cw update");
    } else if (record.end !== undefined) {
      whole = record.end === count;
      return false;
    } else {
      const message = messageSchema.safeParse(record).data;
      if (!message) return false;
      size +=
        MESSAGE_OVERHEAD * (1 + (message.images?.length ?? 0)) + message.text.length + String(message.files).length;
      if (size > MAX_PORTABLE_BYTES) throw fault(`is over the limit of ${MAX_PORTABLE_BYTES / 1e6} MB`);
      // cw 0.1.0 may number every message 0.
      seq = Math.max(seq + 1, message.seq);
      count++;
      reader.onMessage({ ...message, seq });
    }
    return true;
  });
  if (!header || !whole) throw fault("is cut short or damaged");
  const { tool, id } = reader.wanted;
  if (header.session.tool !== tool || header.session.id !== id) throw fault("is of another session");
  return header;
}

/** Reads a synced transcript for the index. It gives no directory and no edited files, since those are not on this disk. */
export async function readSynced({ path, name, hints = {} }: Source, out: Transcript): Promise<void> {
  let turn = 0;
  const onMessage = (message: Message): void => {
    if (startsTurn(message)) turn++;
    out.relay({ ...message, turn, files: undefined });
  };
  const { started } = await readPortable(path, { header: portableHeader, wanted: hints, subject: "it", onMessage });
  Object.assign(out.facts, { name, started, updated: hints.updated });
}

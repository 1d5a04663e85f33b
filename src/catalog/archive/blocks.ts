import { isDialogue, type Message } from "../../session/model";

/** Dialogue is stored apart from tool traffic, which is some twenty times larger and ranks below it. */
export const DIALOGUE = 0;
export const TOOLS = 1;
export type Lane = typeof DIALOGUE | typeof TOOLS;
/** Where a damaged block is kept, which no reader looks at. */
export const SET_ASIDE = -1;

/** `seq` puts the two lanes back in order. */
export interface StoredMessage extends Message {
  seq: number;
}

/** Smaller blocks compress worse and take more index; larger ones cost more to unpack for each candidate. */
export const BLOCK_CHARS = 48 << 10;
/** A tenth smaller than level 3, for a tenth more indexing time. Higher levels gain nothing on blocks of this size. */
const ZSTD_LEVEL = 6;
const FRAME_FLAGS_AT = 4;
const HAS_CHECKSUM = 0b100;
/** Sanitized text never holds it, so no match can run from one message into the next. */
const SEPARATOR = "\0";
const SEPARATOR_BYTE = SEPARATOR.charCodeAt(0);

export function laneOf(message: Message): Lane {
  return isDialogue(message) ? DIALOGUE : TOOLS;
}

export function joinTexts(messages: Message[]): string {
  return messages.map((message) => message.text).join(SEPARATOR);
}

/** Without its checksum, which Bun has no option for, a damaged frame often unpacks to the wrong text (RFC 8878, 3.1.1). */
export function compressWithChecksum(content: Uint8Array, level: number = ZSTD_LEVEL): Uint8Array {
  const checksum = Buffer.alloc(4);
  checksum.writeUInt32LE(Number(BigInt.asUintN(32, Bun.hash.xxHash64(content))));
  const frame = Buffer.concat([Bun.zstdCompressSync(content, { level }), checksum]);
  frame.writeUInt8(frame.readUInt8(FRAME_FLAGS_AT) | HAS_CHECKSUM, FRAME_FLAGS_AT);
  return frame;
}

/** Lends a frame's content to `read`, and frees it at once. A short run never collects garbage, and fresh memory is slow. */
export function readUnpacked<Result>(frame: Uint8Array, read: (content: Buffer) => Result): Result {
  const content = Bun.zstdDecompressSync(frame);
  const result = read(content);
  (content.buffer as ArrayBuffer).transfer(0);
  return result;
}

/** The texts, then the other fields as JSON: search scans the first part and parses the second only on a hit. */
export function encodeBlock(messages: StoredMessage[], texts: string = joinTexts(messages)): Uint8Array {
  const fields = JSON.stringify(messages.map((message) => ({ ...message, text: undefined })));
  return compressWithChecksum(Buffer.from(texts + SEPARATOR + fields));
}

export function isWholeBlock(data: Uint8Array): boolean {
  try {
    return readUnpacked(data, ({ length }) => length > 0);
  } catch {
    return false;
  }
}

/** Gives the text that lies between two offsets of a block's content, if that message is wanted. */
export type TextPicker = (content: Buffer, start: number, end: number, index: number) => string | undefined;

export function textBetween(content: Buffer, start: number, end: number): string {
  return content.toString("utf8", start, end);
}

/** A block's messages, or some of them. Each text is decoded by itself, so one that is all ASCII takes half the memory. */
export function decodeBlock(data: Uint8Array, pick: TextPicker = textBetween): StoredMessage[] {
  return readUnpacked(data, (content) => {
    const texts: (string | undefined)[] = [];
    let start = 0;
    for (let end = content.indexOf(SEPARATOR_BYTE); end >= 0; end = content.indexOf(SEPARATOR_BYTE, start)) {
      texts.push(pick(content, start, end, texts.length));
      start = end + 1;
    }
    if (texts.every((text) => text === undefined)) return [];
    const messages: StoredMessage[] = JSON.parse(content.toString("utf8", start));
    for (const [index, message] of messages.entries()) message.text = texts[index] ?? "";
    return messages.filter((_, index) => texts[index] !== undefined);
  });
}

function* laneMessages(blocks: Uint8Array[]): Generator<StoredMessage, undefined> {
  for (const data of blocks) yield* decodeBlock(data);
}

/** Unpacks the blocks of the two lanes as they are needed, and gives their messages in the order written. */
export function* inOrder(dialogue: Uint8Array[], tools: Uint8Array[]): Generator<StoredMessage, undefined> {
  const [first, second] = [laneMessages(dialogue), laneMessages(tools)];
  let [a, b] = [first.next().value, second.next().value];
  for (let next = a ?? b; next; next = a ?? b) {
    if (b && b.seq <= next.seq) [next, b] = [b, second.next().value];
    else a = first.next().value;
    yield next;
  }
}

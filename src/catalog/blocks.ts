import { isDialogue, type Message } from "../session/model";

/** Dialogue is stored apart from tool traffic, which is some twenty times larger and ranks below it. */
export const DIALOGUE = 0;
export const TOOLS = 1;
export type Lane = typeof DIALOGUE | typeof TOOLS;

/** `seq` puts the two lanes back in order. */
export interface StoredMessage extends Message {
  seq: number;
}

/** Smaller blocks compress worse and take more index; larger ones cost more to unpack for each candidate. */
export const BLOCK_CHARS = 48 << 10;
const ZSTD_LEVEL = 3;
/** Sanitized text never holds it, so no match can run from one message into the next. */
const SEPARATOR = "\0";

export function laneOf(message: Message): Lane {
  return isDialogue(message) ? DIALOGUE : TOOLS;
}

export function joinTexts(messages: Message[]): string {
  return messages.map((message) => message.text).join(SEPARATOR);
}

/** The texts, then the other fields as JSON: search scans the first part and parses the second only on a hit. */
export function encodeBlock(messages: StoredMessage[], texts: string = joinTexts(messages)): Uint8Array {
  const fields = JSON.stringify(messages.map((message) => ({ ...message, text: undefined })));
  return Bun.zstdCompressSync(texts + SEPARATOR + fields, { level: ZSTD_LEVEL });
}

export class Block {
  readonly texts: string;
  private readonly fields: string;
  private parsed: StoredMessage[] | undefined;

  constructor(data: Uint8Array) {
    const content = Bun.zstdDecompressSync(data).toString();
    const end = content.lastIndexOf(SEPARATOR);
    this.texts = content.slice(0, end);
    this.fields = content.slice(end + 1);
  }

  messages(): StoredMessage[] {
    if (this.parsed) return this.parsed;
    const messages: StoredMessage[] = JSON.parse(this.fields);
    const texts = this.texts.split(SEPARATOR);
    for (const [index, message] of messages.entries()) message.text = texts[index] ?? "";
    this.parsed = messages;
    return messages;
  }
}

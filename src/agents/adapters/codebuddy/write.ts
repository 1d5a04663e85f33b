import { readFirstRecord } from "../../../platform/records";
import type { Source } from "../../../session/model";
import type { NewSession } from "../../agent";
import { transcriptPath } from "../../formats/claude-family";
import { appendRecords, createTranscript, realDirectory } from "../../kit/write";

const MAX_SLUG_BYTES = 255;
const CUT_SLUG_BYTES = 180;

export function codebuddySlug(directory: string): string {
  const slug = realDirectory(directory)
    .replace(/[/\\:-]+/g, "-")
    .replace(/^-|-$/g, "");
  const bytes = Buffer.from(slug);
  if (bytes.length <= MAX_SLUG_BYTES) return slug;
  const djb2 = bytes.reduce((hash, byte) => (Math.imul(hash, 33) ^ byte) >>> 0, 5381);
  const head = new TextDecoder().decode(bytes.subarray(0, CUT_SLUG_BYTES), { stream: true });
  return `${head}-${djb2.toString(36)}`;
}

function titleRecord(customTitle: string, sessionId: string, cwd: string | undefined): object {
  return { id: crypto.randomUUID(), timestamp: Date.now(), type: "custom-title", customTitle, sessionId, cwd };
}

export function writeCodebuddy({ root, cwd, title, messages, id = crypto.randomUUID() }: NewSession): string {
  // Without parentId, only the last record reaches the model.
  const ids = messages.map(() => crypto.randomUUID());
  const records = messages.map(({ role, text, time }, at) => ({
    id: ids[at],
    parentId: ids[at - 1],
    timestamp: time,
    type: "message",
    role,
    status: role === "assistant" ? "completed" : undefined,
    content: [{ type: role === "user" ? "input_text" : "output_text", text }],
    sessionId: id,
    cwd,
  }));
  createTranscript(transcriptPath(root, codebuddySlug(cwd), id), [...records, titleRecord(title, id, cwd)]);
  return id;
}

export async function renameCodebuddy(source: Source, title: string): Promise<void> {
  const first = await readFirstRecord<{ cwd?: string }>(source.path);
  appendRecords(source.path, [titleRecord(title, source.id, first?.cwd)]);
}

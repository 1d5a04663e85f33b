import { readFirstRecord } from "../../../platform/records";
import type { Source } from "../../../session/model";
import type { NewSession } from "../../agent";
import { IN_TREE } from "../../formats/buddy";
import { type Chain, transcriptPath } from "../../formats/claude-family";
import { appendRecords, createTranscript, dataUrl, realDirectory } from "../../kit/write";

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

/** Without parentId, only the last record reaches the model. */
export const codebuddyChain: Chain = {
  linkOf: ({ type, id }) => (IN_TREE.has(String(type)) || type === "resend-fork-notice" ? id : undefined),
  records(messages, { id, cwd }, after) {
    const ids = messages.map(() => crypto.randomUUID());
    return messages.map(({ role, text, time, images = [] }, at) => ({
      id: ids[at],
      parentId: ids[at - 1] ?? after,
      timestamp: time,
      type: "message",
      role,
      status: role === "assistant" ? "completed" : undefined,
      content: [
        { type: role === "user" ? "input_text" : "output_text", text },
        ...images.map((image) => ({ type: "input_image", image: dataUrl(image) })),
      ],
      sessionId: id,
      cwd,
    }));
  },
};

export function writeCodebuddy({ root, cwd, title, messages, id = crypto.randomUUID() }: NewSession): string {
  const records = codebuddyChain.records(messages, { id, cwd });
  createTranscript(transcriptPath(root, codebuddySlug(cwd), id), [...records, titleRecord(title, id, cwd)]);
  return id;
}

export async function renameCodebuddy(source: Source, title: string): Promise<void> {
  const first = await readFirstRecord<{ cwd?: string }>(source.path);
  appendRecords(source.path, [titleRecord(title, source.id, first?.cwd)]);
}

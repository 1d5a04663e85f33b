import { join } from "node:path";
import { writeAtomic } from "../../../platform/files";
import type { Host } from "../../../platform/host";
import type { Source } from "../../../session/model";
import type { NewSession } from "../../agent";
import { type Chain, sessionFolder, transcriptPath } from "../../formats/claude-family";
import { appendRecords, createTranscript, type NewMessage, realDirectory } from "../../kit/write";
import { TITLE_SIDECAR } from "./read";

const MAX_SLUG = 200;

export function claudeSlug(directory: string, host: Host): string {
  if (host.env.CLAUDE_CODE_PROJECT_DIR_NAME && host.env.CLAUDE_CONFIG_DIR) return host.env.CLAUDE_CODE_PROJECT_DIR_NAME;
  const cwd = realDirectory(directory);
  const slug = cwd.replace(/[^A-Za-z0-9]/g, "-");
  if (slug.length <= MAX_SLUG) return slug;
  const hash = cwd.split("").reduce((sum, unit) => (Math.imul(sum, 31) + unit.charCodeAt(0)) | 0, 0);
  return `${slug.slice(0, MAX_SLUG)}-${Math.abs(hash).toString(36)}`;
}

function contentOf({ role, text, images = [] }: NewMessage): string | object[] {
  if (role === "user" && images.length === 0) return text;
  const sources = images.map(({ mediaType, data }) => ({ type: "base64", media_type: mediaType, data }));
  return [{ type: "text", text }, ...sources.map((source) => ({ type: "image", source }))];
}

/** Without the chain of uuids, only the last message reaches the model. */
export const claudeChain: Chain = {
  linkOf: ({ type, uuid, isSidechain }) => (isSidechain || type === "progress" ? undefined : uuid),
  records(messages, { id, cwd }, after = null) {
    const uuids = messages.map(() => crypto.randomUUID());
    return messages.map((message, at) => ({
      type: message.role,
      uuid: uuids[at],
      parentUuid: uuids[at - 1] ?? after,
      sessionId: id,
      cwd,
      isSidechain: false,
      timestamp: new Date(message.time).toISOString(),
      message: { role: message.role, content: contentOf(message) },
    }));
  },
};

export function writeClaude({ root, cwd, title, messages, id = crypto.randomUUID() }: NewSession, host: Host): string {
  const records = claudeChain.records(messages, { id, cwd });
  const name = { type: "custom-title", customTitle: title, sessionId: id };
  createTranscript(transcriptPath(root, claudeSlug(cwd, host), id), [...records, name]);
  return id;
}

/** /rename writes the same. The picker misses the record once 70 KB follows it, and then goes by the sidecar. */
export function renameClaude(source: Source, title: string): void {
  const sessionId = source.id;
  appendRecords(source.path, [
    { type: "custom-title", customTitle: title, sessionId },
    { type: "agent-name", agentName: title, sessionId },
  ]);
  const sidecar = { customTitle: title, by: "user", at: new Date().toISOString() };
  writeAtomic(join(sessionFolder(source), TITLE_SIDECAR), JSON.stringify(sidecar));
}

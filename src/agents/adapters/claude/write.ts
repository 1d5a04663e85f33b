import { join } from "node:path";
import { writeAtomic } from "../../../platform/files";
import type { Host } from "../../../platform/host";
import type { Source } from "../../../session/model";
import type { NewSession } from "../../agent";
import { sessionFolder, transcriptPath } from "../../formats/claude-family";
import { appendRecords, createTranscript, realDirectory } from "../../kit/write";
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

export function writeClaude({ root, cwd, title, messages, id = crypto.randomUUID() }: NewSession, host: Host): string {
  // Without the chain of uuids, only the last message reaches the model.
  const uuids = messages.map(() => crypto.randomUUID());
  const records = messages.map(({ role, text, time }, at) => ({
    type: role,
    uuid: uuids[at],
    parentUuid: uuids[at - 1] ?? null,
    sessionId: id,
    cwd,
    isSidechain: false,
    timestamp: new Date(time).toISOString(),
    message: { role, content: role === "user" ? text : [{ type: "text", text }] },
  }));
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

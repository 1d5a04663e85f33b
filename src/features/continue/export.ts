import { rmSync } from "node:fs";
import { join } from "node:path";
import { listDir, statOf, writeAtomic } from "../../platform/files";
import type { Host } from "../../platform/host";
import { cachePath } from "../../platform/own-files";
import { entriesMarkdown } from "../../session/markdown";
import type { Message, Session } from "../../session/model";

const KEPT_EXPORTS = 20;
const KEPT_MS = 7 * 86400e3;
const WRITE_CHARS = 256 << 10;

export function exportsFolder(host: Host): string {
  return cachePath(host, "handoffs");
}

/** An export has the name that the Python crossweave gives it. */
export function exportPath(host: Host, { tool, id }: Pick<Session, "tool" | "id">): string {
  return join(exportsFolder(host), `${tool}-${id.replace(/[^\w.-]/g, "_")}.md`);
}

/** An export can be printed again, so old ones go once there are many. */
function prune(folder: string): void {
  const files = listDir(folder)
    .filter((name) => name.endsWith(".md"))
    .map((name) => ({
      path: join(folder, name),
      time: statOf(join(folder, name))?.mtimeMs ?? 0,
    }));
  for (const { path, time } of files.sort((a, b) => b.time - a.time).slice(KEPT_EXPORTS)) {
    if (Date.now() - time > KEPT_MS) rmSync(path, { force: true });
  }
}

/** Writes the whole conversation as Markdown. */
export function writeExport(host: Host, session: Session, messages: Iterable<Message>): void {
  function* pieces(): Generator<string> {
    let piece = `# Crossweave handoff from ${session.tool}\n\nSource session: \`${session.id}\`\n`;
    for (const paragraph of entriesMarkdown(messages)) {
      piece += `\n${paragraph}\n`;
      if (piece.length < WRITE_CHARS) continue;
      yield piece;
      piece = "";
    }
    yield piece;
  }
  writeAtomic(exportPath(host, session), pieces(), { disposable: true });
  prune(exportsFolder(host));
}

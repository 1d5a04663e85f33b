import { rmSync } from "node:fs";
import { join } from "node:path";
import { listDir, statOf, writeAtomic } from "../../platform/files";
import type { Host } from "../../platform/host";
import { cachePath } from "../../platform/own-files";
import { shellQuote } from "../../platform/process";
import { withoutState } from "../../session/handoff-text";
import { entriesMarkdown } from "../../session/markdown";
import type { Message, Session } from "../../session/model";

const KEPT_EXPORTS = 20;
const KEPT_MS = 7 * 86400e3;
const WRITE_BYTES = 256 << 10;

export function exportsFolder(host: Host): string {
  return cachePath(host, "handoffs");
}

/** An export has the name that the Python crossweave gives it. */
export function exportName({ tool, id }: Pick<Session, "tool" | "id">): string {
  return `${tool}-${id.replace(/[^\w.-]/g, "_")}.md`;
}

export function exportPath(host: Host, session: Pick<Session, "tool" | "id">): string {
  return join(exportsFolder(host), exportName(session));
}

export function showCommand({ tool, id }: Session): string {
  return `\`cw show ${tool} ${shellQuote(id)} --full\``;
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

function* withoutOldState(messages: Iterable<Message>): Generator<Message> {
  for (const message of messages)
    yield message.role === "assistant" ? { ...message, text: withoutState(message.text) } : message;
}

/** Gives lines as bytes, each piece good until the next. Joining them first would widen and copy all of their text. */
function* encoded(lines: Iterable<string>): Generator<Uint8Array | string> {
  const buffer = Buffer.allocUnsafe(WRITE_BYTES);
  let length = 0;
  for (const line of lines) {
    // A UTF-16 unit takes three bytes at most.
    if (length + 3 * line.length < WRITE_BYTES) length += buffer.write(line, length);
    else {
      yield* [buffer.subarray(0, length), line];
      length = 0;
    }
    length += buffer.write("\n", length);
  }
  yield buffer.subarray(0, length);
}

/** Writes a session's whole conversation as Markdown. It names the sessions that led to it, and ends with the state. */
export function writeExport(
  host: Host,
  session: Session,
  messages: Iterable<Message>,
  { earlier, state }: { earlier: Session[]; state(): string },
): void {
  function* lines(): Generator<string> {
    yield `# Crossweave handoff from ${session.tool}\n\nSource session: \`${session.id}\``;
    if (earlier.length > 0)
      yield `\nThese print the sessions that led to it, oldest first: ${earlier.map(showCommand).join(", ")}.`;
    for (const paragraph of entriesMarkdown(withoutOldState(messages))) yield `\n${paragraph}`;
    yield `\n${state()}`;
  }
  writeAtomic(exportPath(host, session), encoded(lines()), { disposable: true });
  prune(exportsFolder(host));
}

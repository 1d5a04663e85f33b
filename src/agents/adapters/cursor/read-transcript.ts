import { basename } from "node:path";
import { readText, refuseUtf16 } from "../../../platform/files";
import type { Source } from "../../../session/model";
import { textOf } from "../../../session/text";
import type { Transcript } from "../../../session/transcript";
import { blocksOf, type Content, readAssistantContent } from "../../formats/content-blocks";
import { directoryOfSlug, readUserText, withoutRedactions } from "./messages";

/** In the older, plain-text form, a reply is broken up by marked lines, each with an indented body. */
const MARKED = /^\[(Thinking|Tool call|Tool result)\] ?(.*)((?:\n[ \t].*)*)/gm;

function readPlainReply(out: Transcript, text: string): void {
  let end = 0;
  for (const { 0: whole, 1: mark, 2: name, 3: body = "", index } of text.matchAll(MARKED)) {
    out.reply(text.slice(end, index), 0);
    if (mark === "Tool call") out.call(name, body.trim(), 0);
    else if (mark === "Tool result" && body) out.result(body.trim(), 0);
    end = index + whole.length;
  }
  out.reply(text.slice(end), 0);
}

function readPlain(out: Transcript, text: string): void {
  const [, ...pieces] = text.replace(/\r\n?/g, "\n").split(/^(user|assistant):$/m);
  if (pieces.length === 0) refuseUtf16(text);
  if (pieces.length === 0 && text.trim()) throw new Error('it has no "user:" or "assistant:" line');
  for (let at = 0; at < pieces.length; at += 2)
    (pieces[at] === "user" ? readUserText : readPlainReply)(out, pieces[at + 1] ?? "");
}

export async function readTranscript(source: Source, out: Transcript): Promise<void> {
  const { path, mtime } = source;
  out.facts.cwd ??= directoryOfSlug(basename(path.slice(0, path.lastIndexOf("agent-transcripts"))));
  out.facts.updated = mtime;
  if (path.endsWith(".txt")) return readPlain(out, readText(path) ?? "");
  await out.follow<{ role?: string; message?: { content?: Content } }>(path, ({ role, message }) => {
    if (role === "user") readUserText(out, textOf(message?.content));
    if (role !== "assistant") return;
    const blocks = blocksOf(message?.content).map((block) => ({ ...block, text: withoutRedactions(block.text ?? "") }));
    readAssistantContent(out, blocks, 0);
  });
}

import type { Source } from "../../../session/model";
import type { Transcript } from "../../../session/transcript";
import { blocksOf, type Content, readAssistantContent, readUserContent } from "../../formats/content-blocks";
import { realTitle } from "../../kit/documents";

interface DroidRecord {
  type?: string;
  timestamp?: string;
  cwd?: string;
  sessionTitle?: string;
  message?: { role?: string; content?: Content };
}

/** A file named with `@` follows the prompt, as a block of its own. */
const ATTACHMENT = /^Contents of .+ \(lines \d+/;

export async function readDroid(source: Source, out: Transcript): Promise<void> {
  await out.follow<DroidRecord>(source.path, ({ type, timestamp, cwd, sessionTitle, message }) => {
    // The record's `title` is only the first prompt, cut short.
    if (type === "session_start") Object.assign(out.facts, { cwd, autoTitle: realTitle(sessionTitle) });
    else if (message?.role === "assistant") readAssistantContent(out, message.content, timestamp);
    else if (message?.role === "user") {
      const blocks = blocksOf(message.content).filter((block, at) => at === 0 || !ATTACHMENT.test(block.text ?? ""));
      readUserContent(out, blocks, timestamp);
    }
  });
}

import { plainText } from "../../../session/calls";
import type { Source } from "../../../session/model";
import { timeOf } from "../../../session/text";
import type { Transcript } from "../../../session/transcript";
import { type ContentBlock, readAssistantContent } from "../../formats/content-blocks";
import { readDocument, readEach, uriPath } from "../../kit/documents";

interface Block extends ContentBlock {
  toolUseID?: string;
  run?: { status?: string; error?: unknown; result?: { output?: string; content?: string; exitCode?: number } };
}

interface Thread {
  created?: number;
  title?: string;
  archived?: boolean;
  env?: { initial?: { trees?: { uri?: string; repository?: { ref?: string } }[] } };
  meta?: { traces?: { endTime?: string }[] };
  messages?: {
    role?: string;
    content: Block[];
    meta?: { sentAt?: number };
    usage?: { model?: string; timestamp?: string };
  }[];
}

function readUser(out: Transcript, content: Block[], time: unknown): void {
  for (const { type, toolUseID: callId, run: { status, result, error } = {} } of content) {
    if (type !== "tool_result") continue;
    const failed = status === "error" || Boolean(result?.exitCode);
    out.result(plainText(result?.output ?? result?.content ?? result ?? error), time, { callId, failed });
  }
  out.prompt(content, time);
}

export async function readAmp(source: Source, out: Transcript): Promise<void> {
  const thread: Thread = readDocument<Thread>(source.path) ?? {};
  const tree = thread.env?.initial?.trees?.[0];
  Object.assign(out.facts, {
    cwd: uriPath(tree?.uri),
    branch: tree?.repository?.ref?.replace("refs/heads/", ""),
    autoTitle: thread.title,
    archived: thread.archived,
    started: timeOf(thread.created),
    updated: thread.meta?.traces?.reduce((latest, trace) => Math.max(latest, timeOf(trace.endTime)), 0),
    cleared: thread.messages?.length === 0,
  });
  readEach(out, thread.messages, ({ role, content, meta, usage }) => {
    out.facts.model = usage?.model ?? out.facts.model;
    if (role === "user") readUser(out, content, meta?.sentAt);
    else if (role === "assistant") readAssistantContent(out, content, usage?.timestamp);
  });
}

import type { Source } from "../../../session/model";
import type { Transcript } from "../../../session/transcript";
import { readBeside, readDocument, readEach, realTitle, storedTime, uriPath } from "../../kit/documents";

interface ToolCall {
  id?: string;
  function?: { name?: string; arguments?: string };
}

interface CallState {
  toolCallId?: string;
  toolCall?: ToolCall;
  parsedArgs?: unknown;
  status?: string;
  output?: { content?: string }[];
}

interface HistoryItem {
  message: { role?: string; content?: unknown; toolCalls?: ToolCall[]; toolCallId?: string };
  toolCallStates?: CallState[];
  conversationSummary?: string;
}

interface SessionFile {
  title?: string;
  workspaceDirectory?: string;
  chatModelTitle?: string;
  history?: HistoryItem[];
}

function readCall(out: Transcript, state: CallState, answered: Set<string | undefined>): void {
  const { toolCall, toolCallId: callId = toolCall?.id, parsedArgs, output, status } = state;
  out.call(toolCall?.function?.name, parsedArgs ?? toolCall?.function?.arguments, 0, callId);
  if (!output?.length) return;
  const texts = output.map((item) => item.content);
  out.result(texts, 0, { callId, failed: status === "errored" });
  answered.add(callId);
}

export async function readContinue(source: Source, out: Transcript): Promise<void> {
  const session: SessionFile = readDocument<SessionFile>(source.path) ?? {};
  const index = readBeside<{ sessionId?: string; dateCreated?: string }[]>(source.path, "sessions.json");
  Object.assign(out.facts, {
    cwd: uriPath(session.workspaceDirectory),
    model: session.chatModelTitle,
    autoTitle: realTitle(session.title),
    started: storedTime(index.find?.((entry) => entry?.sessionId === source.id)?.dateCreated),
    updated: source.mtime,
    cleared: session.history?.length === 0,
  });
  // The extension stores a result twice: with its call, and as a message.
  const answered = new Set<string | undefined>();
  readEach(out, session.history, ({ message, toolCallStates, conversationSummary }) => {
    const { role, content, toolCalls = [], toolCallId: callId } = message;
    if (role === "user") out.prompt(content, 0);
    else if (role === "tool" && !answered.has(callId)) out.result(content, 0, { callId });
    else if (role === "assistant") {
      out.reply(content, 0);
      for (const state of toolCallStates ?? toolCalls.map((toolCall) => ({ toolCall }))) readCall(out, state, answered);
    }
    out.recap(conversationSummary, 0);
  });
}

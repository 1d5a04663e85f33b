import { openForeignDatabase } from "../../../platform/sqlite";
import type { Source } from "../../../session/model";
import { parseIfValid } from "../../../session/text";
import type { Transcript } from "../../../session/transcript";
import { sessionRow } from "../../formats/session-tables";
import { readEach, storedTime } from "../../kit/documents";

interface SessionRow {
  title?: string | null;
  working_directory?: string;
  model?: string;
  created_at?: number;
  hidden?: number;
  /** This is the last node of the live conversation. */
  main_chain_id?: number | null;
}

interface NodeRow {
  node_id?: number;
  parent_node_id?: number | null;
  chat_message: string;
  created_at: number;
  metadata?: string | null;
}

interface Call {
  name?: string;
  arguments?: unknown;
}

interface ChatMessage {
  message_id?: string;
  role?: string;
  content?: unknown;
  tool_calls?: (Call & { id?: string; function?: Call })[] | null;
  tool_call_id?: string;
  metadata?: { is_user_input?: boolean | null } | null;
}

function isPrompt({ role, metadata }: ChatMessage): boolean {
  return role === "user" && metadata?.is_user_input !== false;
}

/**
 * The live nodes are those on the main chain. A compaction starts a new chain, so the one that it summarized is live
 * too. A store that names no main chain has no result.
 */
function liveNodes(nodes: NodeRow[], last: number | null | undefined): Set<NodeRow> | undefined {
  const byId = new Map<unknown, NodeRow>(nodes.map((node) => [node.node_id, node]));
  const live = new Set<NodeRow>();
  for (const ends = [last]; ends.length > 0; ) {
    for (
      let node = byId.get(ends.pop() ?? null);
      node && !live.has(node);
      node = byId.get(node.parent_node_id ?? null)
    ) {
      live.add(node);
      ends.push(parseIfValid<{ summarized_from?: number }>(node.metadata ?? "null")?.summarized_from);
    }
  }
  return live.size > 0 ? live : undefined;
}

function readMessage(out: Transcript, message: ChatMessage, time: number): void {
  const { role, content } = message;
  if (isPrompt(message)) out.prompt(content, time);
  else if (role === "tool") out.result(content, time, { callId: message.tool_call_id });
  else if (role === "assistant") {
    out.reply(content, time);
    for (const call of message.tool_calls ?? []) {
      const { name, arguments: input } = call.function ?? call;
      out.call(name, input, time, call.id);
    }
  }
}

export function readDevin(source: Source, out: Transcript): void {
  using db = openForeignDatabase(source.path);
  const session = sessionRow<SessionRow>(db, source.id);
  Object.assign(out.facts, {
    cwd: session.working_directory,
    model: session.model,
    autoTitle: session.title,
    started: storedTime(session.created_at),
    archived: Boolean(session.hidden),
  });
  const sql = "SELECT * FROM message_nodes WHERE session_id = ? ORDER BY created_at, rowid";
  const nodes = db.query<NodeRow, [string]>(sql).all(source.id);
  const live = liveNodes(nodes, session.main_chain_id);
  // The nodes are a forest, in which one message can stand on several chains.
  const copies = Map.groupBy(
    nodes.map((node) => ({ node, message: out.parseRow<ChatMessage>(node.chat_message) })),
    ({ node, message }) => message?.message_id || node,
  );
  const { branches } = out;
  let liveTurn = branches.current;
  readEach(out, [...copies.values()], (same) => {
    const liveCopy = same.find(({ node }) => live?.has(node) ?? true);
    const message = (liveCopy ?? same[0])?.message;
    if (!message) return;
    // An abandoned turn is read as a branch. A reply that was only tried again is left out.
    if (liveCopy) branches.current = liveTurn;
    else if (branches.current === liveTurn && !isPrompt(message)) return;
    readMessage(out, message, storedTime(same[0]?.node.created_at));
    if (liveCopy) liveTurn = branches.current;
  });
  branches.current = liveTurn;
}
